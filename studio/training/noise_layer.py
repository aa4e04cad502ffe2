"""Damage between the embedder and the decoder, drawn from the attack catalogue, which works on the CPU."""

import numpy as np
import torch
from torch import Tensor

from studio.attacks.chain import Step, apply_chain
from studio.audio.sound import Audio
from studio.vocoders.spectra import istft, power, stft

_LOW_PASSED_SHARE = 0.7
_PAPER_SHARES = {
    "paper-dither": 0.4,
    "paper-noise": 0.38,
    "paper-bandpass": 0.06,
    "paper-pink": 0.04,
    "paper-front": 0.03,
    "paper-behind": 0.03,
    "paper-echo": 0.06,
}


def _draw_steps(rng: np.random.Generator) -> list[Step]:
    faint = Step("noise", {"snr_db": rng.uniform(20, 50)})
    loud = Step("noise", {"snr_db": rng.uniform(3, 10)})
    chains = [
        [faint],
        *[[loud]] * 10,
        [loud, Step("denoise", {})],
        [Step("pink", {"snr_db": rng.uniform(3, 20)})],
        [Step("music", {"snr_db": rng.uniform(3, 15)})],
        [Step("paper-pink", {}), faint],
        [Step("lowpass", {"cutoff_hz": rng.uniform(2500, 8000)})],
        *[[Step("phone", {})]] * 2,
        [Step("opus", {"kbps": rng.integers(12, 25).item()})],
        [Step("echo", {"delay_ms": rng.uniform(50, 400), "gain": rng.uniform(0.1, 0.5)}), faint],
    ]
    return chains[rng.integers(len(chains))]


def distort(waves: Tensor, rate: int, rng: np.random.Generator) -> Tensor:
    """Each row of (batch, samples) through a chain of its own.

    Gradients pass as if the damage were added noise, in the bands that it leaves.
    """
    damaged = torch.stack([_apply(wave, rate, _draw_steps(rng), rng) for wave in waves.cpu()]).to(waves.device)
    spectrum = stft(waves)
    left = (power(stft(damaged)).sum(1, True) / power(spectrum.detach()).sum(1, True)).clamp(max=1).sqrt()
    passed = istft(spectrum * left)
    return damaged + (passed - passed.detach())


def _apply(wave: Tensor, rate: int, steps: list[Step], rng: np.random.Generator) -> Tensor:
    """Without gradients. Attacks refuse NaN, so a network that has diverged is left for the loop to report."""
    audio = Audio(wave.detach().nan_to_num().clamp(-1e3, 1e3).numpy(), rate)
    return torch.from_numpy(apply_chain(audio, steps, int(rng.integers(2**31))).samples[0])


def distort_as_published(waves: Tensor, rate: int, rng: np.random.Generator) -> Tensor:
    """Each row of (batch, samples) through one of the papers' attacks, and most through their low-pass filter too.

    With fewer filtered rows, the whole mark moves above 8 kHz, where PESQ is deaf and most channels carry nothing.
    """
    rows = []
    for wave in waves.cpu():
        if rng.random() < _LOW_PASSED_SHARE:
            wave = _attack(wave, rate, Step("paper-lowpass", {"cutoff_hz": rng.uniform(2500, 6500)}), rng)
        name = str(rng.choice(list(_PAPER_SHARES), p=list(_PAPER_SHARES.values())))
        values = {"snr_db": rng.uniform(10, 40)} if name == "paper-noise" else {}
        rows.append(_attack(wave, rate, Step(name, values), rng))
    return torch.stack(rows).to(waves.device)


def _attack(wave: Tensor, rate: int, step: Step, rng: np.random.Generator) -> Tensor:
    """No gradient passes where the attack removes the sound, in time or in frequency."""
    if step.name.endswith("pass"):
        impulse = torch.zeros_like(wave)
        impulse[len(wave) // 2] = 1
        response = torch.fft.rfft(_apply(impulse, rate, [step], rng)).abs()
        return torch.fft.irfft(torch.fft.rfft(wave) * response, len(wave))
    damaged = _apply(wave, rate, [step], rng)
    return damaged + (wave - wave.detach()) * (damaged != 0)
