import numpy as np
import pytest

from studio.errors import WorkspaceError
from studio.workspace.tags import as_rows
from studio.workspace.workspace import Workspace


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("studio.workspace.tags.BLOCK_USERS", 4)


def rows_match_their_users(workspace, length):
    table = workspace.tags.table(1, length)
    tags = np.unpackbits(as_rows(table.words), axis=1, count=length)
    return np.array_equal(tags, [workspace.tags.of(user, 1, length) for user in table.ids])


def test_a_tag_depends_on_user_and_version_and_extends_a_shorter_one(workspace):
    workspace.keys.rotate()
    tag = workspace.tags.of("alice", 1, 500)
    assert np.array_equal(tag[:100], workspace.tags.of(" alice", 1, 100))
    assert not np.array_equal(tag, workspace.tags.of("bob", 1, 500))
    assert not np.array_equal(tag, workspace.tags.of("alice", 2, 500))


@pytest.mark.parametrize("length", [100, 104, 500])
def test_the_table_grows_with_other_processes_users(workspace, length):
    first = workspace.tags.table(1, length)
    assert workspace.tags.table(1, length) is first
    with Workspace.open(workspace.path) as other:
        other.users.add(f"u{number}" for number in range(11))
        other.users.revoke("alice")
        assert rows_match_their_users(other, length)
    assert rows_match_their_users(workspace, length)
    assert (list(first.ids), len(workspace.tags.table(1, length).ids)) == (["alice", "bob"], 13)


def test_stored_blocks_serve_any_length(workspace):
    workspace.users.add(f"u{number}" for number in range(7))
    workspace.tags.table(1, 100)
    assert workspace.database.value("SELECT count(*) FROM tag_words") == 4
    with Workspace.open(workspace.path) as other:
        assert all(rows_match_their_users(other, length) for length in (32, 104, 500, 100))


def test_ids_index_like_a_list(workspace):
    ids = workspace.tags.table(1, 100).ids
    assert (ids[np.int64(1)], ids[-2], list(ids)) == ("bob", "alice", ["alice", "bob"])
    with pytest.raises(IndexError):
        ids[2]


def test_a_deleted_user_never_shifts_a_tag_onto_someone_else(workspace, tamper):
    tamper("DELETE FROM users WHERE id = 'alice'")
    with pytest.raises(WorkspaceError, match="deleted"):
        workspace.tags.table(1, 100)
