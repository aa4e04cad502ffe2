"""Checks on where results will be written, made before the work."""

import unicodedata
from collections.abc import Container, Sequence
from pathlib import Path

from studio.errors import UsageError
from studio.sameness import Identity, identity


def comparable_name(path: str | Path) -> str:
    """Some file systems take names that differ only in case or composition for one."""
    return unicodedata.normalize("NFC", str(path).casefold())


def check_output(output: Path, inputs: Container[Identity | None], overwrite: bool) -> None:
    if (found := identity(output)) is None:
        folder = next(parent for parent in output.absolute().parents if identity(parent))
        if not folder.is_dir():
            raise UsageError(f"Cannot write {output}: {folder} is a file, not a folder.")
    elif found in inputs:
        raise UsageError(f"{output} is also an input, and inputs are never changed. Choose another output.")
    elif not overwrite:
        raise UsageError(f"{output} already exists. Choose another name, or add --overwrite.")


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path], overwrite: bool) -> None:
    originals = set(map(identity, inputs))
    for output in outputs:
        check_output(output, originals, overwrite)
