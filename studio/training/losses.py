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


class SpeechLoss(nn.Module):
    """Compressed magnitudes at three resolutions, and the loudness in auditory bands at the middle one.

    None is the vocoder's own grid, on which it could match the target and still ripple in between.
    """

    SIZES = (256, 672, 2048)

    def __init__(self) -> None:
        super().__init__()
        self.bands = Mel(MelFormat(fft_size=self.SIZES[1], bands=48, high_hz=8000))

    def forward(self, made: Tensor, wanted: Tensor) -> Tensor:
        pairs = [(power(stft(made, size)), power(stft(wanted, size))) for size in self.SIZES]
        errors = [loudness_error(*pair, 0.2) for pair in pairs]
        in_bands = (cells @ self.bands.filters for cells in pairs[1])
        return torch.stack(errors).sum() + 4 * loudness_error(next(in_bands), next(in_bands), 0.2)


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
