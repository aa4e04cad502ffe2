"""DiffWave (Kong et al., 2021): gated, dilated convolutions at the sample rate.

The layers have the names that lmnt's checkpoints use. Signals are (batch, channels, samples).
"""

import math

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from studio.vocoders.diffusion import WaveDiffusion, signal_levels
from studio.vocoders.mel import reflect
from studio.vocoders.table import MelFormat

TRAINING_BETAS = np.linspace(1e-4, 0.05, 50)
FAST_BETAS = (1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5)
DILATION_CYCLE = 10
_TRAINING_LEVELS = signal_levels(TRAINING_BETAS)


def training_steps(levels: NDArray[np.float64]) -> NDArray[np.float64]:
    """The step of the training schedule, from 0 and fractional, at which each level is reached."""
    return np.interp(-levels, -_TRAINING_LEVELS, np.arange(len(_TRAINING_LEVELS)))


class _StepEmbedding(nn.Module):
    table: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        # The angles reach 490,000, so trained weights depend on how float32 rounds them: keep this order.
        angles = torch.arange(len(TRAINING_BETAS))[:, None] * 10.0 ** (torch.arange(64) * 4.0 / 63.0)
        self.register_buffer("table", torch.cat([angles.sin(), angles.cos()], 1), persistent=False)
        self.projection1 = nn.Linear(128, width)
        self.projection2 = nn.Linear(width, width)

    def forward(self, steps: Tensor) -> Tensor:
        rows = torch.lerp(self.table[steps.floor().long()], self.table[steps.ceil().long()], steps.frac()[:, None])
        return F.silu(self.projection2(F.silu(self.projection1(rows))))


class _Upsampler(nn.Module):
    """Stretches the mel, seen as an image, from frames to samples."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.conv2 = (nn.ConvTranspose2d(1, 1, (3, 32), (1, 16), (1, 8)) for _ in range(2))

    def forward(self, frames: Tensor) -> Tensor:
        return F.leaky_relu(self.conv2(F.leaky_relu(self.conv1(frames[:, None]), 0.4)), 0.4)[:, 0]


class _Layer(nn.Module):
    def __init__(self, bands: int, width: int, step_width: int, dilation: int, mirror: bool) -> None:
        super().__init__()
        self.mirrored = dilation if mirror else 0
        self.diffusion_projection = nn.Linear(step_width, width)
        self.dilated_conv = nn.Conv1d(width, 2 * width, 3, padding=0 if mirror else dilation, dilation=dilation)
        self.conditioner_projection = nn.Conv1d(bands, 2 * width, 1)
        self.output_projection = nn.Conv1d(width, 2 * width, 1)

    def forward(self, hidden: Tensor, given: Tensor, step: Tensor) -> tuple[Tensor, Tensor]:
        timed = hidden + self.diffusion_projection(step)[..., None]
        mixed = self.dilated_conv(reflect(timed, self.mirrored, self.mirrored) if self.mirrored else timed)
        gate, value = (mixed + self.conditioner_projection(given)).chunk(2, 1)
        residual, skip = self.output_projection(gate.sigmoid() * value.tanh()).chunk(2, 1)
        return (hidden + residual) / math.sqrt(2), skip


class DiffWave(WaveDiffusion):
    def __init__(
        self,
        form: MelFormat,
        width: int = 64,
        depth: int = 30,
        cycle: int = DILATION_CYCLE,
        step_width: int = 512,
        mirror: bool = False,
        guided: bool = False,
    ) -> None:
        super().__init__(form, FAST_BETAS, guided)
        dilations = [2 ** (index % cycle) for index in range(depth)]
        self.input_projection = nn.Conv1d(1, width, 1)
        self.diffusion_embedding = _StepEmbedding(step_width)
        self.spectrogram_upsampler = _Upsampler()
        self.residual_layers = nn.ModuleList(_Layer(form.bands, width, step_width, d, mirror) for d in dilations)
        self.skip_projection = nn.Conv1d(width, width, 1)
        self.output_projection = nn.Conv1d(width, 1, 1)
        for module in self.modules():
            if isinstance(module, nn.Conv1d):
                nn.init.kaiming_normal_(module.weight)
        nn.init.zeros_(self.output_projection.weight)

    def draw_levels(self, rng: np.random.Generator, count: int) -> NDArray[np.float64]:
        return rng.choice(_TRAINING_LEVELS, count)

    def condition(self, frames: Tensor) -> Tensor:
        return self.spectrogram_upsampler(frames)

    def forward(self, noisy: Tensor, given: Tensor, levels: NDArray[np.float64]) -> Tensor:
        step = self.diffusion_embedding(noisy.new_tensor(training_steps(levels)))
        hidden = self.input_projection(noisy[:, None]).relu()
        skips = torch.zeros_like(hidden)
        for layer in self.residual_layers:
            hidden, skip = layer(hidden, given, step)
            skips = skips + skip
        return self.output_projection(self.skip_projection(skips / math.sqrt(len(self.residual_layers))).relu())[:, 0]
