"""FrameGrad's network at the frame rate, which finds the linear magnitudes behind a mel."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.vocoders.spectra import BINS


class _Block(nn.Module):
    """Mixes neighbouring frames, then channels."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.frames = nn.Conv2d(width, width, (5, 1), padding=(2, 0), groups=width)
        self.channels = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.GELU(), nn.Linear(3 * width, width)
        )

    def forward(self, hidden: Tensor) -> Tensor:
        # Seen as an image with its channels last, the tensor is convolved without a copy.
        mixed = self.frames(hidden.unsqueeze(2).permute(0, 3, 1, 2)).squeeze(3).mT
        return torch.add(hidden, self.channels(mixed), alpha=0.3)


class MagnitudeNet(nn.Module):
    """Mel to a log correction of its pseudo-inverse. It sees only ratios, so loudness does not matter."""

    def __init__(self, bands: int, width: int = 256, depth: int = 4) -> None:
        super().__init__()
        self.first = nn.Linear(4 * bands, width)
        self.blocks = nn.Sequential(*(_Block(width) for _ in range(depth)))
        self.last = nn.Linear(width, BINS)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)

    def forward(self, mel: Tensor) -> Tensor:
        level = (mel + 1e-4 * mel.mean(2, keepdim=True) + 1e-9).log()
        around = F.pad(level, (0, 0, 1, 1), mode="replicate")
        shape = (level - level.mean(2, keepdim=True)) / 2
        ripple = level.diff(dim=2, prepend=level[..., :1])
        changes = [(other - level).clamp(-4, 4) for other in (around[:, :-2], around[:, 2:])]
        return self.last(self.blocks(self.first(torch.cat([shape, 1.5 * ripple, *changes], 2))))
