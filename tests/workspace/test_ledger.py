from dataclasses import replace

import pytest

from studio.errors import WorkspaceError
from studio.workspace.ledger import Format, IssuedFile


def test_the_first_record_of_a_clip_stands(workspace, make_clip):
    clip = make_clip(has_note=True)
    assert workspace.ledger.record(clip, b"first") == clip
    assert workspace.ledger.record(replace(clip, issued_at="later"), b"second") == clip
    assert workspace.ledger.get(clip.clip_id).has_note is True
    assert workspace.ledger.fingerprint(clip.clip_id) == b"first"
    assert [entry.event for entry in workspace.audit.entries(offset=2)] == ["issue"]


def test_look_ups(workspace, make_clip):
    clips = [make_clip(9), make_clip(2, "bob"), make_clip(3, bps=500, has_note=True), make_clip(4)]
    ledger = workspace.ledger
    for clip in clips:
        ledger.record(clip, b"")
    assert (ledger.count(), ledger.count("alice")) == (4, 3)
    assert ledger.clips(offset=1, limit=2) == [clips[2], clips[1]]
    assert ledger.clips("alice", offset=1) == [clips[2], clips[0]]
    assert ledger.clip_ids("alice", "abc", 1, 100) == [clips[0].clip_id, clips[3].clip_id]
    assert ledger.formats() == [Format("model", "abc", 1, 100, False), Format("model", "abc", 1, 500, True)]


def test_a_revoked_user_gets_no_clip(workspace, make_clip):
    workspace.users.revoke("alice")
    with pytest.raises(WorkspaceError, match="revoked"):
        workspace.ledger.record(make_clip(), b"")
    assert (workspace.ledger.clips(), workspace.ledger.formats()) == ([], [])


def test_files_are_noted_once_and_only_for_issued_clips(workspace, make_clip):
    clip_id = workspace.ledger.record(make_clip(), b"").clip_id
    for _ in range(2):
        workspace.ledger.record_file(clip_id, "hash", "语音.wav")
    assert workspace.ledger.files(clip_id) == [IssuedFile("hash", "语音.wav")]
    with pytest.raises(WorkspaceError, match="no clip"):
        workspace.ledger.record_file("f" * 32, "hash", "a.wav")
