"""How loud each time-frequency cell is against its surroundings, and a network that turns this into a gain.

Every feature is a ratio within `REACH` frames, so neither the clip's gain nor its length matters, and a clip can be
processed in blocks. Levels are natural logarithms of magnitudes. Bins are grouped by eight into bands.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

BANDS, BAND_BINS = 64, 8
REACH = 48
_STRIDE = 4
_SPEECH_BANDS = slice(1, 24)
_DIGITAL_SILENCE = -13.0


def _smooth(values: Tensor) -> Tensor:
    """The mean of three neighbouring frames."""
    padded = torch.cat([values[:, :1], values, values[:, -1:]], 1)
    return (padded[:, :-2] + values + padded[:, 2:]) / 3


def _highest(values: Tensor, reach: int) -> Tensor:
    """The maximum of (batch, frames, bands) within about `reach` frames."""
    coarse = F.max_pool1d(values.mT, _STRIDE, ceil_mode=True)
    steps = reach // _STRIDE
    return F.max_pool1d(coarse, 2 * steps + 1, 1, steps).mT.repeat_interleave(_STRIDE, 1)[:, : values.shape[1]]


def _lowest_heard(level: Tensor, silent: Tensor) -> Tensor:
    """The noise floor. Digital silence is no part of it, so padding a clip changes nothing."""
    return torch.minimum(level, -_highest((-level).masked_fill(silent, -1e3), REACH))


@dataclass(frozen=True)
class Levels:
    """Shapes: `cell` and `near` (batch, frames, bands, 8); `band` and `floor` (batch, frames, bands)."""

    cell: Tensor
    near: Tensor
    """The cell with the frames on both sides."""
    band: Tensor
    floor: Tensor
    frame: Tensor
    """(batch, frames, 1): the level between 170 and 4,100 Hz."""
    silent: Tensor

    @classmethod
    def of(cls, power: Tensor) -> "Levels":
        cells = power[..., : BANDS * BAND_BINS].unflatten(2, (BANDS, BAND_BINS))
        near = _smooth(cells)
        band = near.detach().mean(3)
        frame = band[..., _SPEECH_BANDS].mean(2, keepdim=True).log() / 2
        silent = _highest((frame < _DIGITAL_SILENCE).float(), _STRIDE) > 0
        floor = _lowest_heard(_smooth(band).log() / 2, silent)
        return cls(cells.detach().log() / 2, near.log() / 2, band.log() / 2, floor, frame, silent)

    def speech_nearby(self) -> Tensor:
        """(batch, frames, 1): 1 in and around speech, 0 in steady noise, where a periodic mark would sound looped."""
        above_floor = self.frame - _lowest_heard(self.frame, self.silent)
        return _smooth(_highest((2 * above_floor - 1).clamp(0, 1), 16))


class CellGain(nn.Module):
    """A gain for each cell, (batch, frames, bins). The network runs once a band and sets a formula for its cells."""

    def __init__(self, snr_slope: float, hidden: int = 32) -> None:
        super().__init__()
        last = nn.Linear(hidden, 5)
        nn.init.zeros_(last.weight)
        with torch.no_grad():
            last.bias.copy_(torch.tensor([0.0, 0.0, 0.0, -snr_slope, snr_slope]))
        self.net = nn.Sequential(nn.Linear(10, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), last)

    def forward(self, levels: Levels) -> Tensor:
        band, peak = levels.band, _highest(levels.frame, REACH)
        around = F.pad(band, (1, 1, 2, 2), mode="replicate")
        position = torch.linspace(0, 1, BANDS, device=band.device)
        features = [
            (band - levels.floor) / 2 - 0.7,
            (band - peak) / 3 + 1,
            (levels.floor - peak) / 3 + 1.5,
            (levels.frame - peak) / 2 + 0.5,
            band - around[:, :-4, 1:-1],
            band - around[:, 4:, 1:-1],
            band - around[:, 2:-2, :-2],
            band - around[:, 2:-2, 2:],
            3 * position - 1.5,
            (position + 0.01).log() + 1,
        ]
        inputs = torch.stack(torch.broadcast_tensors(*features), 3).clamp(-4, 4)
        base, by_cell, by_near, gate, by_snr = self.net(inputs).unsqueeze(3).unbind(4)
        near = levels.near.detach()
        shape = base + by_cell * (levels.cell - near).clamp(min=-3) + by_near * (near - band[..., None]).clamp(min=-4)
        snr = (near - levels.floor[..., None]).clamp(max=6)
        gain = shape.clamp(max=4).exp() * torch.sigmoid(gate + by_snr * snr)
        return F.pad(gain.flatten(2), (0, 1))
