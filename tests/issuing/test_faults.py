import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from studio import Audio, StudioError, files
from studio.audio.write import write_audio
from studio.errors import WorkspaceError
from studio.issuing import source, spool
from studio.workspace.ledger import Ledger
from tests.full_disk import disk_full_after


@pytest.fixture
def talk(speech):
    return Audio(speech.samples[:, : 3 * speech.rate // 2], speech.rate)


@pytest.fixture(params=["nameless", "named"])
def out(request, tmp_path, monkeypatch):
    """A folder for outputs, on a system with nameless drafts or without."""
    if request.param == "named":
        monkeypatch.setattr(files, "_open_nameless", lambda folder: None)
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a kill leaves a hidden draft")
def test_a_kill_at_any_moment_leaves_nothing_half_written_and_a_repeat_finishes(studio, talk, tmp_path):
    studio.close()
    shutil.copytree(studio.path, tmp_path / "enrolled")
    write_audio(talk, tmp_path / "talk.wav")
    (tmp_path / "jobs.csv").write_text("user,input\nalice,talk.wav\n")
    (tmp_path / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "temporary"), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, Path(__file__).with_name("killing.py"), tmp_path, "16"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_disk_that_fills_at_any_point_keeps_the_old_output_and_the_clip(studio, talk, out, name):
    clip = studio.mark(talk, user="alice")
    clip.save(out / name)
    whole = (out / name).read_bytes()
    (out / name).write_text("old")
    for room in (10, len(whole) // 2, len(whole) - 1):
        with disk_full_after(room), pytest.raises(StudioError, match=f"Cannot write .*{name}"):
            clip.save(out / name, overwrite=True)
        assert [file.read_text() for file in out.iterdir()] == ["old"]
    clip.save(out / name, overwrite=True)
    assert [file.read_bytes() for file in out.iterdir()] == [whole]
    assert len(studio.workspace.ledger.files(clip.record.clip_id)) == 1


def test_a_full_disk_under_the_spool_issues_nothing(studio, talk, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=tmp_path))
    with disk_full_after(2 * talk.length - 1), pytest.raises(StudioError, match="TMPDIR"):
        studio.synthesize(talk, user="alice")
    assert (studio.workspace.ledger.count(), list(Path(tempfile.tempdir).iterdir())) == (0, [])


def test_no_file_appears_if_the_ledger_cannot_take_its_hash(studio, talk, out, monkeypatch):
    def refuse(*arguments, **options):
        raise WorkspaceError("full")

    monkeypatch.setattr(Ledger, "record_file", refuse)
    with pytest.raises(WorkspaceError):
        studio.mark(talk, user="alice").save(out / "a.wav")
    assert not list(out.iterdir())


def test_a_source_that_changes_during_the_work_issues_nothing(studio, talk, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SAMPLES", 10_000)
    write_audio(talk, tmp_path / "talk.wav")

    def append(share):
        with (tmp_path / "talk.wav").open("ab") as file:
            file.write(bytes(2))

    with pytest.raises(StudioError, match="changed while"):
        studio.mark(tmp_path / "talk.wav", user="alice", progress=append)
    assert studio.workspace.ledger.count() == 0
