"""Denoising diffusion on the waveform itself, which DiffWave, PriorGrad and WaveGrad share.

After some steps the state is `level * speech + sqrt(1 - level**2) * noise`; `level` is the papers' sqrt(alpha-bar).
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from studio.vocoders.spectral_guess import SpectralGuess
from studio.vocoders.table import MelFormat
from studio.vocoders.vocoder import Vocoder, gaussian


def signal_levels(betas: ArrayLike) -> NDArray[np.float64]:
    """The level after each step of a schedule."""
    return np.sqrt(np.cumprod(1 - np.asarray(betas, np.float64)))


class WaveDiffusion(Vocoder):
    """A network that predicts the noise in a waveform, with its training loss and ancestral sampler."""

    def __init__(self, form: MelFormat, fast_betas: Sequence[float], guided: bool) -> None:
        """A `guided` network only corrects a `SpectralGuess`. The published ones are not guided."""
        super().__init__(form)
        self.fast_betas, self.guided = tuple(fast_betas), guided
        self.draws = len(fast_betas) - 1

    @abstractmethod
    def condition(self, frames: Tensor) -> Tensor:
        """The work on the scaled mel (batch, bands, hops) that is the same at every step."""

    @abstractmethod
    def forward(self, noisy: Tensor, given: Tensor, levels: NDArray[np.float64]) -> Tensor:
        """The noise in `noisy`, whose rows have the signal `levels`."""

    @abstractmethod
    def draw_levels(self, rng: np.random.Generator, count: int) -> NDArray[np.float64]:
        """Levels to train on."""

    def prior_std(self, mel: Tensor) -> Tensor:
        """The size of the noise, to be broadcast over (batch, samples)."""
        return mel.new_ones(())

    def noise_error(self, predicted: Tensor, noise: Tensor, std: Tensor) -> Tensor:
        return F.l1_loss(predicted, noise)

    def loss(self, speech: Tensor, rng: np.random.Generator) -> Tensor:
        with torch.autocast(speech.device.type, enabled=False):
            mel = self.mel(speech)
        levels, std = self.draw_levels(rng, len(speech)), self.prior_std(mel)
        noise = std * gaussian(rng, speech.shape, speech.device)
        kept, added = speech.new_tensor(np.stack([levels, np.sqrt(1 - levels**2)]))[..., None]
        return self.noise_error(self._predictor(mel, std)(kept * speech + added * noise, levels), noise, std)

    def _predictor(self, mel: Tensor, std: Tensor) -> Callable[[Tensor, NDArray[np.float64]], Tensor]:
        given = self.condition(self.mel.scaled(mel[:, :-1]).mT)
        guess = SpectralGuess(self.mel, mel, std) if self.guided else None

        def predict(noisy: Tensor, levels: NDArray[np.float64]) -> Tensor:
            if guess is None:
                return self(noisy, given, levels).float()
            noise, error_size, speech = guess(noisy, noisy.new_tensor(levels))
            return noise + error_size * self(speech, given, levels)

        return predict

    def sample(self, mel: Tensor, latent: Tensor, noise: Tensor) -> Tensor:
        std = self.prior_std(mel)
        predict, levels = self._predictor(mel, std), signal_levels(self.fast_betas)
        if torch.is_grad_enabled() and not self.guided:
            # At a published size, one step's activations take gigabytes for each second. Keep one step's at a time.
            predict = partial(checkpoint, predict, use_reentrant=False)
        variances = 1 - levels**2
        state = std * latent
        for step in reversed(range(len(levels))):
            beta = self.fast_betas[step]
            predicted = predict(state, levels[step : step + 1])
            state = (state - beta / math.sqrt(variances[step]) * predicted) / math.sqrt(1 - beta)
            if step:
                state = state + math.sqrt(beta * variances[step - 1] / variances[step]) * std * noise[step - 1]
            state = state.clamp(-1, 1)
        return state
