"""`users`, `keys` and `clips`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path

import click

from studio.cli.session import Session, pass_session
from studio.cli.text import paged, say


@click.group()
def users() -> None:
    """Enrol, list and revoke the people that clips are issued to."""


@users.command("add")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--name", default="", help="The person's name, with a single ID.")
@pass_session
def add_users(session: Session, ids: tuple[str, ...], name: str) -> None:
    """Enrol users, all or none. The first creates the workspace."""
    from studio.workspace.users import clean_user

    if name and len(ids) > 1:
        raise click.UsageError("--name goes with a single ID. For many names, use `users import`.")
    new_users = [clean_user(user_id, name) for user_id in ids]
    with _announcing_creation(session):
        added = session.studio.ensure_workspace().users.add(new_users)
    for user in added:
        session.emit(asdict(user), f"Enrolled {user.id}.")


@users.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@pass_session
def import_users(session: Session, file: Path) -> None:
    """Enrol the users of a CSV file, all or none.

    FILE needs a column headed "id" and may have one headed "name". Users who are enrolled already are passed over.
    """
    with _announcing_creation(session):
        added, skipped = session.studio.import_users(file)
    line = f"Enrolled {added:,}" + (f"; passed over {skipped:,} already enrolled." if skipped else ".")
    session.emit({"file": str(file), "added": added, "skipped": skipped}, line)


@users.command("list")
@click.option("--search", default="", help="Only users with this in their ID or name.")
@pass_session
def list_users(session: Session, search: str) -> None:
    """List users in the order of their enrolment."""
    records = paged(partial(session.studio.workspace.users.page, search))
    session.emit_table(records, ("id", "name", "added_at", "revoked_at"))


@users.command()
@click.argument("user_id", metavar="ID")
@pass_session
def revoke(session: Session, user_id: str) -> None:
    """Issue no more clips to a user. Their old clips still trace."""
    user = session.studio.workspace.users.revoke(user_id)
    session.emit(asdict(user), f"{user.id} is revoked and gets no new clips. Their old clips still trace.")


@contextmanager
def _announcing_creation(session: Session) -> Iterator[None]:
    is_new = not session.studio.has_workspace
    yield
    if is_new:
        say(f"Created a workspace in {session.studio.path}.")
        say("Nothing can be traced without it, so save it regularly with `trinimark workspace backup`.")


@click.group()
def keys() -> None:
    """List and rotate the versions of the workspace's key."""


@keys.command()
@pass_session
def rotate(session: Session) -> None:
    """Issue new clips under a new key version. Old clips still trace."""
    version = session.studio.workspace.keys.rotate()
    session.emit({"version": version}, f"New clips use key version {version}. Older backups lack it: make a new one.")


@keys.command("list")
@pass_session
def list_keys(session: Session) -> None:
    """List the key versions. The keys themselves are never shown."""
    versions = session.studio.workspace.keys.versions()
    records = (asdict(key) | {"current": key is versions[-1]} for key in versions)
    session.emit_table(records, ("version", "created_at", "current"))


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
