"""Results as CSV for a spreadsheet, or as JSON for a script."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from studio.files import whole_file
from studio.tracing.result import Segment, Verification

COLUMNS = (
    "file",
    "verdict",
    "users",
    "reason",
    "log10_p",
    "hypotheses",
    "limit",
    "acc",
    "model",
    "bps",
    "key_version",
    "clip_id",
    "origin",
    "issued_at",
    "note",
    "segments",
    "duration_s",
    "format",
    "damage",
    "sha256",
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_csv(results: Sequence[Verification], path: Path, overwrite: bool = False) -> None:
    """One row a file."""
    records = (
        result.to_json() | {"users": "; ".join(result.users), "segments": "; ".join(map(_describe, result.segments))}
        for result in results
    )
    write_rows(COLUMNS, ([fields[column] for column in COLUMNS] for fields in records), path, overwrite)


def write_rows(columns: Sequence[str], rows: Iterable[Iterable[object]], path: Path, overwrite: bool) -> None:
    """In UTF-8, with the byte-order mark that makes Excel read it as such."""
    with (
        whole_file(path, overwrite=overwrite) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        # Quoted text stays one cell in a spreadsheet that is set to split at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows(map(_inert, row) for row in rows)


def write_json(results: Sequence[Verification], path: Path, overwrite: bool = False) -> None:
    """A list of the objects that `trinimark verify --json` prints."""
    with whole_file(path, overwrite=overwrite) as draft:
        draft.write_text(json.dumps([result.to_json() for result in results], indent=2) + "\n", encoding="ascii")


def _describe(segment: Segment) -> str:
    span = f"{segment.start_s:.1f}-{segment.end_s:.1f} s, channel {segment.channel}: {segment.verdict}"
    return f"{span} ({segment.user})" if segment.user else span


def _inert(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
