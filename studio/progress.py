"""How long jobs report progress."""

from collections.abc import Callable

Progress = Callable[[float], object]
"""Called with the share done, from 0 to 1. It may raise to cancel: the job then stops and leaves nothing behind."""


def no_progress(share: float) -> None:
    """The default for callers that do not watch."""


def part(progress: Progress, start: float, stop: float) -> Progress:
    """For a step that makes up the share from `start` to `stop` of a job."""
    return lambda share: progress(start + share * (stop - start))
