import numpy as np
import pytest

from studio.evaluation.bench.forgery import transplant
from studio.schemes.keyed.carriers import PERIOD
from studio.tracing.wider import STAGES
from tests.tracing.waves import RATE, attacked, verify


@pytest.fixture(autouse=True)
def _phase_layer_alone(monkeypatch):
    """The envelope layer outlasts most of these attacks too, and would hide a broken stage."""
    monkeypatch.setattr("studio.tracing.verify.STAGES", [stage for stage in STAGES if stage.name != "envelope"])


def longest(result):
    return max(result.segments, key=lambda segment: segment.end_s - segment.start_s)


@pytest.mark.parametrize(
    ("chain", "stage", "speed", "semitones"),
    [
        ("speed:factor=0.9137", "speed", 0.9137, -1.56),
        ("speed:factor=1.5", "speed", 1.5, 7.02),
        ("speed:factor=1.0403 reverb:rt60_s=0.5,direct_db=-20", "speed", 1.0403, 0.68),
        ("tempo:factor=0.9", "tracking", 0.9, 0),
        ("tempo:factor=1.1 invert", "tracking", 1.1, 0),
        ("warp", "tracking", 1, 0),
        ("pitch:semitones=-1", "tracking", 1, -1),
        ("pitch:semitones=-1.7 tempo:factor=1.05", "tracking", 1.05, -1.7),
    ],
)
def test_a_changed_clip_is_traced_throughout_and_the_change_is_named(issued, chain, stage, speed, semitones):
    heard = attacked(issued.alice, f"crop:start_s=0.7,duration_s=4 {chain}")
    result = verify(issued, heard)
    assert (result.verdict, result.users) == ("traced", ("alice",))
    assert sum(span.end_s - span.start_s for span in result.segments) > 0.75 * len(heard) / RATE
    span = longest(result)
    assert span.found_by == stage
    assert span.speed == pytest.approx(speed, abs=0.02)
    assert span.pitch_semitones == pytest.approx(semitones, abs=0.05)
    assert span.clip_start_s == pytest.approx(0.7 + span.start_s * speed, abs=0.05)


@pytest.mark.parametrize("chain", ["speed:factor=1.07", "tempo:factor=1.07"])
def test_spans_are_in_the_files_time_across_the_edge_of_a_stretch(issued, chain):
    before, clip = np.zeros(27 * PERIOD, np.float32), attacked(issued.alice, chain)
    [span] = verify(issued, np.concatenate([before, clip, before[: 8 * PERIOD]])).segments
    assert span.start_s == pytest.approx(len(before) / RATE, abs=0.5)
    assert span.end_s == pytest.approx((len(before) + len(clip)) / RATE, abs=0.5)
    assert span.clip_start_s == pytest.approx((span.start_s - len(before) / RATE) * 1.07, abs=0.05)


@pytest.mark.parametrize(("first", "second"), [("gain", "speed"), ("speed:factor=0.93", "speed"), ("tempo", "pitch")])
def test_two_users_who_were_changed_differently_are_both_named(issued, first, second):
    alice, bob = attacked(issued.alice[: 4 * RATE], first), attacked(issued.bob[: 4 * RATE], second)
    result = verify(issued, np.concatenate([alice, bob]))
    assert (result.verdict, sorted(result.users)) == ("traced", ["alice", "bob"])
    for span in result.segments:
        assert span.end_s < len(alice) / RATE + 0.5 if span.user == "alice" else span.start_s > len(alice) / RATE - 0.5


@pytest.mark.parametrize("chain", ["speed", "tempo"])
def test_a_copied_mark_is_not_traced_by_way_of_a_change(issued, voices, chain):
    forged = transplant(issued.studio.model(), issued.alice, voices[1].samples[0][: 4 * RATE])
    assert verify(issued, attacked(forged, chain)).users == ()


def test_a_room_with_no_direct_sound_is_traced(issued):
    heard = attacked(issued.alice, "reverb:rt60_s=1.2,direct_db=-20 noise:snr_db=30")
    assert verify(issued, heard).users == ("alice",)


def test_our_pilots_at_another_speed_with_nobodys_tag_are_an_unknown_user(issued, speech):
    record = issued.clips[0].record
    key = issued.studio.workspace.keys.derive(record.key_version, "carriers", record.model_id)
    marked = issued.studio.model().embed(speech, np.random.default_rng(0).random(100) < 0.5, key)
    result = verify(issued, attacked(marked.samples[0], "speed"))
    assert (result.verdict, longest(result).found_by) == ("unknown_user", "speed")


def test_fitting_paths_and_filters_proves_nothing_in_foreign_sound(issued, studio, speech):
    foreign = studio.synthesize(speech, user="alice").audio.samples[0][: 4 * RATE]
    noise = np.random.default_rng(0).standard_normal(PERIOD + 700, np.float32)
    sounds = [attacked(foreign, chain) for chain in ("speed", "tempo", "reverb")] + [np.tile(noise, 4), noise[:6000]]
    results = [verify(issued, sound, limit=0.01) for sound in sounds]
    assert [result.verdict for result in results] == ["no_mark"] * len(sounds)
    assert all(1000 <= result.hypotheses <= 10_000 for result in results)


def test_the_quick_search_stands_alone_and_a_plain_clip_needs_no_more(issued):
    assert verify(issued, attacked(issued.alice, "speed"), wide=False).verdict == "no_mark"
    assert verify(issued, issued.alice).to_json() == verify(issued, issued.alice, wide=False).to_json()
