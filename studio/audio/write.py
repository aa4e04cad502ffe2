"""Saving sound as 16-bit WAV or FLAC."""

import io
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from studio.audio.sound import Audio
from studio.errors import AudioError, UsageError
from studio.files import whole_file

FORMATS = {".wav": "WAV", ".flac": "FLAC"}
_STEPS = 32768
_MAX_FLAC_CHANNELS = 8


def quantize(audio: Audio) -> Audio:
    """Exactly the samples that a 16-bit file of `audio` reads back as. Peaks past full scale are clipped."""
    return Audio(np.divide(_integers(audio), _STEPS, dtype=np.float32), audio.rate)


def file_format(suffix: str) -> str:
    """The format that a file name's ending asks for. Call it before long work, to refuse a wrong name early."""
    if suffix.lower() not in FORMATS:
        raise UsageError(f"Cannot save audio as '{suffix}'. End the file's name with {' or '.join(FORMATS)}.")
    return FORMATS[suffix.lower()]


def encode(audio: Audio, suffix: str) -> bytes:
    """The bytes of a 16-bit ".wav" or ".flac" file. The same audio always gives the same bytes."""
    name = file_format(suffix)
    if name == "FLAC" and audio.channels > _MAX_FLAC_CHANNELS:
        raise AudioError(f"FLAC holds at most {_MAX_FLAC_CHANNELS} channels, not {audio.channels}. Save as .wav.")
    if not audio.length:
        raise AudioError("There is no sound to save.")
    file = io.BytesIO()
    soundfile.write(file, _integers(audio).T, audio.rate, subtype="PCM_16", format=name)
    return file.getvalue()


def write_audio(audio: Audio, path: Path, *, overwrite: bool = False) -> None:
    """Save whole or not at all. Sound that peaks past full scale is turned down to fit, not clipped."""
    peak = np.abs(audio.samples).max(initial=0)
    if 1 < peak < np.inf:
        audio = Audio(audio.samples / peak, audio.rate)
    content = encode(audio, path.suffix)
    with whole_file(path, overwrite=overwrite) as draft:
        draft.write_bytes(content)


def _integers(audio: Audio) -> NDArray[np.int16]:
    if not np.isfinite(audio.samples).all():
        raise AudioError("The sound holds samples that are not numbers (NaN or infinity), so it cannot be saved.")
    return np.rint(audio.samples.clip(-1, 1 - 1 / _STEPS) * _STEPS).astype(np.int16)
