"""The keyed scheme's networks. Waveforms, carriers and noise are all (batch, samples), a whole number of hops long."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from studio.schemes.keyed.levels import CellGain, Levels
from studio.vocoders.framegrad import FrameGrad
from studio.vocoders.spectra import istft, power, project, stft, white_stft, with_magnitude

_PULL = 0.12


class Decoder(nn.Module):
    """Whitens a clip and mutes the cells that hold only noise. The result is correlated with the carriers."""

    def __init__(self) -> None:
        super().__init__()
        self.gate = CellGain(snr_slope=2.0)

    def forward(self, wave: Tensor) -> Tensor:
        spectrum = stft(wave)
        return istft(spectrum * self.gate(Levels.of(power(spectrum)), whiten=True))


class Encoder(nn.Module):
    """Keeps the magnitudes of a recording and pulls its phase toward the carrier."""

    def __init__(self) -> None:
        super().__init__()
        self.gain = CellGain(snr_slope=0.0)
        self.second_share = nn.Parameter(torch.tensor(0.5))

    def forward(
        self, wave: Tensor, carrier: Tensor, strength: float = 1.0, shading: Callable[[Tensor], Tensor] | None = None
    ) -> Tensor:
        """`shading` gives a gain for the magnitudes, (batch, frames, bins)."""
        spectrum = stft(wave)
        cells = power(spectrum)
        levels, target = Levels.of(cells), cells.sqrt()
        if shading:
            target = target * shading(target)
        pull = white_stft(carrier) * (target * self.gain(levels) * (levels.speech_nearby() * (2 * strength * _PULL)))
        first = project(with_magnitude(spectrum + pull, target))
        return istft(with_magnitude(first + self.second_share * pull, target))


class Synthesizer(nn.Module):
    """The watermarked vocoder: the carrier is the sampler's starting noise, and pulls the phase at each step."""

    def __init__(self) -> None:
        super().__init__()
        self.vocoder = FrameGrad()
        self.gain = CellGain(snr_slope=0.0)

    def forward(self, mel: Tensor, noise: Tensor, carrier: Tensor | None = None, strength: float = 1.0) -> Tensor:
        """Without a carrier, the unmarked twin. Pauses start from `noise` either way."""
        given = self.vocoder.condition(mel)
        if carrier is None:
            return self.vocoder(given, white_stft(noise))
        levels = Levels.of(given.magnitude.square())
        speech, mark = levels.speech_nearby(), white_stft(carrier)
        start = mark * speech.sqrt() + white_stft(noise) * (1 - speech).clamp(min=0).sqrt()
        pull = mark * (given.magnitude * self.gain(levels) * (speech * (strength * _PULL)))
        return self.vocoder(given, start, pull)


class Generator(nn.Module):
    """Everything that makes marked audio. Verification needs the decoder alone."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.synthesizer = Synthesizer()
