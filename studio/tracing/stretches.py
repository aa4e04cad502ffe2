"""A file or a clip in memory, as stretches of about half a minute, so that memory does not grow with its length."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np

from studio.audio.blocks import Sound
from studio.audio.limits import check_audio
from studio.audio.read import AudioFile
from studio.audio.resample import resample_blocks
from studio.audio.sound import Audio, Samples
from studio.errors import AudioError
from studio.progress import Progress, no_progress
from studio.schemes.keyed.carriers import PERIOD

SHORTEST_S = 0.25
_STRETCH = 30 * PERIOD
_SHORTEST_LAST_STRETCH = 10 * PERIOD


class SilenceError(AudioError):
    """There is nothing to examine, so nothing was missed."""


class _InMemory:
    """Audio, read like a file."""

    damage = None

    def __init__(self, audio: Audio) -> None:
        check_audio(audio)
        self._samples, self.rate, self.duration_s = audio.samples, audio.rate, audio.duration_s
        self.channels = audio.channels
        self.format = f"In memory, {audio.rate} Hz, {audio.channels} channel{'s' * (audio.channels > 1)}"

    def blocks(self) -> Iterator[Samples]:
        for start in range(0, self._samples.shape[1], _STRETCH):
            yield self._samples[:, start : start + _STRETCH]


def open_sound(source: str | Path | Audio, track: int = 0) -> AbstractContextManager[AudioFile | _InMemory]:
    return nullcontext(_InMemory(source)) if isinstance(source, Audio) else AudioFile(Path(source), track)


def stretches(sound: Sound, rate: int, progress: Progress = no_progress) -> Iterator[Samples]:
    """(channels, samples) at `rate`, end to end. AudioError if the whole turns out too short or silent."""
    pending: list[Samples] = []
    waiting = done = 0
    heard = False
    for block in resample_blocks(sound.blocks(), sound.rate, rate):
        heard = heard or bool(block.any())
        pending.append(block)
        waiting += block.shape[1]
        while waiting >= _STRETCH + _SHORTEST_LAST_STRETCH:
            joined = np.concatenate(pending, axis=1)
            yield joined[:, :_STRETCH]
            pending, waiting, done = [joined[:, _STRETCH:]], waiting - _STRETCH, done + _STRETCH
            progress(min(1, done / rate / sound.duration_s) if sound.duration_s else 0)
    if (duration_s := (done + waiting) / rate) < SHORTEST_S:
        raise AudioError(f"The sound is too short to examine: {duration_s:.2f} s, where {SHORTEST_S} s is the least.")
    if not heard:
        raise SilenceError("The sound is digital silence: there is nothing to examine.")
    yield np.concatenate(pending, axis=1)
    progress(1)
