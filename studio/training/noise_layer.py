"""Damage between the embedder and the decoder, drawn from the attack catalogue."""

import numpy as np
import torch
from torch import Tensor

from studio.attacks.chain import Step, apply_chain
from studio.audio.sound import Audio


def _draw_steps(rng: np.random.Generator) -> list[Step]:
    faint = Step("noise", {"snr_db": rng.uniform(25, 55)})
    loud = Step("noise", {"snr_db": rng.uniform(2, 16)})
    chains = [
        [],
        [faint],
        *[[loud]] * 7,
        [loud, Step("denoise", {})],
        [Step("pink", {"snr_db": rng.uniform(3, 20)})],
        [Step("music", {"snr_db": rng.uniform(3, 15)})],
        [Step("paper-pink", {}), faint],
        [Step("lowpass", {"cutoff_hz": rng.uniform(2500, 8000)})],
        [Step("phone", {})],
        [Step("opus", {"kbps": rng.integers(10, 25).item()})],
        [Step("echo", {"delay_ms": rng.uniform(50, 400), "gain": rng.uniform(0.1, 0.5)}), faint],
    ]
    return chains[rng.integers(len(chains))]


def distort(waves: Tensor, rate: int, rng: np.random.Generator) -> Tensor:
    """Each row of (batch, samples) through a chain of its own. Gradients pass as if the damage were added noise."""
    damaged = [
        apply_chain(Audio(row, rate), _draw_steps(rng), int(rng.integers(2**31))).samples[0]
        for row in waves.detach().cpu().numpy()
    ]
    return waves + (torch.from_numpy(np.stack(damaged)).to(waves.device) - waves.detach())
