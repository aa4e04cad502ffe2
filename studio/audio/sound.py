"""Sound in memory."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studio.errors import AudioError

Samples = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Audio:
    """Float samples of shape (channels, length), with full scale at 1. A flat array is taken as one channel."""

    samples: Samples
    rate: int

    def __post_init__(self) -> None:
        samples = np.atleast_2d(self.samples)
        if samples.ndim != 2 or samples.dtype.kind != "f":
            raise AudioError("Audio needs float samples of shape (channels, length), with full scale at 1.")
        object.__setattr__(self, "samples", np.ascontiguousarray(samples, dtype=np.float32))

    @property
    def channels(self) -> int:
        return self.samples.shape[0]

    @property
    def length(self) -> int:
        return self.samples.shape[1]

    @property
    def duration_s(self) -> float:
        return self.length / self.rate


Source = str | Path | Audio
"""A file's path, or sound in memory."""
