"""The lines of a `sh` block, checked or run without a shell, so that torch is imported once."""

import os
import shlex
from pathlib import Path

import click
from click.testing import CliRunner

from studio.cli.main import trinimark

_PROGRAM = ("trinimark", "packaging/launch")


def commands(script):
    """The words of each line, with the variables that are set by the time it is reached."""
    for line in script.replace("\\\n", " ").splitlines():
        if words := shlex.split(os.path.expandvars(line), comments=True):
            yield words


def arguments(words):
    """What a line passes to `trinimark`, also through torchrun. None if it is for another program."""
    words = words[: words.index(">")] if ">" in words else words
    if words[0] == "torchrun" and "studio" in words:
        return words[words.index("studio") + 1 :]
    return words[1:] if words[0] in _PROGRAM else None


def check(args, command=trinimark):
    """Raises as click does for an unknown command or option, a missing value, or a wrong choice or number."""
    context = click.Context(command, help_option_names=["-h", "--help"])
    values, rest, given = command.make_parser(context).parse_args(list(args))
    for parameter in given:
        value = values[parameter.name]
        if isinstance(value, str) and isinstance(parameter.type, click.Choice | click.types.IntParamType):
            parameter.type.convert(value, parameter, context)
    if rest and isinstance(command, click.Group):
        _, below, rest = command.resolve_command(context, rest)
        check(rest, below)
    else:
        assert not rest, f"{command.name} takes no {rest}"


def run(script, monkeypatch):
    """Run `trinimark`, `export` and `printf`, and pass over other programs. Returns what a terminal would show."""
    shown = ""
    for words in commands(script):
        words, saved_as = (words[:-2], Path(words[-1])) if ">" in words else (words, None)
        if words[0] == "export":
            for setting in words[1:]:
                monkeypatch.setenv(*setting.split("=", 1))
        elif words[0] == "printf" and saved_as:
            saved_as.write_text(words[1].replace(r"\n", "\n"), "utf-8")
        elif words[0] in _PROGRAM:
            result = CliRunner().invoke(trinimark, words[1:], catch_exceptions=False)
            assert result.exit_code == 0, f"{shlex.join(words)}\n{result.output}"
            if saved_as:
                saved_as.write_text(result.stdout, "utf-8")
            shown += result.stderr if saved_as else result.output
    return shown
