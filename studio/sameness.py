"""Telling whether a file is the same as another, or as it was."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from studio.errors import StudioError

Identity = tuple[int, int]
FileState = tuple[int, int, int]


def identity(path: Path) -> Identity | None:
    """The same for every name and link of one file; None where there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def file_state(path: Path) -> FileState | None:
    """Changes when the file is written or replaced; None where there is no file."""
    try:
        status = path.stat()
    except OSError, ValueError:  # A null character in the name is a ValueError.
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def unchanged(path: Path) -> Callable[[], None]:
    """A check that fails once the file is no longer as it is now, for work that reads it more than once."""
    first = file_state(path)

    def check() -> None:
        if file_state(path) != first:
            raise StudioError(f"{path} changed while it was being read. Try again when nothing is writing to it.")

    return check


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
