"""Whether the sound that carries a user's mark is a clip that was issued to that user.

A mark can be copied onto other speech, so two things must agree. The clip's own carriers say which clip the mark was
made for, and its place within the period. That clip's fingerprint, there, must then fit the sound, cell by cell.
The papers' schemes have no such carriers: there, the fingerprint alone chooses among all of the user's clips.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from studio.audio.sound import Samples
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import PERIOD, start_lag
from studio.tracing.fingerprint import PERIOD_CELLS, Words, is_pause, read_fingerprint
from studio.tracing.hearing import Hearing, Impression
from studio.tracing.matching import scores
from studio.tracing.payload import code_bits
from studio.tracing.placing import best_offset, excerpt
from studio.tracing.spans import CELL, Cells, Support, best_cells, to_the_ends, touching

TELLING_WEIGHT = 15.0
"""The weight of half a second of speech. Less is an edge or an echo, and settles nothing."""

_LEAST_CODE_SCORE, _RIVAL_CODE_GAP, _MOST_RIVALS = 2.0, 1.5, 12
_CODE_SHARE = 1 / 6
"""Of the payload's energy."""
_SLIPS = (0, CELL // 2, -CELL // 2, CELL, -CELL, 2 * CELL)
"""In samples. The lag may be coarse, or that of a reflection, which comes after the sound that is heard to begin."""
_MOST_PLACES = 16

_CHANCE = 0.18
"""The spread of the weighted agreement with other speech of the same voice, for weights of unit length."""
_BLURRED, _PLAIN, _CLEAR = 0.24, 0.33, 0.5
"""The agreement of the same sound, from the far end of a hall, after heavy damage, and after light damage."""
_LEAST_FOREGROUND = 0.2
_EDGE_COST_NATS = 5.0
_CONTRADICTION_NATS = 20.0
_CHANCE_OF_A_WRONG_PLACE = 1e-6
_SPEECH_WEIGHT, _PAUSE_WEIGHT, _COVERED_PAUSE_STAKE = 0.5, 0.08, 0.35
_PARTIAL_SPREADS, _SLIP_SPREADS = 6.0, 2.0
"""How much better than chance a sliver of the marked sound must fit, and a lag that the mark did not give."""


@dataclass(frozen=True, eq=False)
class ContentMatch:
    clip_id: str
    places: list[tuple[int, Cells]]
    """The cells that are confirmed, each lot with what to add to a position in the sound to get that in the clip."""
    agreement: Samples
    """For each cell, from -1 to 1."""
    weights: Samples
    """How much each cell tells: about 1 in speech."""
    stakes: Samples
    """How much it matters if the cell does not fit. Music or noise that covers a pause of the clip matters little."""
    usual: float = _BLURRED
    """The agreement to expect of the issued sound, as this copy has kept it."""
    buried: bool = False
    """The clip is there, but under louder sound that is not the clip."""

    @property
    def fit(self) -> float:
        """Ranks the matches of one mark. It is 0 if nothing is confirmed."""
        return sum(float(self.agreement[cells] @ self.weights[cells]) for _, cells in self.places)

    def beside(self, others: Iterable[ContentMatch]) -> ContentMatch:
        """Sound that fits nowhere may only be blurred, but hardly if other parts of the same recording are clear."""
        is_clear = not self.places and any(other.usual >= _PLAIN for other in others)
        return replace(self, usual=_PLAIN) if is_clear else self

    def mean(self, cells: Cells | slice) -> float:
        return float(self.agreement[cells] @ self.weights[cells] / (self.weights[cells].sum() + 1e-9))

    def disagrees(self, cells: Cells | slice) -> bool:
        return self.mean(cells) < self.usual / 3

    def contradicts(self, cells: Cells | slice) -> bool:
        """Whether the sound there is surely other speech, and not the issued speech a little more damaged."""
        odds = float(_gains(self.agreement[cells], self.weights[cells], self.usual).sum())
        stakes = float(self.stakes[cells].sum())
        return stakes >= TELLING_WEIGHT and odds < -_CONTRADICTION_NATS and self.disagrees(cells)


def match_content(
    hearing: Hearing,
    candidate: Candidate,
    payload: Samples,
    support: Support,
    clip_ids: list[str],
    fingerprint: Callable[[str], bytes],
) -> ContentMatch | None:
    """The best fit among `clip_ids`, or None if the carriers of none of them are there. `payload` is its soft bits."""
    if (code := candidate.code()) is None:
        rivals, periods = _by_fingerprint(hearing, round(-candidate.lag) % PERIOD, support, clip_ids, fingerprint)
    else:
        rivals, periods = _by_carriers(code, payload, candidate.lag, clip_ids), 0
    versions = [
        (clip_id, lead, issued) for clip_id, lead in rivals for issued in read_fingerprint(fingerprint(clip_id))
    ]
    if not versions:
        return None
    periods += sum(len(issued) for *_, issued in versions) // PERIOD_CELLS
    best: ContentMatch | None = None
    # The papers' decoders read only at the exact lag.
    for slip in (0,) if code is None else _SLIPS:
        least_spreads = math.sqrt(2 * math.log(periods / _CHANCE_OF_A_WRONG_PLACE)) + (_SLIP_SPREADS if slip else 0)
        for clip_id, lead, issued in versions:
            match = _compare(clip_id, issued, *hearing.on_grid(lead + slip), lead, support, least_spreads)
            if not best or match.fit > best.fit:
                best = match
        if best and best.usual >= _PLAIN:
            break
    return best


def _by_carriers(code: Samples, payload: Samples, lag: float, clip_ids: list[str]) -> list[tuple[str, int]]:
    """The clips whose IDs the soft bits may spell, each with how far into its period the sound would begin."""
    codes = code_bits(clip_ids)
    code_scores = scores(np.packbits(codes, axis=1), code)
    # A clip's carriers are always there in proportion to the payload, unless several clips' marks were blended.
    expected = math.sqrt(max(0, float(payload @ payload) - np.count_nonzero(payload)) * _CODE_SHARE)
    expected /= math.sqrt(1 + expected**2 / len(code))
    least = max(_LEAST_CODE_SCORE, 0.7 * expected - 2, code_scores.max(initial=0) - _RIVAL_CODE_GAP)
    likely = np.flatnonzero(code_scores >= least)
    rivals = likely[np.argsort(-code_scores[likely])[:_MOST_RIVALS]].tolist()
    return [(clip_ids[index], round(start_lag(codes[index]) - lag) % PERIOD) for index in rivals]


def _by_fingerprint(
    hearing: Hearing, lead: int, support: Support, clip_ids: list[str], fingerprint: Callable[[str], bytes]
) -> tuple[list[tuple[str, int]], int]:
    """The clip that fits best, and the number of periods among which it was chosen."""
    if not clip_ids:
        return [], 0
    first, heard = hearing.on_grid(lead)
    weights = heard.onsets * heard.prominence(support.cells)[0] * support.cells
    clips = [read_fingerprint(fingerprint(clip_id)).ravel() for clip_id in clip_ids]
    issued = np.concatenate(clips)
    offset = best_offset(heard.features, weights, first, issued)
    fit = heard.agreement(excerpt(issued, offset, len(weights))) * weights
    owners = np.searchsorted(np.cumsum([len(clip) for clip in clips])[:-1], offset + np.arange(len(fit)), "right")
    return [(clip_ids[int(np.bincount(owners, fit).argmax())], lead)], len(issued) // PERIOD_CELLS


def _compare(
    clip_id: str, issued: Words, first: int, heard: Impression, lead: int, support: Support, least_spreads: float
) -> ContentMatch:
    """The sound begins `lead` samples, or about `first` cells, into one of the periods of the fingerprint `issued`."""
    audible, loud = heard.prominence(support.cells)
    heard_weights, left = heard.onsets * audible.clip(min=_PAUSE_WEIGHT), support.possible
    places: list[tuple[int, Cells]] = []
    # A cut or a repeat of whole periods keeps the carriers in step, so one mark can lie at several places.
    while len(places) < _MOST_PLACES:
        offset = best_offset(heard.features, heard_weights * (left & support.cells), first, issued)
        words = excerpt(issued, offset, len(left))
        agreement, pauses = heard.agreement(words), is_pause(words)
        # Speech that was issued must be heard, and whatever is heard must have been issued.
        weights = np.where((words != 0) & ~pauses, heard.onsets.clip(min=_SPEECH_WEIGHT), heard_weights)
        agreement -= _shared_with_other_periods(heard, weights * (left & support.cells), issued, offset)
        confirmed, usual = _confirm(agreement, weights, left)
        confirmed = touching(confirmed, support.cells)
        kept = weights * confirmed
        # A word of other speech can fit by chance, so the less of the marked sound fits, the better it must.
        share = kept[support.cells].sum() / (weights[support.cells].sum() + 1e-9)
        fits = agreement @ kept > (least_spreads + _PARTIAL_SPREADS * (1 - share)) * _CHANCE * np.linalg.norm(kept)
        if not places:
            stakes = weights * np.where(pauses, loud * _pause_stakes(heard.level_db, kept * ~pauses), 1)
            buried = bool(fits) and usual < _PLAIN and _is_buried(heard, words, confirmed)
            match = ContentMatch(clip_id, places, agreement, weights, stakes, usual if fits else _BLURRED, buried)
        if not fits:
            break
        places.append((lead + (offset - first) * CELL, confirmed))
        match.agreement[confirmed], match.weights[confirmed] = agreement[confirmed], weights[confirmed]
        left = left & ~confirmed
        if weights[left & support.cells].sum() < TELLING_WEIGHT:
            break
    return match


def _shared_with_other_periods(heard: Impression, weights: Samples, issued: Words, offset: int) -> np.float32:
    """A mark that a forger has folded out of a clip holds a little of every period's sound, and so fits them all."""
    others = [excerpt(issued, offset + periods * PERIOD_CELLS, len(weights)) for periods in (-1, 1)]
    total = sum(heard.agreement(words) @ weights for words in others)
    counted = np.concatenate([weights[words != 0] for words in others])
    beyond_chance = total > 2 * _CHANCE * np.linalg.norm(counted)
    return np.float32(min(total / counted.sum(), _BLURRED) if beyond_chance else 0)


def _is_buried(heard: Impression, words: Words, confirmed: Cells) -> bool:
    first, last = np.flatnonzero(confirmed)[[0, -1]]
    return last - first >= PERIOD_CELLS and heard.foreground(words, slice(first, last + 1)) < _LEAST_FOREGROUND


def _pause_stakes(level_db: Samples, speech_weights: Samples) -> Samples:
    """Sound in a pause may be a background, unless it is far louder than the clip's own speech."""
    louder_db = level_db - (level_db @ speech_weights) / (speech_weights.sum() + 1e-9)
    return np.interp(louder_db, (6, 14), (_COVERED_PAUSE_STAKE, 1)).astype(np.float32)


def _confirm(agreement: Samples, weights: Samples, allowed: Cells) -> tuple[Cells, float]:
    """The cells that are the issued sound, and how well it agrees. The better that is, the shorter a change shows."""

    def cells_at(usual: float) -> Cells:
        # The small reward lets a run reach through digital silence.
        gains = np.where(allowed, _gains(agreement, weights, usual) + 1e-3, -2 * _EDGE_COST_NATS)
        return to_the_ends(best_cells(gains, _EDGE_COST_NATS), gains, _EDGE_COST_NATS)

    rough = cells_at(_BLURRED)
    usual = float(np.clip(agreement[rough] @ weights[rough] / (weights[rough].sum() + 1e-9), _BLURRED, _CLEAR))
    return cells_at(usual) if usual > _BLURRED else rough, usual


def _gains(agreement: Samples, weights: Samples, usual: float) -> Samples:
    """For each cell, the log of the odds that it is the issued sound and not other speech."""
    return weights * (agreement - np.float32(usual / 2)) * np.float32(usual / _CHANCE**2)
