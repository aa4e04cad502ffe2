"""`workspace` and `audit`."""

import os
import sys
from pathlib import Path

import click

from studio.cli.batch import check_outputs, overwrite_option
from studio.cli.session import Session, pass_session


@click.group()
def workspace() -> None:
    """Back up and restore the key, users, ledger and audit log.

    The passphrase comes from TRINIMARK_PASSPHRASE, from a pipe, or from a prompt.
    """


@workspace.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@overwrite_option
@pass_session
def backup(session: Session, file: Path, overwrite: bool) -> None:
    """Save the whole workspace as one encrypted file."""
    from studio.workspace.backup import write_backup

    check_outputs([file], [], overwrite)
    source = session.studio.workspace
    write_backup(source, file, _passphrase(confirm=True), overwrite=overwrite)
    line = f"Saved {file}. Keep the passphrase safe: nothing else opens it."
    session.emit({"workspace": str(source.path), "file": str(file)}, line)


@workspace.command()
@click.argument("file", type=click.Path(path_type=Path))
@pass_session
def restore(session: Session, file: Path) -> None:
    """Unpack a backup as the workspace, which must not exist yet."""
    from studio.workspace.backup import restore_backup

    destination = session.studio.path
    restore_backup(file, destination, _passphrase(confirm=False))
    session.emit({"workspace": str(destination), "file": str(file)}, f"Restored the workspace into {destination}.")


def _passphrase(*, confirm: bool) -> str:
    """Never an option, which would show in the shell's history and to other users of the machine."""
    if passphrase := os.environ.get("TRINIMARK_PASSPHRASE"):
        return passphrase
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return click.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True)


@click.group()
def audit() -> None:
    """Check the log of everything done in the workspace."""


@audit.command()
@pass_session
def check(session: Session) -> None:
    """Check that no entry of the audit log was changed or removed."""
    entries = session.studio.workspace.audit.check()
    session.emit({"entries": entries}, f"The audit log is whole: {entries:,} entries.")
