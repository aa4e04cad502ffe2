"""The vocoders by name, with the mel that each expects. Imports no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MelFormat:
    """A `.npy` mel holds the natural logarithm of these band magnitudes, floored at `floor`, as (bands, frames)."""

    sample_rate: int = 22050
    fft_size: int = 1024
    hop: int = 256
    bands: int = 80
    low_hz: float = 0.0
    high_hz: float = 11025.0
    filters: str = "slaney"
    framing: str = "centred"
    floor: float = 1e-5


VOCODERS = {"framegrad": MelFormat()}
