"""WaveGrad (Chen et al., 2021): the mel is stretched to the sample rate, modulated at each scale by the noisy wave.

The layers have the names that lmnt's checkpoints use. Signals are (batch, channels, time).
"""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from studio.vocoders.diffusion import WaveDiffusion, signal_levels
from studio.vocoders.table import MelFormat

TRAINING_BETAS = np.linspace(1e-6, 0.01, 1000)
FAST_BETAS = (7e-6, 1.4e-4, 2.1e-3, 2.8e-2, 0.35, 0.7)
"""Our choice, since lmnt ship no fast schedule: its first step is noisy enough to start from pure noise."""
_TRAINING_LEVELS = signal_levels([0, *TRAINING_BETAS])
_FACTORS = (5, 5, 3, 2, 2)


def _conv(inputs: int, outputs: int, size: int = 3, dilation: int = 1) -> nn.Conv1d:
    conv = nn.Conv1d(inputs, outputs, size, padding=size // 2 * dilation, dilation=dilation)
    # The size of the makers' orthogonal weights, without the factorisations that would slow every load.
    nn.init.normal_(conv.weight, std=max(inputs * size, outputs) ** -0.5)
    nn.init.zeros_(conv.get_parameter("bias"))
    return conv


def _bend(hidden: Tensor) -> Tensor:
    return F.leaky_relu(hidden, 0.2)


class _Down(nn.Module):
    def __init__(self, inputs: int, outputs: int, factor: int) -> None:
        super().__init__()
        self.factor = factor
        self.residual_dense = _conv(inputs, outputs, 1)
        self.conv = nn.ModuleList([_conv(inputs, outputs), *(_conv(outputs, outputs, 3, each) for each in (2, 4))])

    def forward(self, hidden: Tensor) -> Tensor:
        hidden = hidden[..., :: self.factor]
        shortcut = self.residual_dense(hidden)
        for conv in self.conv:
            hidden = conv(_bend(hidden))
        return hidden + shortcut


class _Film(nn.Module):
    """A shift and a scale for the up path, from the noisy wave and its signal level."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.input_conv = _conv(inputs, inputs)
        self.output_conv = _conv(inputs, 2 * outputs)

    def forward(self, hidden: Tensor, levels: Tensor) -> tuple[Tensor, ...]:
        half = hidden.shape[1] // 2
        angles = levels[:, None] * 1e-4 ** (torch.arange(half, device=levels.device) / half)
        encoding = torch.cat([angles.sin(), angles.cos()], 1)[..., None]
        return self.output_conv(_bend(self.input_conv(hidden)) + encoding).chunk(2, 1)


class _Up(nn.Module):
    def __init__(self, inputs: int, outputs: int, factor: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.factor = factor
        self.block1 = _conv(inputs, outputs, 1)
        convs = [_conv(outputs if index else inputs, outputs, 3, each) for index, each in enumerate(dilations)]
        self.block2, self.block3 = nn.ModuleList(convs[:2]), nn.ModuleList(convs[2:])

    def forward(self, hidden: Tensor, shift: Tensor, scale: Tensor) -> Tensor:
        def modulated(values: Tensor) -> Tensor:
            return _bend(torch.addcmul(shift, scale, values))

        shortcut = self.block1(hidden).repeat_interleave(self.factor, 2)
        stretched = self.block2[0](_bend(hidden).repeat_interleave(self.factor, 2))
        hidden = shortcut + self.block2[1](modulated(stretched))
        return hidden + self.block3[1](modulated(self.block3[0](modulated(hidden))))


class WaveGrad(WaveDiffusion):
    def __init__(self, form: MelFormat, width: int = 128, guided: bool = False) -> None:
        """`width` is the number of channels at the sample rate; the others follow in proportion."""
        super().__init__(form, FAST_BETAS, guided)
        down = (width // 4, width, width, 2 * width, 4 * width)
        up = (6 * width, 4 * width, 4 * width, 2 * width, width, width)
        self.downsample = nn.ModuleList(
            [_conv(1, down[0], 5), *map(_Down, down, down[1:], _FACTORS[::-1], strict=False)]
        )
        self.film = nn.ModuleList(map(_Film, down, up[::-1], strict=False))
        self.first_conv = _conv(form.bands, up[0])
        self.upsample = nn.ModuleList(
            map(_Up, up, up[1:], _FACTORS, [(1, 2, 1, 2)] * 2 + [(1, 2, 4, 8)] * 3, strict=False)
        )
        self.last_conv = _conv(width, 1)
        if guided:
            nn.init.zeros_(self.last_conv.weight)

    def draw_levels(self, rng: np.random.Generator, count: int) -> NDArray[np.float64]:
        """A step at random, and any level between its two ends."""
        steps = rng.uniform(0, len(TRAINING_BETAS), count)
        return np.interp(steps, np.arange(len(_TRAINING_LEVELS)), _TRAINING_LEVELS)

    def condition(self, frames: Tensor) -> Tensor:
        return self.first_conv(frames)

    def forward(self, noisy: Tensor, given: Tensor, levels: NDArray[np.float64]) -> Tensor:
        hidden, modulations = noisy[:, None], []
        for down, film in zip(self.downsample, self.film, strict=True):
            hidden = down(hidden)
            modulations.append(film(hidden, noisy.new_tensor(levels)))
        for up in self.upsample:
            given = up(given, *modulations.pop())
        return self.last_conv(given)[:, 0]
