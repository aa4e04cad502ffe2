"""`report`."""

from dataclasses import asdict
from pathlib import Path

import click

from studio.cli.options import KEY_FILE
from studio.cli.passphrases import signing_passphrase
from studio.cli.session import Session, pass_session
from studio.cli.text import say


@click.group()
def report() -> None:
    """Check the signed reports that `verify --report` writes."""


@report.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--public-key", type=KEY_FILE, help="The examiner's public key, from `report key`.")
@pass_session
def check(session: Session, file: Path, public_key: Path | None) -> None:
    """Check that a report is as it was signed.

    FILE is the PDF or the JSON beside it. No workspace is needed.
    """
    checked = session.studio.check_report(file, public_key)
    session.emit(
        {"file": str(file)} | asdict(checked),
        f"{file} is unchanged since it was signed{' with the given key' if checked.signer_confirmed else ''}.",
        f"Case:      {checked.case}",
        f"Examiner:  {checked.examiner}",
        f"Written:   {checked.created_at}",
        f"Key:       {checked.public_key}",
    )
    if not checked.signer_confirmed:
        say("The signer is not confirmed: anyone can sign with a key of their own. Add the examiner's --public-key.")


@report.command()
@click.argument("examiner")
@click.option("--renew", is_flag=True, help="First replace the key, as when it is exposed or its passphrase is lost.")
@pass_session
def key(session: Session, examiner: str, renew: bool) -> None:
    """Print an examiner's public key, to hand to whoever will check their reports.

    The key is made on first use, under a passphrase from TRINIMARK_SIGNING_PASSPHRASE or a prompt.
    """
    from studio.reporting.signing import public_hex, public_pem
    from studio.workspace.examiners import Examiners

    workspace = session.studio.workspace
    examiners = Examiners(workspace)
    if not renew and (kept := examiners.find(examiner)):
        public = kept.public_key
    else:
        make = examiners.renew if renew else examiners.signing_key
        public = make(examiner, signing_passphrase(workspace, examiner, renewing=renew)).public_key()
    pem = public_pem(public)
    session.emit({"examiner": examiner, "public_key": public_hex(public), "pem": pem}, *pem.splitlines())
