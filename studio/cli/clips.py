"""`clips`."""

from datetime import datetime

import click

from studio.cli.session import Session, pass_session


@click.group()
def clips() -> None:
    """Look into the ledger of issued clips."""


@clips.command("list")
@click.option("--user", metavar="ID", help="Only this user's clips.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Only from this day on, in UTC.")
@click.option("--search", default="", help="The start of a clip's ID or a file's SHA-256, or part of a file's name.")
@pass_session
def list_clips(session: Session, user: str | None, since: datetime | None, search: str) -> None:
    """List issued clips and the files that they were saved as, newest first."""
    workspace = session.studio.workspace
    user = None if user is None else workspace.users.get(user).id
    records = (
        vars(clip) | {"files": [file.name for file in files], "sha256": [file.sha256 for file in files]}
        for clip, files in workspace.ledger.search(user, since.date().isoformat() if since else "", search)
    )
    columns = ("clip_id", "user", "issued_at", "origin", "model", "bps", "key_version", "duration_s", "files")
    session.emit_table(records, columns)
