from dataclasses import replace

from studio.reporting.timeline import how_found, lane_name
from studio.tracing.result import SoundTrack
from studio.tracing.wider import STAGES


def test_every_stage_of_the_wider_search_has_words(results):
    span = results[0].segments[0]
    assert how_found(span) == []
    assert [stage.name for stage in STAGES if not how_found(replace(span, found_by=stage.name))] == []


def test_a_lane_is_named_by_what_tells_it_from_the_others(results):
    mono, stereo = SoundTrack("WAV", 1), SoundTrack("WAV", 2)
    files = [(mono,), (stereo,), (mono, mono), (stereo, mono)]
    names = [lane_name(replace(results[0], tracks=tracks), 0, 0) for tracks in files]
    assert names == ["", "channel 0", "track 0", "track 0, channel 0"]
