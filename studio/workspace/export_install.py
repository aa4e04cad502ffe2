"""The analyst's side of an export: making a verify-only workspace from it, or bringing one up to date."""

import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from studio.errors import WorkspaceError
from studio.workspace.database import Database
from studio.workspace.export import EXPORTED_TABLES, attach, take_rows
from studio.workspace.export_signature import check_signature
from studio.workspace.sealed import SealedFile
from studio.workspace.secret import read_key_file, write_key_file
from studio.workspace.staging import another_key, move_in, refuse_workspace
from studio.workspace.workspace import DATABASE_FILE, KEY_FILE, ExportStamp, Workspace


def install_export(sealed: SealedFile, destination: Path, passphrase: str, signer: str | None) -> None:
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
            _create(folder, destination, stamp, sealed.path)


def _create(folder: Path, destination: Path, stamp: ExportStamp, source: Path) -> None:
    refuse_workspace(destination)
    # A folder with only a key file may be a real workspace that has lost its database. This sign says that it is not.
    unfinished = destination / ".installing"
    if (destination / KEY_FILE).exists() and not unfinished.exists():
        raise another_key(destination)
    unfinished.touch()
    if not (destination / KEY_FILE).exists():
        write_key_file(destination / KEY_FILE)
    root = read_key_file(destination / KEY_FILE)
    with Workspace(Database(folder / DATABASE_FILE), root) as workspace:
        with workspace.database.transaction() as connection:
            connection.execute("INSERT INTO identity VALUES (?)", (root.public_id,))
            workspace.audit.append_within(connection, "install", {"name": source.name} | asdict(stamp))
        workspace.database.flush()
    move_in(folder, destination, DATABASE_FILE)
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
        move_in(folder, workspace.path)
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
