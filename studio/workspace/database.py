"""The workspace's SQLite file: its schema, its connections and its errors."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from studio.errors import WorkspaceError

APPLICATION_ID = 0x54524E4D  # "TRNM"
SCHEMA_VERSION = 1
BUSY_TIMEOUT_S = 120  # Long enough to wait out another process's largest import.

SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
CREATE TABLE identity (workspace_id TEXT NOT NULL);
CREATE TABLE key_versions (version INTEGER PRIMARY KEY, created_at TEXT NOT NULL, salt BLOB NOT NULL);
-- Users are never deleted, so `number` runs from 1 without a gap and serves as a position.
CREATE TABLE users (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, added_at TEXT NOT NULL,
    revoked_at TEXT, search_text TEXT NOT NULL
);
CREATE TABLE tag_words (
    key_version INTEGER NOT NULL, block INTEGER NOT NULL, word INTEGER NOT NULL, tags BLOB NOT NULL,
    PRIMARY KEY (key_version, block, word)
);
CREATE TABLE clips (
    number INTEGER PRIMARY KEY, clip_id TEXT NOT NULL UNIQUE, user TEXT NOT NULL REFERENCES users (id),
    model TEXT NOT NULL, model_id TEXT NOT NULL, bps INTEGER NOT NULL,
    key_version INTEGER NOT NULL REFERENCES key_versions, origin TEXT NOT NULL, issued_at TEXT NOT NULL,
    duration_s REAL NOT NULL, has_note INTEGER NOT NULL
);
CREATE INDEX clips_by_user ON clips (user);
CREATE INDEX clips_by_format ON clips (user, model_id, key_version, bps, number, clip_id);
CREATE TABLE fingerprints (clip_id TEXT PRIMARY KEY REFERENCES clips (clip_id), fingerprint BLOB NOT NULL);
CREATE TABLE files (
    clip_id TEXT NOT NULL REFERENCES clips (clip_id), sha256 TEXT NOT NULL, name TEXT NOT NULL,
    UNIQUE (clip_id, sha256, name)
);
CREATE TABLE formats (
    model TEXT NOT NULL, model_id TEXT NOT NULL, key_version INTEGER NOT NULL, bps INTEGER NOT NULL,
    has_note INTEGER NOT NULL, UNIQUE (model_id, key_version, bps, has_note)
);
CREATE TABLE examiners (
    name TEXT PRIMARY KEY, public_key BLOB NOT NULL, has_passphrase INTEGER NOT NULL, salt BLOB NOT NULL,
    sealed BLOB NOT NULL
);
CREATE TABLE audit (
    number INTEGER PRIMARY KEY, at TEXT NOT NULL, event TEXT NOT NULL, details TEXT NOT NULL, digest BLOB NOT NULL
);
CREATE TABLE audit_head (link BLOB NOT NULL);
INSERT INTO audit_head VALUES (zeroblob(32));
COMMIT;
"""

_ADVICE = {
    sqlite3.SQLITE_BUSY: "is held by another program. Try again when that has finished",
    sqlite3.SQLITE_FULL: "is on a full disk. Free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check that its disk works and has free space",
    sqlite3.SQLITE_READONLY: "is read-only. Make its folder writable, or work on a copy",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that you may read and write its folder",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore a backup",
    sqlite3.SQLITE_NOTADB: "is damaged. Restore a backup",
}


def now() -> str:
    """The present as the workspace stores it: ISO 8601 in UTC, to the second."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class Database:
    """Lends each caller a connection of its own, so that a long write on one thread stalls no reader."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.read_only = not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
        # Reading in WAL mode makes files beside the database, unless SQLite is told that nobody is writing.
        at_rest = self.read_only and not os.path.exists(f"{path}-wal")  # noqa: PTH110 (never raises)
        self._uri = f"{path.absolute().as_uri()}?{'mode=ro&immutable=1' if at_rest else 'mode=rw'}"
        self._idle: list[sqlite3.Connection] = []
        self._closed = False

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._borrow()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)
                if self._closed:
                    self.close()
        except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message can quote a damaged schema.
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "may be damaged. Restore a backup")
            raise WorkspaceError(f"The workspace database {self.path} {advice} ({error}).") from error

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """All of the block's writes or none.

        Every commit survives the death of the process. A `durable` one also waits for the disk, and so survives
        a power cut.
        """
        with self.connection() as connection:
            connection.execute("PRAGMA synchronous = FULL" if durable else "PRAGMA synchronous = NORMAL")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.connection() as connection:
            return connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    @cached_property
    def is_export(self) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = 'export'"))

    def refuse_in_export(self, action: str) -> None:
        if self.is_export:
            raise WorkspaceError(
                f"The workspace {self.path.parent} is a verify-only export, which cannot {action}. "
                "Do that in the workspace that it was exported from."
            )

    def refuse_read_only(self, action: str) -> None:
        """For long work that ends in a write."""
        if self.read_only:
            advice = _ADVICE[sqlite3.SQLITE_READONLY]
            raise WorkspaceError(f"Cannot {action}: the workspace {self.path.parent} {advice}.")

    def check_version(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise WorkspaceError(f"{self.path} is damaged or is not a workspace database. Restore a backup.")
        if self.value("PRAGMA user_version") > SCHEMA_VERSION:
            raise WorkspaceError(
                f"The workspace {self.path.parent} is from a newer version of TriniMark Studio. Upgrade to open it."
            )

    def flush(self) -> None:
        """Move everything into the main file. Closing does that too, but would not report a full disk."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Connections that are lent out close when they come back."""
        self._closed = True
        while (connection := self._take_idle()) is not None:
            connection.close()

    def _take_idle(self) -> sqlite3.Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _borrow(self) -> sqlite3.Connection:
        if self._closed:
            raise WorkspaceError(f"The workspace {self.path.parent} has been closed.")
        connection = self._take_idle()
        if connection is None:
            connection = sqlite3.connect(
                self._uri, uri=True, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
            connection.execute("PRAGMA foreign_keys = ON")
            # On macOS a plain fsync stops at the drive's cache.
            connection.execute("PRAGMA fullfsync = ON")
        return connection
