"""Reading sound from local files. The format comes from a file's content, never from its name."""

import io
import os
import stat
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Self

import av
import numpy as np

from studio.audio.blocks import BLOCK_SAMPLES, join
from studio.audio.limits import TO_LOAD, TO_READ, check_form, check_samples
from studio.audio.media import MediaDecoder, sound_tracks
from studio.audio.sound import Audio, Samples
from studio.audio.wav import WavDecoder, find_layout
from studio.errors import AudioError, DamageWarning

MAX_TRACKS = 32

_BLOCK_S = 8


class AudioFile:
    """One sound track of an open file, to be read once, in blocks.

    with AudioFile(path) as file:
        peak = max(abs(block).max() for block in file.blocks())
    """

    def __init__(self, path: Path, track: int = 0) -> None:
        self.path = path
        with ExitStack() as stack:
            try:
                file = stack.enter_context(_open(path))
                layout = find_layout(file)
                self._decoder = (
                    WavDecoder(file, layout) if layout and layout.subtype else MediaDecoder(file, layout, track)
                )
                stack.callback(self._decoder.close)
                check_form(self._decoder.rate, self._decoder.channels)
                TO_READ.check(self._decoder.duration_s, self._decoder.rate, self._decoder.channels)
            except (OSError, AudioError) as error:
                raise self._failure(error) from error
            self._stack = stack.pop_all()
        self.rate, self.channels = self._decoder.rate, self._decoder.channels
        self.format = f"{self._decoder.name}, {self.rate} Hz, {self.channels} channel{'s' * (self.channels > 1)}"
        self.duration_s = self._decoder.duration_s
        """The header's claim, for progress and limits only."""
        self.damage: str | None = None
        """Once `blocks` has ended: a sentence if the file is cut off, has a wrong header or lost packets."""

    def blocks(self) -> Iterator[Samples]:
        """Blocks of shape (channels, n), a few seconds each, in constant memory. There is at least one."""
        length = 0
        try:
            for block in self._decoder.blocks(min(_BLOCK_S * self.rate, BLOCK_SAMPLES // self.channels)):
                check_samples(block)
                length += block.shape[1]
                TO_READ.check(length / self.rate, self.rate, self.channels)
                yield np.ascontiguousarray(block)
            if not length:
                raise AudioError("The file holds no sound that can be decoded.")
        except (OSError, av.FFmpegError, AudioError) as error:
            raise self._failure(error) from error
        self.damage = self._decoder.damage()

    def load(self, check_duration: Callable[[float], object]) -> Audio:
        """All of it. `check_duration` gets the seconds read so far, and raises when they are too many to hold."""
        blocks, length = [], 0
        for block in self.blocks():
            blocks.append(block)
            length += block.shape[1]
            check_duration(length / self.rate)
        return Audio(join(blocks), self.rate)

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _failure(self, error: Exception) -> AudioError:
        cause = error if isinstance(error, AudioError) else f"{getattr(error, 'strerror', None) or error}."
        return AudioError(f"Cannot read {self.path.name or self.path}: {cause}")


def count_tracks(path: Path) -> int:
    """How many sound tracks there are to open. A file that cannot be read has 1, and opening that says why."""
    tracks = 1
    with suppress(OSError, AudioError), _open(path) as file:
        tracks = 1 if find_layout(file) else max(1, sound_tracks(file))
    if tracks > MAX_TRACKS:
        raise AudioError(f"{path.name} has {tracks:,} sound tracks, and the limit is {MAX_TRACKS}. Split it.")
    return tracks


def read_audio(path: str | Path) -> Audio:
    """The whole first track, at its own rate, with all its channels. If damaged, what is there, with a warning."""
    path = Path(path)
    with AudioFile(path) as file:
        check_duration = partial(TO_LOAD.check, rate=file.rate, channels=file.channels, name=path.name)
        check_duration(file.duration_s)
        audio = file.load(check_duration)
    if file.damage:
        warnings.warn(f"{path}: {file.damage}", DamageWarning, stacklevel=2)
    return audio


def find_audio(paths: Iterable[Path]) -> Iterator[Path]:
    """Files as given, and everything but hidden files under each folder, sorted.

    Names are not judged, so a file that is not audio gets its own error when read and is never silently left out.
    The same goes for a folder that cannot be listed. Links to folders inside a folder are not followed.
    """
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            yield path
            continue
        found: list[Path] = []
        unlisted: list[OSError] = []
        for folder, folders, names in os.walk(path, onerror=unlisted.append):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += [Path(folder, name) for name in names if not name.startswith(".")]
        yield from sorted(found + [Path(error.filename) for error in unlisted])


def _open(path: Path) -> io.BufferedReader:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise AudioError("It is a folder." if os.access(path, os.R_OK) else "The folder cannot be opened.")
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("It is not an ordinary file.")
    if not status.st_size:
        raise AudioError("The file is empty.")
    raw = io.FileIO(path)
    raw.name = ""  # FFmpeg would let the extension sway its guess at the format.
    return io.BufferedReader(raw)
