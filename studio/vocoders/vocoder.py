"""What every vocoder offers to training and to a watermarking scheme.

Waveforms and latents are (batch, samples), a whole number of hops long. A mel is linear band magnitudes,
(batch, hops + 1, bands): one frame at each end of every hop. A vocoder draws no random numbers of its own.
"""

from abc import ABC, abstractmethod
from importlib import import_module

import numpy as np
import torch
from torch import Tensor, nn

from studio.vocoders.mel import Mel
from studio.vocoders.table import VOCODERS, MelFormat


class Vocoder(nn.Module, ABC):
    draws: int
    """How many waveforms of noise the fast sampler adds on the way."""

    def __init__(self, form: MelFormat) -> None:
        super().__init__()
        self.form = form
        self.mel = Mel(form)

    @property
    def sampler_networks(self) -> list[nn.Module]:
        """What `loss` trains, and what fine-tuning through the sampler changes."""
        return [self]

    @abstractmethod
    def loss(self, speech: Tensor, rng: np.random.Generator) -> Tensor:
        """The denoising loss on a batch of clean speech."""

    @abstractmethod
    def sample(self, mel: Tensor, latent: Tensor, noise: Tensor) -> Tensor:
        """The waveform for `mel`, starting from `latent`, with gradients to every input.

        `noise` is (draws, batch, samples). It and `latent` have unit variance.
        """


def gaussian(rng: np.random.Generator, shape: tuple[int, ...], device: torch.device) -> Tensor:
    """The same numbers on every device."""
    return torch.from_numpy(rng.standard_normal(shape, np.float32)).to(device)


def build_vocoder(name: str) -> Vocoder:
    """An untrained vocoder from the table."""
    entry = VOCODERS[name]
    module, network = entry.network.split(".")
    return getattr(import_module(f"{__package__}.{module}"), network)(entry.mel, **entry.options)
