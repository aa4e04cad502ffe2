"""Layers that the papers' networks share. Signals are (batch, channels, 1, samples), channels last in memory,
which a CPU convolves several times faster than (batch, channels, samples)."""

import itertools
import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_STORED_SIZE = 0.2


def as_image(*waves: Tensor) -> Tensor:
    """Each (batch, samples) becomes a channel."""
    return torch.stack(waves, 2).unsqueeze(1).permute(0, 3, 1, 2)


def loudness(waves: Tensor) -> Tensor:
    """The root mean square along the last axis, kept above zero."""
    return (waves.square().mean(-1, keepdim=True) + 1e-14).sqrt()


def envelope(powers: Tensor) -> Tensor:
    """The magnitudes of the power spectra (batch, coefficients), smoothed over about 130 Hz."""
    return (F.avg_pool1d(powers, 129, 1, 64, count_include_pad=False) + 1e-20).sqrt()


class Dense(nn.Module):
    """A fully connected layer whose weights are stored at one size however wide it is, so one learning rate fits."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * (_STORED_SIZE * gain))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.scale = 1 / (_STORED_SIZE * math.sqrt(inputs))

    def forward(self, values: Tensor) -> Tensor:
        return F.linear(values * self.scale, self.weight, self.bias)


class MessageBlock(nn.Sequential):
    """Bits (batch, bps) to a signal (batch, samples), through fully connected layers with ReLU between them."""

    def __init__(self, bps: int, hidden: tuple[int, ...], samples: int) -> None:
        widths = (bps, *hidden, samples)
        layers = [Dense(inputs, outputs) for inputs, outputs in itertools.pairwise(widths)]
        super().__init__(*layers)
        # Each bit starts with a noise of its own, which a random ReLU layer would take thousands of steps to untangle.
        with torch.no_grad():
            for layer in layers[:-1]:
                nn.init.eye_(layer.weight[:bps]).div_(layer.scale)
            layers[0].bias[:bps] = 1
            layers[-1].weight[:, bps:] = 0
            layers[-1].bias.sub_(layers[-1].weight[:, :bps].sum(1) * layers[-1].scale)

    def forward(self, bits: Tensor) -> Tensor:
        *hidden, last = self
        values = 2 * bits.float() - 1
        for layer in hidden:
            values = layer(values).relu()
        return last(values)
