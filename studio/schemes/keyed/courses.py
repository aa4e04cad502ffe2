"""The rough course of a mark whose time was changed: at what pace it goes by, and how fast it plays in each frame.

Tempo and pitch changers splice grains of the waveform, and a warp bends it. Single frames still match the pilots, at
places that scatter around a straight line. Finding that line is cheap, and ends the search on unmarked sound.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from studio.audio.resample import fit_length
from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import PERIOD, Role
from studio.schemes.keyed.frames import PLACES, Floats, Indices, Spectra, frames_at, loudness

_BLOCKS = 128
_BLOCK = PERIOD // _BLOCKS
_SCATTER_BLOCKS = 3
_ANCHORS = 6
_LONGEST_REACH = 6 * _BLOCKS
_PRESENT, _TRUST, _MOST_A_FRAME = 0.4, 0.6, 6.0
"""The share of loud frames in which a mark shows, how far their scores are believed, and one frame's most log odds."""
_USED_COST, _LEAST_SHARE = 2.0, 0.3
_WORTH_FOLLOWING = 3.0
"""Log odds, beyond the choice of pace and of place."""


@dataclass(frozen=True)
class Course:
    """From sample `start` to `stop`, the clip's position in its period is near `origin + pace * sample`."""

    origin: float
    pace: float
    start: int
    stop: int
    pilot_score: float
    """Of the best single frame. Nothing was fitted to it, so it is a fair test of the pilots."""


class Frames:
    """The loudest in every `spacing` frames of the evidence. It is loud where the decoder expects a mark."""

    def __init__(self, evidence: Samples, window: Samples, hop: int, spacing: int = 1) -> None:
        slots = -(-len(evidence) // (hop * spacing))
        pieces = fit_length(evidence, slots * spacing * hop).reshape(slots, spacing, hop)
        energy = np.vecdot(pieces, pieces)
        chosen = energy.argmax(1) + spacing * np.arange(slots)
        chosen = chosen[energy.ravel()[chosen] >= 0.05 * np.quantile(energy[energy >= 0.01 * energy.max()], 0.8)]
        self._centres: Indices = np.minimum(chosen * hop + hop // 2, len(evidence))
        frames = frames_at(evidence, self._centres, window)
        self._weights, self._spectra = loudness(frames), Spectra(frames, 8192)
        self._length, self._reach = len(evidence), hop * spacing

    def likeness(self, pilots: Role, speeds: Floats) -> Samples:
        """For each speed, by how much the frames' best places stand out."""
        return np.logaddexp(0, self._spectra.pilot_peaks(pilots, speeds)[..., 0] - (math.log(PLACES) + 2)).sum(0)

    def courses(self, pilots: Role, speeds: Floats, paces: tuple[float, float]) -> Iterator[Course]:
        """The clearest first, for frames that each play at any of `speeds`."""
        peaks = self._spectra.pilot_peaks(pilots, speeds, _BLOCKS).max(1)
        by_chance = math.log(0.8 * PLACES / _BLOCKS * _SCATTER_BLOCKS * len(speeds))
        chances = -np.expm1(-np.exp((by_chance - maximum_filter1d(peaks, _SCATTER_BLOCKS, mode="wrap")).clip(-30)))
        present = _PRESENT * self._weights[:, None]
        gains = np.log(1 - present + present * (1 - _TRUST) * chances**-_TRUST).clip(max=_MOST_A_FRAME)
        for _ in range(2 + self._length // PERIOD):
            anchors = np.argsort(-peaks.max(1))[:_ANCHORS].tolist()
            lines = (self._line(gains, frame, int(peaks[frame].argmax()), paces) for frame in anchors)
            odds, frames, blocks = max(lines, key=lambda line: line[0])
            if not odds > _WORTH_FOLLOWING or frames.stop - frames.start < 2:
                return
            yield self._course(peaks[frames], self._centres[frames], blocks[frames], by_chance, paces)
            # The line may have crossed the course of another piece, whose clear frames are left for the next.
            off = np.abs((peaks.argmax(1) - blocks + _BLOCKS / 2) % _BLOCKS - _BLOCKS / 2) > _SCATTER_BLOCKS
            used = np.arange(len(peaks))[frames][~(off & (gains.max(1) >= _MOST_A_FRAME))[frames]]
            peaks[used], gains[used] = 0, -_USED_COST

    def _line(self, gains: Samples, frame: int, block: int, paces: tuple[float, float]) -> tuple[float, slice, Floats]:
        """Through one peak: the best log odds of a line, over which frames, and its block in every frame."""
        apart = (self._centres - self._centres[frame]) / _BLOCK
        step = 1 / float(np.clip(np.abs(apart).max(), 1, _LONGEST_REACH))
        tried = 1 + step * np.arange(math.ceil((paces[0] - 1) / step), math.floor((paces[1] - 1) / step) + 1)
        blocks = block + np.outer(tried, apart)
        along = gains[np.arange(len(gains)), np.rint(blocks).astype(np.intp) % _BLOCKS]
        after, before = along[:, frame:].cumsum(1), along[:, frame::-1].cumsum(1)
        totals = after.max(1) + before.max(1)
        best = int(totals.argmax())
        # Unmarked frames cost next to nothing, so the ends are cut back to where the line holds its own.
        toll = _LEAST_SHARE * totals[best] / (before[best].argmax() + after[best].argmax() + 1)
        back, ahead = (int((sums[best] - toll * np.arange(sums.shape[1])).argmax()) for sums in (before, after))
        frames = slice(frame - back, frame + 1 + ahead)
        return (
            float(totals[best] - max(gains[frame, block], 0)) - math.log(len(tried) * len(gains)),
            frames,
            blocks[best],
        )

    def _course(
        self, peaks: Samples, centres: Indices, blocks: Floats, by_chance: float, paces: tuple[float, float]
    ) -> Course:
        near = np.rint(blocks).astype(np.intp)[:, None] + np.arange(-2, 3)
        heights = np.take_along_axis(peaks, near % _BLOCKS, 1)
        places = (near[np.arange(len(near)), heights.argmax(1)] + 0.5) * _BLOCK
        weights = (heights.max(1) - by_chance).clip(0.1, _MOST_A_FRAME) ** 0.5
        pace = float(np.clip(np.polyfit(centres, places, 1, w=weights)[0], *paces))
        origin = float(np.average(places - pace * centres, weights=weights**2))
        start, stop = max(0, int(centres[0]) - self._reach), min(self._length, int(centres[-1]) + self._reach)
        return Course(origin, pace, start, stop, float(heights.max()))
