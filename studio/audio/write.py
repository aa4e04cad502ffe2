"""Saving sound as 16-bit WAV or FLAC."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from studio.audio.interrupts import interrupts_deferred
from studio.audio.sound import Audio, Samples
from studio.errors import AudioError, UsageError
from studio.files import whole_stream

FORMATS = {".wav": "WAV", ".flac": "FLAC"}
_STEPS = 32768
_MAX_FLAC_CHANNELS = 8

Frames = NDArray[np.int16]
"""(length, channels), as a file holds them."""


def to_frames(samples: Samples) -> Frames:
    """Peaks past full scale are clipped."""
    if not np.isfinite(samples).all():
        raise AudioError("The sound holds samples that are not numbers (NaN or infinity), so it cannot be saved.")
    return np.rint(samples.clip(-1, 1 - 1 / _STEPS) * _STEPS).T.astype(np.int16, order="C")


def to_samples(frames: Frames) -> Samples:
    return np.multiply(frames.T, 1 / _STEPS, dtype=np.float32, order="C")


def quantize(audio: Audio) -> Audio:
    """Exactly the samples that a 16-bit file of `audio` reads back as."""
    return Audio(to_samples(to_frames(audio.samples)), audio.rate)


def file_format(suffix: str, channels: int = 1) -> str:
    """The format that a file name's ending asks for. Call it before long work, to refuse a wrong name early."""
    if suffix.lower() not in FORMATS:
        raise UsageError(f"Cannot save audio as '{suffix}'. End the file's name with {' or '.join(FORMATS)}.")
    if suffix.lower() == ".flac" and channels > _MAX_FLAC_CHANNELS:
        raise AudioError(f"FLAC holds at most {_MAX_FLAC_CHANNELS} channels, not {channels}. Save as .wav.")
    return FORMATS[suffix.lower()]


def write_frames(blocks: Iterable[Frames], rate: int, channels: int, suffix: str, file: BinaryIO) -> None:
    """The same sound always gives the same bytes."""
    sink, name = _Sink(file), file_format(suffix, channels)
    with (
        interrupts_deferred() as allow_interrupt,
        soundfile.SoundFile(sink, "w", rate, channels, "PCM_16", format=name) as encoder,
    ):
        for frames in blocks:
            encoder.write(frames)
            sink.check()
            allow_interrupt()
        if not encoder.frames:
            raise AudioError("There is no sound to save.")
    sink.check()


def encode(audio: Audio, suffix: str) -> bytes:
    """The bytes of a ".wav" or ".flac" file."""
    file = io.BytesIO()
    write_frames([to_frames(audio.samples)], audio.rate, audio.channels, suffix, file)
    return file.getvalue()


def write_audio(audio: Audio, path: str | Path, *, overwrite: bool = False) -> None:
    """Save whole or not at all. Sound that peaks past full scale is turned down to fit, not clipped."""
    path = Path(path)
    peak = np.abs(audio.samples).max(initial=0)
    if 1 < peak < np.inf:
        audio = Audio(audio.samples / peak, audio.rate)
    content = encode(audio, path.suffix)
    with whole_stream(path, overwrite=overwrite) as file:
        file.write(content)


class _Sink:
    """libsndfile calls these methods from C, where an error such as a full disk would be lost. It waits for `check`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._errors: list[OSError] = []

    def write(self, data: bytes) -> int:
        self._try(self._file.write, data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> None:
        self._try(self._file.seek, offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def check(self) -> None:
        if self._errors:
            raise self._errors[0]

    def _try(self, method: Callable[..., int], *arguments: Any) -> None:
        try:
            method(*arguments)
        except OSError as error:
            self._errors.append(error)
