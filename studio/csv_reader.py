"""Reading a table as a spreadsheet saves it: any delimiter, a title above the header, empty rows, any heading case."""

import csv
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from studio.errors import StudioError

_HEADER_WITHIN_ROWS = 30
_MAX_LINE_CHARACTERS = 1_000_000
_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class _Header:
    delimiter: str
    row: int
    width: int
    columns: dict[str, int]
    repeated: list[str]


@dataclass(frozen=True)
class CsvReader[Row]:
    """For one kind of CSV file."""

    plural_noun: str
    headings: Mapping[str, tuple[str, ...]]
    """Each field's headings, without case, spaces or punctuation, the preferred first. The first field is required."""
    parse: Callable[[dict[str, str], int], Row]
    """From the cells of the fields that the file has, and the line's number."""
    error: type[StudioError]
    max_bytes: int
    max_rows: int

    def read(self, path: Path) -> list[Row]:
        """Every row, or an error that names the line."""
        try:
            if path.stat().st_size > self.max_bytes:
                raise self.error(f"{path} is larger than {self.max_bytes // 10**6} MB. Give it in parts.")
            with path.open(encoding="utf-8-sig", newline="") as file:
                lines, header = self._count_lines(file, path), self._find_header(file, path)
                if lines - header.row - 1 > self.max_rows:
                    raise self.error(f"{path} has more than {self.max_rows:,} lines. Give it in parts.")
                rows = list(self._rows(file, header, path))
        except OSError as error:
            raise self.error(f"Cannot read {path}: {error.strerror or error}.") from error
        except UnicodeDecodeError as error:
            raise self.error(f'{path} is not UTF-8 text. Save it again as "CSV UTF-8".') from error
        except csv.Error as error:
            raise self.error(f'{path} is not a CSV file ({error}). Save it again as "CSV UTF-8".') from error
        if not rows:
            raise self.error(f"{path} has no {self.plural_noun} under its header.")
        return rows

    def _count_lines(self, file: TextIO, path: Path) -> int:
        """Up to just past the limit. Ten times as quick as parsing, which needs gigabytes for a long line of commas."""
        lines, number = iter(partial(file.readline, _MAX_LINE_CHARACTERS + 1), ""), 0
        for number, line in enumerate(islice(lines, _HEADER_WITHIN_ROWS + self.max_rows + 1), 1):
            if len(line) > _MAX_LINE_CHARACTERS:
                raise self.error(f"{path}, line {number}: It is longer than {_MAX_LINE_CHARACTERS:,} characters.")
        return number

    def _find_header(self, file: TextIO, path: Path) -> _Header:
        required, candidates = next(iter(self.headings)), []
        for delimiter in _DELIMITERS:
            file.seek(0)
            rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            for number, row in enumerate(islice(rows, _HEADER_WITHIN_ROWS)):
                if required in (header := self._as_header(delimiter, number, row)).columns:
                    candidates.append(header)
        if not candidates:
            raise self.error(
                f'{path} has no header row with the column "{required}". '
                f"Add one above the {self.plural_noun}, such as: {','.join(islice(self.headings, 3))}"
            )
        # This tells the real header from a title that happens to read "User".
        header = max(candidates, key=lambda candidate: (len(candidate.columns), candidate.width))
        if header.repeated:
            raise self.error(f'{path} has more than one "{header.repeated[0]}" column. Rename all but one.')
        return header

    def _as_header(self, delimiter: str, number: int, row: list[str]) -> _Header:
        cells = ["".join(filter(str.isalnum, cell.casefold())) for cell in row]
        found = {field: [name for name in names if name in cells] for field, names in self.headings.items()}
        columns = {field: cells.index(names[0]) for field, names in found.items() if names}
        repeated = [name for names in found.values() for name in names if cells.count(name) > 1]
        return _Header(delimiter, number, len(cells), columns, repeated)

    def _rows(self, file: TextIO, header: _Header, path: Path) -> Iterator[Row]:
        file.seek(0)
        # Strict, because otherwise one unclosed quote silently swallows the rows after it.
        rows = csv.reader(file, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        line = 1
        try:
            headings = next(islice(rows, header.row, None))
            line = rows.line_num + 1
            for row in rows:
                if "".join(row[header.width :]).strip():
                    raise self.error(f"It has more cells than the header. Quote any that holds {header.delimiter!r}.")
                if "".join(row).strip() and row != headings:
                    cells = {field: row[at] if at < len(row) else "" for field, at in header.columns.items()}
                    yield self.parse(cells, line)
                line = rows.line_num + 1
        except StudioError as error:
            raise self.error(f"{path}, line {line}: {error}") from error
        except csv.Error as error:
            raise self.error(f"{path}, line {line}: A quote is unclosed or misplaced ({error}).") from error
