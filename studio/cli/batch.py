"""Work on many files: outputs checked before it starts, a progress bar for each, and no stop for a bad one."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from studio.cli.session import Session
from studio.cli.text import printable, say
from studio.errors import StudioError, UsageError, WorkspaceError
from studio.outputs import check_outputs, comparable_name
from studio.progress import Progress

# An unreadable input is one failure in a batch, so click must not refuse the whole call for it.
INPUT = click.Path(path_type=Path, readable=False)

out_option = click.option(
    "-o", "--out", metavar="OUT", help="A .wav or .flac file; a folder with several inputs or a trailing /."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace existing outputs, but never an input.")

Outcome = tuple[dict[str, Any], str]
"""An input's result, as JSON fields and as a line for people."""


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


@contextmanager
def progress_bar(label: str, number: int = 1, total: int = 1) -> Iterator[Progress]:
    """Shows only once the work has taken a while, and seldom where standard error is a log."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # With `miniters` at 0, its thread would only reserve memory.
    interval_s = 0.2 if sys.stderr.isatty() else 5
    with tqdm(
        desc=printable(f"[{number}/{total}] {label}" if total > 1 else label),
        total=1,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}",
        delay=interval_s,
        mininterval=interval_s,
        miniters=0,
        leave=False,
    ) as bar:
        yield lambda share: bar.update(min(share, 1) - bar.n)


def run_batch(session: Session, files: Sequence[Path], work: Callable[[Path, Progress], Outcome], key: str) -> None:
    """Print each file's outcome under the JSON field `key`, and exit with 1 if any failed."""
    failures = 0
    for number, file in enumerate(files, 1):
        try:
            with progress_bar(file.name, number, len(files)) as progress:
                fields, line = work(file, progress)
        except (UsageError, WorkspaceError):
            raise  # No fault of this file's: every other would fail alike.
        except StudioError as error:
            failures += 1
            say(f"Error: {file}: {error}")
            session.emit({key: str(file), "error": str(error)})
        else:
            session.emit({key: str(file)} | fields, line)
    if failures:
        if len(files) > 1:
            say(f"{failures} of {len(files)} inputs failed.")
        sys.exit(1)
