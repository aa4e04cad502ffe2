"""The one error family. Each message names the cause and, where there is one, what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class StudioError(Exception):
    """Something that the user can understand and usually fix. Shown without a traceback."""


class UsageError(StudioError):
    """The call itself is wrong: an unknown name, or a value out of range."""


class AudioError(StudioError):
    """Audio cannot be read, written, played or used."""


class DamageWarning(UserWarning):
    """Only part of a file could be read, and the work goes on with that."""


class WorkspaceError(StudioError):
    """The workspace is missing or damaged, or refuses a change."""


class ModelError(StudioError):
    """A model is missing or damaged, or cannot do what was asked."""


class IssueError(StudioError):
    """A clip was not issued."""


class TrainingError(StudioError):
    """A training run cannot start or go on."""


class TrainingStoppedError(TrainingError):
    """A run was asked to stop, and has saved a checkpoint to resume from."""


@contextmanager
def os_errors_as(kind: type[StudioError], failure: str, advice: str = "") -> Iterator[None]:
    """Turn an OSError into "`failure`: its cause. `advice`"."""
    try:
        yield
    except OSError as error:
        raise kind(f"{failure}: {error.strerror or error}. {advice}".rstrip()) from error
