"""Arithmetic that several attacks share. Samples have shape (channels, length)."""

from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import NDArray

from studio.audio.resample import fit_length, resample
from studio.audio.sound import Audio, Samples


def rms(samples: Samples) -> float:
    return float(np.sqrt(np.square(samples).mean()))


def from_db(level_db: float) -> float:
    return 10 ** (level_db / 20)


def at_level(samples: Samples, level: float) -> Samples:
    """Scale to an RMS of `level`. Silence stays silent."""
    return samples * (level / (rms(samples) or 1))


def mix_under(audio: Audio, bed: Samples, snr_db: float) -> Samples:
    """Add `bed` with its mean power `snr_db` under that of the whole clip."""
    return audio.samples + at_level(bed, rms(audio.samples) * from_db(-snr_db))


def convolve(samples: Samples, taps: NDArray[np.floating], delay: int = 0) -> Samples:
    """Filter and keep the length. The tap at index `delay` acts without delay."""
    length = samples.shape[-1]
    size = scipy.fft.next_fast_len(length + len(taps), real=True)
    product = scipy.fft.rfft(samples, size) * scipy.fft.rfft(taps.astype(np.float32), size)
    return scipy.fft.irfft(product, size)[..., delay : delay + length]


def sinc_taps(cutoff_hz: float, rate: int, window: NDArray[np.floating]) -> NDArray[np.floating]:
    """A low-pass filter as long as `window`, which is odd. From half the sample rate up, it passes everything."""
    taps = window * np.sinc(min(2 * cutoff_hz / rate, 1) * (np.arange(len(window)) - len(window) // 2))
    return taps / taps.sum()


def at_rate(audio: Audio, rate: int, change: Callable[[Samples], Samples]) -> Samples:
    """Apply `change` at another sample rate, and return to the clip's own rate and length."""
    # The margin leaves even a clip of one sample something at the lower rate.
    samples = resample(fit_length(audio.samples, audio.length + audio.rate // rate), audio.rate, rate)
    return fit_length(resample(change(samples), rate, audio.rate), audio.length)
