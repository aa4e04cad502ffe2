"""Where a workspace's files wait on their way in or out, so that a kill never leaves half of one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.errors import WorkspaceError
from studio.workspace.workspace import DATABASE_FILE, MODELS_FOLDER, Workspace, creation_lock

_STAGING_FOLDER = ".staging"


@contextmanager
def staging(workspace_path: Path) -> Iterator[Path]:
    """An empty private folder for one process at a time. What a killed process left in it goes first."""
    folder = workspace_path / _STAGING_FOLDER
    with creation_lock(workspace_path):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def model_files(workspace_path: Path) -> dict[str, Path]:
    """By their names within the workspace."""
    files = sorted(file for file in (workspace_path / MODELS_FOLDER).rglob("[!.]*") if file.is_file())
    return {file.relative_to(workspace_path).as_posix(): file for file in files}


def refuse_workspace(destination: Path) -> None:
    if Workspace.exists(destination) or (destination / f"{DATABASE_FILE}-wal").exists():
        raise WorkspaceError(f"{destination} already holds a workspace. Restore into another folder.")


def move_in(folder: Path, destination: Path, *last: str) -> None:
    """The models, then the files named. Until a database arrives there is no workspace, and the job can be redone."""
    for name in [*model_files(folder), *last]:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).replace(destination / name)


def another_key(destination: Path) -> WorkspaceError:
    return WorkspaceError(f"{destination} holds the key of another workspace. Restore into another folder.")
