"""Files that appear whole or not at all."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase, BufferedRandom
from pathlib import Path

from studio.errors import StudioError

_OPEN_FILES = Path("/proc/self/fd")


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise StudioError(f"{path} already exists. Choose another name, or remove it first.")


def unchanged(path: Path) -> Callable[[], None]:
    """A check that fails once the file is no longer as it is now, for work that reads it more than once."""

    def state() -> tuple[int, int, int] | None:
        with suppress(OSError):
            status = path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def check() -> None:
        if state() != first:
            raise StudioError(f"{path} changed while it was being read. Try again when nothing is writing to it.")

    first = state()
    return check


def sha256_of(file: BufferedIOBase) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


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
            # A link never replaces a file.
            name = _draft_name(path) if overwrite and os.path.lexists(path) else path
            # Only when it is given a descriptor does Python make the call that follows the first path's link.
            os.link(_OPEN_FILES / str(descriptor), name, src_dir_fd=descriptor)
        try:
            name.replace(path)
        except OSError:
            name.unlink()
            raise


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise StudioError(f"Cannot write {path}: {error.strerror or error}.") from error


def _draft_name(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.part")


def _open_nameless(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):  # Not every file system has them.
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
    return None
