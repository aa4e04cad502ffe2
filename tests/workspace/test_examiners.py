import pytest

from studio import Studio
from studio.errors import UsageError, WorkspaceError
from studio.workspace.examiners import Examiners

PASSPHRASE = "long enough"


def seed(workspace, name, passphrase):
    return Examiners(workspace).signing_key(name, passphrase).private_bytes_raw()


def test_only_its_passphrase_opens_a_key(workspace):
    assert seed(workspace, "Zoe\u0308", PASSPHRASE) == seed(workspace, " Zo\u00eb", PASSPHRASE)
    with pytest.raises(WorkspaceError, match="is wrong"):
        seed(workspace, "Zoë", "another one")
    with pytest.raises(UsageError, match="none was given"):
        seed(workspace, "Zoë", None)
    with pytest.raises(UsageError, match="8 characters"):
        seed(workspace, "Yann", "short")


def test_a_passphrase_cannot_be_switched_off_in_the_database(workspace, tamper):
    seed(workspace, "A", PASSPHRASE)
    tamper("UPDATE examiners SET has_passphrase = 0")
    with pytest.raises(WorkspaceError, match="is wrong"):
        seed(workspace, "A", None)


def test_no_key_lies_unencrypted_nor_its_weaker_wrapping_once_it_has_a_passphrase(workspace):
    key = seed(workspace, "A", None)
    weaker = workspace.database.value("SELECT sealed FROM examiners")
    assert seed(workspace, "A", PASSPHRASE) == key
    workspace.close()
    stored = b"".join(file.read_bytes() for file in workspace.path.iterdir())
    assert (key in stored, weaker in stored) == (False, False)


def test_keys_travel_in_backups_and_not_in_exports(workspace, tmp_path):
    key = seed(workspace, "A", PASSPHRASE)
    with Studio.open(workspace.path) as studio:
        studio.backup(tmp_path / "backup", PASSPHRASE)
        studio.export(tmp_path / "export", PASSPHRASE)
    for kind in ("backup", "export"):
        with Studio.open(tmp_path / f"from {kind}") as other:
            other.restore(tmp_path / kind, PASSPHRASE)
            assert (seed(other.workspace, "A", PASSPHRASE) == key) == (kind == "backup")


def test_a_renewal_is_logged(workspace):
    old, new = seed(workspace, "A", PASSPHRASE), Examiners(workspace).renew("A", "another one")
    assert old != new.private_bytes_raw() == seed(workspace, "A", "another one")
    assert workspace.audit.entries()[-1].details["public_key"] == new.public_key().public_bytes_raw().hex()
