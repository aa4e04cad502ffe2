"""GROOT behind the common interface: the message becomes the starting latent of a frozen vocoder."""

from torch import Tensor

from studio.schemes.gated.layers import MessageBlock, loudness
from studio.schemes.gated.scheme import Decoder, PaperGenerator
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.table import Shape
from studio.vocoders.vocoder import Vocoder, build_vocoder

__all__ = ["Decoder", "Generator"]

_FRAMEGRAD_LATENT_STD = 3.0
"""FrameGrad takes its magnitudes from the mel, so a louder latent only leaves more of its phase in the speech."""


class Generator(PaperGenerator):
    def __init__(self, vocoder: str, shape: Shape) -> None:
        super().__init__()
        self.encoder = MessageBlock(shape.bps, shape.encoder_hidden, PERIOD)
        self.vocoder = build_vocoder(vocoder)
        self._latent_std = _FRAMEGRAD_LATENT_STD if vocoder == "framegrad" else 1.0

    def get_vocoder(self) -> Vocoder:
        return self.vocoder

    def carrier(self, bits: Tensor) -> Tensor:
        latent = self.encoder(bits).float()
        return latent * (self._latent_std / loudness(latent))
