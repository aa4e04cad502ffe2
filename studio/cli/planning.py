"""Finding a command's inputs and naming its outputs, before any work."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from studio.errors import StudioError, UsageError
from studio.outputs import check_outputs, comparable_name


def find_inputs(paths: Sequence[Path]) -> list[Path]:
    from studio.audio.read import find_audio

    files = list(find_audio(paths))
    if not files:
        raise StudioError(f"There are no files in {', '.join(map(str, paths))}.")
    return files


def plan_output(stem: str, out: str | None, overwrite: bool) -> Path:
    """The output of a job that reads no file."""
    output = _name_output(stem, out, several=False)
    check_outputs([output], [], overwrite)
    return output


def plan_outputs(paths: Sequence[Path], out: str | None, overwrite: bool) -> dict[Path, Path]:
    """Each input file with its output."""
    if not paths:
        raise click.UsageError("Missing argument 'INPUT...'.")
    files = find_inputs(paths)
    several = len(paths) > 1 or files != list(paths)
    outputs = [_name_output(file.stem, out, several) for file in files]
    claimed: dict[str, Path] = {}
    for file, output in zip(files, outputs, strict=True):
        name = comparable_name(output)
        if name in claimed:
            raise UsageError(f"{claimed[name]} and {file} would both be saved as {output}. Run them separately.")
        claimed[name] = file
    check_outputs(outputs, files, overwrite)
    return dict(zip(files, outputs, strict=True))


def _name_output(stem: str, out: str | None, several: bool) -> Path:
    from studio.audio.write import file_format

    if not out:
        raise click.UsageError("Missing option '-o' / '--out'.")
    if several or out.endswith(("/", os.sep)) or Path(out).is_dir():
        return Path(out, f"{stem}.wav")
    file_format(Path(out).suffix)
    return Path(out)
