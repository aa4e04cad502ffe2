"""`audit`."""

import click

from studio.cli.session import Session, pass_session

_PAGE_ENTRIES = 500


@click.group()
def audit() -> None:
    """Read and check the log of everything done in the workspace."""


@audit.command()
@pass_session
def check(session: Session) -> None:
    """Check that no entry of the audit log was changed or removed."""
    entries = session.studio.workspace.audit.check()
    session.emit({"entries": entries}, f"The audit log is whole: {entries:,} entries.")


@audit.command("list")
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the newest N entries.")
@pass_session
def list_entries(session: Session, last: int | None) -> None:
    """List the entries, oldest first. --json gives each in full, with its digest."""
    log = session.studio.workspace.audit
    count = log.count()
    offsets = range(max(0, count - (last or count)), count, _PAGE_ENTRIES)
    entries = (entry for offset in offsets for entry in log.entries(offset, _PAGE_ENTRIES))
    records = (vars(entry) | {"summary": entry.summary} for entry in entries)
    session.emit_table(records, ("number", "at", "event", "summary"))
