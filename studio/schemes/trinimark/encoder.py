"""TriniMark's watermark encoder: a DenseBlock, and the speech reconstruction network SRNet."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.schemes.gated.layers import MessageBlock, as_image, loudness
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.table import Shape

SECOND = 22050
"""The length that the published paddings fit."""
_OUTPUT_SCALE = 0.3


class SRNet(nn.Module):
    """A U of convolutions without activations. Speech and embedding, each (batch, SECOND), give the speech's change."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.down, self.up, self.merge = nn.ModuleList(), nn.ModuleList(), nn.ModuleList()
        for level, (outer, inner) in enumerate(zip((2, *widths), widths, strict=False)):
            padding = (0, 1 if level == len(widths) - 1 else 2)
            self.down.append(nn.Conv2d(outer, inner, (1, 3), (1, 2), padding, bias=False))
            self.up.append(nn.ConvTranspose2d(inner, outer, (1, 3), (1, 2), padding, (0, 1), bias=False))
            last = nn.Conv2d(2 * outer, outer if level else 1, (1, 3), padding=(0, 1), bias=False)
            self.merge.append(last)
            if not level:
                # Training starts from the speech plus a loud copy of the embedding.
                nn.init.zeros_(last.weight)
                nn.init.ones_(last.weight[:, -1, :, 1])

    def forward(self, speech: Tensor, embedding: Tensor) -> Tensor:
        signal, skips = as_image(speech, embedding), []
        for down in self.down:
            skips.append(signal)
            signal = down(signal)
        for up, merge in zip(reversed(self.up), reversed(self.merge), strict=True):
            signal = merge(torch.cat([up(signal), skips.pop()], 1))
        return signal.flatten(1) * _OUTPUT_SCALE


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.message = MessageBlock(shape.bps, shape.encoder_hidden, SECOND)
        self.srnet = SRNet(shape.encoder_widths)

    def carrier(self, bits: Tensor) -> Tensor:
        """(batch, bps) to one period of the embedding."""
        return self.message(bits)[:, :PERIOD]

    def change(self, periods: Tensor, embedding: Tensor) -> Tensor:
        """What the mark adds to (batch, PERIOD) of unit loudness. The one place that pads to a second and crops."""
        speech, embedding = (F.pad(wave, (0, SECOND - PERIOD)) for wave in (periods, embedding.expand_as(periods)))
        return self.srnet(speech, embedding)[:, :PERIOD]

    def forward(self, wave: Tensor, carrier: Tensor, strength: float = 1.0) -> Tensor:
        """(batch, samples) marked period by period, each at a level that follows its own loudness."""
        length = wave.shape[1]
        periods, embedding = (
            F.pad(signal, (0, -length % PERIOD)).reshape(-1, PERIOD) for signal in (wave, carrier.expand_as(wave))
        )
        level = loudness(periods)
        change = self.change(periods / level, embedding) * (level * strength)
        return wave + change.reshape(len(wave), -1)[:, :length]
