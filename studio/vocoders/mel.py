"""Between linear magnitudes (batch, frames, bins) and mel magnitudes (batch, frames, bands)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchaudio.functional import melscale_fbanks

from studio.vocoders.spectra import magnitude, power, stft
from studio.vocoders.table import MelFormat


def reflect(signal: Tensor, before: int, after: int) -> Tensor:
    """Pad the last axis with its mirror image, and with zeros where the signal is too short for that."""
    mirrored = [min(size, signal.shape[-1] - 1) for size in (before, after)]
    return F.pad(F.pad(signal, mirrored, "reflect"), (before - mirrored[0], after - mirrored[1]))


class Mel(nn.Module):
    filters: Tensor
    inverse: Tensor
    spread: Tensor

    def __init__(self, form: MelFormat) -> None:
        super().__init__()
        self.form = form
        norm = "slaney" if form.filters == "slaney" else None
        filters = melscale_fbanks(
            form.fft_size // 2 + 1, form.low_hz, form.high_hz, form.bands, form.sample_rate, norm, form.filters
        )
        shares = filters / filters.amax(0)
        self.register_buffer("filters", filters, persistent=False)
        self.register_buffer("inverse", torch.linalg.pinv(filters), persistent=False)
        self.register_buffer("spread", (shares / shares.sum(1, True).clamp(min=1e-3)).T.contiguous(), persistent=False)

    def forward(self, wave: Tensor) -> Tensor:
        """(batch, hops * hop) to (batch, hops + 1, bands)."""
        form = self.form
        if form.framing == "centred":
            return magnitude(stft(wave, form.fft_size)) @ self.filters
        window = torch.hann_window(form.window_size or form.fft_size, device=wave.device)
        before = (form.fft_size - (form.hop if form.framing == "inset-reflect" else 0)) // 2
        padded = reflect(wave, before, form.fft_size - before)
        spectrum = torch.stft(padded, form.fft_size, form.hop, len(window), window, center=False, return_complex=True)
        gain = 1 / window.norm() if form.scale == "unit-decibel" else 1
        return (power(spectrum.mT) + form.added_power).sqrt() @ self.filters * gain

    def scaled(self, mel: Tensor) -> Tensor:
        """Magnitudes on the format's scale, as a `.npy` file holds them."""
        floored = mel.clamp(min=self.form.floor)
        return floored.log() if self.form.scale == "log" else ((20 * floored.log10() + 80) / 100).clamp(0, 1)

    def rough_magnitude(self, mel: Tensor) -> Tensor:
        """The pseudo-inverse, kept above a twentieth of the smooth envelope."""
        envelope = (mel / self.filters.sum(0)) @ self.spread
        return torch.maximum((mel @ self.inverse).abs(), 0.05 * envelope).clamp(min=1e-7)

    def correction(self, linear: Tensor, mel: Tensor) -> Tensor:
        """The gain for each cell that brings the magnitudes `linear` closer to having `mel`.

        Both may be of the lowest bins alone.
        """
        bins = linear.shape[2]
        return (mel / (linear @ self.filters[:bins] + 1e-9)).clamp(0.1, 4) @ self.spread[:, :bins]
