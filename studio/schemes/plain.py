"""A vocoder behind the common interface. It has no rates, and so no decoder."""

from torch import nn

from studio.schemes import interface
from studio.vocoders.vocoder import Vocoder, build_vocoder


class Generator(interface.Generator):
    def __init__(self, vocoder: str, shape: None) -> None:
        super().__init__()
        self.vocoder = build_vocoder(vocoder)

    def get_vocoder(self) -> Vocoder:
        return self.vocoder

    @property
    def stored(self) -> nn.Module:
        return self.vocoder
