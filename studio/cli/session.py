"""The options that every command takes, and the studio that they open."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from studio.cli.text import print_table, printable

if TYPE_CHECKING:
    from studio.api import Studio


@dataclass
class Session:
    workspace: Path | None = None
    device: str | None = None
    json: bool = False

    @cached_property
    def studio(self) -> Studio:
        """Opened on first use, and closed when the command ends."""
        from studio.api import Studio

        return click.get_current_context().with_resource(Studio.open(self.workspace, device=self.device))

    def emit(self, fields: Mapping[str, Any], *lines: str) -> None:
        """Print one result: `fields` with --json, and otherwise `lines`."""
        for line in [json.dumps(fields)] if self.json else map(printable, lines):
            click.echo(line)

    def emit_table(self, records: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
        """Print every field of each record with --json, and otherwise a table of `columns`."""
        if self.json:
            sys.stdout.writelines(json.dumps(record) + "\n" for record in records)
        else:
            print_table(records, columns)


pass_session = click.make_pass_decorator(Session, ensure=True)


def add_session_options(command: click.Command) -> None:
    """Let a command and all below it take the options, so that they may stand anywhere in a call."""
    options: dict[str, dict[str, Any]] = {
        "--workspace": {
            "type": click.Path(file_okay=False, path_type=Path),
            "metavar": "FOLDER",
            "help": "The workspace.  [default: TRINIMARK_HOME, or the user data folder]",
        },
        "--device": {"metavar": "NAME", "help": "cpu, cuda, cuda:1 or mps.  [default: the GPU, if any]"},
        "--json": {"is_flag": True, "help": "Print one JSON object a line."},
    }
    for flag, settings in options.items():
        command.params.append(click.Option([flag], expose_value=False, callback=_remember, **settings))
    if isinstance(command, click.Group):
        for below in command.commands.values():
            add_session_options(below)


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    session = context.ensure_object(Session)
    if value:
        setattr(session, str(option.name), value)
