"""The attacks as the TriniMark and GROOT papers ran them, quirks included, so that figures can be compared."""

import numpy as np
import scipy
from numpy.random import Generator
from numpy.typing import NDArray

from studio.attacks.dsp import convolve, sinc_taps
from studio.audio.resample import fit_length, resample
from studio.audio.sound import Audio, Samples

_WALKS = 16


def pink(audio: Audio, rng: Generator, peak: float) -> Samples:
    walks = rng.standard_normal((_WALKS, audio.length // _WALKS + 1), np.float32).cumsum(axis=1)
    noise = walks.ravel()[: audio.length]
    return audio.samples + noise * (peak / np.abs(noise).max())


def lowpass(audio: Audio, rng: Generator, cutoff_hz: float) -> Samples:
    return _filter(audio.samples, sinc_taps(cutoff_hz, audio.rate, _window(cutoff_hz, audio.rate)))


def bandpass(audio: Audio, rng: Generator, low_hz: float, high_hz: float) -> Samples:
    low_hz, high_hz = sorted((low_hz, high_hz))
    window = _window(low_hz, audio.rate)
    return _filter(audio.samples, sinc_taps(high_hz, audio.rate, window) - sinc_taps(low_hz, audio.rate, window))


def biquad(audio: Audio, rng: Generator, cutoff_hz: float) -> Samples:
    if cutoff_hz >= audio.rate / 2:
        return audio.samples
    return scipy.signal.lfilter(*scipy.signal.butter(2, cutoff_hz, fs=audio.rate), audio.samples)


def zero_front(audio: Audio, rng: Generator) -> Samples:
    return audio.samples * (np.arange(audio.length) >= audio.length // 2)


def zero_behind(audio: Audio, rng: Generator) -> Samples:
    return audio.samples - zero_front(audio, rng)


def echo(audio: Audio, rng: Generator) -> Samples:
    delay, volume = int(rng.uniform(0.1, 0.5) * audio.rate), rng.uniform(0.1, 0.5)
    return fit_length(audio.samples[:, :-delay] + volume * audio.samples[:, delay:], audio.length)


def stretch(audio: Audio, rng: Generator) -> Samples:
    # Interpolating back to the old sample times lands on every second sample.
    return fit_length(resample(audio.samples, audio.rate, 2 * audio.rate)[:, ::2], audio.length)


def dither(audio: Audio, rng: Generator) -> Samples:
    return np.ldexp(np.rint(np.ldexp(audio.samples, 15)), -15)


def _window(cutoff_hz: float, rate: int) -> NDArray[np.floating]:
    return np.hanning(2 * int(4 * rate / cutoff_hz) + 1)


def _filter(samples: Samples, taps: NDArray[np.floating]) -> Samples:
    """Without delay, and with the end samples held beyond the ends."""
    half = len(taps) // 2
    return convolve(np.pad(samples, [(0, 0), (half, half)], mode="edge"), taps, 2 * half)[:, : samples.shape[1]]
