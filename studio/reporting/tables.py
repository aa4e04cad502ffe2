"""Results as CSV for a spreadsheet, or as JSON for a script."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from studio.files import whole_file, write_whole
from studio.reporting.timeline import lane_name, lines
from studio.tracing.result import Segment, Verification
from studio.tracing.timeline import edits, unmarked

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
    "edits",
    "duration_s",
    "format",
    "damage",
    "sha256",
    "ledger_date",
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_json(result: Verification) -> dict[str, Any]:
    """The result's fields, and what its timeline shows between the spans."""
    between = {"unmarked": list(map(asdict, unmarked(result))), "edits": list(map(asdict, edits(result)))}
    return result.to_json() | between


def write_csv(results: Sequence[Verification], path: Path, overwrite: bool = False) -> None:
    """One row a file."""
    records = (result.to_json() | _lists_as_text(result) for result in results)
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
    write_whole(path, (json.dumps(list(map(as_json, results)), indent=2) + "\n").encode(), overwrite=overwrite)


def _lists_as_text(result: Verification) -> dict[str, str]:
    return {
        "users": "; ".join(result.users),
        "segments": "; ".join(_describe(result, segment) for segment in result.segments),
        "edits": "; ".join(f"{line.start_s:.1f} s: {line.text}" for line in lines(result) if line.is_edit),
    }


def _describe(result: Verification, segment: Segment) -> str:
    place = [f"{segment.start_s:.1f}-{segment.end_s:.1f} s", lane_name(result, segment.track, segment.channel)]
    span = f"{', '.join(filter(None, place))}: {segment.verdict}"
    return f"{span} ({segment.user})" if segment.user else span


def _inert(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
