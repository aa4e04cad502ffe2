"""Pieces of the evidence, matched against the carriers as if they had been played at other speeds.

At speed `s`, the clip's coefficient `k` is heard at `k·s` cycles a period. So one finely sampled spectrum of a piece
serves every speed, and nothing is resampled.
"""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import PERIOD, Role, Spectrum

PLACES = 8192
"""How many places in the period are tried. That reads the pilots up to 8.4 kHz."""
_SPECTRA_AT_ONCE = 16
"""SciPy transforms this many side by side, and fewer one at a time."""

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def hann(size: int) -> Samples:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def frames_at(evidence: Samples, centres: Indices, window: Samples) -> Samples:
    """(centres, the window's length)."""
    return sliding_window_view(np.pad(evidence, len(window) // 2), len(window))[centres] * window


def loudness(frames: Samples) -> Samples:
    """How much each frame counts, up to 1: pauses speak neither for nor against a mark."""
    energy = np.vecdot(frames, frames)
    return (energy / (0.5 * np.quantile(energy, 0.8) + 1e-20)).clip(max=1)


class Spectra:
    """Of (pieces, samples), each with its time counted from its middle."""

    def __init__(self, pieces: Samples, size: int) -> None:
        """`size` is at least three times their length, so that the nearest bin can stand for any frequency."""
        middle = pieces.shape[1] // 2
        self.size, self.bins = size, np.empty((len(pieces), size // 2 + 1), np.complex64)
        padded = np.zeros((min(len(pieces), _SPECTRA_AT_ONCE), size), np.float32)
        for start in range(0, len(pieces), _SPECTRA_AT_ONCE):
            early, late = np.split(pieces[start : start + _SPECTRA_AT_ONCE], [middle], axis=1)
            padded[: len(late), : late.shape[1]], padded[: len(late), size - middle :] = late, early
            self.bins[start : start + len(late)] = scipy.fft.rfft(padded)[: len(late)]
        self.bins[:, -1] = 0

    def at(self, cycles_a_sample: Floats, pieces: slice = slice(None)) -> Spectrum:
        """(pieces, *shape of the frequencies), and 0 above the band."""
        return self.bins[pieces].take(self._nearest(cycles_a_sample), axis=1)

    def along(self, cycles_a_sample: Floats) -> Spectrum:
        """Each piece at its own row of (pieces, frequencies)."""
        return np.take_along_axis(self.bins, self._nearest(cycles_a_sample), 1)

    def _nearest(self, cycles_a_sample: Floats) -> Indices:
        return np.minimum(cycles_a_sample * self.size + 0.5, self.size // 2).astype(np.intp)

    def pilot_peaks(self, pilots: Role, speeds: Floats, blocks: int = 1) -> Samples:
        """(pieces, speeds, blocks): the best pilot score with the piece's middle in each equal block of the period."""
        index = pilots.index[pilots.index < PLACES]
        count = len(self.bins) * len(speeds)
        terms = self.at(np.outer(speeds, index / PERIOD)) * pilots.phase[: len(index)].conj()
        terms = np.pad(terms.ravel(), (0, -count % _SPECTRA_AT_ONCE * len(index)))
        spectra = np.zeros((_SPECTRA_AT_ONCE, PLACES), np.complex64)
        filled = (np.arange(_SPECTRA_AT_ONCE)[:, None] * PLACES + index).ravel()
        edges = np.arange(0, spectra.size, PLACES // blocks)
        peaks = np.empty((len(terms) // len(filled), len(edges)), np.float32)
        for some, heights in zip(terms.reshape(-1, len(filled)), peaks, strict=True):
            spectra.ravel()[filled] = some
            np.maximum.reduceat(np.abs(scipy.fft.fft(spectra)).ravel(), edges, out=heights)
        parts = terms.view(np.float32).reshape(-1, 2 * len(index))
        scores = np.square(peaks).reshape(-1, blocks) / (np.vecdot(parts, parts)[:, None] + 1e-30)
        return scores[:count].reshape(len(self.bins), len(speeds), blocks)
