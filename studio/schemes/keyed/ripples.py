"""The envelope layer's carriers: a keyed pattern of gains over time and log frequency, with the phase layer's period.

The pattern is a sum of moving ripples, one for each pair of a rate in time and a density along frequency. A delay or a
pitch shift only turns their phases, and a change of pace only scales their rates. Of every eight ripples, two are
pilots, one spells the clip's code and five carry the first bits of the payload, which are always the user's tag.

>>> ripples = Ripples(b"key")
>>> bits = np.arange(100) % 3 == 0
>>> bool(((ripples.tag.read(ripples.spectrum(bits).ravel(), TAG_BITS) > 0) == bits).all())
True
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import CODE_BITS, NO_BITS, PERIOD, Bits, Carriers, Role, Spectrum

TAG_BITS = 100
BANDS, BAND_STEP, LOWEST_HZ = 48, 0.04235, 1072.0
"""The bands lie `BAND_STEP` apart in the logarithm of frequency, on those of the default mel, up to 7.8 kHz."""
RATES = np.arange(2, 12)
"""Cycles a period. Slower ones drown in the syllables, and faster ones in a phase vocoder's long frames."""
DENSITIES = np.r_[-22:-5, 6:23]
"""Cycles over all bands. Coarser ones drown in the formants, and finer ones do not fit through a mel."""
SHAPE = len(RATES), len(DENSITIES)
_GROUP, _PILOTS, _CODE = 8, 2, 1

Positions = NDArray[np.floating]


def band_of(hz: Positions) -> Positions:
    return np.log(np.maximum(hz, 1) / LOWEST_HZ) / BAND_STEP


def _turns(cycles: Positions) -> Spectrum:
    radians = (2 * np.pi * cycles).astype(np.float32)
    return np.stack([np.cos(radians), np.sin(radians)], -1).view(np.complex64)[..., 0]


def over_time(samples: Positions) -> Spectrum:
    """(samples, rates)."""
    return _turns(np.outer(samples / PERIOD, RATES))


def over_bands(bands: Positions) -> Spectrum:
    """(densities, bands)."""
    return _turns(np.outer(DENSITIES, bands / BANDS))


def pattern(spectrum: Spectrum, samples: Positions, bands: Positions) -> Samples:
    """The sum of the ripples at these times and bands, (samples, bands)."""
    return real_product(over_time(samples), spectrum @ over_bands(bands))


def real_product(left: Spectrum, right: Spectrum) -> Samples:
    """The real part of a matrix product, for half the work."""
    return np.concatenate([left.real, -left.imag], -1) @ np.concatenate([right.real, right.imag], -2)


class Ripples:
    def __init__(self, key: bytes) -> None:
        count = math.prod(SHAPE)
        rank = Role(key, "envelope/roles", np.arange(count)).owners(_GROUP)[:count]
        self.pilots = Role(key, "envelope/pilots", np.flatnonzero(rank < _PILOTS))
        self.code = Role(key, "envelope/code", np.flatnonzero((rank >= _PILOTS) & (rank < _PILOTS + _CODE)))
        self.tag = Role(key, "envelope/tag", np.flatnonzero(rank >= _PILOTS + _CODE))

    def spectrum(self, payload: Bits = NO_BITS, code: Bits = NO_BITS) -> Spectrum:
        """(rates, densities), scaled so that a whole message gives a pattern of unit variance."""
        spectrum = np.zeros(math.prod(SHAPE), np.complex64)
        spectrum[self.pilots.index] = self.pilots.phase * math.sqrt(2)
        spectrum[self.tag.index] = self.tag.write(payload[:TAG_BITS], TAG_BITS)
        spectrum[self.code.index] = self.code.write(code, CODE_BITS)
        return spectrum.reshape(SHAPE) / math.sqrt(spectrum.size)


@lru_cache(maxsize=32)
def ripples_of(carriers: Carriers) -> Ripples:
    return Ripples(carriers.key)
