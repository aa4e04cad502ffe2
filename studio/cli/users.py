"""`users`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click

from studio.cli.session import Session, pass_session
from studio.cli.text import say

_PAGE_USERS = 5000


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
    registry = session.studio.workspace.users
    offsets = range(0, registry.count(search), _PAGE_USERS)
    found = (user for offset in offsets for user in registry.page(search, offset, _PAGE_USERS))
    columns = ("id", "name", "added_at", "revoked_at")
    session.emit_table(({column: getattr(user, column) for column in columns} for user in found), columns)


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
