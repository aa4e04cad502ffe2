"""Where in time a mark lies. Time is counted in cells of 512 samples, 23 ms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studio.audio.resample import fit_length
from studio.audio.sound import Samples

CELL = 512
Cells = NDArray[np.bool_]

_EDGE_COST_CELLS = 4.0
_EDGE_COST_NATS = 7.0
_PRESENT_SHARE = 0.4
_SILENT_SHARE = 1e-7
"""Digital silence before or after all the sound, or sound that was muted for a later search, is no pause."""
_PAUSE_COST = 0.12
_FAINT_SCORE = 0.65
"""For one cell of a mark that is just proven by 1.5 s of speech, in standard deviations."""
_LOUDEST_SCORE = 2.5
_HALF_NATS = 5.0


def best_cells(gains: NDArray[np.floating], edge_cost: float) -> Cells:
    """The cells whose gains sum highest, when each start and each end of a run costs `edge_cost`."""
    # Two-state Viterbi, which needs only how far "inside" leads "outside".
    lead, leads = -edge_cost, []
    for gain in gains.tolist():
        lead = (edge_cost if lead > edge_cost else -edge_cost if lead < -edge_cost else lead) + gain
        leads.append(lead)
    inside, chosen = False, []
    for lead in reversed(leads):
        inside = lead > (-edge_cost if inside else edge_cost)
        chosen.append(inside)
    return np.array(chosen[::-1], bool)


def to_the_ends(cells: Cells, gains: NDArray[np.floating], edge_cost: float) -> Cells:
    """`cells`, taken out to each end that too little speaks against. The sound may go on in the next stretch."""
    whole = cells.copy()
    if cells.any():
        first, last = np.flatnonzero(cells)[[0, -1]]
        for rest in (slice(first), slice(last + 1, None)):
            whole[rest] = gains[rest].sum() > -edge_cost
    return whole


def runs(cells: Cells) -> list[tuple[int, int]]:
    """The first and end cell of each run."""
    edges = np.flatnonzero(np.diff(cells, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


@dataclass(frozen=True, eq=False)
class Support:
    cells: Cells
    """Where the mark is."""
    possible: Cells
    """Those cells, and the pauses beside them, which carry no mark whoever made them."""
    faint: Samples
    """For each cell, the log of the odds for a faint mark against none."""

    def faintly_among(self, cells: Cells) -> Cells:
        """Where the mark shows at all. A forger's copy may be far weaker than the true mark beside it."""
        return best_cells(np.where(cells, self.faint, -2 * _EDGE_COST_NATS), _EDGE_COST_NATS)

    def core(self, first: int, end: int) -> tuple[int, int]:
        """The part of these cells that holds most of the mark. A run can trail off through a long pause."""
        gains = self.faint[first:end]
        sums = np.concatenate([[0], np.cumsum(gains - gains.mean() / 2)])
        stop = int((sums - np.minimum.accumulate(sums)).argmax())
        return first + int(sums[: stop + 1].argmin()), first + stop

    def fills(self, first: int, end: int) -> bool:
        """Whether the mark shows in both halves of these cells, and not only at an edge that they share with it."""
        middle = (first + end) // 2
        return bool(min(self.faint[first:middle].sum(), self.faint[middle:end].sum()) >= _HALF_NATS)


def find_support(evidence: Samples, template: Samples, start: int, stop: int) -> Support:
    """Follow a mark, proven from sample `start` to `stop`, through the evidence. `template` is one period of it."""
    count = -(-len(evidence) // CELL)
    heard = fit_length(evidence, -(-len(evidence) // len(template)) * len(template))
    heard = heard.reshape(-1, len(template) // CELL, CELL)
    match = np.einsum("pij,ij->pi", heard, template.reshape(-1, CELL).astype(np.float32, copy=False))
    return support_of(match.ravel()[:count], np.einsum("pij,pij->pi", heard, heard).ravel()[:count], start, stop)


def support_of(match: Samples, energy: Samples, start: int, stop: int) -> Support:
    """From each cell's correlation with the mark, and the variance of that where there is no mark."""
    # The decoder weighs sound by how well it can carry a mark, so a marked cell's match is in proportion to its energy,
    # and a pause speaks for neither side. The window holds unmarked sound too, hence a second, closer estimate.
    cells = np.zeros(len(match), bool)
    cells[start // CELL : -(-stop // CELL)] = True
    for _ in range(2):
        typical, typical_energy = max(float(match[cells].mean()), 1e-12), float(energy[cells].mean()) + 1e-12
        strength = typical / typical_energy
        gains = (match - _PRESENT_SHARE * strength * energy) / (typical / 2)
        edge_cost = max(_EDGE_COST_CELLS, _EDGE_COST_NATS / (strength * typical / 2))
        if (found := best_cells(gains - _PAUSE_COST, edge_cost)).any():
            cells = found
    possible = touching(best_cells(gains + _PAUSE_COST, edge_cost) | cells, cells)
    sounding = cells | (energy > _SILENT_SHARE * typical_energy)
    possible &= np.logical_or.accumulate(sounding) & np.logical_or.accumulate(sounding[::-1])[::-1]
    # The scores are capped so that the edge of a strong mark cannot speak for the sound beside it.
    scores = (match / np.sqrt(energy + 1e-20)).clip(-_LOUDEST_SCORE, _LOUDEST_SCORE)
    expected = _FAINT_SCORE * np.sqrt(energy / typical_energy).clip(max=1.2)
    return Support(cells, possible, expected * (scores - expected / 2))


def touching(cells: Cells, anchors: Cells) -> Cells:
    """The runs of `cells` that hold any of `anchors`."""
    kept = cells.copy()
    for first, end in runs(cells):
        kept[first:end] = anchors[first:end].any()
    return kept
