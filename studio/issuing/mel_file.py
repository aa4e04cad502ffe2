"""Reading a `.npy` mel spectrogram, as a text-to-speech front end writes it."""

from pathlib import Path

import numpy as np

from studio.audio.sound import Samples
from studio.errors import AudioError
from studio.vocoders.table import MelFormat

LONGEST_S = 4 * 3600
# Full-scale sound stays under 3, and no common floor lies under ln(1e-12). Decibels and powers fall outside.
_LOWEST, _HIGHEST = -28.0, 5.0


def read_mel(path: Path, form: MelFormat) -> Samples:
    """Magnitudes (frames, bands), from natural logarithms saved as (bands, frames) or transposed."""
    try:
        stored = np.lib.format.open_memmap(path, mode="r").squeeze()
    except (OSError, ValueError, EOFError) as error:
        raise AudioError(f"Cannot read {path.name} as a NumPy array of numbers: {error}") from error
    wanted = f"The model takes the natural logarithms of {form.bands} mel magnitudes, as ({form.bands}, frames)."
    if stored.ndim != 2 or form.bands not in stored.shape or not stored.size or stored.dtype.kind != "f":
        raise AudioError(f"{path.name} holds {stored.dtype} of shape {stored.shape}. {wanted}")
    if stored.size / form.bands * form.hop / form.sample_rate > LONGEST_S:
        raise AudioError(f"{path.name} is longer than the limit of {LONGEST_S // 3600} hours. Split it into parts.")
    logs = np.array(stored.T if len(stored) == form.bands else stored, np.float32, order="C")
    if not (_LOWEST <= logs.min() < 0 and logs.max() <= _HIGHEST):
        raise AudioError(f"{path.name} holds values from {logs.min():.3g} to {logs.max():.3g}. {wanted}")
    # The floor stands for silence, and is taken off so that silence comes out as such.
    return (np.exp(logs) - np.float32(1.001 * form.floor)).clip(min=0)
