"""The music and rooms that attacks draw on: the user's files, or a built-in tune."""

import functools
import os
from pathlib import Path

import numpy as np

from studio.audio.mono import mono_at
from studio.audio.resample import resample
from studio.audio.sound import Samples
from studio.errors import AudioError, os_errors_as

_TUNE_RATE = 22050
# 104 beats a minute: no figure in the tune repeats at a whole number of seconds.
_EIGHTH = round(_TUNE_RATE * 30 / 104)
# MIDI notes of A minor, F, C and G.
_CHORDS = ((57, 60, 64), (53, 57, 60), (55, 60, 64), (55, 59, 62))


def load_sound(file: str, rate: int) -> Samples:
    """A file as one channel at `rate`, without silence at its ends. It is read again only if it changes."""
    # No shell expands the "~" in "music:file=~/a.mp3". Path.expanduser would raise on a name such as "~a.mp3".
    path = Path(os.path.expanduser(file)).absolute()  # noqa: PTH111
    with os_errors_as(AudioError, f"Cannot read {file}"):
        modified_ns = path.stat().st_mtime_ns
    return _load(path, modified_ns, rate)


@functools.lru_cache(maxsize=4)
def _load(path: Path, modified_ns: int, rate: int) -> Samples:
    from studio.audio.read import read_audio

    audio = read_audio(path)
    samples = np.trim_zeros(mono_at(audio, rate))
    if not samples.any():
        raise AudioError(f"{path.name} is silent. Choose a file with sound in it.")
    return samples


@functools.lru_cache(maxsize=4)
def built_in_music(rate: int) -> Samples:
    """Eight bars of plucked melody, bass and hi-hat, always the same, of shape (length,)."""
    rng = np.random.default_rng(0)
    time_s = np.arange(4 * _EIGHTH, dtype=np.float32) / _TUNE_RATE

    @functools.cache
    def pluck(note: int) -> Samples:
        orders = np.arange(1, 9, dtype=np.float32)[:, None]
        partials = np.sin(2 * np.pi * 440 * 2 ** ((note - 69) / 12) * orders * time_s) / orders
        return (partials * np.exp(-(4 + orders) * time_s)).sum(axis=0) * np.minimum(time_s / 0.005, 1)

    eighths = 16 * len(_CHORDS)
    tune = np.zeros((eighths + 4) * _EIGHTH, np.float32)
    for eighth in range(eighths):
        chord = _CHORDS[eighth // 8 % len(_CHORDS)]
        notes = [chord[rng.integers(3)] + 12]
        if eighth % 2 == 0:
            notes += [chord[0] - 12, chord[1]]
        hat = np.diff(rng.standard_normal(len(time_s) + 1, np.float32)) * np.exp(-50 * time_s)
        tune[eighth * _EIGHTH :][: len(time_s)] += sum(map(pluck, notes)) + 0.3 * hat
    return resample(tune[: eighths * _EIGHTH], _TUNE_RATE, rate)
