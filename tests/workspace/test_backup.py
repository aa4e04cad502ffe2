import shutil

import pytest

from studio.errors import StudioError, UsageError, WorkspaceError
from studio.workspace.backup import write_backup
from studio.workspace.restore import restore
from studio.workspace.workspace import KEY_FILE, Workspace

PASSPHRASE = "correct h\u00f6rse"


@pytest.fixture
def backup(workspace, make_clip, tmp_path):
    workspace.keys.rotate()
    workspace.ledger.record(make_clip(), b"fingerprint")
    workspace.model_folder("abc").mkdir(parents=True)
    (workspace.model_folder("abc") / "weights").write_bytes(bytes(range(256)) * 9000)
    write_backup(workspace, tmp_path / "backup", PASSPHRASE)
    return tmp_path / "backup"


def test_everything_comes_back(workspace, backup, make_clip, tmp_path):
    restore(backup, tmp_path / "new", "correct ho\u0308rse")
    with Workspace.open(tmp_path / "new") as restored:
        assert restored.keys.derive(2, "x") == workspace.keys.derive(2, "x")
        assert restored.users.page() == workspace.users.page()
        assert restored.ledger.clips() == [make_clip()]
        assert (restored.model_folder("abc") / "weights").read_bytes() == bytes(range(256)) * 9000
        assert [entry.event for entry in restored.audit.entries()[-2:]] == ["restore", "rotate"]
        assert (restored.audit.check(), restored.keys.current) == (6, 3)
        assert restored.database.value("PRAGMA journal_mode") == "wal"
    assert (tmp_path / "new" / KEY_FILE).stat().st_mode == (workspace.path / KEY_FILE).stat().st_mode
    assert b"alice" not in backup.read_bytes()


def test_a_wrong_passphrase_is_not_called_damage(backup, tmp_path):
    with pytest.raises(WorkspaceError, match=r"passphrase .* is wrong"):
        restore(backup, tmp_path / "new", "wrong horse")
    assert not (tmp_path / "new").exists()


def test_damage_anywhere_restores_nothing(backup, tmp_path):
    whole = backup.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in (17, 20, 40, 5000, len(whole) - 1)]
    for damaged in [*flipped, whole[:30], whole[:60], whole[:-1000]]:
        backup.write_bytes(damaged)
        with pytest.raises(WorkspaceError, match="damaged"):
            restore(backup, tmp_path / "new", PASSPHRASE)
        assert {path.name for path in tmp_path.glob("new/*")} <= {".lock"}


def test_other_files_and_newer_backups_are_explained(workspace, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("studio.workspace.sealed.VERSION", 2)
        write_backup(workspace, tmp_path / "newer", PASSPHRASE)
    (tmp_path / "empty").touch()
    for name, message in [("newer", "newer version"), ("empty", "not a TriniMark"), ("absent", "Cannot read")]:
        with pytest.raises(WorkspaceError, match=message):
            restore(tmp_path / name, tmp_path / "new", PASSPHRASE)


def test_no_workspace_or_foreign_key_is_replaced(workspace, backup, tmp_path):
    with pytest.raises(WorkspaceError, match="already holds"):
        restore(backup, workspace.path, PASSPHRASE)
    (tmp_path / KEY_FILE).write_text("ab" * 32)
    with pytest.raises(WorkspaceError, match="another workspace"):
        restore(backup, tmp_path, PASSPHRASE)
    assert (tmp_path / KEY_FILE).read_text() == "ab" * 32


def test_an_interrupted_restore_can_be_repeated(workspace, backup, tmp_path):
    shutil.copytree(workspace.path, tmp_path / "new", ignore=shutil.ignore_patterns("*.db*"))
    restore(backup, tmp_path / "new", PASSPHRASE)
    assert Workspace.exists(tmp_path / "new")


def test_unsafe_backups_are_refused(workspace, tmp_path):
    with pytest.raises(UsageError, match="8 characters"):
        write_backup(workspace, tmp_path / "backup", "short")
    with pytest.raises(UsageError, match="inside the workspace"):
        write_backup(workspace, workspace.path / KEY_FILE, PASSPHRASE, overwrite=True)
    (tmp_path / "backup").touch()
    with pytest.raises(StudioError, match="already exists"):
        write_backup(workspace, tmp_path / "backup", PASSPHRASE)
