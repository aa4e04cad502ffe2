"""Whether the sound that carries a user's mark is a clip that was issued to that user.

A mark can be copied onto other speech, so two things must agree. The clip's own carriers say which clip the mark was
made for, and its place within the period. That clip's fingerprint, there, must then fit the sound, cell by cell.
The papers' schemes have no such carriers: there, the fingerprint alone chooses among all of the user's clips.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from studio.audio.sound import Samples
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import PERIOD, start_lag
from studio.tracing.fingerprint import BANDS, band_powers, features, read_fingerprint
from studio.tracing.matching import scores
from studio.tracing.payload import code_bits
from studio.tracing.spans import CELL, Cells, Support, best_cells

_PERIOD_CELLS = PERIOD // CELL
_LEAST_CODE_SCORE = 3.5
_RIVAL_CODE_SHARE, _MOST_RIVALS = 0.8, 4
_AGREES = 0.2
"""The same sound agrees with its fingerprint at about 0.75, and other speech at about 0."""
_EDGE_COST = 1.5


@dataclass(frozen=True, eq=False)
class ContentMatch:
    clip_id: str
    shift: int
    """Added to a sample's position in the sound, gives its position in the issued clip."""
    agreement: Samples
    """For each cell, from -1 to 1."""
    weights: Samples
    """How much each cell counts: by the mark that it carries, and by how loud it is."""
    confirmed: Cells


def match_content(
    wave: Samples, candidate: Candidate, support: Support, clip_ids: list[str], fingerprint: Callable[[str], bytes]
) -> ContentMatch | None:
    """The best fit among `clip_ids`, or None if the carriers of none of them are there."""
    matches = (
        match
        for lag, proposed in _propose(candidate, clip_ids)
        for match in _compare(wave, round(lag - candidate.lag) % PERIOD, support, proposed, fingerprint)
    )
    return max(matches, key=lambda match: float(match.agreement @ match.weights), default=None)


def _propose(candidate: Candidate, clip_ids: list[str]) -> list[tuple[int, list[str]]]:
    """The clips worth comparing, grouped by the lag at which their period starts."""
    if (code := candidate.code()) is None:
        return [(0, clip_ids)]
    codes = code_bits(clip_ids)
    code_scores = scores(np.packbits(codes, axis=1), code)
    least = max(_LEAST_CODE_SCORE, _RIVAL_CODE_SHARE * code_scores.max(initial=0))
    rivals = np.argsort(-code_scores)[:_MOST_RIVALS]
    return [(start_lag(codes[index]), [clip_ids[index]]) for index in rivals if code_scores[index] >= least]


def _compare(
    wave: Samples, lead: int, support: Support, clip_ids: list[str], fingerprint: Callable[[str], bytes]
) -> Iterator[ContentMatch]:
    """One match for each version in each fingerprint. `wave` begins `lead` samples into a period of the clips."""
    first = round(lead / CELL)
    late = lead - first * CELL
    bands = band_powers(np.pad(wave, (max(late, 0), CELL))[max(-late, 0) :])[: len(support.cells)]
    heard = features(bands)
    weights = _prominence(bands, support.cells) * (0.3 * support.cells + 0.7 * support.weights)
    asked = _by_periods(np.pad(heard * weights[:, None], ((first, 0), (0, 0))))
    for clip_id, packed in ((one, packed) for one in clip_ids for packed in read_fingerprint(fingerprint(one))):
        issued = (np.unpackbits(packed, axis=1).astype(np.float32) - 0.5) * (2 / BANDS**0.5)
        pairs = asked @ _by_periods(issued).T
        apart = np.arange(pairs.shape[1]) - np.arange(len(pairs))[:, None] + len(pairs)
        periods = int(np.bincount(apart.ravel(), pairs.ravel()).argmax()) - len(pairs)

        places = np.arange(len(heard)) + first + periods * _PERIOD_CELLS
        agreement = np.einsum("ij,ij->i", heard, issued.take(places, 0, mode="clip"))
        agreement[(places < 0) | (places >= len(issued))] = 0
        # The small reward lets a confirmed run reach through the quiet ends of the marked span.
        gains = weights * (agreement - _AGREES) + 0.01 * support.cells - 0.01 * ~support.cells
        confirmed = best_cells(gains, _EDGE_COST) & support.cells & (agreement @ weights > _AGREES * weights.sum())
        yield ContentMatch(clip_id, lead + periods * PERIOD, agreement, weights, confirmed)


def _prominence(bands: Samples, marked: Cells) -> Samples:
    """From 0.1 in pauses to 1.5 in loud speech.

    A listener believes what is loud. So a clip that shows only in the pauses of other speech vouches for nothing, and
    pauses that a codec has rewritten contradict nothing.
    """
    level_db = 10 * np.log10(bands.mean(1) + 1e-20)
    first, last = np.flatnonzero(marked)[[0, -1]]
    around = level_db[max(0, first - _PERIOD_CELLS) : last + _PERIOD_CELLS]
    return np.interp(level_db - np.quantile(around, 0.9), (-28, -8), (0.1, 1.5)).astype(np.float32)


def _by_periods(cells: Samples) -> Samples:
    return np.pad(cells, ((0, -len(cells) % _PERIOD_CELLS), (0, 0))).reshape(-1, _PERIOD_CELLS * BANDS)
