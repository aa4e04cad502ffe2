"""Kills, full disks and read-only folders, for real."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from studio import Audio, Studio, StudioError
from studio.models.catalogue import USER_MODELS, find_model, list_cards
from studio.workspace.workspace import Workspace
from tests.full_disk import disk_full_after

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, resource limits and user IDs")

PASSPHRASE = "long enough"
USERS = 1100
KILLS = int(os.environ.get("TRINIMARK_TEST_KILLS", 5))
"""For each job. Set it to 1000 to try every step."""
JOBS = {
    "import": "Studio.open('ours').import_users('users.csv')",
    "create": "Studio.open('new').import_users('users.csv')",
    "rotate": "Studio.open('ours').workspace.keys.rotate()",
    "backup": f"Studio.open('ours').backup('out', {PASSPHRASE!r})",
    "export": f"Studio.open('ours').export('out', {PASSPHRASE!r})",
    "restore": f"Studio.open('new').restore('backup', {PASSPHRASE!r})",
    "install": f"Studio.open('new').restore('export', {PASSPHRASE!r})",
    "update": f"Studio.open('analyst').restore('export', {PASSPHRASE!r})",
}
# Forks a child for each line of input, which kills itself before its Nth step: a call into SQLite or the system.
# Counting calls makes the moments repeatable, however busy the machine is.
KILLER = """
import os, signal, sys
from studio import Studio
import filelock, studio.tracing.payload, studio.workspace.passphrase, studio.workspace.summary
from pathlib import Path
from studio.models.catalogue import find_model, install_model
studio.workspace.passphrase.SCRYPT_COST = 16
for line in sys.stdin:
    folder, moment, job = eval(line)
    if not os.fork():
        calls = 0
        def count(frame, event, function):
            global calls
            if event == "c_call" and getattr(function, "__name__", "") in sys.argv:
                calls += 1
                if calls == moment:
                    os.kill(os.getpid(), signal.SIGKILL)
        os.chdir(folder)
        sys.setprofile(count)
        exec(job)
        print(calls, end=" ", flush=True)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
SQLITE_STEPS = ("execute", "executemany", "executescript", "commit", "backup")
STEPS = (*SQLITE_STEPS, "write", "sendfile", "fsync", "replace", "rename", "unlink", "mkdir")


@pytest.fixture
def scene(workspace, make_clip, tmp_path):
    """A folder with a workspace, its backup and export, an analyst who has an older export, and a list of users."""
    folder = tmp_path / "scene"
    workspace.model_folder("abc").mkdir(parents=True)
    (workspace.model_folder("abc") / "weights").write_bytes(b"weights")
    workspace.ledger.record(make_clip(1), b"first")
    with Studio.open(workspace.path) as studio, Studio.open(folder / "analyst") as analyst:
        studio.export(tmp_path / "older", PASSPHRASE)
        analyst.restore(tmp_path / "older", PASSPHRASE)
        workspace.ledger.record(make_clip(2), b"second")
        studio.export(folder / "export", PASSPHRASE)
        studio.backup(folder / "backup", PASSPHRASE)
    workspace.close()
    shutil.copytree(workspace.path, folder / "ours")
    (folder / "users.csv").write_text("id\n" + "".join(f"user{number}\n" for number in range(USERS)))
    return folder


def state(folder):
    """What each workspace holds, once it has proved whole. The file `out` is opened as one."""
    with Studio.open(folder / "from out") as studio:
        if (folder / "out").exists() and not studio.has_workspace:
            studio.restore(folder / "out", PASSPHRASE)
    found = {}
    for path in filter(Workspace.exists, filter(Path.is_dir, folder.iterdir())):
        with Workspace.open(path) as workspace:
            assert workspace.audit.check()
            assert workspace.database.value("PRAGMA integrity_check") == "ok"
            users = workspace.users.count()
            assert len(workspace.tags.table(1, 100).ids) == users
            assert not workspace.ledger.count() or (workspace.model_folder("abc") / "weights").read_bytes()
            if users:
                found[path.name] = (users, workspace.keys.current, workspace.ledger.count())
    return found


@pytest.fixture(scope="module")
def killer(tmp_path_factory):
    """Runs a job in a folder and kills it at one of its steps. Step 0 lets it finish, and gives the number of steps."""
    environment = os.environ | {"TMPDIR": str(tmp_path_factory.mktemp("left by kills"))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLER, *STEPS], env=environment, **pipes) as process:

        def kill(code, folder, moment):
            print((str(folder), moment, code), file=process.stdin, flush=True)
            *steps, status = map(int, process.stdout.readline().split())
            assert status == (-9 if moment else 0)
            return sum(steps)

        yield kill


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_leaves_all_or_nothing_and_the_job_can_be_done_again(scene, killer, job):
    def copy(name):
        return shutil.copytree(scene, scene.with_name(str(name)))

    before, steps = state(scene), killer(JOBS[job], finished := copy("finished"), 0)
    after = state(finished)
    assert after != before
    for moment in random.Random(job).sample(range(1, steps + 1), min(steps, KILLS)):
        killer(JOBS[job], folder := copy(moment), moment)
        if state(folder) != after:
            assert state(folder) == before, moment
            killer(JOBS[job], folder, 0)
            assert state(folder) == after, moment
            assert not list(folder.glob("*/.staging"))


def test_a_kill_while_a_model_is_imported_leaves_all_of_it_or_none(killer, tmp_path, monkeypatch):
    def weights(folder):
        return {file.name: file.read_bytes() for file in folder.glob("*.safetensors")}

    code = "os.environ['TRINIMARK_HOME'] = '.'; install_model(find_model(None), 'mine')"
    steps = killer(code, tmp_path, 0)
    for moment in random.Random(0).sample(range(1, steps + 1), min(steps, KILLS)):
        (home := tmp_path / str(moment)).mkdir()
        monkeypatch.setenv("TRINIMARK_HOME", str(home))
        killer(code, home, moment)
        if "mine" not in [card.name for card in list_cards(pytest.fail)]:
            killer(code, home, 0)
            assert [path.name for path in (home / USER_MODELS).iterdir() if path.is_dir()] == ["mine"]
        assert weights(find_model("mine")) == weights(find_model(None))


@pytest.mark.parametrize("job", JOBS)
def test_a_full_disk_is_explained_and_the_job_is_done_once_there_is_room(scene, monkeypatch, job):
    monkeypatch.chdir(scene)
    before, failures = state(scene), []
    for size in (0, 40, 5000, 34_000, 60_000, 100_000, 150_000, 10**7):
        try:
            with disk_full_after(size):
                exec(JOBS[job], {"Studio": Studio})
            break
        except StudioError as error:
            failures.append(str(error))
            assert state(scene) == before
    assert state(scene) != before
    assert failures
    assert [message for message in failures if "space" not in message and "too large" not in message] == []
    assert not list(scene.rglob("*.part"))


@contextmanager
def read_only_copy(scene):
    """Of a folder, whose contents cannot be written. Root could write anything, so it turns into another user."""
    nobody = 65534 if os.getuid() == 0 else os.getuid()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(scene, name, dirs_exist_ok=True))
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, nobody, -1)
            path.chmod(0o700 if path == folder else 0o500)
        own = os.getresuid()
        os.setresuid(nobody, nobody, own[2])
        try:
            yield folder
        finally:
            os.setresuid(*own)


@pytest.fixture
def read_only(scene):
    with read_only_copy(scene) as folder:
        yield folder


def test_a_read_only_workspace_can_be_read_and_backed_up_and_refuses_changes(read_only, monkeypatch):
    monkeypatch.chdir(read_only)
    before = state(read_only)
    for job in ("import", "rotate", "export", "update"):
        with pytest.raises(StudioError, match=r"read-only|Permission denied"):
            exec(JOBS[job], {"Studio": Studio})
    with pytest.warns(UserWarning, match="not in the audit log"):
        exec(JOBS["backup"], {"Studio": Studio})
    users, key_version, clips = before["ours"]
    assert state(read_only) == before | {"from out": (users, key_version + 1, clips)}


def test_a_read_only_workspace_issues_nothing_and_verifies_only_without_the_log(speech, tmp_path):
    def no_work(share):
        pytest.fail("The refusal should come before the work.")

    def contents(folder):
        return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}

    talk = Audio(speech.samples[:, : 3 * speech.rate], speech.rate)
    with Studio.open(tmp_path / "scene" / "ours") as studio:
        studio.add_user("alice")
        clip = studio.synthesize(talk, user="alice").audio
        studio.verify(clip)  # The other user may not be able to import what this needs.
    with read_only_copy(tmp_path / "scene") as folder, Studio.open(folder / "ours") as studio:
        before = contents(folder)
        for issue in (studio.synthesize, studio.mark):
            with pytest.raises(StudioError, match=r"read-only.*work on a copy"):
                issue(talk, user="alice", progress=no_work)
        with pytest.raises(StudioError, match=r"read-only.*work on a copy"):
            studio.verify(clip, progress=no_work)
        assert studio.verify(clip, audit=False).users == ("alice",)
        assert contents(folder) == before
