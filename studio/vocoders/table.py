"""The vocoders by name, with the mel that each expects. Imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal


@dataclass(frozen=True)
class MelFormat:
    """How band magnitudes are measured, and how a `.npy` file holds them as (bands, frames). The window is Hann."""

    sample_rate: int = 22050
    fft_size: int = 1024
    hop: int = 256
    bands: int = 80
    low_hz: float = 0.0
    high_hz: float = 11025.0
    filters: Literal["slaney", "htk"] = "slaney"
    """Slaney's scale with filters of equal area, or HTK's with filters of unit peak."""
    framing: Literal["centred", "centred-reflect", "inset-reflect"] = "centred"
    """Frames centred on the start of each hop, or inset to its middle; past the ends lie zeros or a reflection."""
    floor: float = 1e-5
    window_size: int | None = None
    """None for the FFT's size."""
    added_power: float = 0.0
    """Added to each cell's power before the root is taken."""
    scale: Literal["log", "unit-decibel"] = "log"
    """ln max(x, floor); or (20 log10 x + 80) / 100 clipped to [0, 1], with x divided by the window's L2 norm."""
    floor_is_silence: bool = True
    """False for a network that was trained on floored values, and so must be given them as they are."""


@dataclass(frozen=True)
class Recipe:
    """How a vocoder is trained unless the settings say otherwise."""

    steps: int
    peak_rate: float
    batch: int
    hops: int


@dataclass(frozen=True)
class VocoderEntry:
    network: str
    """`module.Class` in this package. The class is called with `mel` and `options`."""
    mel: MelFormat
    recipe: Recipe
    options: Mapping[str, Any] = field(default_factory=dict)


_LOG_MEL = MelFormat(high_hz=8000.0, framing="centred-reflect", floor_is_silence=False)
_LMNT_MEL = replace(_LOG_MEL, low_hz=20.0, high_hz=11025.0, filters="htk", floor=1e-4, scale="unit-decibel")
_DIFFWAVE = VocoderEntry("diffwave.DiffWave", _LMNT_MEL, Recipe(1_000_000, 2e-4, 16, 62))
_PRIORGRAD = replace(
    _DIFFWAVE, network="priorgrad.PriorGrad", mel=replace(_LOG_MEL, framing="inset-reflect", added_power=1e-9)
)
_WAVEGRAD = VocoderEntry(
    "wavegrad.WaveGrad",
    replace(_LMNT_MEL, fft_size=2048, window_size=1200, hop=300, bands=128),
    Recipe(1_000_000, 2e-4, 32, 24),
)
_SMALL_DIFFWAVE = {"width": 16, "depth": 8, "cycle": 8, "step_width": 64, "guided": True}

VOCODERS = {
    "framegrad": VocoderEntry("framegrad.FrameGrad", MelFormat(), Recipe(200, 1e-2, 2, 32)),
    "diffwave": _DIFFWAVE,
    "diffwave-speechbrain": replace(_DIFFWAVE, mel=_LOG_MEL, options={"mirror": True}),
    "diffwave-small": replace(_DIFFWAVE, recipe=Recipe(5000, 3e-3, 4, 16), options=_SMALL_DIFFWAVE),
    "priorgrad": _PRIORGRAD,
    "priorgrad-small": replace(_PRIORGRAD, recipe=Recipe(5000, 3e-3, 4, 16), options=_SMALL_DIFFWAVE),
    "wavegrad": _WAVEGRAD,
    "wavegrad-24k": replace(_WAVEGRAD, mel=replace(_WAVEGRAD.mel, sample_rate=24000, high_hz=12000.0)),
    "wavegrad-small": replace(_WAVEGRAD, recipe=Recipe(9000, 1e-3, 4, 16), options={"width": 16, "guided": True}),
}
"""By name. A vocoder's size and mel are part of its name, so a card needs to say no more."""
