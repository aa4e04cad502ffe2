"""The lag of a mark that is too faint, or too narrow in band, for the pilots alone to place.

The payload holds three times the pilots' energy. Its bits are unknown, but at the right lag they come out large,
whichever signs they have. A channel is taken to keep or invert the phase, which pins the lag to within a cycle.
"""

import math

import numpy as np
import scipy.fft

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import COEFFICIENTS, PERIOD, Carriers, Role, Spectrum

_SHORTLIST = 512
_STRENGTHS = np.array([2.5, 4, 6, 9], np.float32)[:, None]
"""What the pilots of a faint mark may score, in standard deviations."""
_PAYLOAD_TO_PILOTS = 3
_HIGHEST_TELLING_BPS = 200
"""At higher rates each bit is too weak to say much about the lag."""
_BITS_AT_ONCE = 8


def likeliest_lag(folded: Spectrum, carriers: Carriers, bps: int) -> tuple[float, int]:
    """With the polarity, 1 or -1."""
    spectrum = np.zeros(COEFFICIENTS, np.complex64)
    spectrum[carriers.pilots.index] = _terms(folded, carriers.pilots)
    pilots = scipy.fft.irfft(spectrum, norm="forward") / np.float32(math.sqrt(2))
    highest = np.argpartition(-np.abs(pilots), _SHORTLIST)[:_SHORTLIST]
    lags = (highest[:, None] + np.arange(-1, 2)) % PERIOD
    soft = (
        _soft_bits(folded, carriers.payload, bps, lags) if bps <= _HIGHEST_TELLING_BPS else np.zeros((0, *lags.shape))
    )
    best = int(_log_odds(pilots[highest], soft[..., 1]).argmax())
    lag = int(highest[best])
    return lag + vertex(*_log_odds(pilots[lags[best]], soft[:, best])), 1 if pilots[lag] >= 0 else -1


def _log_odds(pilots: Samples, soft: np.ndarray) -> Samples:
    """For a mark at each lag, from the pilots' scores (lags,) and the soft bits (bits, lags)."""
    sizes = _STRENGTHS * math.sqrt(_PAYLOAD_TO_PILOTS / max(1, len(soft)))
    by_bits = np.log(np.cosh((sizes[:, None] * soft).clip(-80, 80))).sum(1) - len(soft) * sizes**2 / 2
    return (_STRENGTHS * np.abs(pilots) - _STRENGTHS**2 / 2 + by_bits).max(0)


def vertex(before: float, here: float, after: float) -> float:
    """How far from the middle one the top of a parabola through three heights lies, up to half a step."""
    return min(0.5, max(-0.5, float(after - before) / (2 * max(float(2 * here - before - after), 1e-9))))


def _terms(folded: Spectrum, role: Role) -> Spectrum:
    terms = folded[role.index] * role.phase.conj()
    return terms / (np.linalg.norm(terms) + 1e-20)


def _soft_bits(folded: Spectrum, role: Role, bps: int, lags: np.ndarray) -> Samples:
    """(bps, *shape of the lags): one transform gives a bit at every lag."""
    terms, (real, imaginary) = _terms(folded, role) * (math.sqrt(bps) / 2), role.owners(bps).reshape(-1, 2).T
    soft = []
    for first in range(0, bps, _BITS_AT_ONCE):
        spectra = np.zeros((_BITS_AT_ONCE, COEFFICIENTS), np.complex64)
        for owners, turn in ((real, 1), (imaginary, -1j)):
            own = np.flatnonzero((owners >= first) & (owners < first + _BITS_AT_ONCE))
            spectra[owners[own] - first, role.index[own]] += turn * terms[own]
        soft.append(scipy.fft.irfft(spectra, norm="forward").take(lags, 1))
    return np.concatenate(soft)[:bps]
