"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.errors import StudioError


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise StudioError(f"{path} already exists. Choose another name, or remove it first.")


@contextmanager
def whole_file(path: Path, *, overwrite: bool = False, private: bool = False) -> Iterator[Path]:
    """Yield a temporary sibling to write, which takes the name `path` only if the block ends well.

    A `private` file is readable by its owner alone from the moment it exists.
    """
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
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
    except OSError as error:
        raise StudioError(f"Cannot write {path}: {error.strerror or error}.") from error
