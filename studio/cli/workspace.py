"""`workspace`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from studio.cli.options import FILE, overwrite_option
from studio.cli.passphrases import file_passphrase
from studio.cli.session import Session, pass_session
from studio.cli.text import say
from studio.outputs import check_outputs

if TYPE_CHECKING:
    from studio.workspace.summary import Summary


@click.group()
def workspace() -> None:
    """Back up, export and restore the key, users, ledger and audit log.

    The passphrase comes from TRINIMARK_PASSPHRASE, from a pipe, or from a prompt.
    """


@workspace.command()
@pass_session
def show(session: Session) -> None:
    """Say which workspace this is, and what it holds."""
    _emit_summary(session, session.studio.summary(), {})


@workspace.command()
@click.argument("file", type=FILE)
@overwrite_option
@pass_session
def backup(session: Session, file: Path, overwrite: bool) -> None:
    """Save the whole workspace as one encrypted file."""
    check_outputs([file], [], overwrite)
    source = session.studio.workspace.path
    session.studio.backup(file, file_passphrase(new=True), overwrite=overwrite)
    line = f"Saved {file}. Keep the passphrase safe: nothing else opens it."
    session.emit({"workspace": str(source), "file": str(file)}, line)


@workspace.command()
@click.argument("file", type=FILE)
@overwrite_option
@pass_session
def export(session: Session, file: Path, overwrite: bool) -> None:
    """Save a verify-only copy for an analyst: encrypted, signed and dated.

    It traces the clips issued so far and cannot issue. The analyst opens it with `workspace restore`. Its keys read
    marks, and a programmer could also forge or erase marks with them, so give it only to someone you trust.
    """
    check_outputs([file], [], overwrite)
    session.studio.workspace.database.refuse_in_export("make exports")  # Before a passphrase is asked for.
    stamp = session.studio.export(file, file_passphrase(new=True), overwrite=overwrite)
    session.emit(
        {"workspace": str(session.studio.path), "file": str(file)} | asdict(stamp),
        f"Saved {file}, with the ledger of {stamp.exported_at}.",
        f"Send the passphrase and this signer by another route than the file: {stamp.signer}",
    )


@workspace.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--signer", metavar="KEY", help="Refuse an export unless this key, from its maker, signed it.")
@pass_session
def restore(session: Session, file: Path, signer: str | None) -> None:
    """Make the workspace from a backup or an export, or update it from a newer export.

    A backup never replaces a workspace. An update keeps this workspace's audit log and examiners' keys.
    """
    is_new = not session.studio.has_workspace
    summary = session.studio.restore(file, file_passphrase(new=False), signer=signer)
    _emit_summary(session, summary, {"file": str(file)}, f"{'Restored' if is_new else 'Up to date'} from {file}.")
    if is_new and summary.verify_only and not signer:
        say("Ask the export's maker whether this signer is theirs. Later exports must have the same one.")


def _emit_summary(session: Session, summary: Summary, fields: dict[str, str], *lines: str) -> None:
    session.emit(
        {"workspace": str(session.studio.path)} | fields | asdict(summary),
        *lines,
        f"Workspace:      {session.studio.path}{' (verify-only export)' * summary.verify_only}",
        f"ID:             {summary.workspace_id}",
        f"Ledger date:    {summary.ledger_date}",
        f"Users, clips:   {summary.users:,} and {summary.clips:,}",
        f"Key version:    {summary.key_version}",
        f"Export signer:  {summary.export_signer}",
    )
