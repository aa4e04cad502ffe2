"""A head start for networks too small, and trained too briefly, to learn denoising from nothing.

With no learning at all, the mel says how strong each STFT cell of the speech is, though not its phase. That gives a
least-squares guess of the speech in a noisy waveform, and the network then has only to correct the guess.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from studio.vocoders.mel import Mel
from studio.vocoders.spectra import power

_LARGEST_INPUT = 6


class SpectralGuess:
    def __init__(self, front: Mel, mel: Tensor, noise_std: Tensor) -> None:
        form = front.form
        window = torch.hann_window(form.window_size or form.fft_size, device=mel.device)
        self._framing = (form.fft_size, form.hop, len(window), window)
        self._white_power = window.square().sum()
        with torch.autocast(mel.device.type, enabled=False):
            speech = front.rough_magnitude(mel.clamp(min=form.floor)).square().mT
        if form.framing == "inset-reflect":
            speech = (speech + F.pad(speech, (1, -1), "replicate")) / 2
        self._speech_power = speech / self._white_power if form.scale == "log" else speech
        noise = noise_std.expand(len(mel), (mel.shape[1] - 1) * form.hop)[:, None, :: form.hop]
        self._noise_power = F.pad(noise, (0, 1), "replicate").square()

    def __call__(self, noisy: Tensor, levels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The guessed noise, the likely size of its error, and the guessed speech at unit size: all like `noisy`."""
        level = levels[:, None, None]
        spectrum = torch.stft(noisy, *self._framing, pad_mode="constant", return_complex=True)
        speech, noise = level**2 * self._speech_power, (1 - level**2) * self._noise_power
        # The mean of a known magnitude at an unknown phase, with I1(z) / I0(z) taken as z / sqrt(4 + z^2).
        gain = speech * (noise**2 + speech * power(spectrum) / self._white_power).rsqrt()
        guess = torch.istft(spectrum * gain, *self._framing)

        def rms(cells: Tensor) -> Tensor:
            frames = cells.mean(1, keepdim=True).sqrt()
            return F.interpolate(frames, noisy.shape[1] + 1, mode="linear", align_corners=True)[:, 0, :-1]

        share = speech / (speech + noise)
        unit_speech = (guess / (rms(speech * share) + 1e-4)).clamp(-_LARGEST_INPUT, _LARGEST_INPUT)
        return (noisy - guess) / (1 - level[:, 0] ** 2).sqrt(), rms(self._noise_power * share), unit_speech
