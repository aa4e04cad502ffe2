"""The spectral envelope of a sound, and what is left of it once the speech's own course is taken out.

Magnitudes are (frames, bins), one frame a hop, from an STFT or a mel; `hz` gives the middle of each bin.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d, uniform_filter, uniform_filter1d

from studio.audio.sound import Samples
from studio.audio.spectrum import stft
from studio.schemes.keyed.ripples import BANDS, Positions, band_of
from studio.vocoders.spectra import FFT_SIZE, HOP
from studio.vocoders.table import MelFormat

STEP = 2 * HOP
"""Samples from one row of the evidence to the next."""
FIRST_ROW = HOP // 2
"""The middle of the first row, in samples."""
BIN_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / MelFormat.sample_rate)
_VOICE_HZ = 170, 4100
_FLOOR_FRAMES, _NEARBY_FRAMES = 97, 33
_FAINT_SHARE = 0.005
_LEAST_VARIANCE = 0.005


def magnitudes_of(wave: Samples) -> Samples:
    return np.abs(stft(wave, FFT_SIZE))


def near_speech(magnitudes: Samples, hz: Positions) -> Samples:
    """(frames,): 1 in and around speech, and 0 in steady noise, where a pattern that repeats might be heard."""
    voice = magnitudes[:, slice(*np.searchsorted(hz, _VOICE_HZ))]
    level = np.log(uniform_filter1d(np.einsum("ij,ij->i", voice, voice), 3).clip(min=1e-20)) / 2
    above_floor = level - minimum_filter1d(level, _FLOOR_FRAMES)
    return uniform_filter1d(maximum_filter1d((2 * above_floor - 1).clip(0, 1), _NEARBY_FRAMES), 5)


def contrast(levels: Samples) -> Samples:
    """(rows, bands) against their neighbours. For speech, this leaves about as much at each rate and density."""
    ridges = levels - uniform_filter1d(levels, 3, axis=1)
    return ridges - 0.9 * gaussian_filter1d(ridges, 3.5, axis=0, truncate=2.5)


def envelope_evidence(magnitudes: Samples, hz: Positions, speech: Samples) -> Samples:
    """(rows, bands): the contrast of the log levels, over its variance nearby. `speech` is from `near_speech`."""
    places = band_of(hz).astype(np.float32)
    used = slice(*np.searchsorted(places, (-1, BANDS)))
    bank = np.maximum(1 - np.abs(places[used, None] - np.arange(BANDS, dtype=np.float32)), 0)
    bands = magnitudes[:, used] @ (bank / bank.sum(0))
    bands = bands[::2] + np.concatenate([bands[1:], bands[-1:]])[::2]
    # The floor mutes bands that a filter or a codec has emptied.
    levels = contrast(np.log(bands + (_FAINT_SHARE * bands.mean() + 1e-20)))
    return levels * speech[::2, None] / (uniform_filter(np.square(levels), (7, 9)) + _LEAST_VARIANCE)
