"""Attacks that take the clip apart into a spectrogram and put it together again."""

import functools

import numpy as np
import scipy
from numpy.random import Generator

from studio.attacks.dsp import at_level, at_rate, from_db, rms
from studio.audio.sound import Audio, Samples
from studio.audio.spectrum import OVERLAP, istft, mel_filters, stft

_DENOISER_FRAME_S = 0.032
_QUIET_SHARE = 0.1
_MEL_RATE, _MEL_SIZE = 22050, 1024
_MOMENTUM = 0.99
_TINY = 1e-20


def denoise(audio: Audio, rng: Generator, strength: float, reduction_db: float) -> Samples:
    size = OVERLAP * scipy.fft.next_fast_len(round(_DENOISER_FRAME_S * audio.rate / OVERLAP), real=True)
    spectrum = stft(audio.samples, size)
    for channel in spectrum:
        power = np.square(np.abs(channel))
        # Smoothing over neighbouring cells keeps lone noise peaks from surviving as tones.
        smooth = _blur(_blur(power).T).T
        channel *= np.maximum(1 - strength * _noise_power(power) / (smooth + _TINY), from_db(-reduction_db))
    return istft(spectrum, audio.length)


def remel(audio: Audio, rng: Generator, bands: float, iterations: float) -> Samples:
    def rebuild(samples: Samples) -> Samples:
        filters, inverse = _mel_and_inverse(round(bands))
        magnitude = np.maximum(np.abs(stft(samples, _MEL_SIZE)) @ filters @ inverse, 0)
        # Fast Griffin-Lim, from random phase: nothing of the clip but its mel gets through.
        guess = rng.standard_normal((*magnitude.shape, 2), np.float32).view(np.complex64)[..., 0]
        previous = np.zeros_like(guess)
        for _ in range(round(iterations) + 1):
            guess *= magnitude / (np.abs(guess) + _TINY)
            rebuilt = istft(guess, samples.shape[1])
            consistent = stft(rebuilt, _MEL_SIZE)
            previous *= -_MOMENTUM / (1 + _MOMENTUM)
            previous += consistent
            guess, previous = previous, consistent
        return at_level(rebuilt, rms(samples))

    return at_rate(audio, _MEL_RATE, rebuild)


def _noise_power(power: Samples) -> Samples:
    """The mean spectrum of the quietest frames of (frames, bins), leaving out digital silence."""
    energy = power.sum(axis=1)
    heard = energy > 0
    if not heard.any():
        return power[0]
    return power[heard & (energy <= np.quantile(energy[heard], _QUIET_SHARE))].mean(axis=0)


def _blur(power: Samples) -> Samples:
    """Weights of 1/4, 1/2 and 1/4 along the first axis."""
    blurred = np.divide(power, 2)
    blurred[1:] += power[:-1] / 4
    blurred[:-1] += power[1:] / 4
    return blurred


@functools.lru_cache(maxsize=4)
def _mel_and_inverse(bands: int) -> tuple[Samples, Samples]:
    filters = mel_filters(_MEL_RATE, _MEL_SIZE, bands, _MEL_RATE / 2)
    return filters, np.linalg.pinv(filters).astype(np.float32)
