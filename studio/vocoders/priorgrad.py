"""PriorGrad (Lee et al., 2022): DiffWave, with noise that is only as loud as the speech is at that moment."""

from typing import Any

import torch
from torch import Tensor

from studio.vocoders.diffwave import DiffWave
from studio.vocoders.table import MelFormat

ENERGY_MAX = 4.0
STD_MIN = 0.1


class PriorGrad(DiffWave):
    energy_min: Tensor
    """The quietest frame of the training set. It starts as digital silence, the least that it can be."""

    def __init__(self, form: MelFormat, **sizes: Any) -> None:
        super().__init__(form, **sizes)
        self.register_buffer("energy_min", torch.tensor(form.bands * form.floor).sqrt())

    def prior_std(self, mel: Tensor) -> Tensor:
        energy = mel[:, :-1].clamp(min=self.form.floor).sum(2).sqrt()
        std = ((energy - self.energy_min) / (ENERGY_MAX - self.energy_min)).clamp(STD_MIN, 1)
        return std.repeat_interleave(self.form.hop, 1)

    def noise_error(self, predicted: Tensor, noise: Tensor, std: Tensor) -> Tensor:
        return ((predicted - noise) / std).square().mean()
