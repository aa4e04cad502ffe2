"""The registry of users."""

import json
import sqlite3
import unicodedata
from array import array
from collections.abc import Iterable
from dataclasses import dataclass

from studio.errors import WorkspaceError
from studio.workspace.audit import AuditLog
from studio.workspace.database import Database, now
from studio.workspace.names import CONTROL_CHARACTER, clean_id, clean_name

_IDS_PER_AUDIT_ENTRY = 1000
_SEARCHED_AT_ONCE = 20_000
"""Parsing a million matches in one call would hold the interpreter, and so stall the window."""
_SELECT = "SELECT id, name, added_at, revoked_at FROM users"


@dataclass(frozen=True, slots=True)
class NewUser:
    id: str
    name: str = ""


@dataclass(frozen=True, slots=True)
class User:
    id: str
    name: str
    added_at: str
    revoked_at: str | None


def clean_user(user_id: str, name: str = "") -> NewUser:
    return NewUser(clean_id(user_id), clean_name(name))


def _search_form(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _distinct(users: Iterable[str | NewUser]) -> dict[str, str]:
    """Names by cleaned ID. A repeated ID is one user, unless its names say that two people are meant."""
    names: dict[str, str] = {}
    for given in users:
        user = clean_user(given) if isinstance(given, str) else clean_user(given.id, given.name)
        earlier = names.get(user.id, "")
        if earlier and user.name and earlier != user.name:
            raise WorkspaceError(
                f"The ID {user.id!r} is given to both {earlier!r} and {user.name!r}. Give each an ID of their own."
            )
        names[user.id] = earlier or user.name
    return names


class Users:
    """Users in the order of their enrolment. None is ever deleted, because their clips must still trace."""

    def __init__(self, database: Database, audit: AuditLog) -> None:
        self._database = database
        self._audit = audit
        self._last_search: tuple[tuple[str, int], array[int]] = (("", 0), array("i"))

    def add(self, ids: Iterable[str | NewUser], *, skip_enrolled: bool = False) -> list[User]:
        """Enrol all or none, and return those enrolled.

        An ID that is taken is an error. With `skip_enrolled` it is passed over instead, unless it comes with
        another name, so that a list that has grown can be imported again.
        """
        self._database.refuse_in_export("enrol users")
        names = _distinct(ids)
        added_at = now()
        with self._database.transaction() as connection:
            taken = connection.execute(
                "SELECT users.id, name FROM json_each(?) JOIN users ON users.id = value", (json.dumps(list(names)),)
            )
            for user_id, name in taken.fetchall():
                if not skip_enrolled or names.pop(user_id) not in ("", name):
                    known_as = f" under the name {name!r}" if name else " without a name" if skip_enrolled else ""
                    raise WorkspaceError(f"{user_id!r} is already enrolled{known_as}. Choose another ID.")
            connection.executemany(
                "INSERT INTO users (id, name, added_at, search_text) VALUES (?, ?, ?, ?)",
                ((user_id, name, added_at, _search_form(f"{user_id}\n{name}")) for user_id, name in names.items()),
            )
            added = list(names)
            for start in range(0, len(added), _IDS_PER_AUDIT_ENTRY):
                self._audit.append_within(connection, "enrol", {"users": added[start : start + _IDS_PER_AUDIT_ENTRY]})
        return [User(user_id, name, added_at, None) for user_id, name in names.items()]

    def get(self, id: str) -> User:
        with self._database.connection() as connection:
            return _find(connection, id)

    def position(self, id: str) -> int:
        """In the order of enrolment, from 0."""
        return self._database.value("SELECT number - 1 FROM users WHERE id = ?", self.get(id).id)

    def active(self, id: str) -> User:
        """The user, if they may be issued a clip."""
        self._database.refuse_in_export("issue clips")
        self._database.refuse_read_only("issue clips")
        with self._database.connection() as connection:
            return find_active(connection, id)

    def revoke(self, id: str) -> User:
        """Issue no more clips to this user. Their old clips still trace. Revoking again changes nothing."""
        self._database.refuse_in_export("revoke users")
        with self._database.transaction() as connection:
            user = _find(connection, id)
            if user.revoked_at is None:
                connection.execute("UPDATE users SET revoked_at = ? WHERE id = ?", (now(), user.id))
                self._audit.append_within(connection, "revoke", {"user": user.id})
            return _find(connection, id)

    def count(self, search: str = "") -> int:
        """How many users, revoked ones too, have `search` in their ID or name, in any case."""
        if search.strip():
            return len(self._matches(search))
        return self._database.value("SELECT coalesce(max(number), 0) FROM users")

    def page(self, search: str = "", offset: int = 0, limit: int = 100) -> list[User]:
        if search.strip():
            numbers = json.dumps(self._matches(search)[offset : offset + limit].tolist())
            query = f"{_SELECT} WHERE number IN (SELECT value FROM json_each(?)) ORDER BY number"
            rows = self._database.rows(query, numbers)
        else:
            rows = self._database.rows(f"{_SELECT} WHERE number > ? ORDER BY number LIMIT ?", offset, limit)
        return [User(*row) for row in rows]

    def _matches(self, search: str) -> array[int]:
        """The numbers of the matching users. The last answer is kept, so paging through it scans the table once."""
        text = CONTROL_CHARACTER.sub(" ", _search_form(search.strip()))
        request = (text, self.count())
        last_request, numbers = self._last_search
        if request != last_request:
            query = "SELECT json_group_array(number) FROM users WHERE number BETWEEN ? AND ? AND instr(search_text, ?)"
            numbers = array("i")
            for first in range(1, request[1] + 1, _SEARCHED_AT_ONCE):
                found = self._database.value(query, first, first + _SEARCHED_AT_ONCE - 1, text)
                numbers.extend(sorted(json.loads(found)))
            self._last_search = (request, numbers)
        return numbers


def _find(connection: sqlite3.Connection, text: str) -> User:
    user_id = clean_id(text)
    row = connection.execute(f"{_SELECT} WHERE id = ?", (user_id,)).fetchone()
    if row is None:
        raise WorkspaceError(f"There is no user {user_id!r}. Check the spelling and the case, or add the user first.")
    return User(*row)


def find_active(connection: sqlite3.Connection, text: str) -> User:
    user = _find(connection, text)
    if user.revoked_at is not None:
        raise WorkspaceError(
            f"{user.id!r} was revoked on {user.revoked_at[:10]} and gets no new clips. Choose another user."
        )
    return user
