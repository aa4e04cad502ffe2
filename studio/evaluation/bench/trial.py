"""What a suite can do in one trial: embed, issue, attack, read and verify, with keys that nothing else has used."""

import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from studio.attacks.chain import Step, apply_chain, parse_step
from studio.attacks.presets import PRESETS
from studio.audio.resample import resample
from studio.audio.sound import Audio, Samples
from studio.audio.write import quantize
from studio.errors import AudioError, IssueError
from studio.evaluation.bench.forgery import Forgery, forgeries, other_speech
from studio.evaluation.bench.results import Request
from studio.evaluation.metrics import measure
from studio.issuing.clip import Clip
from studio.issuing.issue import Issuer
from studio.issuing.render import plain_speech
from studio.models.model import Model
from studio.models.shelf import Shelf
from studio.progress import Progress
from studio.tracing.extract import extract
from studio.tracing.result import FALSE_MATCH_LIMIT, Verification
from studio.tracing.verify import verify
from studio.workspace.workspace import Workspace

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
    natural: Audio
    model: Model
    rates: tuple[int, ...]
    request: Request
    rng: np.random.Generator
    check: Progress
    """Reports no progress of its own, but raises once the run is cancelled."""
    refused: int = 0

    def __post_init__(self) -> None:
        self.seed = int(self.rng.integers(2**31))

    def embed(self, bps: int) -> Marked:
        bits = np.unpackbits(np.frombuffer(secrets.token_bytes(bps // 8 + 1), np.uint8), count=bps).view(bool)
        key = secrets.token_bytes(32)
        return Marked(quantize(self.model.embed(self.natural, bits, key, seed=self.seed)), bits, key)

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

    @contextmanager
    def registry(self, users: int) -> Iterator["Registry"]:
        """A temporary workspace with a new key."""
        with (
            tempfile.TemporaryDirectory(prefix="trinimark-bench-") as folder,
            Workspace.open(Path(folder), create=True) as workspace,
        ):
            workspace.users.add(_user(number) for number in range(users))
            yield Registry(self, workspace)


class Registry:
    """Issuing and tracing as `synth`, `mark` and `verify` do them."""

    def __init__(self, trial: Trial, workspace: Workspace) -> None:
        self._trial, self._workspace, self._shelf = trial, workspace, _OneModel(trial.model)

    def issue(self, bps: int, *, mark: bool = False, user: int = 0) -> Clip | None:
        """None, and counted, if the clip fails its read-back."""
        trial = self._trial
        issuer = Issuer(self._workspace, self._shelf, None, _user(user), bps, None)
        try:
            if mark:
                return issuer.mark(trial.natural, trial.check)
            return issuer.synthesize(trial.natural, trial.seed, trial.check)
        except IssueError:
            trial.refused += 1
            return None

    def verify(self, audio: Audio, limit: float | None = None) -> Verification:
        return verify(self._workspace, self._shelf, audio, limit or FALSE_MATCH_LIMIT, self._trial.check)

    def forge(self, clip: Clip) -> Iterator[Forgery]:
        """The mark goes onto the unmarked source of another clip of the same user: the hardest case to tell."""
        trial, model = self._trial, self._trial.model
        target = other_speech(resample(trial.natural.samples[0], trial.natural.rate, model.rate))
        issuer = Issuer(self._workspace, self._shelf, None, clip.record.user, clip.record.bps, None)
        with suppress(IssueError):
            issuer.synthesize(Audio(target, model.rate), trial.seed, trial.check)
        return forgeries(model, clip.audio.samples[0], target, trial.rng)

    def acc(self, clip: Clip) -> float:
        return fmean(self._piece_acc(clip, piece) for piece in self._trial.pieces(clip.audio))

    def _piece_acc(self, clip: Clip, piece: Audio) -> float:
        try:
            reading = extract(self._workspace, self._trial.model, piece, clip.record.bps, [clip.record.key_version])
        except AudioError:  # The piece fell in a pause of digital silence.
            return _GUESSING
        return _acc(reading.soft, clip.bits)


class _OneModel(Shelf):
    """Every trial's workspace archives the same model. An ordinary shelf would load and keep each copy."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def get(self, model: str | Path | None) -> Model:
        return self._model

    def archived(self, folder: Path) -> Model:
        return self._model


def _user(number: int) -> str:
    return f"user-{number}"


def _acc(soft: Samples, sent: NDArray[np.bool_]) -> float:
    return float(np.mean((soft > 0) == sent))
