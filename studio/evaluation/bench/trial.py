"""What a suite can do in one trial: embed, issue, attack, read and verify, with keys that nothing else has used."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from studio.attacks.chain import Step, apply_chain, parse_step
from studio.attacks.presets import PRESETS
from studio.audio.sound import Audio, Samples
from studio.audio.write import quantize
from studio.errors import AudioError
from studio.evaluation.bench.conditions import ORIGINS
from studio.evaluation.bench.registry import Registry, new_registry
from studio.evaluation.bench.results import Request
from studio.evaluation.bench.stock import Stock
from studio.evaluation.metrics import measure
from studio.issuing.clip import Clip
from studio.issuing.render import plain_speech
from studio.models.model import Model
from studio.progress import Progress

_GUESSING = 0.5


@dataclass(frozen=True, eq=False)
class Marked:
    """Speech with a random message under a random key, outside any workspace."""

    audio: Audio
    bits: NDArray[np.bool_]
    key: bytes = field(repr=False)


@dataclass
class Trial:
    number: int
    trials: int
    natural: Audio
    model: Model
    rates: tuple[int, ...]
    request: Request
    stock: Stock
    rng: np.random.Generator
    check: Progress
    """Reports no progress of its own, but raises once the run is cancelled."""
    refused: int = 0

    def __post_init__(self) -> None:
        self.seed = int(self.rng.integers(2**31))

    @property
    def origins(self) -> dict[str, bool]:
        """The ways in which the model can issue a clip: each one's title, and whether it is `mark`."""
        return dict(zip(ORIGINS, (False, True) if self.model.card.can_mark else (False,), strict=False))

    def embed(self, bps: int, speech: Audio | None = None, vocode: bool = True) -> Marked:
        bits = np.unpackbits(np.frombuffer(secrets.token_bytes(bps // 8 + 1), np.uint8), count=bps).view(bool)
        key = secrets.token_bytes(32)
        return Marked(
            quantize(self.model.embed(speech or self.natural, bits, key, vocode=vocode, seed=self.seed)), bits, key
        )

    def plain(self) -> Audio:
        return plain_speech(self.model, self.natural, self.seed, self.check).load()

    def quality(self, reference: Audio, degraded: Audio, *names: str) -> dict[str, float | None]:
        return measure(reference, degraded, names, self.check)

    def pieces(self, audio: Audio) -> list[Audio]:
        """Consecutive seconds from a random offset, in random order."""
        starts = np.arange(self.rng.integers(audio.rate // 2) + 1, audio.length - audio.rate + 1, audio.rate)
        return [Audio(audio.samples[:, at : at + audio.rate], audio.rate) for at in self.rng.permutation(starts)]

    def attack(self, audio: Audio, chain: Iterable[str], seed: int = 0) -> Audio:
        """`chain` holds steps and names of presets. Music and rooms come from the request's files, if any."""
        self.check(0)
        files = {"music": self.request.music, "reverb": self.request.rooms}
        steps: list[Step] = []
        for text in chain:
            if choices := files.get(text):
                steps.append(Step(text, {"file": str(choices[self.rng.integers(len(choices))])}))
            else:
                steps += PRESETS[text].steps if text in PRESETS else [parse_step(text)]
        return apply_chain(audio, steps, self.seed + seed)

    def attack_each(self, pieces: Sequence[Audio], chain: Sequence[str]) -> list[Audio]:
        return [self.attack(piece, chain, seed) for seed, piece in enumerate(pieces)]

    def acc(self, marked: Marked, pieces: Iterable[Audio]) -> float:
        return fmean(_acc(self.model.read(piece, len(marked.bits), marked.key), marked.bits) for piece in pieces)

    def issued_acc(self, registry: Registry, clip: Clip) -> float:
        def read(piece: Audio) -> float:
            try:
                return _acc(registry.extract(piece, clip.record), clip.bits)
            except AudioError:  # The piece fell in a pause of digital silence.
                return _GUESSING

        return fmean(map(read, self.pieces(clip.audio)))

    @contextmanager
    def registry(self, users: int) -> Iterator[Registry]:
        with new_registry(self.model, users, self.check) as registry:
            try:
                yield registry
            finally:
                self.refused += registry.refused


def _acc(soft: Samples, sent: NDArray[np.bool_]) -> float:
    return float(np.mean((soft > 0) == sent))
