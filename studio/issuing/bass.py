"""DC, mains hum and rumble go around the networks, which would smear them into the speech."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from studio.audio.blocks import windows
from studio.audio.resample import fit_length
from studio.audio.sound import Samples

_CUTOFF_HZ = 74
_REACH, _KAISER_BETA = 1571, 5.1
"""At 22,050 Hz, these take the filter from passing to 55 dB down within 23 Hz."""
_FFT_SIZE = 1 << 14
_STEP = _FFT_SIZE - 2 * _REACH
_STEPS_AT_ONCE = 16


def without_bass(blocks: Iterable[Samples], rate: int) -> Iterator[Samples]:
    """Of (channels, n), with no delay."""
    for window in windows(blocks, _STEPS_AT_ONCE * _STEP, _REACH):
        length = window.kept.stop - window.kept.start
        padded = np.pad(window.values, ((0, 0), (_REACH, _REACH)), "reflect")[:, window.kept.start :]
        # Overlap-save.
        padded = fit_length(padded, -(-length // _STEP) * _STEP + 2 * _REACH)
        spectra = scipy.fft.rfft(sliding_window_view(padded, _FFT_SIZE, axis=1)[:, ::_STEP])
        spectra *= _response(rate)
        bass = scipy.fft.irfft(spectra, overwrite_x=True)[..., 2 * _REACH :].reshape(len(padded), -1)
        yield window.values[:, window.kept] - bass[:, :length]


@lru_cache
def _response(rate: int) -> NDArray[np.complex64]:
    taps = np.sinc(2 * _CUTOFF_HZ / rate * np.arange(-_REACH, _REACH + 1)) * np.kaiser(2 * _REACH + 1, _KAISER_BETA)
    return scipy.fft.rfft(taps / taps.sum(), _FFT_SIZE).astype(np.complex64)
