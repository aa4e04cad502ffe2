"""Seven gated convolutions (TriniMark's TGCNs, GROOT's MGCNNs) and two fully connected layers."""

import itertools
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.schemes.gated.layers import Dense, as_image, loudness
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.table import Shape

_FRAMES = PERIOD // 2**7
_RESPONSES_AT_ONCE = 10


class Gated(nn.Module):
    """A convolution, times the sigmoid of a second one after batch normalisation."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Conv2d(inputs, outputs, (1, 3), (1, 2), (0, 1), bias=False)
        self.gate = nn.Conv2d(inputs, outputs, (1, 3), (1, 2), (0, 1), bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        # Orthogonal, and making up for a half-open gate, so that the mark arrives at the seventh layer.
        nn.init.orthogonal_(self.linear.weight, 1.7 * max(1, outputs / (3 * inputs)) ** 0.5)
        nn.init.constant_(self.norm.weight, 0.3)

    def forward(self, signal: Tensor) -> Tensor:
        return self.linear(signal) * self.norm(self.gate(signal)).sigmoid()

    def transposed(self, signal: Tensor) -> Tensor:
        """The gradient at silence, where the gates stand still."""
        gates = self.norm(signal.new_zeros(1, signal.shape[1], 1, 1)).sigmoid()
        return F.conv_transpose2d(signal * gates, self.linear.weight, None, (1, 2), (0, 1), (0, 1))


class GatedDecoder(nn.Module):
    """One aligned period (batch, PERIOD) to logits (batch, bps)."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        widths = (1, *shape.decoder_widths)
        self.layers = nn.Sequential(*itertools.starmap(Gated, itertools.pairwise(widths)))
        self.hidden = Dense(_FRAMES * widths[-1], shape.decoder_hidden, gain=0.02)
        self.last = Dense(shape.decoder_hidden, shape.bps, gain=0.1)
        # Each bit starts with two hidden units, one for either sign, so that ReLU loses nothing of it.
        with torch.no_grad():
            pairs = torch.arange(min(shape.decoder_hidden, 2 * shape.bps))
            self.last.weight[pairs % shape.bps, pairs] = torch.where(pairs < shape.bps, 0.5, -0.5) / self.last.scale

    def forward(self, periods: Tensor) -> Tensor:
        features = self.layers(as_image(periods / loudness(periods))).squeeze(2).mT.flatten(1)
        return self.last(self.hidden(features).relu())

    @torch.inference_mode()
    def responses(self) -> Tensor:
        """(bps, PERIOD): the faint sound that raises each logit most, which is the decoder linearised at silence."""
        # Each hidden unit is on about half of the time, so ReLU counts as a constant gain.
        directions = (self.last.weight @ self.hidden.weight).unflatten(1, (1, _FRAMES, -1)).permute(0, 3, 1, 2)
        found = []
        for signal in directions.split(_RESPONSES_AT_ONCE):
            for layer in reversed(self.layers):
                signal = cast(Gated, layer).transposed(signal)
            found.append(signal.flatten(1))
        return torch.cat(found)
