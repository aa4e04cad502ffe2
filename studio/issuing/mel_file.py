"""Reading a `.npy` mel spectrogram, as a text-to-speech front end writes it."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from studio.audio.blocks import watched
from studio.audio.limits import TO_ISSUE
from studio.audio.sound import Samples
from studio.errors import AudioError
from studio.progress import Progress, no_progress
from studio.sameness import unchanged
from studio.vocoders.table import MelFormat

# Full-scale sound stays under 3, and no common floor lies under ln(1e-12). Decibels and powers fall outside.
_LOWEST, _HIGHEST = -28.0, 5.0
_BLOCK_FRAMES = 8192


class MelFile:
    """Values on the format's scale, saved as (bands, frames) or transposed. All are checked when it is opened."""

    def __init__(self, path: Path, form: MelFormat, progress: Progress = no_progress) -> None:
        self._path, self._form, self._check_unchanged = path, form, unchanged(path)
        with self._open() as file:
            read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            stored_shape, fortran_order, self._dtype = read_header(file)
            self._offset = file.tell()
        shape = tuple(size for size in stored_shape if size != 1)
        is_log = form.scale == "log"
        scale = "the natural logarithms" if is_log else "the levels, (dB + 80) / 100 from 0 to 1,"
        wanted = f"The model takes {scale} of {form.bands} mel magnitudes, as ({form.bands}, frames)."
        if len(shape) != 2 or form.bands not in shape or min(shape) < 1 or self._dtype.kind != "f":
            raise AudioError(f"{path.name} holds {self._dtype} of shape {shape}. {wanted}")
        self._frames, self._band_by_band = math.prod(shape) // form.bands, (shape[0] == form.bands) != fortran_order
        self.duration_s = self._frames * form.hop / form.sample_rate
        TO_ISSUE.check(self.duration_s, form.sample_rate, 1, path.name)

        hashed, low, high = hashlib.sha256(), np.inf, -np.inf
        for values in watched(self._values(), self._frames, progress):
            hashed.update(values.T.tobytes())
            low, high = float(np.minimum(low, values.min())), float(np.maximum(high, values.max()))
        if not ((_LOWEST <= low < 0 and high <= _HIGHEST) if is_log else (low >= 0 and high <= 1)):
            raise AudioError(f"{path.name} holds values from {low:.3g} to {high:.3g}. {wanted}")
        self.digest = f"mel/{hashed.hexdigest()}"

    def blocks(self) -> Iterator[Samples]:
        """Magnitudes, (bands, frames)."""
        form = self._form
        for values in self._values():
            mel = np.exp(values) if form.scale == "log" else 10 ** (5 * values - 4)
            # A floor that stands for silence is taken off, so that silence comes out as such.
            yield (mel - np.float32(1.001 * form.floor)).clip(min=0) if form.floor_is_silence else mel

    def _values(self) -> Iterator[Samples]:
        """The file is read and not mapped, since a map would count as memory in proportion to its length."""
        bands = self._form.bands
        with self._open() as file:
            for start in range(0, self._frames, _BLOCK_FRAMES):
                count = min(_BLOCK_FRAMES, self._frames - start)
                if self._band_by_band:
                    values = np.stack([self._read(file, band * self._frames + start, count) for band in range(bands)])
                else:
                    values = self._read(file, start * bands, count * bands).reshape(count, bands).T
                self._check_unchanged()
                yield values

    def _read(self, file: BinaryIO, start: int, count: int) -> Samples:
        file.seek(self._offset + start * self._dtype.itemsize)
        if len(stored := file.read(count * self._dtype.itemsize)) < count * self._dtype.itemsize:
            raise AudioError(f"{self._path.name} is cut off: it holds fewer values than its header gives.")
        with np.errstate(over="ignore"):  # Infinity is refused with the other values.
            return np.frombuffer(stored, self._dtype).astype(np.float32)

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        try:
            with self._path.open("rb") as file:
                yield file
        except (OSError, ValueError, SyntaxError, TypeError, TokenError) as error:
            raise AudioError(f"Cannot read {self._path.name} as a NumPy array of numbers: {error}") from error
