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
    """Magnitudes (frames, bands), from values on the format's scale, saved as (bands, frames) or transposed."""
    try:
        stored = np.lib.format.open_memmap(path, mode="r").squeeze()
    except (OSError, ValueError, EOFError) as error:
        raise AudioError(f"Cannot read {path.name} as a NumPy array of numbers: {error}") from error
    is_log = form.scale == "log"
    scale = "the natural logarithms" if is_log else "the levels, (dB + 80) / 100 from 0 to 1,"
    wanted = f"The model takes {scale} of {form.bands} mel magnitudes, as ({form.bands}, frames)."
    if stored.ndim != 2 or form.bands not in stored.shape or not stored.size or stored.dtype.kind != "f":
        raise AudioError(f"{path.name} holds {stored.dtype} of shape {stored.shape}. {wanted}")
    if stored.size / form.bands * form.hop / form.sample_rate > LONGEST_S:
        raise AudioError(f"{path.name} is longer than the limit of {LONGEST_S // 3600} hours. Split it into parts.")
    values = np.array(stored.T if len(stored) == form.bands else stored, np.float32, order="C")
    low, high = values.min(), values.max()
    if not ((_LOWEST <= low < 0 and high <= _HIGHEST) if is_log else (low >= 0 and high <= 1)):
        raise AudioError(f"{path.name} holds values from {low:.3g} to {high:.3g}. {wanted}")
    mel = np.exp(values) if is_log else 10 ** (5 * values - 4)
    # A floor that stands for silence is taken off, so that silence comes out as such.
    return (mel - np.float32(1.001 * form.floor)).clip(min=0) if form.floor_is_silence else mel
