from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from studio import Audio
from studio.tracing.result import Segment, SoundTrack, Verdict, Verification
from studio.tracing.timeline import Unmarked, edits, unmarked

RATE = 22050


def result_of(*spans, **fields):
    segments = tuple(Segment(a, b, 0, Verdict.TRACED, -9, "alice", "c", at, **fields) for a, b, at in spans)
    return Verification(None, None, Verdict.TRACED, "", segments=segments, tracks=(SoundTrack("WAV", 1, 10),))


@pytest.mark.parametrize(
    ("second", "kinds"),
    [
        ((2, 4, 2), []),
        ((5, 7, 5), []),
        ((0.1, 2.1, 0), []),
        ((2, 4, 2.2), ["cut"]),
        ((2, 2.3, 2.4), []),
        ((2, 4, 0), ["reordered"]),
        ((2, 4, 1.7), ["reordered"]),
        ((5, 7, 0), ["reordered"]),
        ((3, 5, 1.9), ["inserted"]),
    ],
)
def test_what_counts_as_an_edit(second, kinds):
    assert [edit.kind for edit in edits(result_of((0, 2, 0), second))] == kinds


@pytest.mark.parametrize("delay_s", [0.34, -0.34])
def test_an_echo_in_the_pauses_is_no_edit_and_hides_none(delay_s):
    direct, echoes = [(0, 2, 0), (2.6, 5, 2.6), (5.5, 9, 7)], [(2, 2.6, 2 - delay_s), (4.6, 5.1, 4.6 - delay_s)]
    assert [(edit.kind, edit.jump_s) for edit in edits(result_of(*direct, *echoes))] == [("cut", 1.5)]


def test_every_repeat_of_a_short_loop_is_listed_however_its_edges_fall():
    edges = [0, 0.51, 1, 1.49, 2.02, 2.5]
    repeats = [(start, end, 1 + start - number / 2) for number, (start, end) in enumerate(pairwise(edges))]
    assert [(edit.kind, edit.at_s) for edit in edits(result_of(*repeats))] == [("reordered", at) for at in edges[1:-1]]


def test_a_change_of_speed_is_no_edit():
    assert edits(result_of((0, 4, 0), (6, 9, 6.6), speed=1.1)) == []


def test_a_selection_says_nothing_of_what_lies_outside_it():
    result = replace(result_of((23, 29.8, 0)), start_s=20)
    assert unmarked(result) == [Unmarked(0, 0, 20, 23)]


def test_edits_of_a_real_clip_are_placed_in_the_original(issued, voices):
    alice = issued.alice
    pieces = [
        alice[: 2 * RATE],
        alice[int(3.3 * RATE) : 6 * RATE],
        voices[3].samples[0, : 2 * RATE],
        alice[RATE : 3 * RATE],
    ]
    result = issued.studio.verify(Audio(np.concatenate(pieces), RATE), audit=False)
    cut, reordered = edits(result)
    assert (cut.kind, cut.jump_s, reordered.kind) == ("cut", pytest.approx(1.3, abs=0.02), "reordered")
    assert (cut.at_s, reordered.at_s, reordered.clip_resumed_s) == pytest.approx((2, 6.7, 1), abs=0.5)
    assert any(gap.start_s < 5.2 and gap.end_s > 6.2 for gap in unmarked(result))
