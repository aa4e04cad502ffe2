"""Reading a list of users as a spreadsheet saves it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from studio.errors import WorkspaceError
from studio.workspace.users import NewUser, clean_user

MAX_BYTES = 256_000_000
MAX_USERS = 2_000_000
_HEADER_WITHIN_ROWS = 30
_DELIMITERS = ",;\t|"
# Headings without case, spaces or punctuation. Where a file has several, the earliest here is used.
_ID_HEADINGS = ("id", "userid", "user", "username")
_NAME_HEADINGS = ("name", "fullname", "displayname")
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")


@dataclass(frozen=True)
class _Header:
    delimiter: str
    row: int
    headings: list[str]

    def column(self, wanted: tuple[str, ...]) -> int | None:
        return next((self.headings.index(heading) for heading in wanted if heading in self.headings), None)

    @property
    def merit(self) -> tuple[bool, int]:
        """Tells the real header from a title that happens to read "User"."""
        return self.column(_NAME_HEADINGS) is not None, len(self.headings)


def read_users(path: Path) -> list[NewUser]:
    """Every row under a header with an `id` column and perhaps a `name` column, or an error that names the line."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise WorkspaceError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Import it in parts.")
        with path.open(encoding="utf-8-sig", newline="") as file:
            users = list(islice(_users(file, _find_header(file, path), path), MAX_USERS + 1))
    except OSError as error:
        raise WorkspaceError(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise WorkspaceError(f'{path} is not UTF-8 text. Save it again as "CSV UTF-8".') from error
    except csv.Error as error:
        raise WorkspaceError(f'{path} is not a CSV file ({error}). Save it again as "CSV UTF-8".') from error
    if not users:
        raise WorkspaceError(f"{path} has no users under its header.")
    if len(users) > MAX_USERS:
        raise WorkspaceError(f"{path} has more than {MAX_USERS:,} users. Import it in parts.")
    return users


def _heading(cell: str) -> str:
    return "".join(filter(str.isalnum, cell.casefold()))


def _find_header(file: TextIO, path: Path) -> _Header:
    candidates = []
    for delimiter in _DELIMITERS:
        file.seek(0)
        rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        for number, row in enumerate(islice(rows, _HEADER_WITHIN_ROWS)):
            header = _Header(delimiter, number, [_heading(cell) for cell in row])
            if header.column(_ID_HEADINGS) is not None:
                candidates.append(header)
    if not candidates:
        raise WorkspaceError(f'{path} has no header row with an "id" column. Add one above the users, such as: id,name')
    header = max(candidates, key=lambda candidate: candidate.merit)
    for heading in _ID_HEADINGS + _NAME_HEADINGS:
        if header.headings.count(heading) > 1:
            raise WorkspaceError(f'{path} has more than one "{heading}" column. Rename all but one.')
    return header


def _users(file: TextIO, header: _Header, path: Path) -> Iterator[NewUser]:
    file.seek(0)
    # Strict, because otherwise one unclosed quote silently swallows the rows after it.
    rows = csv.reader(file, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    id_column, name_column = header.column(_ID_HEADINGS), header.column(_NAME_HEADINGS)
    line = 1
    try:
        headings = next(islice(rows, header.row, None))
        line = rows.line_num + 1
        for row in rows:
            if "".join(row[len(headings) :]).strip():
                raise WorkspaceError(f"It has more cells than the header. Quote any that holds {header.delimiter!r}.")
            if "".join(row).strip() and row != headings:
                yield _user(_cell(row, id_column), _cell(row, name_column))
            line = rows.line_num + 1
    except WorkspaceError as error:
        raise WorkspaceError(f"{path}, line {line}: {error}") from error
    except csv.Error as error:
        raise WorkspaceError(f"{path}, line {line}: A quote is unclosed or misplaced ({error}).") from error


def _cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _user(user_id: str, name: str) -> NewUser:
    user = clean_user(user_id, name)
    if _ROUNDED_NUMBER.fullmatch(user.id):
        raise WorkspaceError(f"The ID {user.id!r} is a number that a spreadsheet has rounded. Format it as text.")
    if not any(map(str.isalnum, user.id)):
        raise WorkspaceError(f"{user.id!r} has no letter or digit, so it is hardly a user. Remove the row.")
    return user
