"""A sound as it is compared with fingerprints: what begins in it counts, and what only rings on does not."""

from dataclasses import dataclass

import numpy as np

from studio.audio.sound import Samples
from studio.tracing.fingerprint import (
    BANDS,
    BANDS_APART,
    CONTRAST,
    PERIOD_CELLS,
    Words,
    averaging,
    band_powers,
    log_levels,
    loudness_db,
    past,
)
from studio.tracing.spans import CELL, Cells

_GRIDS = 4
_NEIGHBOURS = averaging(BANDS_APART <= 1)
_TYPICAL_ONSET, _STRONGEST_ONSET = 2.5, 1.5


@dataclass(frozen=True, eq=False)
class Impression:
    features: Samples
    """(cells, bands): rows of unit length, or of zeros in digital silence."""
    onsets: Samples
    """How much each cell tells: about 1 in speech, and little where an earlier sound is dying away."""
    level_db: Samples
    powers: Samples
    """(cells, bands)."""

    @classmethod
    def of(cls, wave: Samples) -> Impression:
        powers = band_powers(wave)
        levels, sounding = log_levels(powers), powers.max(1) > 0
        sounding[0] = False  # Nothing is known of what came before it.
        # A room delays what it smears, so a little of the next cell counts as well.
        ahead = 0.75 * levels + 0.25 * np.concatenate([levels[1:], levels[-1:]])
        change = ((ahead - past(levels, 2)) @ CONTRAST).clip(-1.5, 1.5)
        change /= np.vecdot(change, change)[:, None] ** 0.25 + 1e-3
        change *= 1 + np.tanh((ahead - past(levels, 8)) @ _NEIGHBOURS - 0.5)
        lengths = np.sqrt(np.vecdot(change, change)) * sounding
        change *= (sounding / (lengths + 1e-9))[:, None]
        return cls(change, (lengths / _TYPICAL_ONSET).clip(max=_STRONGEST_ONSET), loudness_db(powers), powers)

    def agreement(self, words: Words) -> Samples:
        """From -1 to 1, for one word a cell. The same sound gives about 0.6, and other speech 0."""
        return np.vecdot(self.features, _halves(words)) * (words != 0) * np.float32(2 / BANDS**0.5)

    def foreground(self, words: Words, cells: slice) -> float:
        """From -1 to 1: how well the loudest bands and moments agree. A clip under other speech shows between them."""
        powers = self.powers[cells] @ _NEIGHBOURS
        unsteady = (powers - 2 * np.quantile(powers, 0.3, axis=0)).clip(min=0)
        votes = self.features[cells] * self.onsets[cells, None] * np.sqrt(unsteady)
        return float(2 * (votes * _halves(words[cells])).sum() / (np.abs(votes).sum() + 1e-20))

    def prominence(self, near: Cells) -> tuple[Samples, Samples]:
        """From 0 to 1: whether each cell stands out of the background around `near`, and whether it is loud there."""
        first, last = np.flatnonzero(near)[[0, -1]]
        around = np.sort(self.level_db[max(0, first - PERIOD_CELLS) : last + PERIOD_CELLS])
        under_peak_db = around[len(around) * 9 // 10] - self.level_db
        over_floor_db = self.level_db - around[len(around) // 10]
        audible = np.minimum((30 - under_peak_db) / 20, (over_floor_db - 3) / 6).clip(0, 1)
        return audible, np.minimum(audible, (18 - under_peak_db) / 10).clip(min=0)


def _halves(words: Words) -> Samples:
    """(cells, bands) of 0.5 and -0.5."""
    return np.unpackbits(words.view(np.uint8), bitorder="little").reshape(len(words), -1)[:, :BANDS] - np.float32(0.5)


class Hearing:
    """One wave, (samples,), on the grids of cells that clips can have. Each grid is worked out once."""

    def __init__(self, wave: Samples) -> None:
        self._wave = wave
        self._impressions: dict[int, Impression] = {}

    def on_grid(self, lead: int) -> tuple[int, Impression]:
        """The wave begins `lead` samples into a clip: that in cells, and the wave as heard on the clip's grid."""
        first, grid = divmod(round(lead * _GRIDS / CELL) + _GRIDS // 2, _GRIDS)
        if grid not in self._impressions:
            late = (grid - _GRIDS // 2) * CELL // _GRIDS
            moved = np.pad(self._wave, (max(late, 0), max(-late, 0)))[max(-late, 0) :] if late else self._wave
            self._impressions[grid] = Impression.of(moved[: len(self._wave)])
        return first, self._impressions[grid]
