import hashlib
import hmac

import numpy as np
import pytest

from studio.errors import WorkspaceError
from studio.workspace.secret import read_key_file
from studio.workspace.workspace import KEY_FILE, Workspace


@pytest.fixture
def known(tmp_path, monkeypatch):
    """A workspace whose key file and salt are both the bytes 0 to 31."""
    monkeypatch.setattr("secrets.token_bytes", lambda count: bytes(range(count)))
    with Workspace.open(tmp_path, create=True) as workspace:
        yield workspace


def test_derivation_follows_its_definition(known):
    secret = bytes(range(32))
    key = hmac.digest(secret, b"\0\0\0\x0bkey version\0\0\0\x40" + secret.hex().encode(), "sha256")
    seed = hmac.digest(key, b"\0\0\0\x08user tag\0\0\0\x05alice", "sha256")
    assert known.keys.derive(1, "user tag", "alice") == seed
    assert np.packbits(known.tags.of("alice", 1, 128)).tobytes() == hashlib.shake_256(seed).digest(16)


def test_vectors_that_every_issued_clip_depends_on(known):
    assert (
        known.keys.derive(1, "carriers", "é").hex()
        == "7d62da7a960b47c771c89f69699204769c069c1d428ff3229b4e798913ac32ba"
    )
    assert np.packbits(known.tags.of("alice", 1, 100)).tobytes().hex() == "3456a955a19b1279a3343c7260"


def test_contexts_cannot_run_into_each_other(workspace):
    contexts = [("ab", "c"), ("a", "bc"), ("abc",), ("abc", ""), ()]
    assert len({workspace.keys.derive(1, *context) for context in contexts}) == len(contexts)


def test_rotation_keeps_old_versions_and_shows_in_other_processes(workspace):
    old = workspace.keys.derive(1, "x")
    with Workspace.open(workspace.path) as other:
        assert other.keys.rotate() == 2
        assert other.keys.derive(1, "x") == old
    assert [key.version for key in workspace.keys.versions()] == [1, workspace.keys.current]
    assert workspace.keys.derive(2, "x") != old


def test_an_unknown_version_is_an_error(workspace):
    with pytest.raises(WorkspaceError, match="no key version 7"):
        workspace.keys.derive(7)


def test_the_key_is_in_no_repr_and_not_in_the_database(workspace):
    secret = read_key_file(workspace.path / KEY_FILE)
    workspace.close()
    stored = workspace.database.path.read_bytes()
    assert repr(secret) == "Secret()"
    assert secret.value not in stored
    assert secret.value.hex().encode() not in stored


def test_a_damaged_salt_is_an_error_and_not_another_key(workspace, tamper):
    tamper("UPDATE key_versions SET salt = CAST(x'00' || substr(salt, 2) AS BLOB)")
    with pytest.raises(WorkspaceError, match=r"version 1 .* is damaged"):
        workspace.keys.derive(1)
