"""The `vocoder` stage: learning to turn a mel into speech, before any mark."""

import numpy as np
import torch
from torch import Tensor

from studio.training.config import RunConfig
from studio.training.corpus import Corpus
from studio.training.loop import Losses, Phase
from studio.training.losses import loudness_error
from studio.vocoders.framegrad import Denoiser, FrameGrad
from studio.vocoders.spectra import magnitude, stft
from studio.vocoders.table import VOCODERS
from studio.vocoders.vocoder import Vocoder

Rng = np.random.Generator
_GAINS_DB = (-6, 10)


def vocoder_phases(vocoder: Vocoder, corpus: Corpus, config: RunConfig) -> list[Phase]:
    settings, recipe = config.settings, VOCODERS[config.vocoder].recipe
    device = next(vocoder.parameters()).device

    def speech(rng: Rng, size: int, hops: int) -> Tensor:
        rows = max(1, round(size * settings.batch_scale))
        return torch.from_numpy(corpus.batch(rng, rows, hops * vocoder.form.hop)).to(device)

    def waveform_loss(rng: Rng) -> Losses:
        """These networks are not indifferent to loudness, and the corpus gives every piece the same."""
        pieces = speech(rng, recipe.batch, recipe.hops)
        gains = pieces.new_tensor(10 ** (rng.uniform(*_GAINS_DB, (len(pieces), 1)) / 20))
        with torch.autocast(device.type, torch.bfloat16, enabled=settings.bfloat16):
            return {"loss": vocoder.loss((pieces * gains).clamp(-1, 1), rng)}

    if not isinstance(vocoder, FrameGrad):
        steps = settings.denoiser_steps or recipe.steps
        return [Phase("denoiser", steps, recipe.peak_rate, vocoder.sampler_networks, waveform_loss)]

    def magnitude_loss(rng: Rng) -> Losses:
        wanted = magnitude(stft(speech(rng, 16, 48)))
        made = vocoder.likely_magnitude(wanted @ vocoder.mel.filters, bfloat16=settings.bfloat16)
        return {"loss": loudness_error(made, wanted, 0.45)}

    def frame_loss(rng: Rng) -> Losses:
        return {"loss": vocoder.loss(speech(rng, recipe.batch, recipe.hops), rng)}

    steps = settings.denoiser_steps or recipe.steps
    # Denoising starts near the answer, and would unlearn the momentum that finds it from noise. Stage II tunes that.
    slacks = [module.slack for module in vocoder.modules() if isinstance(module, Denoiser)]
    return [
        Phase("magnitude", settings.magnitude_steps, 2e-3, [vocoder.magnitude_net], magnitude_loss),
        Phase("denoiser", steps, recipe.peak_rate, slacks, frame_loss),
    ]
