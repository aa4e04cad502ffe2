import shutil
from dataclasses import replace

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from studio import Audio, Studio
from studio.errors import WorkspaceError
from studio.workspace.database import SCHEMA
from studio.workspace.sealed import EXPORT, read_sealed, seal
from studio.workspace.secret import Secret, read_key_file
from studio.workspace.workspace import DATABASE_FILE, KEY_FILE, Workspace

PASSPHRASE = "long enough"


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    for module in ("tags", "export"):
        monkeypatch.setattr(f"studio.workspace.{module}.BLOCK_USERS", 3)


@pytest.fixture
def analyst(tmp_path):
    with Studio.open(tmp_path / "analyst") as opened:
        yield opened


@pytest.fixture
def export(workspace, tmp_path):
    def run(name, source=workspace.path):
        with Studio.open(source) as studio:
            studio.export(tmp_path / name, PASSPHRASE)
        return tmp_path / name

    return run


def test_an_export_answers_as_its_workspace_did_until_a_newer_one_updates_it(studio, analyst, voices, tmp_path):
    short = [Audio(voice.samples[:, : 4 * voice.rate], voice.rate) for voice in voices]
    studio.workspace.users.add(["carol", "dave"])
    early = studio.synthesize(short[0], user="dave", bps=500, note="draft").audio
    stamp = studio.export(tmp_path / "first", PASSPHRASE)
    analyst.restore(tmp_path / "first", PASSPHRASE, signer=stamp.signer)
    ours, theirs = studio.verify(early), analyst.verify(early)
    assert (theirs.users, theirs.note, theirs.ledger_date) == (("dave",), "draft", stamp.exported_at)
    assert replace(theirs, ledger_date=ours.ledger_date).to_json() == ours.to_json()
    assert analyst.verify(short[3]).verdict == "no_mark"

    studio.add_user("erin")
    later = [studio.synthesize(short[1], user=user, bps=500, note="later").audio for user in ("alice", "erin")]
    studio.workspace.keys.rotate()
    later.append(studio.synthesize(short[2], user="bob").audio)
    results = list(map(analyst.verify, later))
    assert [result.verdict for result in results] == ["content_mismatch", "unknown_user", "no_mark"]
    assert all(f"export of {stamp.exported_at[:10]}" in result.reason for result in results)

    log = analyst.workspace.audit.entries()
    studio.workspace.users.revoke("dave")
    studio.export(tmp_path / "second", PASSPHRASE)
    with Studio.open(analyst.path) as other_program:
        other_program.restore(tmp_path / "second", PASSPHRASE)
    assert [analyst.verify(audio).users for audio in [early, *later]] == [("dave",), ("alice",), ("erin",), ("bob",)]
    assert analyst.workspace.users.get("dave").revoked_at
    assert analyst.workspace.audit.entries(limit=len(log)) == log
    assert analyst.workspace.audit.check() == len(log) + 5


@pytest.mark.parametrize("difference", [{"model": "renamed"}, {"has_note": False}])
def test_it_can_look_for_a_note_in_every_clip_that_reads_alike(workspace, export, analyst, make_clip, difference):
    """The same weights can issue under two names, and the envelope layer does not show whether there is a note."""
    first, second = (make_clip(number, has_note=True, bps=500) for number in (1, 2))
    for clip in (first, replace(second, **difference)):
        workspace.ledger.record(clip, b"")
    analyst.restore(export("a"), PASSPHRASE)
    context = (1, "note", second.model_id, second.clip_id)
    assert analyst.workspace.keys.derive(*context) == workspace.keys.derive(*context)


def test_it_holds_no_key_from_which_more_could_be_derived(workspace, export, analyst, make_clip):
    workspace.ledger.record(make_clip(has_note=True, bps=500), b"")
    workspace.keys.rotate()
    analyst.restore(export("a"), PASSPHRASE)
    keys, root = analyst.workspace.keys, read_key_file(workspace.path / KEY_FILE)
    assert keys.derive(1, "carriers", "abc") == workspace.keys.derive(1, "carriers", "abc")
    assert np.array_equal(analyst.workspace.tags.of("bob", 1, 100), workspace.tags.of("bob", 1, 100))
    for context in [(1, "user tag", "erin"), (1, "clip", "abc"), (1, "carriers", "new"), (2, "carriers", "abc")]:
        with pytest.raises(WorkspaceError, match="lacks a key"):
            keys.derive(*context)
    analyst.close()
    held = b"".join(file.read_bytes() for file in analyst.path.iterdir())
    salts = [salt for (salt,) in workspace.database.rows("SELECT substr(salt, 1, 32) FROM key_versions")]
    version_key = Secret(root.derive("key version", salts[0].hex())).value
    assert not [secret for secret in (root.value, root.value.hex().encode(), version_key, *salts) if secret in held]


def test_the_same_export_again_changes_nothing_and_an_older_one_is_refused(export, analyst):
    older, newer = export("older"), export("newer")
    first = analyst.restore(newer, PASSPHRASE)
    with pytest.raises(WorkspaceError, match="is older than"):
        analyst.restore(older, PASSPHRASE)
    assert analyst.restore(newer, PASSPHRASE) == first


def test_another_workspace_or_signer_is_refused(workspace, export, analyst, tmp_path, monkeypatch):
    first = analyst.restore(export("ours"), PASSPHRASE)
    Workspace.open(tmp_path / "elsewhere", create=True).close()
    with pytest.raises(WorkspaceError, match="another workspace"):
        analyst.restore(export("theirs", tmp_path / "elsewhere"), PASSPHRASE)
    monkeypatch.setattr(
        "studio.workspace.export_signature._signing_key", lambda _: Ed25519PrivateKey.from_private_bytes(bytes(32))
    )
    with pytest.raises(WorkspaceError, match="another signer"):
        analyst.restore(export("forged"), PASSPHRASE)
    assert analyst.summary() == first


def test_an_export_from_a_workspace_that_went_back_in_time_is_refused(workspace, export, analyst, tmp_path):
    workspace.database.flush()
    shutil.copytree(workspace.path, tmp_path / "past")
    workspace.users.add(["carol"])
    analyst.restore(export("first"), PASSPHRASE)
    with Workspace.open(tmp_path / "past") as past:
        past.users.add(["dave"])
        past.users.add(["carol"])
    with pytest.raises(WorkspaceError, match="lacks users or clips"):
        analyst.restore(export("second", tmp_path / "past"), PASSPHRASE)


def test_the_passphrase_is_not_enough_to_change_an_export(export, analyst, tmp_path):
    with read_sealed(export("a")).unpacked(PASSPHRASE, tmp_path / "scratch") as folder:
        database = folder / DATABASE_FILE
        database.write_bytes(database.read_bytes().replace(b"bob", b"eve"))
        seal(EXPORT, {file.name: file for file in folder.iterdir()}, tmp_path / "changed", PASSPHRASE, False)
    with pytest.raises(WorkspaceError, match="changed since it was signed"):
        analyst.restore(tmp_path / "changed", PASSPHRASE)
    assert not analyst.has_workspace


def test_an_export_replaces_no_workspace_and_takes_over_no_key(workspace, export, analyst):
    file = export("a")
    with Studio.open(workspace.path) as studio, pytest.raises(WorkspaceError, match="full workspace"):
        studio.restore(file, PASSPHRASE)
    analyst.path.mkdir()
    shutil.copy(workspace.path / KEY_FILE, analyst.path)
    with pytest.raises(WorkspaceError, match="key of another workspace"):
        analyst.restore(file, PASSPHRASE)


@pytest.mark.parametrize("version", ["sealed.VERSION", "export.SCHEMA"])
def test_one_from_a_newer_version_is_explained(export, analyst, monkeypatch, version):
    newer = 2 if version.endswith("VERSION") else SCHEMA + "PRAGMA user_version = 2;"
    with monkeypatch.context() as patch:
        patch.setattr(f"studio.workspace.{version}", newer)
        file = export("a")
    with pytest.raises(WorkspaceError, match="newer version"):
        analyst.restore(file, PASSPHRASE)
