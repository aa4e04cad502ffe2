"""The ledger: every clip that was issued, with its fingerprint and the files it was saved as."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass, fields
from typing import Any

from studio.errors import WorkspaceError
from studio.workspace.audit import AuditLog
from studio.workspace.database import Database
from studio.workspace.names import clean_id
from studio.workspace.users import find_active


@dataclass(frozen=True)
class ClipRecord:
    clip_id: str
    user: str
    model: str
    model_id: str
    bps: int
    key_version: int
    origin: str
    """`synthesized` or `marked`."""
    issued_at: str
    duration_s: float
    has_note: bool


@dataclass(frozen=True)
class Format:
    """One way in which clips have been marked, and so one that a search must try."""

    model: str
    model_id: str
    key_version: int
    bps: int
    has_note: bool


@dataclass(frozen=True)
class IssuedFile:
    sha256: str
    name: str


_COLUMNS = [field.name for field in fields(ClipRecord)]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM clips"
_INSERT = f"INSERT INTO clips ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"


def _with_flag(row: Any) -> list[Any]:
    """SQLite hands back `has_note`, the last column of both records, as a number."""
    return [*row[:-1], bool(row[-1])]


def _as_text(name: str) -> str:
    """A file's name need not be valid text."""
    return os.fsencode(name).decode(errors="replace")


class Ledger:
    def __init__(self, database: Database, audit: AuditLog) -> None:
        self._database = database
        self._audit = audit

    def record(self, clip: ClipRecord, fingerprint: bytes) -> ClipRecord:
        """Enter a clip, which is on the disk when this returns. The same `clip_id` again returns the first record."""
        with self._database.transaction() as connection:
            # The user may have been revoked while the clip was being made.
            find_active(connection, clip.user)
            if first := connection.execute(f"{_SELECT} WHERE clip_id = ?", (clip.clip_id,)).fetchone():
                return ClipRecord(*_with_flag(first))
            connection.execute(_INSERT, astuple(clip))
            connection.execute("INSERT INTO fingerprints VALUES (?, ?)", (clip.clip_id, fingerprint))
            connection.execute(
                "INSERT OR IGNORE INTO formats VALUES (:model, :model_id, :key_version, :bps, :has_note)", asdict(clip)
            )
            self._audit.append_within(connection, "issue", asdict(clip))
        return clip

    def record_file(self, clip_id: str, sha256: str, name: str) -> None:
        """Note that the clip is being saved as a file with this hash and name."""
        self.get(clip_id)
        name = _as_text(name)
        with self._database.transaction() as connection:
            if connection.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", (clip_id, sha256, name)).rowcount:
                self._audit.append_within(connection, "save", {"clip_id": clip_id, "sha256": sha256, "name": name})

    def get(self, clip_id: str) -> ClipRecord:
        return ClipRecord(*_with_flag(self._row_of(_SELECT, clip_id)))

    def fingerprint(self, clip_id: str) -> bytes:
        return self._row_of("SELECT fingerprint FROM fingerprints", clip_id)[0]

    def files(self, clip_id: str) -> list[IssuedFile]:
        rows = self._database.rows("SELECT sha256, name FROM files WHERE clip_id = ? ORDER BY rowid", clip_id)
        return [IssuedFile(*row) for row in rows]

    def clips(self, user: str | None = None, offset: int = 0, limit: int = 100) -> list[ClipRecord]:
        """Newest first."""
        if user is None:
            query = f"{_SELECT} WHERE number <= (SELECT max(number) FROM clips) - ? ORDER BY number DESC LIMIT ?"
            rows = self._database.rows(query, offset, limit)
        else:
            query = f"{_SELECT} WHERE user = ? ORDER BY number DESC LIMIT ? OFFSET ?"
            rows = self._database.rows(query, clean_id(user), limit, offset)
        return [ClipRecord(*_with_flag(row)) for row in rows]

    def search(
        self, user: str | None = None, since: str = "", text: str = ""
    ) -> Iterator[tuple[ClipRecord, list[IssuedFile]]]:
        """Clips with their files, newest first, from the UTC time `since` on.

        `text` is the beginning of a clip's ID or of a file's hash, or any part of a file's name.
        """
        query = f"""
            SELECT (
                SELECT json_group_array(json_array(sha256, name)) FROM files WHERE clip_id = clips.clip_id
            ), {", ".join(_COLUMNS)} FROM clips
            WHERE {"user = :user AND" if user is not None else ""} issued_at >= :since AND (
                instr(clip_id, lower(:text)) = 1 OR EXISTS (
                    SELECT 1 FROM files WHERE clip_id = clips.clip_id
                    AND (instr(sha256, lower(:text)) = 1 OR instr(lower(name), lower(:text)))
                )
            ) ORDER BY number DESC
        """
        values = {"user": user and clean_id(user), "since": since, "text": _as_text(text)}
        with self._database.connection() as connection:
            for files, *row in connection.execute(query, values):
                yield ClipRecord(*_with_flag(row)), [IssuedFile(*file) for file in json.loads(files)]

    def count(self, user: str | None = None) -> int:
        if user is None:
            return self._database.value("SELECT coalesce(max(number), 0) FROM clips")
        return self._database.value("SELECT count(*) FROM clips WHERE user = ?", clean_id(user))

    def clip_ids(self, user: str, model_id: str, key_version: int, bps: int) -> list[str]:
        """Oldest first, so a list only ever grows at its end."""
        query = """
            SELECT clip_id FROM clips WHERE user = ? AND model_id = ? AND key_version = ? AND bps = ? ORDER BY number
        """
        return [clip_id for (clip_id,) in self._database.rows(query, user, model_id, key_version, bps)]

    def formats(self) -> list[Format]:
        """Each distinct format ever issued, in the order of first use."""
        return [Format(*_with_flag(row)) for row in self._database.rows("SELECT * FROM formats ORDER BY rowid")]

    def _row_of(self, select: str, clip_id: str) -> Any:
        rows = self._database.rows(f"{select} WHERE clip_id = ?", clip_id)
        if not rows:
            raise WorkspaceError(f"The ledger has no clip {clip_id}.")
        return rows[0]
