"""The entry point of `trinimark`."""

import atexit
import gc
import io
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import click

from studio.cli.attack import attack
from studio.cli.audit import audit
from studio.cli.bench import bench
from studio.cli.clips import clips
from studio.cli.demo import demo
from studio.cli.issue import mark, synth
from studio.cli.keys import keys
from studio.cli.models import models
from studio.cli.report import report
from studio.cli.session import Session, add_session_options, pass_session
from studio.cli.text import printable, say
from studio.cli.trace import extract, verify
from studio.cli.train import train
from studio.cli.users import users
from studio.cli.window import open_files, run_window
from studio.cli.workspace import workspace
from studio.errors import StudioError, UsageError
from studio.paths import APP_NAME

COMMANDS = (
    demo,
    users,
    synth,
    mark,
    attack,
    verify,
    extract,
    train,
    bench,
    models,
    clips,
    keys,
    workspace,
    report,
    audit,
    open_files,
)


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of use, not of the alphabet."""
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """A first word that looks like a file opens the window; any other is a command, if perhaps a misspelt one."""
        word = args[0]
        if word not in self.commands and (not word.replace("-", "").isalnum() or Path(word).exists()):
            args = [str(open_files.name), *args]
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # As after `| head`; click ends quietly.
        except MemoryError as error:
            raise click.ClickException(
                "There is not enough memory. Close other programs, or split the input."
            ) from error
        except (StudioError, OSError) as error:
            failure = click.UsageError if isinstance(error, UsageError) else click.ClickException
            raise failure(printable(str(error))) from error


@click.group(
    cls=_Program,
    commands=COMMANDS,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND | FILE...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name=APP_NAME, prog_name="TriniMark Studio")
@pass_session
def trinimark(session: Session) -> None:
    """Synthesize watermarked speech, and trace any copy to its user.

    With no command, the window opens and verifies any FILE given. New here? Try `trinimark demo`.
    """
    if click.get_current_context().invoked_subcommand is None:
        run_window(session)


add_session_options(trinimark)


def _skip_last_sweep() -> None:
    """Freeing every object takes up to a second. But Triton, which training loads, lists those left as leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    # Importing Qt or torch makes objects by the hundred thousand, which the collector would keep walking.
    gc.set_threshold(10_000)
    atexit.register(_skip_last_sweep)
    # NumPy's products are all small here, and each of its threads would reserve 80 MB. Torch has its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks should not end a batch.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_: say(f"Warning: {message}")
    trinimark(prog_name="trinimark")
