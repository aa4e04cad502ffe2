"""The STFT and its consistency projection, several times faster than `torch.stft` and `torch.istft`.

Waveforms are (batch, samples) with a whole number of hops; spectra are (batch, frames, bins). Frames are centred, the
window is Hann and the hop is a quarter of it. The inverse divides by a constant, so the first and last hop of a
signal come back up to a sixth quieter.
"""

from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

FFT_SIZE = 1024
HOP = FFT_SIZE // 4
BINS = FFT_SIZE // 2 + 1
_WINDOW_OVERLAP_GAIN = 1.5
_SILENT_POWER = 1e-14


def _frame(wave: Tensor, window: Tensor) -> Tensor:
    size = len(window)
    return F.pad(wave, (size // 2, size // 2)).unfold(1, size, size // 4) * window


def _overlap_add(frames: Tensor, window: Tensor) -> Tensor:
    batch, count, size = frames.shape
    hops = frames.new_zeros(batch, count + 3, size // 4)
    for index, (part, taper) in enumerate(zip(frames.chunk(4, 2), window.chunk(4), strict=True)):
        hops[:, index : index + count].addcmul_(part, taper)
    return hops[:, 2:-2].flatten(1)


class _Linear(torch.autograd.Function):
    """Framing and overlap-add are each other's gradient, which autograd would work out far more slowly."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, window: Tensor, apply: Any, adjoint: Any) -> Tensor:
        ctx.window, ctx.adjoint = window, adjoint
        return apply(values, window)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return ctx.adjoint(gradient, ctx.window), None, None, None


@cache
def _window(size: int, device: torch.device, gain: float = 1.0) -> Tensor:
    with torch.inference_mode(False):
        return torch.hann_window(size, device=device) * gain


def stft(wave: Tensor, size: int = FFT_SIZE) -> Tensor:
    return torch.fft.rfft(_Linear.apply(wave, _window(size, wave.device), _frame, _overlap_add))


def istft(spectrum: Tensor) -> Tensor:
    """The lowest 2ⁿ + 1 bins alone give that band, at a sample rate to match."""
    frames = torch.fft.irfft(spectrum)
    window = _window(frames.shape[2], frames.device, 1 / _WINDOW_OVERLAP_GAIN)
    return _Linear.apply(frames, window, _overlap_add, _frame)


def project(spectrum: Tensor) -> Tensor:
    """The nearest spectrum that some waveform really has."""
    return stft(istft(spectrum), 2 * (spectrum.shape[2] - 1))


def white_stft(noise: Tensor) -> Tensor:
    """The STFT of white noise of unit variance, scaled to unit power in every cell."""
    return stft(noise * (3 * FFT_SIZE / 8) ** -0.5)


def power(spectrum: Tensor) -> Tensor:
    """Squared magnitude, kept above zero so that roots and logarithms have gradients."""
    return (spectrum * spectrum.conj()).real + _SILENT_POWER


def magnitude(spectrum: Tensor) -> Tensor:
    return power(spectrum).sqrt()


def with_magnitude(spectrum: Tensor, target: Tensor) -> Tensor:
    """The phase of `spectrum` at the magnitude `target`."""
    return spectrum * (target * power(spectrum).rsqrt())
