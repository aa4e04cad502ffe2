"""Distances between speech signals. None looks at the phase, which the mark is free to choose."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.vocoders.mel import Mel
from studio.vocoders.spectra import magnitude, power, stft
from studio.vocoders.table import MelFormat


def loudness_error(made: Tensor, wanted: Tensor, exponent: float) -> Tensor:
    """Squared error between compressed values of shape (batch, frames, bins), relative to the batch's own size."""
    made, wanted = (made.log() * exponent).exp(), (wanted.log() * exponent).exp()
    return F.mse_loss(made, wanted) / wanted.square().mean()


class Disturbance(nn.Module):
    """How far the loudness in each critical band strays beyond what the speech masks, in the manner of ITU-T P.862.

    Sound that was added counts for more than sound that is missing, and a bad moment for more than its length.
    The result is roughly what PESQ takes off its top score.
    """

    SIZE = 672
    """Not the vocoder's own grid, on which it could match the target and still ripple in between."""
    _BAND_BARK, _TOP_HZ, _LEVEL, _SYLLABLE_FRAMES = 0.42, 8000, 1e9, 32
    bands: Tensor
    widths: Tensor
    threshold: Tensor

    def __init__(self) -> None:
        super().__init__()
        khz = torch.fft.rfftfreq(self.SIZE, 1000 / MelFormat.sample_rate)
        bark = 13 * (0.76 * khz).atan() + 3.5 * (khz / 7.5).square().atan()
        heard = (khz > 0.08) & (khz < self._TOP_HZ / 1000)
        members = F.one_hot((bark / self._BAND_BARK).long()) * heard[:, None].float()
        members = members[:, members.any(0)]
        widths, centres = torch.gradient(bark)[0] @ members, khz @ members / members.sum(0)
        quiet_db = 3.64 * centres**-0.8 - 6.5 * (-0.6 * (centres - 3.3).square()).exp()
        self.register_buffer("bands", members / widths, persistent=False)
        self.register_buffer("widths", widths, persistent=False)
        self.register_buffer("threshold", 10 ** (quiet_db / 10), persistent=False)

    def forward(self, made: Tensor, wanted: Tensor) -> Tensor:
        made, wanted = (power(stft(wave, self.SIZE)) @ self.bands for wave in (made, wanted))
        gain = self._LEVEL / (wanted @ self.widths).mean(1)[:, None, None]
        made, wanted = made * gain, wanted * gain
        loud, loud_wanted = (0.22 * (self.threshold + band) ** 0.23 for band in (made, wanted))
        excess = F.softplus((loud - loud_wanted).abs() - 0.08 * torch.minimum(loud, loud_wanted), 20) * self.widths
        ratio = ((made + 50) / (wanted + 50)) ** 1.2
        added = (excess * ratio.clamp(max=12) * torch.sigmoid(3 * (ratio - 3))).sum(2)
        overall = (self.widths.sum() * excess.square().sum(2)).sqrt()
        return 0.07 * self._over_time(overall) + 0.016 * self._over_time(added)

    def _over_time(self, frames: Tensor) -> Tensor:
        syllables = F.avg_pool1d(frames**4, self._SYLLABLE_FRAMES, self._SYLLABLE_FRAMES // 2) + 1e-12
        return syllables.sqrt().mean(1).sqrt().mean()


def texture_error(made: Tensor, wanted: Tensor) -> Tensor:
    """Compares the spectral flatness of patches of 60 ms by 500 Hz.

    Where a mel cannot tell the fine detail, any distance between cells rewards a blur, which sounds metallic.
    """

    def flatness(wave: Tensor) -> Tensor:
        cells = power(stft(wave, 1344)) + 1e-7
        return F.avg_pool2d(cells.log(), (4, 32)) - F.avg_pool2d(cells, (4, 32)).log()

    return (flatness(made) - flatness(wanted)).abs().mean()


class PaperLoss(nn.Module):
    """L1 distances between log mel spectrograms and between log magnitudes (TriniMark's equations 11 and 12)."""

    FLOOR = 1e-5

    def __init__(self) -> None:
        super().__init__()
        self.bands = Mel(MelFormat())

    def forward(self, made: Tensor, wanted: Tensor, mel_weight: float, magnitude_weight: float) -> Tensor:
        cells = magnitude(stft(made)), magnitude(stft(wanted))
        mel_error = self._distance(cells[0] @ self.bands.filters, cells[1] @ self.bands.filters)
        return mel_weight * mel_error + magnitude_weight * self._distance(*cells)

    def _distance(self, made: Tensor, wanted: Tensor) -> Tensor:
        return F.l1_loss((made + self.FLOOR).log(), (wanted + self.FLOOR).log())
