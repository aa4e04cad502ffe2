"""Clips that are issued once in a run, and then forged, spliced or blended in trial after trial."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.random import Generator

from studio.audio.resample import resample
from studio.audio.sound import Audio, Samples
from studio.evaluation.bench.corpus import Corpus, Recording
from studio.evaluation.bench.registry import USERS, Registry, new_registry
from studio.models.model import Model
from studio.progress import Progress
from studio.workspace.ledger import ClipRecord

_MOST_RECORDINGS = 36


@dataclass(frozen=True, eq=False)
class Issued:
    record: ClipRecord
    wave: Samples
    """(samples,) at the model's rate."""


class Stock(ExitStack):
    """Nothing is read or made until a trial asks for it."""

    def __init__(self, corpus: Corpus, clip_s: float, model: Model, check: Progress) -> None:
        super().__init__()
        self._corpus, self._clip_s, self._model, self._check = corpus, clip_s, model, check
        self._clips: dict[tuple[object, ...], Issued | None] = {}
        self.refused = 0

    @cached_property
    def registry(self) -> Registry:
        return self.enter_context(new_registry(self._model, USERS, self._check))

    @cached_property
    def recordings(self) -> list[Recording]:
        """Of different files, at the model's rate."""
        return list(self._draw())

    def recording(self, number: int) -> Recording:
        return self.recordings[number % len(self.recordings)]

    def another(self, number: int, rng: Generator) -> int:
        """The number of any other recording, if there is one."""
        return number + 1 + int(rng.integers(max(1, len(self.recordings) - 1)))

    def same_voice(self, number: int, rng: Generator) -> Samples:
        """Other speech of that recording's length and level: from a file in its folder, or else itself backwards."""
        own = self.recording(number)
        wave = own.audio.samples[0]
        beside = [
            one.audio.samples[0] for one in self.recordings if one.file.parent == own.file.parent and one is not own
        ]
        other = beside[rng.integers(len(beside))] if beside else wave[::-1]
        other = np.resize(np.roll(other, rng.integers(len(other))), len(wave))
        return other * (wave.std() / other.std())

    def clip(self, number: int, bps: int, *, mark: bool, user: int = 0, note: str | None = None) -> Issued | None:
        """That recording as issued to `user`, or None if it failed its read-back."""
        request = number % len(self.recordings), bps, mark, user, note
        if request not in self._clips:
            clip = self.registry.issue(self.recording(number).audio, bps, mark=mark, user=user, note=note)
            self._clips[request] = Issued(clip.record, clip.audio.samples[0]) if clip else None
            self.refused += not clip
        return self._clips[request]

    def _draw(self) -> Iterator[Recording]:
        files: set[Path] = set()
        while len(files) < _MOST_RECORDINGS:
            self._check(0)
            if drawn := self._corpus.draw(self._clip_s):
                if drawn.file in files:
                    return
                files.add(drawn.file)
                audio = Audio(resample(drawn.audio.samples, drawn.audio.rate, self._model.rate), self._model.rate)
                yield Recording(drawn.file, drawn.group, audio)
