"""What the two papers' schemes share behind the common interface."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from studio.audio.sound import Samples
from studio.schemes import interface
from studio.schemes.gated.decoder import GatedDecoder
from studio.schemes.gated.layers import envelope
from studio.schemes.gated.search import Search
from studio.schemes.keyed import networks
from studio.schemes.keyed.carriers import Bits, Carriers, Spectrum

_PERIODS_AT_ONCE = 8


class PaperGenerator(interface.Generator):
    @abstractmethod
    def carrier(self, bits: Tensor) -> Tensor:
        """(batch, bps) to (batch, PERIOD)."""

    def period(self, bits: Bits, code: Bits, carriers: Carriers) -> Samples:
        with torch.inference_mode():
            return self.carrier(torch.tensor(bits[None], device=next(self.parameters()).device))[0].cpu().numpy()


class Decoder(GatedDecoder, interface.Decoder):
    def evidence(self, wave: Tensor) -> Tensor:
        return self._whitening(wave)

    def search(self, wave: Samples, evidence: Samples, carriers: Carriers) -> Search:
        return Search(wave, evidence, self._patterns, self._read)

    @cached_property
    def _whitening(self) -> networks.Decoder:
        """Untrained, it is a fixed formula. It only helps to find the mark: the bits come from the paper's network."""
        return networks.Decoder().to(self.last.bias.device)

    @cached_property
    def _patterns(self) -> Spectrum:
        """The spectra of the responses, (bps, coefficients), with half of their tilt taken out to suit the evidence."""
        spectra = torch.fft.rfft(self.responses())
        return (spectra / envelope(spectra.abs().square().mean(0, keepdim=True)).sqrt()).cpu().numpy()

    def _read(self, periods: Samples) -> Samples:
        with torch.inference_mode():
            rows = torch.from_numpy(np.ascontiguousarray(periods)).to(self.last.bias.device)
            return torch.cat([self(some) for some in rows.split(_PERIODS_AT_ONCE)]).cpu().numpy()
