"""The audit log: a chain of keyed hashes, which nobody without the key file can edit or shorten unnoticed.

An entry's digest covers the entry and a link derived from the digest before it. Only the newest link is stored,
so removing entries from the end needs a link that is no longer in the database.
"""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from studio.errors import WorkspaceError
from studio.workspace.database import Database, now
from studio.workspace.secret import Secret

_LISTED = 5


@dataclass(frozen=True)
class AuditEntry:
    number: int
    at: str
    event: str
    details: dict[str, Any]
    digest: str
    """Vouches for this entry and all before it."""

    @property
    def summary(self) -> str:
        """The details on one line, with long lists cut short."""
        return "; ".join(f"{name}: {_brief(value)}" for name, value in self.details.items() if value not in (None, []))


def _brief(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    return ", ".join(map(str, value[:_LISTED])) + (f" and {len(value) - _LISTED:,} more" * (len(value) > _LISTED))


class AuditLog:
    def __init__(self, database: Database, root: Secret) -> None:
        self._database = database
        self._secret = Secret(root.derive("audit"))

    def append(self, event: str, details: Mapping[str, Any]) -> int:
        """Log an event and return its number.

        This does not wait for the disk: a power cut can lose the last entries, but breaks no chain.
        """
        with self._database.transaction(durable=False) as connection:
            return self.append_within(connection, event, details)

    def append_within(self, connection: sqlite3.Connection, event: str, details: Mapping[str, Any]) -> int:
        """Log an event in the transaction that carries it out, so that neither is stored without the other."""
        # A damaged head must not stop the work. `check` will report it.
        [(link,)] = connection.execute("SELECT CAST(coalesce(max(link), '') AS BLOB) FROM audit_head")
        entry = (now(), event, json.dumps(dict(details), separators=(",", ":")))
        digest = self._digest(link, entry)
        connection.execute("UPDATE audit_head SET link = ?", (self._link_after(digest),))
        insert = "INSERT INTO audit (at, event, details, digest) VALUES (?, ?, ?, ?)"
        return connection.execute(insert, (*entry, digest)).lastrowid or 0

    def count(self) -> int:
        return self._database.value("SELECT coalesce(max(number), 0) FROM audit")

    def entries(self, offset: int = 0, limit: int = 100) -> list[AuditEntry]:
        """Oldest first."""
        query = "SELECT number, at, event, details, lower(hex(digest)) FROM audit WHERE number > ? ORDER BY 1 LIMIT ?"
        rows = self._database.rows(query, offset, limit)
        try:
            return [AuditEntry(row[0], row[1], row[2], json.loads(row[3]), row[4]) for row in rows]
        except (ValueError, TypeError) as error:
            raise WorkspaceError("The audit log is damaged. Check it to find the entry.") from error

    def check(self) -> int:
        """Return the number of entries, or raise WorkspaceError at the first that breaks the chain."""
        link, count = bytes(32), 0
        with self._database.connection() as connection:
            connection.execute("BEGIN")  # The entries and the head must come from one snapshot.
            for *entry, digest in connection.execute("SELECT at, event, details, digest FROM audit ORDER BY number"):
                count += 1
                if digest != self._digest(link, tuple(map(str, entry))):
                    raise WorkspaceError(
                        f"The audit log is broken at entry {count}: it was changed, or one before it was removed."
                    )
                link = self._link_after(digest)
            if count == 0 or connection.execute("SELECT link FROM audit_head").fetchall() != [(link,)]:
                raise WorkspaceError(f"The audit log is broken: entries after number {count} were removed.")
        return count

    def _digest(self, link: bytes, entry: tuple[str, ...]) -> bytes:
        return self._secret.derive("entry", link.hex(), *entry)

    def _link_after(self, digest: bytes) -> bytes:
        return self._secret.derive("link", digest.hex())
