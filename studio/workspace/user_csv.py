"""Reading a list of users from a CSV file."""

import re
from pathlib import Path

from studio.csv_reader import CsvReader
from studio.errors import WorkspaceError
from studio.workspace.users import NewUser, clean_user

MAX_BYTES = 256_000_000
MAX_USERS = 2_000_000
_HEADINGS = {"id": ("id", "userid", "user", "username"), "name": ("name", "fullname", "displayname")}
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+")


def read_users(path: Path) -> list[NewUser]:
    """Every row under a header with an `id` column and perhaps a `name` column, or an error that names the line."""
    return CsvReader("users", _HEADINGS, _user, WorkspaceError, MAX_BYTES, MAX_USERS).read(path)


def _user(cells: dict[str, str], line: int) -> NewUser:
    user = clean_user(cells["id"], cells.get("name", ""))
    if _ROUNDED_NUMBER.fullmatch(user.id):
        raise WorkspaceError(f"The ID {user.id!r} is a number that a spreadsheet has rounded. Format it as text.")
    if not any(map(str.isalnum, user.id)):
        raise WorkspaceError(f"{user.id!r} has no letter or digit, so it is hardly a user. Remove the row.")
    return user
