"""Work on many files: a progress bar for each, and no stop for a bad one."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from studio.cli.session import Session
from studio.cli.text import printable, say
from studio.errors import StudioError, UsageError, WorkspaceError
from studio.progress import Progress

Outcome = tuple[dict[str, Any], str]
"""An input's result, as JSON fields and as a line for people."""


@contextmanager
def progress_bar(label: str, number: int = 1, total: int = 1) -> Iterator[Progress]:
    """Made at the first report, so that loading is not counted in the time left, and quick work imports no tqdm."""
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(_new_bar(f"[{number}/{total}] {label}" if total > 1 else label)))
        yield lambda share: bar().update(min(share, 1) - bar().n)


def _new_bar(label: str) -> Any:
    """Shows only once the work has taken a while, and seldom where standard error is a log."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # With `miniters` at 0, its thread would only reserve memory.
    interval_s = 0.2 if sys.stderr.isatty() else 5
    return tqdm(
        desc=printable(label),
        total=1,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}",
        delay=interval_s,
        mininterval=interval_s,
        miniters=0,
        leave=False,
    )


def run_batch(session: Session, files: Sequence[Path], work: Callable[[Path, Progress], Outcome], key: str) -> None:
    """Print each file's outcome under the JSON field `key`, and exit with 1 if any failed."""
    failures = 0
    for number, file in enumerate(files, 1):
        try:
            with progress_bar(file.name, number, len(files)) as progress:
                fields, line = work(file, progress)
        except UsageError, WorkspaceError:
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
