"""TriniMark behind the common interface.

The paper does not say how the message enters the vocoder. Here the frozen encoder's change to silence, whitened and
scaled to unit variance, takes the place of the sampler's noise. SRNet is linear, so that is all of its change that
depends on the message.
"""

import torch
from torch import Tensor, nn

from studio.schemes.gated.layers import envelope, loudness
from studio.schemes.gated.scheme import Decoder, PaperGenerator
from studio.schemes.keyed.networks import Synthesizer
from studio.schemes.table import Shape
from studio.schemes.trinimark.encoder import Encoder
from studio.vocoders.vocoder import Vocoder, build_vocoder

__all__ = ["Decoder", "Generator"]


class FrameSynthesizer(Synthesizer):
    """FrameGrad starts from the carrier, which also pulls the phase at each step, as in the keyed scheme."""

    @property
    def tuned(self) -> list[nn.Module]:
        return [*self.vocoder.sampler_networks, self.gain]

    def run(self, mel: Tensor, noise: Tensor, carrier: Tensor | None, strength: float, source: Tensor | None) -> Tensor:
        return self(mel, noise[0], carrier, strength)


class WaveSynthesizer(nn.Module):
    """An ancestral sampler soon buries its latent, so the carrier is also the last noise that it adds."""

    def __init__(self, vocoder: str, late_steps: int | None) -> None:
        super().__init__()
        self.vocoder, self._late_steps = build_vocoder(vocoder), late_steps
        self.log_gain = nn.Parameter(torch.zeros(()))

    @property
    def tuned(self) -> list[nn.Module]:
        return [self]

    def run(self, mel: Tensor, noise: Tensor, carrier: Tensor | None, strength: float, source: Tensor | None) -> Tensor:
        latent, last = noise[:2] if carrier is None else carrier.expand_as(noise[:2])
        added = torch.cat([last[None] * (strength * self.log_gain.exp()), noise[2:]])
        return self.vocoder.sample(mel, latent, added, source, self._late_steps)


class Generator(PaperGenerator):
    def __init__(self, vocoder: str, shape: Shape) -> None:
        super().__init__()
        self.encoder = Encoder(shape)
        self.synthesizer = FrameSynthesizer() if vocoder == "framegrad" else WaveSynthesizer(vocoder, shape.late_steps)

    def get_vocoder(self) -> Vocoder:
        return self.synthesizer.vocoder

    def carrier(self, bits: Tensor) -> Tensor:
        return self.encoder.carrier(bits)

    def latent(self, period: Tensor) -> Tensor:
        spectrum = torch.fft.rfft(self.encoder.change(torch.zeros_like(period), period))
        white = torch.fft.irfft(spectrum / envelope(spectrum.abs().square()))
        return white / loudness(white)

    def encode(self, wave: Tensor, carrier: Tensor, strength: float) -> Tensor:
        return self.encoder(wave, carrier, strength)

    def synthesize(
        self, mel: Tensor, noise: Tensor, carrier: Tensor | None, strength: float, source: Tensor | None
    ) -> Tensor:
        return self.synthesizer.run(mel, noise, carrier, strength, source)
