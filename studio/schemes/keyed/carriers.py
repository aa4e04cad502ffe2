"""Keyed orthogonal noise carriers.

The mark is periodic white noise. Each DFT coefficient of the period gets a keyed phase and one of three roles: of every
16, two are pilots, two spell the clip's code and twelve carry the payload. The real and imaginary parts of a role's
coefficients are dealt to its bits in keyed rounds, so each bit is spread over the whole band. Pilots and code do not
depend on the rate, so one search serves them all. Everything keyed comes from SHAKE-256.

>>> carriers = Carriers(b"key")
>>> bits = np.arange(100) % 3 == 0
>>> period = np.fft.irfft(carriers.spectrum(bits))
>>> bool(((carriers.payload.read(np.fft.rfft(period), 100) > 0) == bits).all())
True
"""

import hashlib
import math

import numpy as np
from numpy.typing import NDArray

from studio.schemes.table import CARRIERS_VERSION

PERIOD = 21504
"""Samples: 84 hops, and just under a second at 22,050 Hz, so any one second holds every bit."""
COEFFICIENTS = PERIOD // 2 + 1
CODE_BITS = 128
_GROUP, _PILOTS, _CODE = 16, 2, 2

Bits = NDArray[np.bool_]
Spectrum = NDArray[np.complex64]
NO_BITS = np.zeros(0, bool)


def _draws(key: bytes, purpose: str, count: int) -> NDArray[np.uint32]:
    stream = hashlib.shake_256(f"carriers/{CARRIERS_VERSION}/{purpose}/".encode() + key)
    return np.frombuffer(stream.digest(4 * count), "<u4")


def _shuffles(key: bytes, purpose: str, rounds: int, size: int) -> NDArray[np.intp]:
    return _draws(key, purpose, rounds * size).reshape(rounds, size).argsort(1, kind="stable").ravel()


class Role:
    """The coefficients that carry one message, and their keyed phases."""

    def __init__(self, key: bytes, name: str, index: NDArray[np.intp]) -> None:
        self._key, self._name, self.index = key, name, index
        self.phase = np.exp(2j * np.pi * _draws(key, f"{name}/phase", len(index)) / 2**32).astype(np.complex64)
        self._owners: dict[int, NDArray[np.intp]] = {}

    def owners(self, length: int) -> NDArray[np.intp]:
        """Which of `length` bits owns each real and imaginary part."""
        if length not in self._owners:
            parts = 2 * len(self.index)
            self._owners[length] = _shuffles(self._key, f"{self._name}/{length}", -(-parts // length), length)[:parts]
        return self._owners[length]

    def write(self, bits: Bits, length: int) -> Spectrum:
        """The first `bits` of a message of `length`. The parts that belong to the rest stay empty."""
        signs = np.zeros(length, np.float32)
        signs[: len(bits)] = np.where(bits, 1, -1)
        return self.spread(signs)

    def spread(self, values: NDArray[np.float32]) -> Spectrum:
        """A whole message, with each bit from -1 to 1."""
        return values[self.owners(len(values))].view(np.complex64) * self.phase

    def read(self, spectrum: Spectrum, length: int) -> NDArray[np.float32]:
        """Soft bits from one aligned period, with unit variance where there is no mark."""
        parts = (spectrum[self.index] * self.phase.conj()).astype(np.complex64, copy=False).view(np.float32)
        sums = np.bincount(self.owners(length), parts, length)
        return (sums / math.sqrt(float(parts @ parts) / length + 1e-20)).astype(np.float32)


class Carriers:
    def __init__(self, key: bytes) -> None:
        self.key = key
        rank = _shuffles(key, "roles", (COEFFICIENTS - 1) // _GROUP, _GROUP)
        self.pilots = Role(key, "pilots", np.flatnonzero(rank < _PILOTS))
        self.code = Role(key, "code", np.flatnonzero((rank >= _PILOTS) & (rank < _PILOTS + _CODE)))
        self.payload = Role(key, "payload", np.flatnonzero(rank >= _PILOTS + _CODE))

    def spectrum(self, payload: Bits, code: Bits = NO_BITS, bps: int | None = None) -> Spectrum:
        """The DFT of one period, scaled for a wave of unit variance. Code and payload may be partial."""
        spectrum = np.zeros(COEFFICIENTS, np.complex64)
        spectrum[self.pilots.index] = self.pilots.phase * math.sqrt(2)
        spectrum[self.payload.index] = self.payload.write(payload, bps or len(payload))
        spectrum[self.code.index] = self.code.write(code, CODE_BITS)
        return spectrum * math.sqrt(PERIOD / 2)

    def period(self, payload: Bits, code: Bits) -> NDArray[np.float32]:
        """The first period of a clip's mark."""
        return np.roll(np.fft.irfft(self.spectrum(payload, code)), start_lag(code))


def start_lag(code: Bits) -> int:
    """Each clip starts its period somewhere else, so that mixed clips show as separate pilot peaks."""
    return int.from_bytes(np.packbits(code).tobytes()) % PERIOD
