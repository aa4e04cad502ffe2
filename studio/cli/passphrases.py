"""Asking for passphrases. None is ever an option, which would show in the shell's history and to other users."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from studio.cli.text import printable, say

if TYPE_CHECKING:
    from studio.workspace.workspace import Workspace

SIGNING_VARIABLE = "TRINIMARK_SIGNING_PASSPHRASE"


def file_passphrase(*, new: bool) -> str:
    """For a backup or an export."""
    if passphrase := os.environ.get("TRINIMARK_PASSPHRASE"):
        return passphrase
    return _prompt("Passphrase", new) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


def signing_passphrase(
    workspace: Workspace, examiner: str, key_file: Path | None = None, *, renewing: bool = False
) -> str | None:
    """A person at a terminal always puts a kept key under a passphrase. A script may go without, and is warned."""
    from studio.reporting.signing import is_encrypted
    from studio.workspace.examiners import Examiners

    if key_file and not is_encrypted(key_file):
        return None
    if passphrase := os.environ.get(SIGNING_VARIABLE):
        return passphrase
    kept = None if key_file or renewing else Examiners(workspace).find(examiner)
    locked = bool(key_file or (kept and kept.has_passphrase))
    if sys.stdin.isatty():
        return _prompt(f"{'Passphrase' if locked else 'New passphrase'} for the signing key of {examiner}", not locked)
    if locked:
        raise click.UsageError(f"The signing key is under a passphrase. Set {SIGNING_VARIABLE}, or use a terminal.")
    say(
        f"Warning: the signing key of {examiner} has no passphrase, so anyone with this workspace can sign in that "
        f"name. Set {SIGNING_VARIABLE} to give it one."
    )
    return None


def _prompt(question: str, new: bool) -> str:
    return click.prompt(printable(question), hide_input=True, confirmation_prompt=new, err=True)
