"""Making a workspace from a backup or a verify-only export, and updating an export from a newer one."""

import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from studio.errors import UsageError, WorkspaceError
from studio.workspace.database import Database
from studio.workspace.export import EXPORTED_TABLES, attach, check_signature, take_rows
from studio.workspace.sealed import EXPORT, SealedFile, model_files, read_sealed
from studio.workspace.secret import read_key_file, write_key_file
from studio.workspace.workspace import DATABASE_FILE, KEY_FILE, ExportStamp, Workspace


def restore(path: Path, destination: Path, passphrase: str, signer: str | None = None) -> None:
    """`signer` is the key that an export must be signed with."""
    sealed = read_sealed(path)
    if sealed.kind == EXPORT:
        _restore_export(sealed, destination, passphrase, signer)
    elif signer is None:
        _restore_backup(sealed, destination, passphrase)
    else:
        raise UsageError(f"{path} is a backup, which has no signer. Only exports are signed.")


def _restore_backup(sealed: SealedFile, destination: Path, passphrase: str) -> None:
    """Make `destination` the workspace that was backed up. It appears whole or not at all, and replaces none."""
    _refuse_workspace(destination)
    with sealed.unpacked(passphrase, destination) as folder:
        if not (Workspace.exists(folder) and (folder / KEY_FILE).is_file()):
            raise sealed.damaged()
        with Workspace.open(folder) as restored:
            restored.audit.append("restore", {"name": sealed.path.name})
            restored.database.flush()
        key_file = destination / KEY_FILE
        _refuse_workspace(destination)
        if key_file.exists() and key_file.read_bytes() != (folder / KEY_FILE).read_bytes():
            raise _another_key(destination)
        _move_in(folder, destination, KEY_FILE, DATABASE_FILE)


def _restore_export(sealed: SealedFile, destination: Path, passphrase: str, signer: str | None) -> None:
    """Make `destination` a verify-only workspace, or bring one up to date."""
    with sealed.unpacked(passphrase, destination) as folder:
        signed_by = check_signature(sealed, folder)
        if signer is not None and signer.strip().lower() != signed_by:
            raise WorkspaceError(f"{sealed.path} was not signed with the key given. Its signer is {signed_by}.")
        with closing(Database(folder / DATABASE_FILE)) as arrived:
            arrived.check_version()
            stamp = ExportStamp.read(arrived)
            if stamp is None or stamp.signer != signed_by:
                raise sealed.damaged()
        if Workspace.exists(destination):
            with Workspace.open(destination) as workspace:
                _update(workspace, folder, stamp, sealed.path)
        else:
            _install(folder, destination, stamp, sealed.path)


def _install(folder: Path, destination: Path, stamp: ExportStamp, source: Path) -> None:
    _refuse_workspace(destination)
    # A folder with only a key file may be a real workspace that has lost its database. This sign says that it is not.
    unfinished = destination / ".installing"
    if (destination / KEY_FILE).exists() and not unfinished.exists():
        raise _another_key(destination)
    unfinished.touch()
    if not (destination / KEY_FILE).exists():
        write_key_file(destination / KEY_FILE)
    root = read_key_file(destination / KEY_FILE)
    with Workspace(Database(folder / DATABASE_FILE), root) as workspace:
        with workspace.database.transaction() as connection:
            connection.execute("INSERT INTO identity VALUES (?)", (root.public_id,))
            workspace.audit.append_within(connection, "install", {"name": source.name} | asdict(stamp))
        workspace.database.flush()
    _move_in(folder, destination, DATABASE_FILE)
    unfinished.unlink()


def _update(workspace: Workspace, folder: Path, stamp: ExportStamp, source: Path) -> None:
    """One transaction, so that a program which is verifying meanwhile sees the old ledger or the new."""
    held, elsewhere = workspace.export, "Nothing was changed. To use it, restore it into another folder."
    if held is None:
        raise WorkspaceError(f"{workspace.path} holds a full workspace, which an export never replaces. {elsewhere}")
    if stamp.workspace_id != held.workspace_id:
        raise WorkspaceError(f"{source} is from another workspace than the export in {workspace.path}. {elsewhere}")
    if stamp.signer != held.signer:
        raise WorkspaceError(f"{source} has another signer than the export in {workspace.path}, and may be forged.")
    if stamp == held:
        return
    if stamp.sequence <= held.sequence and stamp.exported_at <= held.exported_at:
        raise WorkspaceError(
            f"{source}, of {stamp.exported_at}, is older than the export in {workspace.path}, "
            f"of {held.exported_at}. {elsewhere}"
        )
    with closing(Database(workspace.database.path)) as own, own.connection() as connection:
        attach(connection, folder / DATABASE_FILE)
        if _would_forget(connection):
            raise WorkspaceError(
                f"{source} lacks users or clips that the export in {workspace.path} has, as if its workspace had gone "
                f"back to a backup. {elsewhere}"
            )
        _move_in(folder, workspace.path)
        # Emptying a table that others refer to is slow, and the rows were checked when they were exported.
        connection.executescript("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE")
        for table in EXPORTED_TABLES:
            connection.execute(f"DELETE FROM main.{table}")
        take_rows(connection, EXPORTED_TABLES)
        workspace.audit.append_within(connection, "update", {"name": source.name} | asdict(stamp))
        connection.commit()


def _would_forget(connection: sqlite3.Connection) -> bool:
    kept = {"users": "number, id", "clips": "number, clip_id", "key_versions": "version, created_at"}
    query = "SELECT {1} FROM main.{0} EXCEPT SELECT {1} FROM other.{0} ORDER BY 1 LIMIT 1"
    return any(connection.execute(query.format(*pair)).fetchall() for pair in kept.items())


def _refuse_workspace(destination: Path) -> None:
    if Workspace.exists(destination) or (destination / f"{DATABASE_FILE}-wal").exists():
        raise WorkspaceError(f"{destination} already holds a workspace. Restore into another folder.")


def _move_in(folder: Path, destination: Path, *last: str) -> None:
    """The models, then the files named. Until a database arrives there is no workspace, and the job can be redone."""
    for name in [*model_files(folder), *last]:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).replace(destination / name)


def _another_key(destination: Path) -> WorkspaceError:
    return WorkspaceError(f"{destination} holds the key of another workspace. Restore into another folder.")
