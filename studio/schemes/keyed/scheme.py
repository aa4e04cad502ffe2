"""The keyed scheme behind the common interface."""

from functools import cached_property

from torch import Tensor

from studio.audio.sound import Samples
from studio.schemes import interface
from studio.schemes.keyed import networks
from studio.schemes.keyed.carriers import Bits, Carriers
from studio.schemes.keyed.envelope import BIN_HZ
from studio.schemes.keyed.ripples import Positions, ripples_of
from studio.schemes.keyed.search import Search
from studio.schemes.keyed.shading import Shading
from studio.vocoders.vocoder import Vocoder


class Generator(networks.Generator, interface.Generator):
    def __init__(self, vocoder: str, shape: None) -> None:
        super().__init__()

    def get_vocoder(self) -> Vocoder:
        return self.synthesizer.vocoder

    def period(self, bits: Bits, code: Bits, carriers: Carriers) -> Samples:
        return carriers.period(bits, code)

    def shading(self, bits: Bits, code: Bits, carriers: Carriers) -> Shading:
        return Shading(ripples_of(carriers), bits, code, self._mel_hz)

    @cached_property
    def _mel_hz(self) -> Positions:
        filters = self.get_vocoder().mel.filters.cpu().numpy()
        return BIN_HZ @ filters / filters.sum(0)

    def encode(self, wave: Tensor, carrier: Tensor, strength: float, shading: Shading | None = None) -> Tensor:
        return self.encoder(wave, carrier, strength, shading.for_spectrum if shading else None)

    def synthesize(self, mel: Tensor, noise: Tensor, carrier: Tensor | None, strength: float) -> Tensor:
        return self.synthesizer(mel, noise[0], carrier, strength)


class Decoder(networks.Decoder, interface.Decoder):
    def __init__(self, shape: None) -> None:
        super().__init__()

    def evidence(self, wave: Tensor) -> Tensor:
        return self(wave)

    def search(self, wave: Samples, evidence: Samples, carriers: Carriers) -> Search:
        return Search(evidence, carriers)
