"""Opening the window."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from studio.cli.session import Session, pass_session


@click.command("open", hidden=True)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@pass_session
def open_files(session: Session, files: tuple[Path, ...]) -> None:
    """Open the window, and verify FILES in it."""
    run_window(session, files)


def run_window(session: Session, files: Sequence[Path] = (), *, demo: bool = False) -> None:
    from studio.gui.app import run

    sys.exit(run(files, session.workspace, session.device, demo=demo))
