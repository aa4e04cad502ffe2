"""Reading a sound between its samples."""

import numpy as np
from numpy.typing import NDArray

from studio.audio.resample import resample
from studio.audio.sound import Samples

_FINER = 4
"""Straight lines between samples this much closer err by about 30 dB at the top of the band, and less below."""


def read_at(samples: Samples, positions: NDArray[np.float64]) -> Samples:
    """(..., length) at fractional `positions` along its last axis. Outside it lies silence."""
    fine = resample(np.pad(samples, [(0, 0)] * (samples.ndim - 1) + [(1, 1)]), 1, _FINER)
    fine[..., :2] = fine[..., -2:] = 0
    places = ((positions + 1) * _FINER).clip(0, fine.shape[-1] - 2)
    whole = places.astype(np.intp)
    before = fine.take(whole, -1)
    return before + (fine.take(whole + 1, -1) - before) * (places - whole).astype(np.float32)


def vertex(before: float, here: float, after: float) -> float:
    """How far from the middle one the top of a parabola through three heights lies, up to half a step."""
    return min(0.5, max(-0.5, float(after - before) / (2 * max(float(2 * here - before - after), 1e-9))))
