"""A dated copy of the registry and the ledger for an analyst, which verifies and cannot issue.

It holds neither the key file nor any version's key, only values derived from them: the tags of the users enrolled so
far, and the keys that read the clips issued so far. The analyst's folder gets a key file of its own, for its own
audit log and examiners.
"""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

from studio.workspace.database import SCHEMA, Database, now
from studio.workspace.export_signature import signer_of, with_signature
from studio.workspace.ledger import Format, Ledger
from studio.workspace.sealed import EXPORT, check_target, seal
from studio.workspace.secret import frame
from studio.workspace.staging import model_files, staging
from studio.workspace.tags import BLOCK_USERS, store_block
from studio.workspace.workspace import DATABASE_FILE, ExportStamp, Workspace

Contexts = Callable[[Format, list[str]], Iterable[tuple[str, ...]]]
"""What `Keys.derive` is asked for in reading a format, given the IDs of its clips."""

_LEDGER_TABLES = ("users", "clips", "fingerprints", "files", "formats")
EXPORTED_TABLES = (*_LEDGER_TABLES, "key_versions", "tag_words", "reading_keys", "export")
_EXPORT_SCHEMA = """
CREATE TABLE export (
    workspace_id TEXT NOT NULL, exported_at TEXT NOT NULL, sequence INTEGER NOT NULL, signer TEXT NOT NULL
);
CREATE TABLE reading_keys (key_version INTEGER, context BLOB, value BLOB NOT NULL, PRIMARY KEY (key_version, context));
"""


def write_export(
    workspace: Workspace, path: Path, passphrase: str, contexts: Contexts, *, overwrite: bool = False
) -> ExportStamp:
    workspace.database.refuse_in_export("make exports")
    check_target(workspace, path, passphrase, overwrite)
    with staging(workspace.path) as folder:
        # Logged first, so that no export exists without its entry, and each has a higher number than the last.
        sequence = workspace.audit.append("export", {"name": path.name})
        stamp = ExportStamp(workspace.id, now(), sequence, signer_of(workspace))
        (folder / DATABASE_FILE).touch(0o600)
        with closing(Database(folder / DATABASE_FILE)) as copy:
            _copy_ledger(workspace, copy, stamp)
            _copy_keys(workspace, copy, contexts)
            copy.flush()
        members = {DATABASE_FILE: folder / DATABASE_FILE} | model_files(workspace.path)
        seal(EXPORT, with_signature(workspace, members, folder), path, passphrase, overwrite)
    return stamp


def _copy_ledger(workspace: Workspace, copy: Database, stamp: ExportStamp) -> None:
    """Into a new database, because what is deleted from a copy can linger in its free pages."""
    with copy.connection() as connection:
        connection.executescript(SCHEMA + _EXPORT_SCHEMA)
        attach(connection, workspace.database.path)
        connection.execute("BEGIN")
        connection.execute("INSERT INTO key_versions SELECT version, created_at, x'' FROM other.key_versions")
        take_rows(connection, _LEDGER_TABLES)
        connection.execute("INSERT INTO export VALUES (?, ?, ?, ?)", astuple(stamp))
        connection.commit()
        connection.execute("DETACH other")


def _copy_keys(workspace: Workspace, copy: Database, contexts: Contexts) -> None:
    formats = Ledger(copy, workspace.audit).formats()

    def clip_ids(form: Format) -> list[str]:
        """Under any of the model's names, and with a note or without: a reader cannot always tell which."""
        query = "SELECT clip_id FROM clips WHERE (model_id, key_version, bps) = (?, ?, ?)"
        return [clip_id for (clip_id,) in copy.rows(query, form.model_id, form.key_version, form.bps)]

    keys = [
        (form.key_version, frame(*context), workspace.keys.derive(form.key_version, *context))
        for form in formats
        for context in contexts(form, clip_ids(form))
    ]
    with copy.transaction() as connection:
        connection.executemany("INSERT OR IGNORE INTO reading_keys VALUES (?, ?, ?)", keys)
    users = copy.value("SELECT count(*) FROM users")
    for table, version in workspace.tags.widest_tables(formats):
        words = table.words[:, :users]
        for block, start in enumerate(range(0, users, BLOCK_USERS)):
            store_block(copy, version, block, words[:, start : start + BLOCK_USERS])


def attach(connection: sqlite3.Connection, path: Path) -> None:
    """Under the name `other`, where `take_rows` reads."""
    connection.execute("ATTACH ? AS other", (f"{path.absolute().as_uri()}?mode=rw",))


def take_rows(connection: sqlite3.Connection, tables: Iterable[str]) -> None:
    for table in tables:
        connection.execute(f"INSERT INTO main.{table} SELECT * FROM other.{table}")
