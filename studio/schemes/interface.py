"""What a scheme gives to models, training and tracing. A scheme is an entry in `SCHEMES`, and the module that it
names, which holds a `Generator` and a `Decoder`.

Every mark repeats each `PERIOD` samples. Waveforms are (batch, samples).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Protocol

from torch import Tensor, nn

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import Bits, Carriers
from studio.schemes.keyed.shading import Shading
from studio.schemes.table import SCHEMES, Shape
from studio.vocoders.vocoder import Vocoder


class Candidate(Protocol):
    """The mark may lie `lag` samples late, from sample `start` to `stop`. It was chosen without a look at any tag."""

    @property
    def lag(self) -> float: ...
    @property
    def start(self) -> int: ...
    @property
    def stop(self) -> int: ...

    @property
    def pilot_log_p(self) -> float:
        """The log of a bound on the chance of such pilots by accident; 0 in a scheme without pilots."""

    def fit(self, rates: Sequence[int]) -> float:
        """Ranks the candidates of one model."""

    def payload(self, bps: int) -> Samples:
        """Soft bits, in standard deviations of the noise."""

    def code(self) -> Samples | None:
        """Soft bits of the clip's ID, or None in a scheme that embeds none."""

    def template(self, known: Bits, bps: int) -> Samples:
        """One period of the mark with the first `known` bits, as it lies in the evidence, at unit variance."""


class Search(Protocol):
    @property
    def lags_tried(self) -> int:
        """How many times pilots were tested."""

    def candidates(self, rates: Sequence[int], quick: bool = False) -> Iterator[Candidate]:
        """The likeliest first. That one is always there, unless `quick` lets a faint one wait for the wider search."""


class Generator(nn.Module, ABC):
    """Everything that makes audio. Built as `Generator(vocoder's name, shape)`."""

    @abstractmethod
    def get_vocoder(self) -> Vocoder: ...

    @property
    def stored(self) -> nn.Module:
        """Whose weights the model's file holds."""
        return self

    def period(self, bits: Bits, code: Bits, carriers: Carriers) -> Samples:
        """A message as one period of the carrier that `encode` takes. A scheme without a key reads only `bits`."""
        raise NotImplementedError

    def shading(self, bits: Bits, code: Bits, carriers: Carriers) -> Shading | None:
        """The same message as gains on the spectral envelope, in a scheme that has such a layer."""
        return None

    def latent(self, period: Tensor) -> Tensor:
        """From a period, (1, PERIOD), to the one that `synthesize` takes."""
        return period

    def encode(self, wave: Tensor, carrier: Tensor, strength: float, shading: Shading | None = None) -> Tensor:
        """A recording marked with `carrier`, which begins with a period. Only for a scheme that can mark."""
        raise NotImplementedError

    def synthesize(self, mel: Tensor, noise: Tensor, carrier: Tensor | None, strength: float) -> Tensor:
        """Speech for `mel`, unmarked without a `carrier`. `noise` is (1 + the vocoder's draws, batch, samples)."""
        return self.get_vocoder().sample(mel, noise[0] if carrier is None else carrier.expand_as(noise[0]), noise[1:])


class Decoder(nn.Module, ABC):
    """All that verification needs. Built as `Decoder(shape)`."""

    @abstractmethod
    def evidence(self, wave: Tensor) -> Tensor:
        """The sound whitened, so that a candidate's template correlates with it wherever the mark is."""

    @abstractmethod
    def search(self, wave: Samples, evidence: Samples, carriers: Carriers) -> Search:
        """For one channel, (samples,)."""


def build_generator(scheme: str, vocoder: str, shape: Shape | None) -> Generator:
    return import_module(f"{__package__}.{SCHEMES[scheme].module}").Generator(vocoder, shape)


def build_decoder(scheme: str, shape: Shape | None) -> Decoder:
    return import_module(f"{__package__}.{SCHEMES[scheme].module}").Decoder(shape)
