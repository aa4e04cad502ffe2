"""What the keyed scheme trains in each stage, and toward what."""

import math
from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.schemes.keyed.carriers import CODE_BITS, PERIOD, Carriers
from studio.schemes.keyed.networks import Decoder, Generator
from studio.training.config import RunConfig
from studio.training.corpus import Corpus
from studio.training.loop import Losses, Phase
from studio.training.losses import Disturbance, texture_error
from studio.training.noise_layer import distort
from studio.vocoders.spectra import HOP
from studio.vocoders.table import VOCODERS

Rng = np.random.Generator


def _bit_loss(margins: Tensor) -> Tensor:
    """From each row's mean margin at 100 bps, in standard deviations.

    One term is about the error rate, which the hardest seconds decide. The other values a stronger mark in any row,
    since rooms and edits leave only a part of it.
    """
    return (2 * F.softplus(-1.7 * margins) - 0.3 * (margins.clamp(min=-0.1) + 0.3).log()).mean()


class KeyedPhases:
    def __init__(self, generator: Generator, decoder: Decoder, corpus: Corpus, config: RunConfig) -> None:
        self._encoder, self._synthesizer, self._decoder = generator.encoder, generator.synthesizer, decoder
        self._vocoder = generator.synthesizer.vocoder
        self._corpus, self._config, self._settings = corpus, config, config.settings
        self._device = next(decoder.parameters()).device
        self._disturbance = Disturbance().to(self._device)
        self.state = nn.Module()

    def of(self, stage: str) -> list[Phase]:
        settings, vocoder = self._settings, self._vocoder
        return {
            "stage1": [Phase("stage1", settings.stage1_steps, 6e-3, [self._encoder, self._decoder], self._stage1)],
            "stage2": [
                Phase("stage2", settings.stage2_steps, 5e-3, [vocoder.denoisers, self._synthesizer.gain], self._stage2)
            ],
        }[stage]

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self._device)

    def _speech(self, rng: Rng, size: int, length: int) -> Tensor:
        return self._tensor(self._corpus.batch(rng, max(1, round(size * self._settings.batch_scale)), length))

    def _noise(self, rng: Rng, like: Tensor) -> Tensor:
        return self._tensor(rng.standard_normal(like.shape, np.float32))

    def _stage1(self, rng: Rng) -> Losses:
        return self._watermark(rng, self._speech(rng, 4, PERIOD), self._encoder, self._settings.stage1_speech_weight)

    def _stage2(self, rng: Rng) -> Losses:
        """Gradients pass through the whole sampler, from the final waveform. The decoder is frozen."""

        def synthesize(speech: Tensor, carrier: Tensor) -> Tensor:
            return self._synthesizer(self._vocoder.mel(speech), self._noise(rng, speech), carrier)

        return self._watermark(rng, self._speech(rng, 4, PERIOD), synthesize, self._settings.stage2_speech_weight)

    def _watermark(self, rng: Rng, speech: Tensor, embed: Callable[[Tensor, Tensor], Tensor], weight: float) -> Losses:
        """A fresh key for each batch and a fresh message for each row."""
        carriers, bps = Carriers(rng.bytes(16)), int(rng.choice(self._config.bps))
        bits = rng.random((len(speech), bps)) < 0.5
        waves = np.stack([np.fft.irfft(carriers.spectrum(row, rng.random(CODE_BITS) < 0.5)) for row in bits])
        marked = embed(speech, self._tensor(waves))

        # A real clip is never cut on the embedder's frame grid.
        shift = int(rng.integers(HOP))
        heard = F.pad(distort(marked, VOCODERS[self._config.vocoder].mel.sample_rate, rng), (shift, HOP - shift))
        evidence = torch.fft.rfft(self._decoder(heard)[:, shift : shift + PERIOD])
        role = carriers.payload
        parts = torch.view_as_real(evidence[:, self._tensor(role.index)] * self._tensor(role.phase.conj())).flatten(1)
        sums = parts.new_zeros(bits.shape).index_add(1, self._tensor(role.owners(bps)), parts)
        soft = sums * (parts.square().sum(1, keepdim=True) / bps + 1e-12).rsqrt()
        margin = torch.where(self._tensor(bits), soft, -soft)

        bit_loss = _bit_loss(margin.mean(1) * math.sqrt(bps / 100))
        speech_loss = self._disturbance(marked, speech) + 1.5 * texture_error(marked, speech)
        return {"loss": bit_loss + weight * speech_loss, "speech": speech_loss, "acc": (margin > 0).float().mean()}
