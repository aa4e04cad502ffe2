import hashlib
from dataclasses import replace

import numpy as np
import pytest

from studio.audio.sound import Audio
from studio.audio.write import write_audio
from studio.tracing.result import Reading, Segment, Verdict, Verification


@pytest.fixture
def results(tmp_path):
    """One result of each verdict. The file is a second of silence, then a second of 2 kHz."""
    path = tmp_path / "call.wav"
    time_s = np.arange(44100) / 22050
    write_audio(Audio(0.5 * np.sin(2 * np.pi * 2000 * time_s) * (time_s > 1), 22050), path)
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    no_mark = Verification(str(path), sha256, Verdict.NO_MARK, "Nothing found.", format="WAV", duration_s=2.0)
    span = Segment(0.5, 2.0, 0, Verdict.TRACED, -14.7, "alice", "c" * 32, 0.25)
    marked = replace(no_mark, model="keyed-framegrad", bps=100, key_version=1, log10_p=-14.7, hypotheses=2000)
    return [
        replace(
            marked,
            verdict=Verdict.TRACED,
            reason="Issued to alice.",
            users=("alice",),
            clip_id="c" * 32,
            origin="marked",
            issued_at="2026-01-01T00:00:00+00:00",
            segments=(span,),
            reading=Reading(np.ones(4, np.float32), np.ones(4, bool)),
        ),
        replace(
            marked,
            verdict=Verdict.CONTENT_MISMATCH,
            reason="A copied mark.",
            segments=(Segment(0, 1, 1, Verdict.CONTENT_MISMATCH, -8, "bob"),),
        ),
        replace(
            marked,
            verdict=Verdict.UNKNOWN_USER,
            reason="Too damaged.",
            bps=None,
            segments=(Segment(0, 2, 0, Verdict.UNKNOWN_USER, -9),),
        ),
        no_mark,
        Verification("empty.wav", None, Verdict.UNUSABLE, "The file is empty."),
    ]
