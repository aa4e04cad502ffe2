"""Between linear magnitudes (batch, frames, bins) and mel magnitudes (batch, frames, bands)."""

import torch
from torch import Tensor, nn
from torchaudio.functional import melscale_fbanks

from studio.vocoders.spectra import magnitude, stft
from studio.vocoders.table import MelFormat


class Mel(nn.Module):
    filters: Tensor
    inverse: Tensor
    spread: Tensor

    def __init__(self, form: MelFormat) -> None:
        super().__init__()
        self.size = form.fft_size
        filters = melscale_fbanks(
            form.fft_size // 2 + 1, form.low_hz, form.high_hz, form.bands, form.sample_rate, form.filters, form.filters
        )
        shares = filters / filters.amax(0)
        self.register_buffer("filters", filters, persistent=False)
        self.register_buffer("inverse", torch.linalg.pinv(filters), persistent=False)
        self.register_buffer("spread", (shares / shares.sum(1, True).clamp(min=1e-3)).T.contiguous(), persistent=False)

    def forward(self, wave: Tensor) -> Tensor:
        return magnitude(stft(wave, self.size)) @ self.filters

    def rough_magnitude(self, mel: Tensor) -> Tensor:
        """The pseudo-inverse, kept above a twentieth of the smooth envelope."""
        envelope = (mel / self.filters.sum(0)) @ self.spread
        return torch.maximum((mel @ self.inverse).abs(), 0.05 * envelope).clamp(min=1e-7)

    def correction(self, linear: Tensor, mel: Tensor) -> Tensor:
        """The gain for each cell that brings the magnitudes `linear` closer to having `mel`."""
        return (mel / (linear @ self.filters + 1e-9)).clamp(0.1, 4) @ self.spread
