"""Reed-Solomon words from soft bits, by ordered statistics.

The surest bits that determine a word are taken as read, but for up to two of them, and the word nearest to all the soft
bits wins. That reads about twice as many wrong bits as decoding byte by byte.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from reedsolo import RSCodec

_FIELD_POLYNOMIAL = 0x11D


def likeliest_word(soft: NDArray[np.float32], parity: int) -> bytes:
    """`soft` is positive for 1, eight to a byte, and the last `parity` bytes are the check."""
    order = np.argsort(-np.abs(soft))
    rows, pivots = _reduced(_generator(len(soft) // 8, parity)[:, order])
    word = np.bitwise_xor.reduce(rows[soft[order][pivots] > 0], axis=0)
    # With bits as signs, adding two rows to the word is a product, so one product of matrices scores every pair.
    changes = 1 - 2 * np.pad(rows, ((1, 0), (0, 0))).astype(np.float32)
    fits = (changes * np.where(word, soft[order], -soft[order])) @ changes.T
    first, second = np.unravel_index(fits.argmax(), fits.shape)
    word ^= changes[first] != changes[second]
    return np.packbits(word[np.argsort(order)]).tobytes()


@cache
def _generator(length: int, parity: int) -> NDArray[np.uint8]:
    """The code as a binary one: (message bits, word bits)."""
    codec = RSCodec(parity, prim=_FIELD_POLYNOMIAL)
    rows = [np.array([codec.encode(unit.tobytes()) for unit in np.eye(length - parity, dtype=np.uint8)], np.uint16)]
    for _ in range(7):
        rows.append((rows[-1] << 1) ^ (rows[-1] >> 7) * _FIELD_POLYNOMIAL)
    return np.unpackbits(np.concatenate(rows).astype(np.uint8), axis=1)


def _reduced(bits: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], list[int]]:
    """Gaussian elimination over GF(2): the rows, and for each the earliest column in which it alone has a 1."""
    rows = np.packbits(bits, axis=1)
    pivots: list[int] = []
    for column in range(bits.shape[1]):
        ones = np.flatnonzero(rows[:, column // 8] & (0x80 >> column % 8))
        if len(ones) and (chosen := int(ones[-1])) >= len(pivots):
            rows[ones[:-1]] ^= rows[chosen]
            rows[[len(pivots), chosen]] = rows[[chosen, len(pivots)]]
            pivots.append(column)
    return np.unpackbits(rows, axis=1, count=bits.shape[1]), pivots
