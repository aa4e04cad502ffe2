"""`users`, `keys`, `clips` and `models`."""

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


@click.group()
def models() -> None:
    """List, import and export models."""


@models.command("list")
@pass_session
def list_models(session: Session) -> None:
    """List the models and their rates."""
    records = (card.to_json() for card in session.studio.models(say))
    session.emit_table(records, ("name", "scheme", "vocoder", "bps", "default"))


@models.command("import")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--name", help="What to call the model.  [default: its vocoder's name, or the name in its card]")
@click.option("--energy-min", type=Path, metavar="FILE", help="PriorGrad's energy_min_train.npy.")
@pass_session
def import_model(session: Session, source: Path, name: str | None, energy_min: Path | None) -> None:
    """Add a vocoder's checkpoint, or an exported model's folder, to your models.

    The checkpoints of lmnt's DiffWave and WaveGrad, SpeechBrain's DiffWave and PriorGrad are understood. No code in
    them is run.
    """
    card = session.studio.import_model(source, name=name, energy_min=energy_min)
    if card.vocoder == "priorgrad" and source.is_file() and not energy_min:
        say("Without --energy-min, silence is taken as the quietest frame. The noise may differ a little from theirs.")
    session.emit(card.to_json(), f"Imported {card.name}. Choose it with --model, or train from it with --from.")


@models.command("export")
@click.argument("model")
@click.argument("folder", type=click.Path(path_type=Path))
@pass_session
def export_model(session: Session, model: str, folder: Path) -> None:
    """Copy a model's card and weights into a new FOLDER. They hold no keys, users or clips."""
    card = session.studio.export_model(model, folder)
    session.emit(card.to_json() | {"folder": str(folder)}, f"Exported {card.name} to {folder}.")
