"""Users' tags: the bits that a mark carries."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import NDArray

from studio.errors import WorkspaceError
from studio.workspace.database import Database
from studio.workspace.keys import Keys
from studio.workspace.users import Users, clean_id

BLOCK_USERS = 8192
"""Deriving a million tags takes seconds, so each full block of them is stored for later processes."""


class UserIds(Sequence[str]):
    """The IDs of the first `count` users, fetched when asked for: a search needs few of a million."""

    def __init__(self, database: Database, count: int) -> None:
        self._database = database
        self._count = count

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        chosen = range(self._count)[index]
        if isinstance(chosen, int):
            return self.between(chosen, chosen + 1)[0]
        return self.between(chosen.start, chosen.stop) if chosen.step == 1 else [self[row] for row in chosen]

    def __iter__(self) -> Iterator[str]:
        for start in range(0, self._count, BLOCK_USERS):
            yield from self[start : start + BLOCK_USERS]

    def between(self, start: int, stop: int) -> list[str]:
        query = "SELECT id FROM users WHERE number > ? AND number <= ? ORDER BY number"
        ids = [user_id for (user_id,) in self._database.rows(query, start, stop)]
        if len(ids) < stop - start:
            # Carrying on would pair every later tag with the wrong person.
            raise WorkspaceError(f"Users have been deleted from {self._database.path}. Restore a backup.")
        return ids


@dataclass(frozen=True, eq=False)
class TagTable:
    """Row i of `packed`, of shape (users, ceil(length / 8)) and read-only, is `np.packbits` of the tag of `ids[i]`."""

    ids: Sequence[str]
    packed: NDArray[np.uint8]


class Tags:
    def __init__(self, database: Database, keys: Keys, users: Users) -> None:
        self._database = database
        self._keys = keys
        self._users = users
        self._tables: dict[tuple[int, int], TagTable] = {}
        self._lock = threading.Lock()

    def of(self, user_id: str, key_version: int, length: int) -> NDArray[np.bool_]:
        """A tag of shape (length,). A shorter tag is a prefix of a longer one."""
        packed = self._derive([clean_id(user_id)], key_version, _width(length))
        return np.unpackbits(np.frombuffer(packed, np.uint8), count=length).astype(bool)

    def table(self, key_version: int, length: int) -> TagTable:
        """Every user's tag, revoked users' too. The same object comes back until someone is enrolled."""
        with self._lock:
            ids = UserIds(self._database, self._users.count())
            known = self._tables.get((key_version, length))
            if known is None or len(known.ids) != len(ids):
                known = self._tables[key_version, length] = self._extend(known, ids, key_version, length)
            return known

    def _extend(self, known: TagTable | None, ids: UserIds, key_version: int, length: int) -> TagTable:
        width = _width(length)
        packed = np.empty((len(ids), width), np.uint8)
        start = 0
        if known is not None:
            start = len(known.ids)
            packed[:start] = known.packed
        while start < len(ids):
            stop = min(len(ids), start - start % BLOCK_USERS + BLOCK_USERS)
            if stop - start == BLOCK_USERS:
                tags = self._stored_block(ids, start // BLOCK_USERS, key_version, width)
            else:
                tags = self._derive(ids.between(start, stop), key_version, width)
            packed[start:stop] = np.frombuffer(tags, np.uint8).reshape(-1, width)
            start = stop
        packed[:, -1] &= (0xFF << (-length % 8)) & 0xFF
        packed.flags.writeable = False
        return TagTable(ids, packed)

    def _stored_block(self, ids: UserIds, block: int, key_version: int, width: int) -> bytes:
        place = (key_version, width, block)
        query = "SELECT tags FROM tag_blocks WHERE key_version = ? AND width = ? AND block = ?"
        tags = self._database.value(query, *place)
        if tags is None:
            tags = self._derive(ids.between(block * BLOCK_USERS, (block + 1) * BLOCK_USERS), key_version, width)
            with self._database.transaction(durable=False) as connection:
                connection.execute("INSERT OR IGNORE INTO tag_blocks VALUES (?, ?, ?, ?)", (*place, tags))
        return tags

    def _derive(self, ids: Iterable[str], key_version: int, width: int) -> bytes:
        seeds = (self._keys.derive(key_version, "user tag", user_id) for user_id in ids)
        return b"".join(hashlib.shake_256(seed).digest(width) for seed in seeds)


def _width(length: int) -> int:
    return -(-length // 8)
