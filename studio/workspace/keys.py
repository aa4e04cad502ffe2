"""Key versions.

A version's key comes from the key file and a random salt in the database. So the key file is never rewritten,
a rotation is one transaction, and a stolen copy of the workspace says nothing about later versions.
"""

import secrets
from dataclasses import dataclass

from studio.errors import WorkspaceError
from studio.workspace.audit import AuditLog
from studio.workspace.database import Database, now
from studio.workspace.secret import SECRET_BYTES, Secret, frame


@dataclass(frozen=True)
class KeyVersion:
    version: int
    created_at: str


class Keys:
    def __init__(self, database: Database, root: Secret, audit: AuditLog) -> None:
        self._database = database
        self._root = root
        self._audit = audit
        self._secrets: dict[int, Secret] = {}

    @property
    def current(self) -> int:
        """The version under which new clips are issued."""
        return self._database.value("SELECT max(version) FROM key_versions")

    def versions(self) -> list[KeyVersion]:
        rows = self._database.rows("SELECT version, created_at FROM key_versions ORDER BY version")
        return [KeyVersion(*row) for row in rows]

    def rotate(self) -> int:
        """Start a new version and return it. Clips issued under older ones still trace."""
        self._database.refuse_in_export("rotate the key")
        with self._database.transaction() as connection:
            [(version,)] = connection.execute("SELECT coalesce(max(version), 0) + 1 FROM key_versions")
            salt = secrets.token_bytes(SECRET_BYTES)
            connection.execute("INSERT INTO key_versions VALUES (?, ?, ?)", (version, now(), salt + self._check(salt)))
            self._audit.append_within(connection, "rotate", {"key_version": version})
        return version

    def derive(self, version: int, *context: str) -> bytes:
        """32 bytes that depend on the version's key and on every part of `context`."""
        if self._database.is_export:
            return self._exported(version, context)
        if version not in self._secrets:
            stored = self._database.value("SELECT CAST(salt AS BLOB) FROM key_versions WHERE version = ?", version)
            if stored is None:
                raise WorkspaceError(f"This workspace has no key version {version}.")
            salt = stored[:SECRET_BYTES]
            if stored != salt + self._check(salt):
                raise WorkspaceError(f"Key version {version} in {self._database.path} is damaged. Restore a backup.")
            self._secrets[version] = Secret(self._root.derive("key version", salt.hex()))
        return self._secrets[version].derive(*context)

    def derive_local(self, purpose: str, *context: str) -> bytes:
        """The same from this folder's key file alone. No mark depends on it, and no export holds it."""
        return self._root.derive("local", purpose, *context)

    def _check(self, salt: bytes) -> bytes:
        """Stored after the salt. SQLite would not notice a changed bit, and every clip would seem unmarked."""
        return self.derive_local("salt check", salt.hex())[:8]

    def _exported(self, version: int, context: tuple[str, ...]) -> bytes:
        query = "SELECT value FROM reading_keys WHERE key_version = ? AND context = ?"
        if value := self._database.value(query, version, frame(*context)):
            return value
        raise WorkspaceError(
            f"This verify-only export lacks a key for that ({context[0]}, key version {version}). "
            "It reads only the models and rates that had issued clips by its date."
        )
