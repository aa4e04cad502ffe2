"""Whether the sound that carries a user's mark is a clip that was issued to that user.

A mark can be copied onto other speech, so two things must agree. The clip's own carriers say which clip the mark was
made for, and its place within the period. That clip's fingerprint, there, must then fit the sound, cell by cell.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import PERIOD, start_lag
from studio.schemes.keyed.search import Candidate
from studio.tracing.fingerprint import BANDS, band_powers, features, read_fingerprint
from studio.tracing.matching import scores
from studio.tracing.payload import code_bits
from studio.tracing.spans import CELL, TELLING_WEIGHT, Cells, Support, best_cells

_PERIOD_CELLS = PERIOD // CELL
_LEAST_CODE_SCORE = 3.5
_RIVAL_CODE_SHARE, _MOST_RIVALS = 0.8, 4
_AGREES = 0.2
"""The same sound agrees with its fingerprint at about 0.75, and other speech at about 0."""
_EDGE_COST = 1.5
_MOST_PLACES = 16


@dataclass(frozen=True, eq=False)
class ContentMatch:
    clip_id: str
    places: list[tuple[int, Cells]]
    """The cells that are confirmed, each lot with what to add to a position in the sound to get that in the clip."""
    agreement: Samples
    """For each cell, from -1 to 1."""
    weights: Samples
    """How much each cell counts: by the mark that it carries, and by how loud it is."""


def match_content(
    wave: Samples, candidate: Candidate, support: Support, clip_ids: list[str], fingerprint: Callable[[str], bytes]
) -> ContentMatch | None:
    """The best fit among `clip_ids`, or None if the carriers of none of them are there."""
    codes = code_bits(clip_ids)
    code_scores = scores(np.packbits(codes, axis=1), candidate.code())
    least = max(_LEAST_CODE_SCORE, _RIVAL_CODE_SHARE * code_scores.max(initial=0))
    matches = []
    for index in np.argsort(-code_scores)[:_MOST_RIVALS]:
        if code_scores[index] >= least:
            lead = round(start_lag(codes[index]) - candidate.lag) % PERIOD
            matches += _compare(wave, lead, support, clip_ids[index], fingerprint(clip_ids[index]))
    return max(matches, key=lambda match: float(match.agreement @ match.weights), default=None)


def _compare(wave: Samples, lead: int, support: Support, clip_id: str, stored: bytes) -> list[ContentMatch]:
    """One match for each version in the fingerprint. `wave` begins `lead` samples into a period of the clip."""
    first = round(lead / CELL)
    late = lead - first * CELL
    bands = band_powers(np.pad(wave, (max(late, 0), CELL))[max(-late, 0) :])[: len(support.cells)]
    heard = features(bands)
    weights = _prominence(bands, support.cells) * (0.3 * support.cells + 0.7 * support.weights)
    matches = []
    for packed in read_fingerprint(stored):
        issued = (np.unpackbits(packed, axis=1).astype(np.float32) - 0.5) * (2 / BANDS**0.5)
        overall, places, left = np.zeros(len(heard), np.float32), [], support.cells
        # A cut or a repeat of whole periods keeps the carriers in step, so one mark can lie at several places.
        for attempt in range(_MOST_PLACES):
            periods, agreement = _best_place(heard, weights * left, issued, first)
            # The small reward lets a confirmed run reach through the quiet ends of the marked span.
            gains = weights * left * (agreement - _AGREES) + np.where(left, 0.01, -0.01)
            confirmed = best_cells(gains, _EDGE_COST * (2 if attempt else 1)) & left
            overall = np.where(confirmed, agreement, overall) if attempt else agreement
            if not confirmed.any():
                break
            places.append((lead + periods * PERIOD, confirmed))
            left = left & ~confirmed
            if weights[left].sum() < TELLING_WEIGHT:
                break
        fits = overall @ weights > _AGREES * weights.sum()
        matches.append(ContentMatch(clip_id, places if fits else [], overall, weights))
    return matches


def _best_place(heard: Samples, weights: Samples, issued: Samples, first: int) -> tuple[int, Samples]:
    """After how many whole periods, plus `first` cells, `heard` fits `issued` best; and each cell's agreement there."""
    pairs = _by_periods(np.pad(heard * weights[:, None], ((first, 0), (0, 0)))) @ _by_periods(issued).T
    apart = np.arange(pairs.shape[1]) - np.arange(len(pairs))[:, None] + len(pairs)
    periods = int(np.bincount(apart.ravel(), pairs.ravel()).argmax()) - len(pairs)
    cells = np.arange(len(heard)) + first + periods * _PERIOD_CELLS
    agreement = np.einsum("ij,ij->i", heard, issued.take(cells, 0, mode="clip"))
    return periods, agreement * ((cells >= 0) & (cells < len(issued)))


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
