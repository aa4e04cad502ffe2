import numpy as np
import pytest

from studio import Audio
from studio.audio import read
from tests.audio.encoding import write_media

RATE = 22050


def track(*channels):
    return Audio(np.stack([channel[: 3 * RATE] for channel in channels]), RATE)


@pytest.mark.parametrize(("container", "codec"), [("mp4", "aac"), ("matroska", "flac")])
def test_each_span_names_its_track_and_channel(issued, voices, tmp_path, container, codec):
    plain, shares = voices[3].samples[0], []
    tracks = track(plain, issued.alice), track(plain), track(issued.bob)
    path = write_media(tmp_path / "film", container, codec, *tracks, video="mpeg4")
    result = issued.studio.verify(path, progress=shares.append)
    assert {(span.track, span.channel, span.user) for span in result.segments} == {(0, 1, "alice"), (2, 0, "bob")}
    assert max(span.end_s for span in result.segments) <= result.duration_s == pytest.approx(3, abs=0.1)
    assert ([one.channels for one in result.tracks], result.damage) == ([2, 1, 1], None)
    assert "in 2 of its 3 sound tracks" in result.reason
    assert shares == sorted(shares)


def test_all_tracks_share_one_budget(issued, tmp_path):
    files = [write_media(tmp_path / str(n), "matroska", "flac", *[track(issued.alice)] * n) for n in (1, 2)]
    one, two = map(issued.studio.verify, files)
    assert two.hypotheses > one.hypotheses
    assert two.log10_p > one.log10_p


def test_a_useless_track_hides_no_other(issued, tmp_path):
    silent, brief = track(0 * issued.alice), track(issued.alice[:999])
    result = issued.studio.verify(write_media(tmp_path / "a", "matroska", "flac", silent, brief, track(issued.bob)))
    assert (result.users, result.segments[0].track) == (("bob",), 2)
    assert result.damage.startswith("Track 1: The sound is too short")
    result = issued.studio.verify(write_media(tmp_path / "b", "matroska", "flac", silent, brief))
    assert result.verdict == "unusable"
    assert "Track 0: The sound is digital silence" in result.reason


def test_too_many_tracks_are_refused(issued, tmp_path, monkeypatch):
    monkeypatch.setattr(read, "MAX_TRACKS", 1)
    result = issued.studio.verify(write_media(tmp_path / "a", "matroska", "flac", *[track(issued.bob)] * 2))
    assert (result.verdict, result.reason) == ("unusable", "a has 2 sound tracks, and the limit is 1. Split it.")


def test_every_result_names_the_date_of_the_ledger(issued, tmp_path):
    dates = {issued.studio.verify(source).ledger_date for source in (track(issued.bob), tmp_path / "absent")}
    assert dates == {issued.clips[-1].record.issued_at}
