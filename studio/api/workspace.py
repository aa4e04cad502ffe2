"""Enrolling users, and saving and restoring a workspace."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from studio.api.base import StudioBase
from studio.workspace.users import NewUser, User
from studio.workspace.workspace import ExportStamp

if TYPE_CHECKING:
    from studio.workspace.summary import Summary


class WorkspaceMethods(StudioBase):
    def add_user(self, user_id: str, name: str = "") -> User:
        return self.ensure_workspace().users.add([NewUser(user_id, name)])[0]

    def import_users(self, path: str | Path) -> tuple[int, int]:
        """Enrol the users of a CSV file, all or none. Returns how many were added, and how many passed over."""
        from studio.workspace.user_csv import read_users

        listed, workspace = read_users(Path(path)), self.ensure_workspace()
        added = len(workspace.users.add(listed, skip_enrolled=True))
        workspace.tags.widest_tables(workspace.ledger.formats())  # Or else the next verification would wait for them.
        return added, len(listed) - added

    def summary(self) -> Summary:
        from studio.workspace.summary import summarize

        return summarize(self.workspace)

    def backup(self, path: str | Path, passphrase: str, *, overwrite: bool = False) -> None:
        """Save the whole workspace, key and all, as one encrypted file."""
        from studio.workspace.backup import write_backup

        write_backup(self.workspace, Path(path), passphrase, overwrite=overwrite)

    def export(self, path: str | Path, passphrase: str, *, overwrite: bool = False) -> ExportStamp:
        """Save an encrypted, signed and dated copy for an analyst, which verifies and cannot issue."""
        from studio.tracing.payload import reading_contexts
        from studio.workspace.export import write_export

        return write_export(self.workspace, Path(path), passphrase, reading_contexts, overwrite=overwrite)

    def restore(self, path: str | Path, passphrase: str, *, signer: str | None = None) -> Summary:
        """Make this workspace from a backup or an export, or update it from a newer export, signed by `signer`."""
        from studio.workspace.restore import restore

        restore(Path(path), self.path, passphrase, signer)
        return self.summary()
