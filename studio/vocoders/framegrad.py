"""FrameGrad: a diffusion vocoder that works on STFT frames.

A network at the frame rate turns the mel into a linear magnitude, which shapes the diffusion noise. The denoiser
predicts the clean signal by learned turns of phase retrieval, and four DDIM steps reach it. The sampler's state is the
STFT of a waveform, (batch, frames, bins); a noise level `sigma` is relative to the magnitude.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.vocoders.magnitude_net import MagnitudeNet
from studio.vocoders.mel import Mel
from studio.vocoders.spectra import BINS, istft, power, project, stft, white_stft
from studio.vocoders.table import VOCODERS, MelFormat
from studio.vocoders.vocoder import Vocoder, gaussian


class Step(NamedTuple):
    sigma: float
    bins: int
    turns: int


STEPS = (Step(4.0, 129, 10), Step(0.8, 129, 10), Step(0.15, 129, 10), Step(0.01, BINS, 4))
"""The harmonics under 2.8 kHz need many turns, which cost a quarter there. The band above joins at the last step."""
_CONTRAST_AT_BINS = {110: 0.0, 130: 1.2, 260: 1.2, 350: 0.0}
"""The network blurs harmonics that the mel does not resolve, and shaping noise with them blurs them again.
That sounds hoarse, so their contrast is raised by this much."""


@dataclass(frozen=True)
class Condition:
    """What the sampler knows of the speech: its mel, and the linear magnitude estimated from that."""

    mel: Tensor
    magnitude: Tensor

    def lowest(self, bins: int, bank: Mel) -> tuple[Tensor, Tensor]:
        """The magnitudes of the lowest bins, and their share of the mel."""
        if bins == BINS:
            return self.magnitude, self.mel
        part = self.magnitude[..., :bins].contiguous()
        return part, self.mel * (part @ bank.filters[:bins]) / (self.magnitude @ bank.filters + 1e-12)


class Curves(nn.Module):
    """Learned curves over frequency. Each is a straight line between knots that lie closest in the bass."""

    KNOTS = 12
    PACE = 4
    """They learn this much faster than a network's weights."""
    blend: Tensor

    def __init__(self, knots: Tensor, bins: int) -> None:
        super().__init__()
        self.knots = nn.Parameter(knots / self.PACE)
        places = torch.linspace(0, 1, bins).sqrt() * (self.KNOTS - 1)
        blend = (1 - (places - torch.arange(self.KNOTS)[:, None]).abs()).clamp(min=0)
        self.register_buffer("blend", self.PACE * blend, persistent=False)

    def forward(self) -> Tensor:
        return self.knots @ self.blend


class Denoiser(nn.Module):
    """Predicts the clean spectrum of one step's band, by turns giving it the right magnitudes and making it consistent.

    In each turn, `slack` says how far a cell may stray from its estimated magnitude. `motion` holds the momentum, how
    far to overshoot the consistent spectrum, and the log of the pull's share.
    """

    MEL_EVERY = 3
    LEAST_SLACK = 0.03
    """Without any, the phase of a near-empty cell has so steep a gradient that training turns to noise."""

    def __init__(self, step: Step) -> None:
        super().__init__()
        self.step = step
        is_last = step.bins == BINS
        knot_bins = torch.linspace(0, 1, Curves.KNOTS).square() * step.bins
        slack = torch.where(knot_bins > (30 if is_last else 110), 3.0, -2.5)
        motion = torch.tensor([0.85, 0.0 if is_last else 0.5, 0.0])
        self.slack = Curves(slack.repeat(step.turns, 1), step.bins)
        self.motion = Curves(motion[:, None].repeat(step.turns, 1, Curves.KNOTS), step.bins)

    def forward(self, noisy: Tensor, given: Condition, bank: Mel, pull: Tensor | None = None) -> Tensor:
        """`pull` is added at each turn, which bends the phase toward it. The result is not yet projected."""
        sigma, bins, turns = self.step
        expected, mel = given.lowest(bins, bank)
        expected_power = expected.square()
        pull = None if pull is None else pull[..., :bins].contiguous()
        slacks = self.LEAST_SLACK + (1 - self.LEAST_SLACK) * self.slack().sigmoid()
        estimate = last = noisy / math.hypot(1, sigma)
        for left, slack, (momentum, overshoot, share) in zip(range(turns)[::-1], slacks, self.motion(), strict=True):
            if pull is not None:
                estimate = torch.addcmul(estimate, pull, share.exp())
            cells = power(estimate)
            gain = expected * torch.lerp(cells, expected_power, slack).rsqrt()
            if left % self.MEL_EVERY == 0 or bins == BINS:
                gain = gain * bank.correction(gain * cells.sqrt(), mel)
            estimate = estimate * gain
            if left:
                current = project(estimate)
                ahead = (current * (1 + momentum + overshoot)).addcmul_(last, -momentum).addcmul_(estimate, -overshoot)
                estimate, last = ahead, current
        return estimate


class FrameGrad(Vocoder):
    draws = 0
    contrast: Tensor

    def __init__(self, form: MelFormat = VOCODERS["framegrad"].mel) -> None:
        super().__init__(form)
        self.magnitude_net = MagnitudeNet(form.bands)
        contrast = np.interp(np.arange(BINS), list(_CONTRAST_AT_BINS), list(_CONTRAST_AT_BINS.values()))
        self.register_buffer("contrast", torch.from_numpy(contrast).float(), persistent=False)
        self.denoisers = nn.ModuleList(Denoiser(step) for step in STEPS)

    @property
    def sampler_networks(self) -> list[nn.Module]:
        return [self.denoisers]

    def likely_magnitude(self, mel: Tensor, *, bfloat16: bool = False) -> Tensor:
        with torch.autocast(mel.device.type, torch.bfloat16, enabled=bfloat16):
            correction = self.magnitude_net(mel)
        return self.mel.rough_magnitude(mel) * correction.float().clamp(-8, 8).exp()

    def condition(self, mel: Tensor) -> Condition:
        likely = self.likely_magnitude(mel)
        level = likely.log()
        ripple = level - F.avg_pool1d(level, 13, 1, 6, count_include_pad=False)
        return Condition(mel, likely * (ripple * self.contrast).exp())

    def forward(self, given: Condition, noise: Tensor, pull: Tensor | None = None) -> Tensor:
        """The waveform that DDIM reaches from `noise`, a spectrum of unit power."""
        shaped = noise * given.magnitude
        state = shaped[..., :0]
        for denoiser, step, following in zip(self.denoisers, STEPS, [*STEPS[1:], None], strict=True):
            # Bins that no step has reached yet are still all noise.
            joining = shaped[..., state.shape[2] : step.bins] * math.hypot(1, step.sigma)
            state = torch.cat([state, joining], 2)
            # The band that joins last is the noise itself, so a pull there would only blur its harmonics.
            clean = denoiser(state, given, self.mel, pull if following else None)
            if following:
                state = torch.lerp(project(clean), state, following.sigma / step.sigma)
        return istft(clean)

    def loss(self, speech: Tensor, rng: np.random.Generator) -> Tensor:
        """The error of the predicted clean signal, at each of the sampler's noise levels."""
        given, clean = self.condition(self.mel(speech)), stft(speech)
        noise = project(given.magnitude * white_stft(gaussian(rng, speech.shape, speech.device)))
        weight = (given.magnitude + 0.01) ** -1.3 / (given.magnitude**0.7).mean()
        errors = []
        for denoiser, (sigma, bins, _) in zip(self.denoisers, STEPS, strict=True):
            guess = project(denoiser((clean + sigma * noise)[..., :bins], given, self.mel))
            errors.append((power(guess - clean[..., :bins]) * weight[..., :bins]).mean())
        return torch.stack(errors).mean()

    def sample(self, mel: Tensor, latent: Tensor, noise: Tensor) -> Tensor:
        return self(self.condition(mel), white_stft(latent))
