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


class WaveSynthesizer(nn.Module):
    """An ancestral sampler soon buries its latent, so the carrier is also the noise that it adds at each step."""

    def __init__(self, vocoder: str) -> None:
        super().__init__()
        self.vocoder = build_vocoder(vocoder)

    def forward(self, mel: Tensor, noise: Tensor, carrier: Tensor | None) -> Tensor:
        draws = noise if carrier is None else carrier.expand_as(noise)
        return self.vocoder.sample(mel, draws[0], draws[1:])


class Generator(PaperGenerator):
    def __init__(self, vocoder: str, shape: Shape) -> None:
        super().__init__()
        self.encoder = Encoder(shape)
        # FrameGrad starts from the carrier, which also pulls the phase at each step, as in the keyed scheme.
        self.synthesizer = Synthesizer() if vocoder == "framegrad" else WaveSynthesizer(vocoder)

    @property
    def tuned(self) -> list[nn.Module]:
        """What Stage II changes."""
        pull = [self.synthesizer.gain] if isinstance(self.synthesizer, Synthesizer) else []
        return [*self.get_vocoder().sampler_networks, *pull]

    def get_vocoder(self) -> Vocoder:
        return self.synthesizer.vocoder

    def carrier(self, bits: Tensor) -> Tensor:
        return self.encoder.carrier(bits)

    def latent(self, period: Tensor) -> Tensor:
        spectrum = torch.fft.rfft(self.encoder.change(torch.zeros_like(period), period))
        white = torch.fft.irfft(spectrum / envelope(spectrum.abs().square()))
        return white / loudness(white)

    def encode(self, wave: Tensor, carrier: Tensor, strength: float, shading: object = None) -> Tensor:
        return self.encoder(wave, carrier, strength)

    def synthesize(self, mel: Tensor, noise: Tensor, carrier: Tensor | None, strength: float) -> Tensor:
        if isinstance(self.synthesizer, Synthesizer):
            return self.synthesizer(mel, noise[0], carrier, strength)
        return self.synthesizer(mel, noise, carrier)
