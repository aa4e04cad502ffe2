"""Short-time spectra and mel bands in numpy, for code that must not wait for torch."""

import functools

import numpy as np
import scipy
from numpy.typing import NDArray

from studio.audio.sound import Samples

Spectrum = NDArray[np.complex64]
OVERLAP = 4


def stft(samples: Samples, size: int) -> Spectrum:
    """(..., length) to (..., frames, size / 2 + 1): centred Hann frames, a quarter of `size` apart."""
    padded = np.pad(samples, [(0, 0)] * (samples.ndim - 1) + [(size // 2, size // 2)])
    frames = np.lib.stride_tricks.sliding_window_view(padded, size, axis=-1)[..., :: size // OVERLAP, :]
    return scipy.fft.rfft(frames * hann(size))


def istft(spectrum: Spectrum, length: int) -> Samples:
    """The inverse of `stft`, for a sound of `length` samples."""
    frames = scipy.fft.irfft(spectrum)
    count, size = frames.shape[-2:]
    frames *= hann(size)
    kept = slice(size // 2, size // 2 + length)
    return _overlap_add(frames)[..., kept] / _overlap_add(np.broadcast_to(hann(size) ** 2, (count, size)))[kept]


@functools.lru_cache(maxsize=8)
def mel_filters(rate: int, size: int, bands: int, top_hz: float) -> Samples:
    """Triangles of unit peak on the HTK mel scale from 0 to `top_hz`, of shape (size / 2 + 1, bands)."""
    corners_hz = 700 * (np.geomspace(1, 1 + top_hz / 700, bands + 2) - 1)
    bins_hz = np.fft.rfftfreq(size, 1 / rate)
    triangles = [np.interp(bins_hz, corners_hz[band : band + 3], [0, 1, 0]) for band in range(bands)]
    return np.stack(triangles, axis=1).astype(np.float32)


@functools.lru_cache(maxsize=8)
def hann(size: int) -> Samples:
    """The periodic window, whose overlapping copies sum to a constant."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


def _overlap_add(frames: Samples) -> Samples:
    *lead, count, size = frames.shape
    hop = size // OVERLAP
    total = np.zeros((*lead, count + OVERLAP - 1, hop), np.float32)
    for part in range(OVERLAP):
        total[..., part : part + count, :] += frames[..., part * hop : (part + 1) * hop]
    return total.reshape(*lead, -1)
