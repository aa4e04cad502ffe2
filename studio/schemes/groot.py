"""GROOT behind the common interface: the message becomes the starting latent of a frozen vocoder."""

from torch import Tensor

from studio.schemes.gated.layers import MessageBlock, loudness
from studio.schemes.gated.scheme import Decoder, PaperGenerator
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.table import Shape
from studio.vocoders.vocoder import Vocoder, build_vocoder

__all__ = ["Decoder", "Generator"]


class Generator(PaperGenerator):
    def __init__(self, vocoder: str, shape: Shape) -> None:
        super().__init__()
        self.encoder = MessageBlock(shape.bps, shape.encoder_hidden, PERIOD)
        self.vocoder = build_vocoder(vocoder)

    def get_vocoder(self) -> Vocoder:
        return self.vocoder

    def carrier(self, bits: Tensor) -> Tensor:
        latent = self.encoder(bits).float()
        return latent / loudness(latent)
