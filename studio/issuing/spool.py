"""Where a clip waits between its making and its saving. Imports no torch."""

import hashlib
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np

from studio.audio.blocks import BLOCK_SAMPLES
from studio.audio.limits import TO_LOAD
from studio.audio.sound import Audio, Samples
from studio.audio.write import Frames, file_format, to_frames, to_samples, write_frames
from studio.errors import StudioError, os_errors_as
from studio.files import refuse_existing, whole_stream

_IN_MEMORY_BYTES = 1 << 23


class Spool:
    """Sound exactly as a 16-bit file will hold it.

    A long one lies in a temporary file with no name, which nobody can come across and which ends with the process,
    however that ends. So no audio leaves before it is in the ledger.
    """

    def __init__(self, blocks: Iterable[Samples], rate: int, channels: int) -> None:
        self.rate, self.channels, self.length = rate, channels, 0
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (it lives as long as the spool)
        self._discard = weakref.finalize(self, _close, self._file)
        with self.discarded_on_error(), _explained():
            for block in blocks:
                self._file.write(to_frames(block).data)
                self.length += block.shape[1]
            self._file.flush()

    @property
    def duration_s(self) -> float:
        return self.length / self.rate

    @contextmanager
    def discarded_on_error(self) -> Iterator[None]:
        """A traceback would keep the spool, and its space on the disk, for as long as somebody keeps the error."""
        try:
            yield
        except BaseException:
            self._discard()
            raise

    def blocks(self) -> Iterator[Samples]:
        return map(to_samples, self._frames())

    def load(self) -> Audio:
        TO_LOAD.check(self.duration_s, self.rate, self.channels, "The clip")
        samples, done = np.empty((self.channels, self.length), np.float32), 0
        for block in self.blocks():
            samples[:, done : done + block.shape[1]] = block
            done += block.shape[1]
        return Audio(samples, self.rate)

    def save(self, path: Path, overwrite: bool, announce: Callable[[str], object] | None = None) -> None:
        """Whole or not at all. `announce` gets the file's SHA-256 before the file appears."""
        file_format(path.suffix, self.channels)
        if not overwrite:
            refuse_existing(path)
        with whole_stream(path, overwrite=overwrite) as file:
            write_frames(self._frames(), self.rate, self.channels, path.suffix, file)
            if announce:
                file.seek(0)
                announce(hashlib.file_digest(file, "sha256").hexdigest())

    def _frames(self) -> Iterator[Frames]:
        size, frame_bytes = BLOCK_SAMPLES // self.channels, 2 * self.channels
        for start in range(0, self.length, size):
            with self._lock, _explained():
                self._file.seek(start * frame_bytes)
                stored = self._file.read(size * frame_bytes)
            yield np.frombuffer(stored, np.int16).reshape(-1, self.channels)


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk, closing tries the failed write again.
        file.close()


def _explained() -> AbstractContextManager[None]:
    advice = "Free some space there, or name another folder in the environment variable TMPDIR."
    return os_errors_as(StudioError, "Cannot keep the clip in the folder for temporary files", advice)
