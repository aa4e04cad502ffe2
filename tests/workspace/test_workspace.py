import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from studio.errors import WorkspaceError
from studio.workspace.workspace import DATABASE_FILE, KEY_FILE, Workspace


def test_opening_creates_nothing_unless_asked(tmp_path):
    with pytest.raises(WorkspaceError, match="no workspace"):
        Workspace.open(tmp_path / "absent")
    assert list(tmp_path.iterdir()) == []


def test_any_folder_name_works(tmp_path):
    path = tmp_path / "案件 #1 50% é"
    Workspace.open(path, create=True).close()
    with Workspace.open(path) as workspace:
        assert workspace.keys.current == 1


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_owner_can_read_it(workspace):
    assert [(workspace.path / name).stat().st_mode & 0o077 for name in (".", KEY_FILE, DATABASE_FILE)] == [0, 0, 0]


def test_a_missing_key_is_never_replaced(workspace):
    (workspace.path / KEY_FILE).unlink()
    with pytest.raises(WorkspaceError, match="missing"):
        Workspace.open(workspace.path, create=True)
    assert not (workspace.path / KEY_FILE).exists()


@pytest.mark.parametrize(
    ("content", "message"), [(b"ab" * 32, "not this workspace's"), (b"ab" * 31, "damaged"), (b"\xff", "damaged")]
)
def test_a_foreign_or_damaged_key_is_refused(workspace, content, message):
    (workspace.path / KEY_FILE).write_bytes(content)
    with pytest.raises(WorkspaceError, match=message):
        Workspace.open(workspace.path, create=True)


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_damaged_database_is_reported_and_left_alone(workspace, content):
    workspace.close()
    workspace.database.path.write_bytes(content)
    with pytest.raises(WorkspaceError, match="damaged"):
        Workspace.open(workspace.path, create=True)
    assert workspace.database.path.read_bytes() == content


def test_a_lost_ledger_is_not_started_afresh(workspace):
    workspace.model_folder("abc").mkdir(parents=True)
    workspace.close()
    workspace.database.path.unlink()
    with pytest.raises(WorkspaceError, match="missing"):
        Workspace.open(workspace.path, create=True)


def test_a_newer_workspace_is_refused(workspace, tamper):
    tamper("PRAGMA user_version = 999")
    with pytest.raises(WorkspaceError, match="newer version"):
        Workspace.open(workspace.path)


def test_a_file_in_the_way_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(WorkspaceError, match="Cannot create"):
        Workspace.open(tmp_path / "file", create=True)


def test_creation_that_stopped_after_the_key_is_finished(tmp_path):
    (tmp_path / KEY_FILE).write_text("ab" * 32)
    Workspace.open(tmp_path, create=True).close()
    assert (tmp_path / KEY_FILE).read_text() == "ab" * 32


def test_a_full_disk_is_explained_and_loses_nothing(workspace):
    workspace.database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(WorkspaceError, match="full disk"):
        workspace.users.add(f"user{number}" for number in range(5000))
    assert (workspace.users.count(), workspace.audit.check()) == (2, 2)


def test_threads_share_one_workspace(workspace):
    def work(number):
        workspace.users.add([f"user{number}"])
        workspace.audit.append("verify", {"number": number})
        return len(workspace.tags.table(1, 100).ids)

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(work, range(40))) == 42
    assert workspace.audit.check() == 82


def start(script, *arguments):
    preamble = "import sys, pathlib\nfrom studio.workspace.workspace import Workspace\n"
    command = [sys.executable, "-c", preamble + script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_processes_racing_to_create_it_share_one_key(tmp_path):
    script = """
print(flush=True)
sys.stdin.read()
with Workspace.open(pathlib.Path(sys.argv[1]), create=True) as workspace:
    workspace.users.add([sys.argv[2]])
    print(workspace.tags.of("alice", 1, 64).tolist())
"""
    racers = [start(script, tmp_path / "new", name) for name in "abcd"]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.close()
    tags = set()
    for racer in racers:
        with racer:
            tags.add(racer.stdout.read())
    assert [racer.returncode for racer in racers] == [0] * 4
    with Workspace.open(tmp_path / "new") as workspace:
        assert (len(tags), workspace.users.count(), workspace.audit.check()) == (1, 4, 5)


def test_a_kill_in_mid_import_leaves_none_of_it(workspace):
    script = """
workspace = Workspace.open(pathlib.Path(sys.argv[1]))
workspace.keys.rotate()
workspace.audit.append_within = lambda *_: (print(flush=True), sys.stdin.read())
workspace.users.add(f"user{number}" for number in range(30_000))
"""
    workspace.close()
    with start(script, workspace.path) as process:
        process.stdout.readline()
        process.kill()
    with Workspace.open(workspace.path) as reopened:
        assert (reopened.users.count(), reopened.keys.current, reopened.audit.check()) == (2, 2, 3)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"CREATE INDEX", b"CRE\xffTE INDEX"),
        lambda content: content.replace(b"workspace_id", b"workspace_ie"),
        lambda content: content.replace(b"alice", b"al\xffce"),
    ],
    ids=["cut off", "schema", "column", "text"],
)
def test_damage_inside_the_database_is_called_damage(workspace, spoil):
    workspace.close()
    workspace.database.path.write_bytes(spoil(workspace.database.path.read_bytes()))
    with pytest.raises(WorkspaceError, match=r"damaged\. Restore a backup"), Workspace.open(workspace.path) as opened:
        opened.users.page()
