"""Where in issued clips a sound may lie. Fingerprints stay packed, so hours of them are searched in milliseconds."""

import numpy as np
from numpy.typing import NDArray

from studio.audio.sound import Samples
from studio.tracing.fingerprint import BANDS, PERIOD_CELLS, Words, pack

_MOST_PAIRS = 12_000
"""Of a heard and an issued period. Beyond this, only the most telling heard periods are looked for."""
_FEWEST_PROBES = 3


def best_offset(features: Samples, weights: Samples, first: int, issued: Words) -> int:
    """What to add to a heard cell to get the issued one: `first` and a whole number of periods.

    `features` are (cells, bands) and `issued` is (cells,), in whole periods. The result fits best, perhaps badly.
    """
    sure = np.abs(features) * weights[:, None] > 0.5 / BANDS**0.5 * weights.max()
    signs, masks = (_by_periods(pack(bits), first) for bits in (features > 0, sure))
    periods, asked = issued.reshape(-1, PERIOD_CELLS), _count(masks)
    totals = np.zeros(len(periods) + len(signs), np.int64)
    for probe in np.argsort(-asked)[: max(_FEWEST_PROBES, _MOST_PAIRS // len(periods))].tolist():
        if asked[probe]:
            wrong = _count((periods ^ signs[probe]) & masks[probe])
            totals[len(signs) - probe :][: len(periods)] += asked[probe] - 2 * wrong
    return first % PERIOD_CELLS + (int(totals.argmax()) - len(signs)) * PERIOD_CELLS


def excerpt(issued: Words, offset: int, cells: int) -> Words:
    """`cells` words from `offset` on, with silence beyond the clip's ends."""
    words = np.zeros(cells, issued.dtype)
    inside = issued[max(0, offset) : max(0, offset + cells)]
    words[max(0, -offset) :][: len(inside)] = inside
    return words


def _by_periods(words: Words, first: int) -> Words:
    before = first % PERIOD_CELLS
    return excerpt(words, -before, -(-(before + len(words)) // PERIOD_CELLS) * PERIOD_CELLS).reshape(-1, PERIOD_CELLS)


def _count(periods: Words) -> NDArray[np.int64]:
    return np.bitwise_count(periods).sum(1, dtype=np.int64)
