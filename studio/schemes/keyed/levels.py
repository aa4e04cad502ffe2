"""How loud each time-frequency cell is against its surroundings, and a network that turns this into a gain.

Every feature is a ratio within `REACH` frames, so neither the clip's gain nor its length matters, and a clip can be
processed in blocks. Levels are natural logarithms of magnitudes. Bins are grouped by sixteen into bands.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

BANDS, BAND_BINS = 32, 16
REACH = 48
_STRIDE = 4
_SPEECH_BANDS = slice(0, 12)
_RUMBLE_BINS = 5
_DIGITAL_SILENCE = -13.0
_EMPTY = -6.0
"""A band this far under the mean holds only what a filter or a codec left there."""


def _smooth(values: Tensor) -> Tensor:
    """The mean of three neighbouring frames."""
    padded = torch.cat([values[:, :1], values, values[:, -1:]], 1)
    return (padded[:, :-2] + values).add_(padded[:, 2:]).div_(3)


def _highest(values: Tensor, reach: int) -> Tensor:
    """The maximum of (batch, frames, bands) within about `reach` frames."""
    coarse = F.max_pool1d(values.mT, _STRIDE, ceil_mode=True)
    steps = reach // _STRIDE
    return F.max_pool1d(coarse, 2 * steps + 1, 1, steps).mT.repeat_interleave(_STRIDE, 1)[:, : values.shape[1]]


def _mean_nearby(values: Tensor) -> Tensor:
    """The mean of (batch, frames, 1) within half of `REACH`."""
    return F.avg_pool1d(values.mT, REACH + 1, 1, REACH // 2, count_include_pad=False).mT


def _lowest_heard(level: Tensor, silent: Tensor) -> Tensor:
    """The noise floor. Digital silence is no part of it, so padding a clip changes nothing."""
    return torch.minimum(level, -_highest((-level).masked_fill(silent, -1e3), REACH))


@dataclass(frozen=True)
class Levels:
    """Shapes: `cell` and `near` (batch, frames, bands, 16); `band` and `floor` (batch, frames, bands)."""

    cell: Tensor
    near: Tensor
    """The cell with the frames on both sides."""
    band: Tensor
    floor: Tensor
    frame: Tensor
    """(batch, frames, 1): the level between 100 and 4,100 Hz."""
    mean: Tensor
    """(batch, frames, 1): the level of all bands, over half a second."""
    silent: Tensor

    @classmethod
    def of(cls, power: Tensor) -> Levels:
        cells = power[..., : BANDS * BAND_BINS].unflatten(2, (BANDS, BAND_BINS))
        near = _smooth(cells)
        band = near.detach().mean(3)
        band[..., 0] = near.detach()[..., 0, _RUMBLE_BINS:].mean(2)
        frame = band[..., _SPEECH_BANDS].mean(2, keepdim=True).log() / 2
        silent = _highest((frame < _DIGITAL_SILENCE).float(), _STRIDE) > 0
        floor = _lowest_heard(_smooth(band).log() / 2, silent)
        mean = _mean_nearby(band.mean(2, keepdim=True)).log() / 2
        return cls(cells.detach().log().mul_(0.5), near.log().mul_(0.5), band.log() / 2, floor, frame, mean, silent)

    def speech_nearby(self) -> Tensor:
        """(batch, frames, 1): 1 in and around speech, 0 in steady noise, where a periodic mark would sound looped."""
        above_floor = self.frame - _lowest_heard(self.frame, self.silent)
        return _smooth(_highest((2 * above_floor - 1).clamp(0, 1), 16))


class CellGain(nn.Module):
    """A gain for each cell, (batch, frames, bins). The network runs once a band and sets a formula for its cells."""

    FEATURES = 11

    def __init__(self, snr_slope: float, hidden: int = 24) -> None:
        super().__init__()
        last = nn.Linear(hidden, 5)
        nn.init.zeros_(last.weight)
        with torch.no_grad():
            last.bias.copy_(torch.tensor([0.0, 0.0, 0.0, -snr_slope, snr_slope]))
        self.layers = nn.ModuleList([nn.Linear(self.FEATURES, hidden), nn.Linear(hidden, hidden), last])

    def forward(self, levels: Levels, whiten: bool = False) -> Tensor:
        """With `whiten`, the gain also divides by the cell's level."""
        # With the features first, each layer is one product of long rows.
        values = self._features(levels).flatten(1)
        for layer in self.layers:
            assert isinstance(layer, nn.Linear)
            values = torch.addmm(layer.bias[:, None], layer.weight, values)
            values = values if layer is self.layers[-1] else values.relu_()
        base, by_cell, by_near, gate, by_snr = values.view(5, *levels.band.shape, 1)
        near = levels.near.detach()
        base = base.clamp(max=2) + 3 * (levels.band - levels.mean - _EMPTY).clamp_(max=0)[..., None]
        shape = torch.addcmul(base, by_cell, (levels.cell - near).clamp_(min=-3))
        shape = shape.addcmul_(by_near, (near - levels.band[..., None]).clamp_(min=-4)).clamp(max=3)
        snr = (near - levels.floor[..., None]).clamp_(max=6)
        gain = (shape - levels.near if whiten else shape).exp_() * torch.addcmul(gate, by_snr, snr).sigmoid_()
        return F.pad(gain.flatten(2), (0, 1))

    def _features(self, levels: Levels) -> Tensor:
        """(features, batch, frames, bands)."""
        band, mean = levels.band, levels.mean
        # Speech that has few bands above its mean has little room for a mark that is to outlast noise.
        room = _mean_nearby(torch.sigmoid(2 * (band - mean) + 1.2).mean(2, keepdim=True))
        around = F.pad(band, (1, 1, 2, 2), mode="replicate")
        position = torch.linspace(0, 1, BANDS, device=band.device)
        features = [
            (band - levels.floor) / 2 - 0.7,
            (band - mean) / 2 + 0.5,
            (levels.floor - mean) / 3 + 1,
            (levels.frame - mean) / 2,
            2 * room.log() + 3.5,
            band - around[:, :-4, 1:-1],
            band - around[:, 4:, 1:-1],
            band - around[:, 2:-2, :-2],
            band - around[:, 2:-2, 2:],
            3 * position - 1.5,
            (position + 0.02).log() + 1,
        ]
        return torch.stack(torch.broadcast_tensors(*features)).clamp_(-4, 4)
