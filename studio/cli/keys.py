"""`keys`."""

from dataclasses import asdict

import click

from studio.cli.session import Session, pass_session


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
