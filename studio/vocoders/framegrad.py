"""FrameGrad: a diffusion vocoder that works on STFT frames.

A network at the frame rate turns the mel into a linear magnitude, which shapes the diffusion noise. The denoiser
predicts the clean signal by mixing consistency projections of its input, and four DDIM steps reach it. The sampler's
state is the STFT of a waveform, (batch, frames, bins); a noise level `sigma` is relative to the magnitude.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.vocoders.mel import Mel
from studio.vocoders.spectra import BINS, istft, magnitude, power, project, stft, white_stft, with_magnitude
from studio.vocoders.table import VOCODERS, MelFormat
from studio.vocoders.vocoder import Vocoder, gaussian

SIGMAS = (4.0, 1.47, 0.54, 0.2)


@dataclass(frozen=True)
class Condition:
    """What the sampler knows of the speech: its mel, and the linear magnitude estimated from that."""

    mel: Tensor
    magnitude: Tensor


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


class Denoiser(nn.Module):
    """Predicts the clean spectrum at one noise level by mixing, cell by cell, its input and projections of it."""

    PROJECTIONS = 4
    FEATURES = 9
    HIDDEN = 12
    CPU_FRAMES = 128

    def __init__(self) -> None:
        super().__init__()
        self.momentum = nn.Parameter(torch.full((self.PROJECTIONS - 1,), 0.45))
        self.trust = nn.Parameter(torch.tensor(0.3))
        self.hidden = nn.Linear(self.FEATURES, self.HIDDEN)
        self.weights = nn.Linear(self.HIDDEN, 4)
        nn.init.zeros_(self.weights.weight)
        nn.init.zeros_(self.weights.bias)

    def forward(self, noisy: Tensor, given: Condition, bank: Mel, sigma: float, pull: Tensor | None = None) -> Tensor:
        """`pull` is added before each projection, which bends the phase toward it. The result is not yet projected."""
        target = given.magnitude
        first = last = project(with_magnitude(noisy, target))
        estimate = first
        for index, momentum in enumerate(self.momentum):
            if index == 1:
                # Consistency knows things about the magnitudes that the mel does not, and the mel keeps it honest.
                target = torch.lerp(target, magnitude(last), self.trust.clamp(0, 1))
                target = target * bank.correction(target, given.mel)
            current = project(with_magnitude(estimate if pull is None else estimate + pull, target))
            estimate, last = current - momentum * last, current

        fit = bank.correction(magnitude(last), given.mel)
        # The mix has some forty planes alive at once, which only a few frames at a time keep in a CPU's cache.
        size = self.CPU_FRAMES if noisy.is_cpu else noisy.shape[1]
        inputs = (whole.split(size, 1) for whole in (noisy, first, last, estimate, given.magnitude, target, fit))
        return torch.cat([self._mix(1 / (1 + sigma**2), *part) for part in zip(*inputs, strict=True)], 1)

    def _mix(
        self,
        keep: float,
        noisy: Tensor,
        first: Tensor,
        last: Tensor,
        estimate: Tensor,
        expected: Tensor,
        target: Tensor,
        fit: Tensor,
    ) -> Tensor:
        """`keep` is the share of `noisy` that is signal. Every feature is relative to the phase of `estimate`."""
        phase = estimate * power(estimate).rsqrt()
        turn = (phase * expected.reciprocal()).conj_physical()
        relative = [noisy * turn * math.sqrt(keep), first * turn, last * turn]
        planes = [part for value in relative for part in (value.real, value.imag)]
        frequency = torch.linspace(-2, 2, BINS, device=noisy.device).expand_as(target)
        cells = torch.stack([*planes, 4 * fit - 4, 2 * target / expected - 2, frequency]).clamp_(-6, 6).flatten(1)
        hidden = torch.addmm(self.hidden.bias[:, None], self.hidden.weight, cells).relu_()
        weights = torch.addmm(self.weights.bias[:, None], self.weights.weight, hidden)
        along, across, of_noisy, of_last = weights.view(4, *target.shape)
        guess = phase * torch.complex(target * (along + (1 - keep / 2)), target * across)
        return guess.addcmul_(noisy, keep * (of_noisy + 0.5)).addcmul_(last, of_last)


class FrameGrad(Vocoder):
    draws = 0

    def __init__(self, form: MelFormat = VOCODERS["framegrad"].mel) -> None:
        super().__init__(form)
        self.magnitude_net = MagnitudeNet(form.bands)
        self.denoisers = nn.ModuleList(Denoiser() for _ in SIGMAS)

    @property
    def sampler_networks(self) -> list[nn.Module]:
        return [self.denoisers]

    def condition(self, mel: Tensor, *, bfloat16: bool = False) -> Condition:
        with torch.autocast(mel.device.type, torch.bfloat16, enabled=bfloat16):
            correction = self.magnitude_net(mel)
        return Condition(mel, self.mel.rough_magnitude(mel) * correction.float().clamp(-8, 8).exp())

    def forward(self, given: Condition, noise: Tensor, pull: Tensor | None = None) -> Tensor:
        """The waveform that DDIM reaches from `noise`, a spectrum of unit power."""
        state = project(noise * (given.magnitude * math.hypot(1, SIGMAS[0])))
        for denoiser, sigma, next_sigma in zip(self.denoisers, SIGMAS, SIGMAS[1:], strict=False):
            clean = project(denoiser(state, given, self.mel, sigma, pull))
            state = torch.add(clean, state - clean, alpha=next_sigma / sigma)
        return istft(self.denoisers[-1](state, given, self.mel, SIGMAS[-1], pull))

    def loss(self, speech: Tensor, rng: np.random.Generator) -> Tensor:
        """The error of the predicted clean signal, at each of the sampler's noise levels."""
        given, clean = self.condition(self.mel(speech)), stft(speech)
        noise = project(given.magnitude * white_stft(gaussian(rng, speech.shape, speech.device)))
        weight = (given.magnitude + 0.01) ** -1.3 / (given.magnitude**0.7).mean()
        errors = [
            (power(project(denoiser(clean + sigma * noise, given, self.mel, sigma)) - clean) * weight).mean()
            * (1 + sigma**-2)
            for denoiser, sigma in zip(self.denoisers, SIGMAS, strict=True)
        ]
        return torch.stack(errors).mean()

    def sample(self, mel: Tensor, latent: Tensor, noise: Tensor) -> Tensor:
        return self(self.condition(mel), white_stft(latent))
