"""Whether the sound that carries a user's mark is a clip that was issued to that user.

A mark can be copied onto other speech, so two things must agree. The clip's own carriers say which clip the mark was
made for, and its place within the period. That clip's fingerprint, there, must then fit the sound, cell by cell.
The papers' schemes have no such carriers: there, the fingerprint alone chooses among all of the user's clips.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from studio.audio.sound import Samples
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import PERIOD, start_lag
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
_CHANCE_AGREEMENT = 0.33
"""The spread of the weighted agreement with other speech of the same voice, for weights of unit length."""
_CHANCE_OF_A_WRONG_CLIP = 1e-3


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
    matches = []
    if (code := candidate.code()) is None:
        lead = round(-candidate.lag) % PERIOD
        for clip_id in _by_fingerprint(wave, lead, support, clip_ids, fingerprint):
            matches += _compare(wave, lead, support, clip_id, fingerprint(clip_id))
    else:
        for clip_id, lag in _by_carriers(code, clip_ids):
            matches += _compare(wave, round(lag - candidate.lag) % PERIOD, support, clip_id, fingerprint(clip_id))
    return max(matches, key=lambda match: float(match.agreement @ match.weights), default=None)


def _by_carriers(code: Samples, clip_ids: list[str]) -> list[tuple[str, int]]:
    """The clips whose IDs the soft bits spell, each with the lag at which its period starts."""
    codes = code_bits(clip_ids)
    code_scores = scores(np.packbits(codes, axis=1), code)
    least = max(_LEAST_CODE_SCORE, _RIVAL_CODE_SHARE * code_scores.max(initial=0))
    rivals = np.argsort(-code_scores)[:_MOST_RIVALS]
    return [(clip_ids[index], start_lag(codes[index])) for index in rivals if code_scores[index] >= least]


def _by_fingerprint(
    wave: Samples, lead: int, support: Support, clip_ids: list[str], fingerprint: Callable[[str], bytes]
) -> list[str]:
    """The clip that fits best, unless one of so many clips and places could have fitted as well by chance."""
    first, heard, weights = _listen(wave, lead, support)
    best, places = (0.0, ""), 0
    for clip_id in clip_ids:
        for issued in _issued(fingerprint(clip_id)):
            best = max(best, (float(_best_place(heard, weights, issued, first)[1] @ weights), clip_id))
            places += (len(heard) + len(issued)) // _PERIOD_CELLS + 1
    least_spreads = math.sqrt(2 * math.log(max(1, places) / _CHANCE_OF_A_WRONG_CLIP))
    return [best[1]] if best[0] > least_spreads * _CHANCE_AGREEMENT * np.linalg.norm(weights) else []


def _listen(wave: Samples, lead: int, support: Support) -> tuple[int, Samples, Samples]:
    """`wave` begins `lead` samples into a period: that in cells, its features on the clip's grid, and their weights."""
    first = round(lead / CELL)
    late = lead - first * CELL
    bands = band_powers(np.pad(wave, (max(late, 0), CELL))[max(-late, 0) :])[: len(support.cells)]
    return first, features(bands), _prominence(bands, support.cells) * (0.3 * support.cells + 0.7 * support.weights)


def _issued(stored: bytes) -> Samples:
    """A fingerprint's bits as rows of unit length: (versions, cells, bands)."""
    return (np.unpackbits(read_fingerprint(stored), axis=2).astype(np.float32) - 0.5) * (2 / BANDS**0.5)


def _compare(wave: Samples, lead: int, support: Support, clip_id: str, stored: bytes) -> list[ContentMatch]:
    """One match for each version in the fingerprint."""
    first, heard, weights = _listen(wave, lead, support)
    matches = []
    for issued in _issued(stored):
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
