"""Scoring soft bits against tags, and bounding the chance of a false match.

If a tag is independent of the soft bits z, Hoeffding's inequality bounds the chance that its score s = Σ tag·z / ‖z‖
reaches s by exp(-s²/2), whatever z is. Over many comparisons, the bound is multiplied by their number.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studio.audio.sound import Samples

_BLOCK_BITS = 1 << 18


def scores(packed: NDArray[np.uint8], soft: Samples) -> Samples:
    """The score of each row of packed bits, (rows,)."""
    unit = soft / (np.linalg.norm(soft) + 1e-20)
    rows = _BLOCK_BITS // len(soft)
    ones = [
        np.unpackbits(packed[start : start + rows], axis=1, count=len(soft)).astype(np.float32) @ unit
        for start in range(0, len(packed) + 1, rows)
    ]
    return 2 * np.concatenate(ones) - unit.sum()


def log_p(score: float) -> float:
    """The natural logarithm of the bound for one comparison."""
    return -(max(score, 0) ** 2) / 2


@dataclass
class Budget:
    """Counts the comparisons made for one file. The count only grows, so a match that fails now fails for good."""

    limit: float
    comparisons: int = 0

    def log10_p(self, single_log_p: float) -> float:
        return (single_log_p + math.log(max(1, self.comparisons))) / math.log(10)

    def proves(self, single_log_p: float) -> bool:
        return self.log10_p(single_log_p) < math.log10(self.limit)

    @property
    def least_score(self) -> float:
        return math.sqrt(2 * math.log(max(1, self.comparisons) / self.limit))
