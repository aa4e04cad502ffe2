"""Attacks that add another sound."""

import numpy as np
import scipy
from numpy.random import Generator

from studio.attacks.dsp import mix_under
from studio.attacks.sources import built_in_music, load_sound
from studio.audio.sound import Audio, Samples

_LOWEST_HZ = 20


def white(audio: Audio, rng: Generator, snr_db: float) -> Samples:
    # Drawn time first, so that an earlier step which changes the length leaves the noise in place.
    return mix_under(audio, rng.standard_normal((audio.length, audio.channels), np.float32).T, snr_db)


def pink(audio: Audio, rng: Generator, snr_db: float) -> Samples:
    size = scipy.fft.next_fast_len(max(audio.length, 2), real=True)
    bins_hz = np.fft.rfftfreq(size, 1 / audio.rate).astype(np.float32)
    # Power below hearing would count towards the SNR and do nothing.
    slope = (bins_hz >= _LOWEST_HZ) / np.sqrt(np.maximum(bins_hz, _LOWEST_HZ))
    spectrum = rng.standard_normal((audio.channels, 2 * len(slope)), np.float32).view(np.complex64) * slope
    return mix_under(audio, scipy.fft.irfft(spectrum, size)[:, : audio.length], snr_db)


def hum(audio: Audio, rng: Generator, snr_db: float, mains_hz: float) -> Samples:
    angle = (2 * np.pi * (np.arange(audio.length) * (mains_hz / audio.rate) % 1)).astype(np.float32)
    bed = np.sum([np.sin(order * angle + rng.uniform(0, 2 * np.pi)) / order**2 for order in (1, 2, 3)], axis=0)
    return mix_under(audio, bed, snr_db)


def music(audio: Audio, rng: Generator, snr_db: float, file: str) -> Samples:
    track = load_sound(file, audio.rate) if file else built_in_music(audio.rate)
    spare = len(track) - audio.length
    start = int(rng.random() * (spare if spare >= 0 else len(track)))
    bed = track.take(np.arange(start, start + audio.length), mode="wrap")
    if not bed.any():  # A long silence inside the track would leave the clip unharmed.
        bed = np.resize(track, audio.length)
    return mix_under(audio, bed, snr_db)
