"""A manifest: a CSV file that says who gets which clip. Imports no torch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from studio.csv_reader import CsvReader
from studio.errors import UsageError
from studio.workspace.names import clean_id

MAX_BYTES = 64_000_000
MAX_CLIPS = 100_000
_HEADINGS = {
    "user": ("user", "userid", "username", "recipient", "id"),
    "input": ("input", "inputfile", "source", "sourcefile", "file"),
    "output": ("output", "outputfile", "out"),
    "bps": ("bps",),
    "note": ("note",),
    "seed": ("seed",),
    "model": ("model",),
    "recipient": ("recipient",),
}
# A spreadsheet may add decimals. Three of them could as well be thousands.
_WHOLE_NUMBER = re.compile(r"([0-9]{1,18})(?:[.,]00?)?")
_THOUSANDS = re.compile(r"([1-9])[.,'\s]000")
_LONGEST_USER_IN_NAME = 48


@dataclass(frozen=True)
class Order:
    """One clip to issue and save."""

    line: int
    user: str
    input: Path
    output: Path
    bps: int | None
    note: str | None
    seed: int
    model: str | None


@dataclass(frozen=True)
class Defaults:
    """What an empty cell or a missing column stands for."""

    inputs: Sequence[Path] = ()
    bps: int | None = None
    note: str | None = None
    seed: int = 0
    model: str | None = None


def read_manifest(path: Path, out: Path | None, defaults: Defaults) -> list[Order]:
    """Relative inputs start from the manifest's folder, and so do outputs unless there is a folder `out`."""

    def orders(cells: dict[str, str], line: int) -> list[Order]:
        given = {field: text for field, cell in cells.items() if (text := cell.strip())}
        if any("\0" in text for text in given.values()):
            raise UsageError("It holds a null character. Remove it.")
        user = clean_id(cells["user"])
        if "recipient" in given and clean_id(given["recipient"]) != user:
            raise UsageError("Its user and its recipient differ. Rename the column that does not say whose clip it is.")
        inputs = [path.parent / given["input"]] if "input" in given else defaults.inputs
        if not inputs:
            raise UsageError('It names no input. Fill a column "input", or give one input for all rows.')
        bps = _number(given, "bps") if "bps" in given else defaults.bps
        seed = _number(given, "seed") if "seed" in given else defaults.seed
        choices = bps, given.get("note", defaults.note), seed, given.get("model", defaults.model)
        folder = out or path.parent
        return [Order(line, user, one, folder / given.get("output", _name(one, user)), *choices) for one in inputs]

    most_rows = MAX_CLIPS // max(1, len(defaults.inputs))
    return list(chain(*CsvReader("rows", _HEADINGS, orders, UsageError, MAX_BYTES, most_rows).read(path)))


def _number(cells: dict[str, str], field: str) -> int:
    if field == "bps" and (found := _THOUSANDS.fullmatch(cells[field])):  # No rate is under 10.
        return 1000 * int(found[1])
    if not (found := _WHOLE_NUMBER.fullmatch(cells[field])):
        raise UsageError(f"The {field} is {cells[field]!r}. Write a whole number in digits alone, such as 1000.")
    return int(found[1])


def _name(source: Path, user: str) -> str:
    """A user's ID may hold what a file's name cannot."""
    safe = re.sub(r"[^\w.@+-]+", "_", user)[:_LONGEST_USER_IN_NAME]
    return f"{source.stem}-{safe}.wav"
