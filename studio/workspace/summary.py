"""What a workspace is and holds, with nothing secret in it."""

from dataclasses import dataclass

from studio.workspace.export_signature import signer_of
from studio.workspace.workspace import Workspace


@dataclass(frozen=True)
class Summary:
    workspace_id: str
    verify_only: bool
    ledger_date: str
    users: int
    clips: int
    key_version: int
    export_signer: str
    audit_entries: int
    audit_digest: str
    """Of the newest entry. Kept elsewhere, as in a report, it shows if the log is later rolled back or rewritten."""


def summarize(workspace: Workspace) -> Summary:
    entries = workspace.audit.count()
    return Summary(
        workspace_id=workspace.id,
        verify_only=workspace.database.is_export,
        ledger_date=workspace.ledger_date,
        users=workspace.users.count(),
        clips=workspace.ledger.count(),
        key_version=workspace.keys.current,
        export_signer=signer_of(workspace),
        audit_entries=entries,
        audit_digest="".join(entry.digest for entry in workspace.audit.entries(entries - 1, 1)),
    )
