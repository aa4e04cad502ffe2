"""Writing files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BufferedRandom
from pathlib import Path

from studio.errors import StudioError, os_errors_as

_OPEN_FILES = Path("/proc/self/fd")


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise StudioError(f"{path} already exists. Choose another name, or remove it first.")


@contextmanager
def whole_file(path: Path, *, overwrite: bool = False, private: bool = False) -> Iterator[Path]:
    """Yield a temporary sibling to write, which takes the name `path` only if the block ends well.

    A `private` file is readable by its owner alone from the moment it exists.
    """
    draft = _draft_name(path)
    with _writing(path):
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        try:
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if not overwrite:
                refuse_existing(path)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, *, overwrite: bool = False, private: bool = False) -> None:
    with whole_file(path, overwrite=overwrite, private=private) as draft:
        draft.write_bytes(content)


@contextmanager
def whole_stream(path: Path, *, overwrite: bool = False) -> Iterator[BufferedRandom]:
    """`whole_file` as an open file. On Linux it has no name until it is whole, so even a kill leaves no draft."""
    with _writing(path):
        descriptor = _open_nameless(path.parent)
        if descriptor is None:
            with whole_file(path, overwrite=overwrite) as draft, draft.open("w+b") as file:
                yield file
            return
        with os.fdopen(descriptor, "w+b") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if not overwrite:
                refuse_existing(path)
            _give_name(descriptor, path, overwrite)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    with os_errors_as(StudioError, f"Cannot write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        yield


def _draft_name(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.part")


def _open_nameless(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):  # Not every file system has them.
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
    return None


def _give_name(descriptor: int, path: Path, overwrite: bool) -> None:
    """A link never replaces a file, and another writer may make one at any moment."""
    # Only when it is given a descriptor does Python make the call that follows the first path's link.
    link = partial(os.link, _OPEN_FILES / str(descriptor), src_dir_fd=descriptor)
    try:
        link(path)
    except FileExistsError:
        if not overwrite:
            raise
        link(draft := _draft_name(path))
        try:
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
