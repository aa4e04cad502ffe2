"""Spectrograms of just the span in view."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from studio.audio.sound import Samples

FLOOR_DB = -100.0
"""Levels are relative to a full-scale sine, and never lower than this."""
FRAME_S = 0.023


@dataclass(frozen=True, eq=False)
class Spectrogram:
    levels_db: NDArray[np.float32]
    """Shape (frames, bins), from 0 Hz to half the rate."""
    start_s: float
    end_s: float


def frame_size(rate: int) -> int:
    return 2 ** int(np.clip(round(np.log2(FRAME_S * rate)), 8, 10))


def spectrogram(samples: Samples, rate: int, start_s: float, end_s: float, columns: int) -> Spectrogram:
    """About `columns` frames at most, spread over the span. Far out, frames sample the sound rather than cover it."""
    size = frame_size(rate)
    hop = max(size // 16, int(np.ceil((end_s - start_s) * rate / columns)))
    first = max(0, int(start_s * rate) // hop)
    last = max(first, int(min(end_s * rate, len(samples))) // hop + 1)
    if len(samples) < size:
        samples = np.pad(samples, (0, size - len(samples)))
    starts = np.clip(np.arange(first, last + 1) * hop - size // 2, 0, len(samples) - size)
    window = np.hanning(size).astype(np.float32)
    frames = sliding_window_view(samples, size)[starts] * (window * 2 / window.sum())
    spectrum = scipy.fft.rfft(frames)
    power = np.maximum(spectrum.real**2 + spectrum.imag**2, np.float32(10 ** (FLOOR_DB / 10)))
    return Spectrogram(10 * np.log10(power), (first - 0.5) * hop / rate, (last + 0.5) * hop / rate)
