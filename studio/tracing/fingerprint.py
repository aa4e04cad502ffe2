"""A coarse fingerprint of what a clip says: one bit for each of 40 bands, every 23 ms.

A bit tells whether a band is louder than its neighbours in time and frequency. That outlasts noise, codecs and
filters, and holds neither levels nor the spectral envelope, so it is no recording of the speech.
"""

import io

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from studio.audio.sound import Samples
from studio.tracing.spans import CELL

BANDS = 40
_EDGES = np.rint(np.geomspace(7 + 30, 165 + 30, BANDS + 1) - 30).astype(int)  # Bins: 150 to 3,550 Hz.
_WINDOW = np.hanning(2 * CELL).astype(np.float32)
_BLOCK_CELLS = 2048


def band_powers(wave: Samples) -> Samples:
    """(cells, bands)."""
    count = -(-len(wave) // CELL)
    padded = np.pad(wave, (CELL // 2, (count + 1) * CELL - len(wave)))
    frames = sliding_window_view(padded, 2 * CELL)[::CELL][:count]
    return np.concatenate([_bands(frames[start : start + _BLOCK_CELLS]) for start in range(0, count, _BLOCK_CELLS)])


def features(bands: Samples) -> Samples:
    """From band powers to rows of unit length, or of zeros in digital silence."""
    levels = np.log(bands + 0.003 * bands.mean(1, keepdims=True) + 1e-20).astype(np.float32)
    levels -= uniform_filter1d(levels, 5, axis=1)
    levels -= uniform_filter1d(levels, 11, axis=0)
    levels /= np.linalg.norm(levels, axis=1, keepdims=True) + 1e-3
    return levels


def _bands(frames: Samples) -> Samples:
    cells = np.square(np.abs(scipy.fft.rfft(frames * _WINDOW)[:, : _EDGES[-1]]))
    return (np.add.reduceat(cells, _EDGES[:-1], axis=1) / np.diff(_EDGES).astype(np.float32)).astype(np.float32)


def take_fingerprint(waves: Samples) -> bytes:
    """Of each of (channels, samples) and, as copies are often mixed down, of their sum."""
    versions = [*waves, waves.sum(0)] if len(waves) > 1 else waves
    stored = io.BytesIO()
    np.save(stored, np.stack([np.packbits(features(band_powers(wave)) > 0, axis=1) for wave in versions]))
    return stored.getvalue()


def read_fingerprint(stored: bytes) -> NDArray[np.uint8]:
    """Packed bits, (versions, cells, bands / 8)."""
    return np.load(io.BytesIO(stored), allow_pickle=False)
