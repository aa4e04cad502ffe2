"""Users' tags: the bits that a mark carries."""

import hashlib
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studio.errors import WorkspaceError
from studio.workspace.database import Database
from studio.workspace.keys import Keys
from studio.workspace.ledger import Format
from studio.workspace.names import clean_id
from studio.workspace.users import Users

BLOCK_USERS = 8192
"""Deriving a million tags takes seconds, so each full block of them is stored for later processes."""
WORD_BITS = 64
Words = NDArray[np.uint64]
"""Tags of shape (words, users). The bytes of a column, in order, are `np.packbits` of one user's tag."""


class UserIds:
    """The IDs of the first `count` users, fetched when asked for: a search needs few of a million."""

    def __init__(self, database: Database, count: int) -> None:
        self._database = database
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> str:
        row = range(self._count)[index]
        return self.between(row, row + 1)[0]

    def between(self, start: int, stop: int) -> list[str]:
        query = "SELECT id FROM users WHERE number > ? AND number <= ? ORDER BY number"
        ids = [user_id for (user_id,) in self._database.rows(query, start, stop)]
        if len(ids) != stop - start or not all(isinstance(user_id, str) for user_id in ids):
            # Carrying on would pair every later tag with the wrong person.
            raise WorkspaceError(f"{self._database.path} is damaged or has had users deleted. Restore a backup.")
        return ids


@dataclass(frozen=True, eq=False)
class TagTable:
    """Column i of `words` begins with the tag of `ids[i]`."""

    ids: UserIds
    words: Words


def as_rows(words: Words) -> NDArray[np.uint8]:
    """(users, bytes)."""
    return words.T.copy().view(np.uint8)


def word_count(length: int) -> int:
    return -(-length // WORD_BITS)


class Tags:
    def __init__(self, database: Database, keys: Keys, users: Users) -> None:
        self._database = database
        self._keys = keys
        self._users = users
        self._words: dict[int, Words] = {}
        self._tables: dict[tuple[int, int], TagTable] = {}
        self._lock = threading.Lock()

    def of(self, user_id: str, key_version: int, length: int) -> NDArray[np.bool_]:
        """A tag of shape (length,). A shorter tag is a prefix of a longer one."""
        if self._database.is_export:
            column = self.table(key_version, length).words[:, [self._users.position(user_id)]]
        else:
            column = self._derive([clean_id(user_id)], key_version, word_count(length))
        return np.unpackbits(as_rows(column), count=length).astype(bool)

    def table(self, key_version: int, length: int) -> TagTable:
        """Every user's tag, revoked users' too. The same object comes back until someone is enrolled."""
        with self._lock:
            ids = UserIds(self._database, self._users.count())
            known = self._tables.get((key_version, length))
            if known is None or len(known.ids) != len(ids):
                words = self._extend(ids, key_version, word_count(length))
                known = self._tables[key_version, length] = TagTable(ids, words)
            return known

    def widest_tables(self, formats: Sequence[Format]) -> list[tuple[TagTable, int]]:
        """With each key version that `formats` use, a table long enough for all of them."""
        longest = {form.key_version: form.bps for form in sorted(formats, key=lambda form: form.bps)}
        return [(self.table(version, length), version) for version, length in longest.items()]

    def _extend(self, ids: UserIds, key_version: int, count: int) -> Words:
        """The first `count` words of every tag. Tables of all lengths share what has been loaded."""
        known = self._words.get(key_version, np.empty((0, 0), np.uint64))
        if known.shape[1] < len(ids) or len(known) < count:
            words = np.empty((max(count, len(known)), len(ids)), np.uint64)
            kept = known.shape[1] if len(known) >= count else 0
            words[: len(known), :kept] = known[:, :kept]
            for start in range(kept - kept % BLOCK_USERS, len(ids), BLOCK_USERS):
                stop = min(len(ids), start + BLOCK_USERS)
                words[:, start:stop] = self._block(ids, start, stop, key_version, len(words))
            words.flags.writeable = False
            known = self._words[key_version] = words
        return known[:count]

    def _block(self, ids: UserIds, start: int, stop: int, key_version: int, count: int) -> Words:
        if stop - start == BLOCK_USERS or self._database.is_export:
            query = "SELECT tags FROM tag_words WHERE key_version = ? AND block = ? AND word < ? ORDER BY word"
            stored = self._database.rows(query, key_version, start // BLOCK_USERS, count)
            if len(stored) == count:
                words = np.frombuffer(b"".join(tags for (tags,) in stored), np.uint64)
                return words.reshape(count, -1)[:, : stop - start]
        words = self._derive(ids.between(start, stop), key_version, count)
        if stop - start == BLOCK_USERS and not self._database.read_only:
            store_block(self._database, key_version, start // BLOCK_USERS, words)
        return words

    def _derive(self, ids: Iterable[str], key_version: int, count: int) -> Words:
        seeds = (self._keys.derive(key_version, "user tag", user_id) for user_id in ids)
        tags = b"".join(hashlib.shake_256(seed).digest(count * WORD_BITS // 8) for seed in seeds)
        return np.frombuffer(tags, np.uint64).reshape(-1, count).T


def store_block(database: Database, key_version: int, block: int, words: Words) -> None:
    rows = [(key_version, block, word, tags.tobytes()) for word, tags in enumerate(words)]
    with database.transaction(durable=False) as connection:
        connection.executemany("INSERT OR IGNORE INTO tag_words VALUES (?, ?, ?, ?)", rows)
