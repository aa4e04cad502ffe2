"""Where in time a mark lies. Time is counted in cells of 512 samples, 23 ms."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from studio.audio.resample import fit_length
from studio.audio.sound import Samples

CELL = 512
Cells = NDArray[np.bool_]
TELLING_WEIGHT = 25.0
"""The weight of 0.6 s of typical marked speech. Less is an edge or an echo, and settles nothing."""

_EDGE_COST_CELLS = 4.0
_EDGE_COST_NATS = 7.0
_PRESENT_SHARE = 0.4
_PAUSE_COST = 0.12
_VOICE_SHARE = 3550 / 22050


def best_cells(gains: Samples, edge_cost: float) -> Cells:
    """The cells whose gains sum highest, when each start and each end of a run costs `edge_cost`."""
    # Two-state Viterbi, which needs only how far "inside" leads "outside".
    lead, leads = -edge_cost, []
    for gain in gains.tolist():
        lead = min(max(lead, -edge_cost), edge_cost) + gain
        leads.append(lead)
    inside, chosen = False, []
    for lead in reversed(leads):
        inside = lead > (-edge_cost if inside else edge_cost)
        chosen.append(inside)
    return np.array(chosen[::-1], bool)


def runs(cells: Cells) -> list[tuple[int, int]]:
    """The first and end cell of each run."""
    edges = np.flatnonzero(np.diff(cells, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


@dataclass(frozen=True, eq=False)
class Support:
    cells: Cells
    """Where the mark is."""
    weights: Samples
    """How much of it each of those cells carries, with a mean of about 1; 0 elsewhere."""
    in_voice: Samples
    """The same for the band that holds the voice, under 3.5 kHz."""


def find_support(evidence: Samples, template: Samples, start: int, stop: int) -> Support:
    """Follow a mark, proven from sample `start` to `stop`, through the evidence. `template` is one period of it."""
    count = -(-len(evidence) // CELL)
    heard = fit_length(evidence, count * CELL).reshape(count, CELL)
    match = _match(heard, template)
    energy = np.einsum("ij,ij->i", heard, heard)

    # The decoder weighs sound by how well it can carry a mark, so a marked cell's match is in proportion to its energy,
    # and a pause speaks for neither side. The window holds unmarked sound too, hence a second, closer estimate.
    cells = np.zeros(count, bool)
    cells[start // CELL : -(-stop // CELL)] = True
    for _ in range(2):
        typical = max(float(match[cells].mean()), 1e-12)
        strength = typical / (float(energy[cells].mean()) + 1e-12)
        gains = (match - _PRESENT_SHARE * strength * energy) / (typical / 2) - _PAUSE_COST
        edge_cost = max(_EDGE_COST_CELLS, _EDGE_COST_NATS / (strength * typical / 2))
        if (found := best_cells(gains, edge_cost)).any():
            cells = found
    low = scipy.fft.irfft(scipy.fft.rfft(template)[: round(_VOICE_SHARE * len(template))], len(template))
    return Support(cells, _shares(match, cells), _shares(_match(heard, low), cells))


def _match(heard: Samples, template: Samples) -> Samples:
    return np.einsum("ij,ij->i", heard, np.resize(template, heard.shape))


def _shares(match: Samples, cells: Cells) -> Samples:
    smooth = uniform_filter1d(match, 3)
    return (smooth / max(float(match[cells].mean()), 1e-12)).clip(0, 2) * cells
