"""Random, augmented pieces of a folder of speech. Files are decoded when first drawn, so any size of corpus works."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.fft
from cachetools import LRUCache

from studio.audio.mono import to_mono
from studio.audio.read import find_audio, read_audio
from studio.audio.resample import resample
from studio.audio.sound import Samples
from studio.errors import AudioError, TrainingError

_SUFFIXES = {".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".aac", ".aif", ".aiff"}
_CACHE_BYTES = 2**30
_SPEEDS = (0.7, 0.8, 0.875, 0.9375, 1, 1, 1, 1, 1.0625, 1.125, 1.25)


class Corpus:
    def __init__(self, folder: Path, rate: int, on_skip: Callable[[str], object]) -> None:
        self.files = [path for path in find_audio([folder]) if path.suffix.lower() in _SUFFIXES and path.is_file()]
        if not self.files:
            raise TrainingError(f"There is no audio in {folder}: no file there ends in {', '.join(sorted(_SUFFIXES))}.")
        self._folder, self._rate, self._on_skip = folder, rate, on_skip
        self._cache: LRUCache[int, Samples] = LRUCache(_CACHE_BYTES, lambda wave: min(wave.nbytes, _CACHE_BYTES))
        # A folder stands for a speaker, drawn by the root of its size, so that a few large voices do not take over.
        sizes = [path.stat().st_size + 1 for path in self.files]
        speakers: Counter[Path] = Counter()
        for path, size in zip(self.files, sizes, strict=True):
            speakers[path.parent] += size
        weights = [size / speakers[path.parent] ** 0.5 for path, size in zip(self.files, sizes, strict=True)]
        self._shares = np.cumsum(weights) / sum(weights)
        self._skipped: set[int] = set()

    def batch(self, rng: np.random.Generator, size: int, length: int) -> Samples:
        """(size, length), varied in pitch, tone and noise, each at the same loudness."""
        pieces = np.stack([self._piece(rng, length) for _ in range(size)])
        pieces /= pieces.std(1, keepdims=True) + 1e-5
        noise_level = np.where(rng.random((size, 1)) < 0.25, 10 ** rng.uniform(-3, -1.5, (size, 1)), 0)
        pieces += noise_level.astype(np.float32) * rng.standard_normal(pieces.shape, np.float32)

        hz = scipy.fft.rfftfreq(length, 1 / self._rate).astype(np.float32)
        ripples = np.cos(np.arange(1, 5, dtype=np.float32)[:, None] * (np.pi * np.sqrt(hz / hz[-1])))
        tone = np.exp(0.2 * rng.standard_normal((size, 4), np.float32) @ ripples)
        # Issuing passes the lowest band around the networks, so they never meet it.
        return 0.05 * scipy.fft.irfft(scipy.fft.rfft(pieces) * (tone * np.clip((hz - 62) / 23, 0, 1)), length)

    def _piece(self, rng: np.random.Generator, length: int) -> Samples:
        wave = self._draw(rng)
        speed = _SPEEDS[rng.integers(len(_SPEEDS))]
        needed = int(length * speed) + 2
        start = rng.integers(max(1, len(wave) - needed))
        piece = resample(wave[start : start + needed], self._rate * speed, self._rate)[:length]
        return np.pad(piece, (0, length - len(piece)))

    def _draw(self, rng: np.random.Generator) -> Samples:
        index = int(np.searchsorted(self._shares[:-1], rng.random()))
        while index not in self._cache:
            if len(self._skipped) == len(self.files):
                raise TrainingError(f"None of the {len(self.files)} audio files in {self._folder} holds usable sound.")
            if index in self._skipped:
                index = int(rng.integers(len(self.files)))
                continue
            try:
                self._cache[index] = self._decode(self.files[index])
            except AudioError as error:
                self._skipped.add(index)
                self._on_skip(f"Skipped {self.files[index]}: {error}")
        return self._cache[index]

    def _decode(self, path: Path) -> Samples:
        audio = read_audio(path)
        wave = to_mono(audio)
        if not np.ptp(wave):
            raise AudioError("It is silent.")
        return resample(wave, audio.rate, self._rate)
