"""Reading a mark through a room, or any other steady filter.

A room spreads the mark over thousands of lags. The pilots give a first estimate of its response, and that, as a
matched filter, gives soft bits. Those then serve as more pilots. No tag plays any part.
"""

from collections.abc import Sequence

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter, uniform_filter1d

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import COEFFICIENTS, NO_BITS, PERIOD, Carriers, Spectrum
from studio.schemes.keyed.search import Fitted, fold

_LAGS = 1344
"""The response is estimated in 17 overlapping bands, each at this many lags, 16 samples apart."""
_HOP = _LAGS // 2
_TAPER = np.sin(np.pi * (np.arange(_LAGS) + 0.5) / _LAGS).astype(np.float32)
_SCALES = ((5, 1), (5, 8), (3, 48), (5, 192))
"""Bands and lags over which the response's power is averaged: from single reflections to the diffuse tail."""
_MARGIN = 2.5
_BEFORE, _AFTER = _LAGS // 12, _LAGS * 2 // 3
_ONSET_LAGS = 16
_WORTH_READING = 5.5
"""In standard deviations of the pilots' power over a run of lags."""
_ROUNDS = 4


def through_room(evidence: Samples, carriers: Carriers, rates: Sequence[int]) -> Fitted | None:
    """The whole of the evidence as one candidate, or None if the pilots show no sign of a response."""
    folded = fold(evidence)
    known = carriers.spectrum(NO_BITS, bps=rates[0])
    profile = _relative_power(_by_bands(folded * known.conj()))[0][2:-3].mean(0)
    if max(_prominence(profile, lags) for lags in (4, 24, 128)) < _WORTH_READING:
        return None
    for _ in range(_ROUNDS):
        alignment, lag = _matched_filter(folded * known.conj())
        candidate = Fitted(carriers, folded, lag, 0, len(evidence), 0.0, alignment)
        known = candidate.expected(rates)
    return candidate


def _prominence(profile: Samples, lags: int) -> float:
    return float((uniform_filter1d(profile, lags, mode="wrap").max() - np.median(profile)) * 2.6 * lags**0.5)


def _by_bands(spectrum: Spectrum) -> Spectrum:
    """(bands, lags)."""
    return scipy.fft.ifft(sliding_window_view(np.pad(spectrum[:-1], _HOP), _LAGS)[::_HOP] * _TAPER)


def _relative_power(response: Spectrum) -> tuple[Samples, Samples]:
    """Against each band's noise, and that noise, (bands, 1)."""
    power = np.square(np.abs(response))
    noise = np.partition(power, _LAGS // 2)[:, _LAGS // 2, None] / np.float32(np.log(2))
    noise += 1e-4 * noise.mean() + 1e-20
    return power / noise, noise


def _matched_filter(seen: Spectrum) -> tuple[Spectrum, float]:
    """From a noisy spectrum of the response: the filter, and the lag at which the sound arrives."""
    response = _by_bands(seen)
    power, noise = _relative_power(response)
    excess = np.zeros_like(power)
    for scale in _SCALES:
        smooth = uniform_filter(power, scale, mode=("nearest", "wrap"))
        excess = np.maximum(excess, smooth - 1 - _MARGIN / (scale[0] * scale[1]) ** 0.5)
    profile = excess.sum(0)
    near = (np.arange(_LAGS) - int(uniform_filter1d(profile, _ONSET_LAGS, mode="wrap").argmax())) % _LAGS
    onset = int((profile * ((near + _ONSET_LAGS) % _LAGS < 2 * _ONSET_LAGS)).argmax())
    gain = excess / (1 + excess) * ((near + _BEFORE) % _LAGS < _BEFORE + _AFTER)
    # Each coefficient is left out of its own estimate. Otherwise a wrong bit would confirm itself.
    gain -= gain.mean(1, keepdims=True)
    bands = scipy.fft.fft(response * (gain * np.sqrt(noise.mean() / noise))) * _TAPER
    joined = np.zeros(COEFFICIENTS, np.complex64)
    joined[:-1] = (bands[:-1, _HOP:] + bands[1:, :_HOP]).ravel()
    return joined.conj() / (np.abs(joined).max() + 1e-20), onset * PERIOD / _LAGS
