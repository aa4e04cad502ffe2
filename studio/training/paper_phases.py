"""What the papers' schemes train in each stage, and toward what."""

from contextlib import AbstractContextManager
from typing import cast

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.schemes import groot
from studio.schemes.gated.layers import loudness
from studio.schemes.gated.scheme import Decoder, PaperGenerator
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.trinimark import scheme as trinimark
from studio.training.config import PaperSettings, RunConfig
from studio.training.corpus import Corpus
from studio.training.loop import Losses, Phase
from studio.training.losses import PaperLoss
from studio.training.noise_layer import distort_as_published
from studio.vocoders.spectra import istft, magnitude, stft, white_stft
from studio.vocoders.table import VOCODERS
from studio.vocoders.vocoder import gaussian

Rng = np.random.Generator
_GAINS_DB = (-4, 8)


class _PaperPhases[G: PaperGenerator]:
    def __init__(self, generator: G, decoder: Decoder, corpus: Corpus, config: RunConfig) -> None:
        self._generator, self._decoder, self._corpus = generator, decoder, corpus
        self._vocoder, self._bps = generator.get_vocoder(), config.bps[0]
        self._recipe = VOCODERS[config.vocoder].recipe
        self._settings = cast(PaperSettings, config.settings)
        self._device = next(decoder.parameters()).device
        self._speech_loss = PaperLoss().to(self._device)
        self.state = nn.Module()
        """Whether each stage has switched its speech loss on. Checkpoints keep it."""
        for stage in ("stage1", "stage2"):
            self.state.register_buffer(stage, torch.zeros((), device=self._device))

    def _batch(self, rng: Rng, size: int) -> tuple[Tensor, Tensor]:
        """Speech and fresh messages for it: variable-watermark training."""
        size = max(1, round(size * self._settings.batch_scale))
        speech = torch.from_numpy(self._corpus.batch(rng, size, PERIOD)).to(self._device)
        bits = rng.random((1 if self._settings.one_message_a_batch else size, self._bps)) < 0.5
        return speech, torch.from_numpy(bits).to(self._device).expand(size, -1)

    def _mixed_precision(self, allowed: bool = True) -> AbstractContextManager[object]:
        return torch.autocast(self._device.type, torch.bfloat16, enabled=allowed and self._settings.bfloat16)

    def _synthesize(self, rng: Rng, speech: Tensor, carrier: Tensor) -> Tensor:
        """Through the whole sampler, with gradients. A period is padded to the vocoder's hops, and cropped again."""
        gain = speech.new_tensor(10 ** (rng.uniform(*_GAINS_DB, (len(speech), 1)) / 20))
        source, carrier = (F.pad(wave, (0, -PERIOD % self._vocoder.form.hop)) for wave in (speech * gain, carrier))
        noise = gaussian(rng, (1 + self._vocoder.draws, *source.shape), self._device)
        mel = self._vocoder.mel(source)
        # FrameGrad works on complex numbers, which have no bfloat16.
        with self._mixed_precision(allowed=self._vocoder.draws > 0):
            return self._generator.synthesize(mel, noise, carrier, 1.0)[:, :PERIOD] / gain

    def _read(self, rng: Rng, marked: Tensor, bits: Tensor, noise_layer: bool) -> Losses:
        heard = distort_as_published(marked, self._vocoder.form.sample_rate, rng) if noise_layer else marked
        with self._mixed_precision():
            logits = self._decoder(heard).float()
        loss = F.binary_cross_entropy_with_logits(logits, bits.float())
        return {"loss": loss, "acc": ((logits > 0) == bits).float().mean()}

    def _staged(self, stage: str, reading: Losses, speech_loss: Tensor, weight: float) -> Losses:
        """The bits alone count until their loss has once been under the threshold."""
        switch = self.state.get_buffer(stage)
        switch.copy_(torch.maximum(switch, reading["loss"].detach() < self._settings.bit_loss_threshold))
        return reading | {"loss": reading["loss"] + switch * weight * speech_loss, "speech": speech_loss}


class TriniMarkPhases(_PaperPhases[trinimark.Generator]):
    def of(self, stage: str) -> list[Phase]:
        settings = self._settings
        if stage == "stage1":
            networks = [self._generator.encoder, self._decoder]
            return [Phase(stage, settings.stage1_steps, settings.stage1_learning_rate, networks, self._stage1)]
        rate = settings.stage2_learning_rate or 0.3 * self._recipe.peak_rate
        return [Phase(stage, settings.stage2_steps, rate, self._generator.tuned, self._stage2)]

    def _stage1(self, rng: Rng) -> Losses:
        """Equations 9 to 13."""
        speech, bits = self._batch(rng, self._settings.stage1_batch)
        self._decoder.train()
        with self._mixed_precision():
            marked = self._generator.encode(speech, self._generator.carrier(bits), 1.0)
        reading, speech_loss = self._read(rng, marked, bits, True), self._speech_loss(marked, speech, 0.9, 0.1)
        return self._staged("stage1", reading, speech_loss, self._settings.stage1_speech_weight)

    def _stage2(self, rng: Rng) -> Losses:
        """Waveform-guided fine-tuning: both losses are on the sampler's final waveform. Only the vocoder learns."""
        settings = self._settings
        speech, bits = self._batch(rng, settings.stage2_batch)
        self._decoder.eval()
        embedding = self._generator.carrier(bits)
        made = self._synthesize(rng, speech, self._generator.latent(embedding))
        wanted = self._generator.encode(speech, embedding, 1.0) if settings.stage2_target == "marked" else speech
        reading = self._read(rng, made, bits, settings.vocoder_noise_layer)
        return self._staged("stage2", reading, self._speech_loss(made, wanted, 0.2, 0.8), settings.stage2_speech_weight)


class GrootPhases(_PaperPhases[groot.Generator]):
    def of(self, stage: str) -> list[Phase]:
        settings, rate = self._settings, self._settings.stage1_learning_rate
        phases = [
            Phase("warm-up", settings.warm_up_steps, rate, [self._decoder], self._warm_up),
            Phase("groot", settings.stage1_steps, rate, [self._generator.encoder, self._decoder], self._groot),
        ]
        return [phase for phase in phases if phase.steps]

    def _warm_up(self, rng: Rng) -> Losses:
        """The decoder first learns without the sampler, on a louder mark than it will leave."""
        speech, bits = self._batch(rng, self._settings.stage1_batch)
        self._decoder.train()
        return self._read(rng, _shaped(self._generator.carrier(bits), speech), bits, self._settings.vocoder_noise_layer)

    def _groot(self, rng: Rng) -> Losses:
        speech, bits = self._batch(rng, self._settings.stage1_batch)
        self._decoder.train()
        latent = self._generator.carrier(bits)
        if self._settings.sampler_gradients:
            made = self._synthesize(rng, speech, latent)
        else:
            stand_in = _shaped(latent, speech)
            made = self._synthesize(rng, speech, latent.detach()) + (stand_in - stand_in.detach())
        reading = self._read(rng, made, bits, self._settings.vocoder_noise_layer)
        speech_loss = self._speech_loss(made, speech, 0.2, 0.7)
        return self._staged("stage1", reading, speech_loss, self._settings.stage1_speech_weight)


def _shaped(latent: Tensor, speech: Tensor) -> Tensor:
    """A linear stand-in for the sampler: the latent, filtered to have the magnitudes of the speech."""
    return istft(white_stft(latent / loudness(latent)) * magnitude(stft(speech)))
