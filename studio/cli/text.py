"""Text for people at a terminal."""

import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import click

_MEASURED_ROWS = 5000


def printable(text: str) -> str:
    """Spell out control characters, with which a file name or a note could forge a line or drive the terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(letter)[1:-1] if _is_control(letter) else letter for letter in text)


def _is_control(letter: str) -> bool:
    return not letter.isprintable() and unicodedata.category(letter) != "Zs"


def say(message: str) -> None:
    """A message that is no result, and so goes to standard error."""
    click.echo(printable(message), err=True)


def width(text: str) -> int:
    """In terminal cells, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(letter) in "WF") - bool(unicodedata.combining(letter)) for letter in text
    )


def table_row(cells: Sequence[str], widths: Sequence[int]) -> str:
    return "  ".join(cell + " " * (room - width(cell)) for cell, room in zip(cells, widths, strict=True)).rstrip()


def print_table(records: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    """The first rows set the widths, so that a million need not be held."""
    rows = ([_cell(record[column]) for column in columns] for record in records)
    first = [[column.upper().replace("_", " ") for column in columns], *islice(rows, _MEASURED_ROWS)]
    widths = [max(map(width, cells)) for cells in zip(*first, strict=True)]
    sys.stdout.writelines(table_row(row, widths) + "\n" for row in chain(first, rows))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.1f}"
    return "" if value is None else printable(str(value))
