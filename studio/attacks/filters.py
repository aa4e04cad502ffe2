"""Attacks that filter the clip or change its level."""

import numpy as np
from numpy.random import Generator

from studio.attacks.dsp import at_level, at_rate, convolve, from_db, rms, sinc_taps
from studio.attacks.sources import load_sound
from studio.audio.sound import Audio, Samples

# Cycles of the cutoff on each side of a filter's centre: 70 dB down within a tenth of the cutoff.
_CYCLES = 16
_FIRST_REFLECTION_S = 0.005
_LONGEST_ROOM_S = 10


def lowpass(audio: Audio, rng: Generator, cutoff_hz: float) -> Samples:
    half = round(_CYCLES * audio.rate / cutoff_hz)
    return convolve(audio.samples, sinc_taps(cutoff_hz, audio.rate, np.blackman(2 * half + 1)), half)


def highpass(audio: Audio, rng: Generator, cutoff_hz: float) -> Samples:
    return audio.samples - lowpass(audio, rng, cutoff_hz)


def bandpass(audio: Audio, rng: Generator, low_hz: float, high_hz: float) -> Samples:
    return lowpass(audio, rng, max(low_hz, high_hz)) - lowpass(audio, rng, min(low_hz, high_hz))


def resample_and_back(audio: Audio, rng: Generator, rate_hz: float) -> Samples:
    return at_rate(audio, round(rate_hz), lambda samples: samples)


def echo(audio: Audio, rng: Generator, delay_ms: float, gain: float) -> Samples:
    delay = round(delay_ms / 1000 * audio.rate)
    samples = audio.samples.copy()
    samples[:, delay:] += gain * audio.samples[:, :-delay]
    return samples


def reverb(audio: Audio, rng: Generator, rt60_s: float, direct_db: float, file: str) -> Samples:
    if file:
        response = load_sound(file, audio.rate)[: _LONGEST_ROOM_S * audio.rate]
    else:
        length = round(rt60_s * audio.rate)
        response = rng.standard_normal(length, np.float32) * np.geomspace(1, from_db(-60), length, dtype=np.float32)
        response[: round(_FIRST_REFLECTION_S * audio.rate)] = 0
        response[0] = np.linalg.norm(response) * from_db(direct_db)
    # A measured response starts with the sound's travel time. Its first strong tap is the direct path.
    direct = int(np.argmax(np.abs(response) >= np.abs(response).max() / 2)) if file else 0
    return at_level(convolve(audio.samples, response, direct), rms(audio.samples))


def gain(audio: Audio, rng: Generator, db: float) -> Samples:
    return audio.samples * from_db(db)


def invert(audio: Audio, rng: Generator) -> Samples:
    return -audio.samples


def clip(audio: Audio, rng: Generator, level_db: float) -> Samples:
    ceiling = np.abs(audio.samples).max() * from_db(level_db)
    return audio.samples.clip(-ceiling, ceiling)
