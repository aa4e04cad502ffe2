"""A whole workspace as one file under a passphrase, and back."""

import sqlite3
import tempfile
import warnings
from contextlib import closing
from pathlib import Path

from studio.errors import WorkspaceError
from studio.workspace.sealed import BACKUP, SealedFile, check_target, seal
from studio.workspace.staging import another_key, model_files, move_in, refuse_workspace
from studio.workspace.workspace import DATABASE_FILE, KEY_FILE, Workspace


def write_backup(workspace: Workspace, path: Path, passphrase: str, *, overwrite: bool = False) -> None:
    """Save the key, a consistent copy of the database and the models that clips were issued with."""
    check_target(workspace, path, passphrase, overwrite)
    # Outside the workspace, whose disk may be full or read-only: that is when a backup is needed most.
    with tempfile.TemporaryDirectory() as folder:
        snapshot = Path(folder) / DATABASE_FILE
        _copy_database(workspace, snapshot)
        # After the database, so that every model which the copied ledger names is already there.
        members = {DATABASE_FILE: snapshot, KEY_FILE: workspace.path / KEY_FILE} | model_files(workspace.path)
        seal(BACKUP, members, path, passphrase, overwrite)
    try:
        workspace.audit.append("backup", {"name": path.name})
    except WorkspaceError as error:
        warnings.warn(f"The backup is saved, but is not in the audit log. {error}", stacklevel=2)


def restore_backup(sealed: SealedFile, destination: Path, passphrase: str) -> None:
    """The workspace that was backed up, with a new key version. It appears whole or not at all, and replaces none."""
    refuse_workspace(destination)
    with sealed.unpacked(passphrase, destination) as folder:
        if not (Workspace.exists(folder) and (folder / KEY_FILE).is_file()):
            raise sealed.damaged()
        with Workspace.open(folder) as restored:
            restored.audit.append("restore", {"name": sealed.path.name})
            # The backup may lack users and clips. Under its last key, such a clip would name the next holder of the ID.
            restored.keys.rotate()
            restored.database.flush()
        key_file = destination / KEY_FILE
        refuse_workspace(destination)
        if key_file.exists() and key_file.read_bytes() != (folder / KEY_FILE).read_bytes():
            raise another_key(destination)
        move_in(folder, destination, KEY_FILE, DATABASE_FILE)


def _copy_database(workspace: Workspace, snapshot: Path) -> None:
    with workspace.database.connection() as connection, closing(sqlite3.connect(snapshot)) as copy:
        try:
            connection.backup(copy)
        except sqlite3.OperationalError as error:
            raise WorkspaceError(
                f"Cannot copy the database into {snapshot.parent} ({error}). Free some space there, or set TMPDIR."
            ) from error
        if copy.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise WorkspaceError(f"{workspace.database.path} is damaged. Keep your older backups, and restore one.")
