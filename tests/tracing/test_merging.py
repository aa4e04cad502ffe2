from studio.tracing.merging import joined, merged
from studio.tracing.result import Route, Verdict
from studio.tracing.settling import Finding

SECOND = 22050


def found(start_s, stop_s, verdict=Verdict.TRACED, user="alice", shift_s=0, **route):
    edges = round(start_s * SECOND), round(stop_s * SECOND)
    clip_id = "clip" if verdict is Verdict.TRACED else None
    return Finding(verdict, -50, None, user, None, 0, *edges, clip_id, round(shift_s * SECOND), route=Route(**route))


def test_a_whole_span_replaces_scraps_and_bare_pilots_but_not_another_user():
    scraps = [found(1, 1.1), found(2, 4, Verdict.UNKNOWN_USER, None), found(3, 4, user="bob")]
    whole = found(0, 5, stage="tracking")
    assert merged([scraps, [whole]]) == [whole, scraps[2]]


def test_the_earlier_stage_keeps_a_span_that_a_later_one_only_equals():
    quick = found(0, 5)
    assert merged([[quick], [found(0, 5.1, stage="room")]]) == [quick]


def test_a_mismatch_stands_where_nothing_explains_it():
    _, rest = merged([[found(0, 6, Verdict.CONTENT_MISMATCH)], [found(0, 4, stage="room")]])
    assert (rest.verdict, rest.start, rest.slight) == (Verdict.CONTENT_MISMATCH, 4 * SECOND, False)


def test_sound_that_is_traced_to_one_user_is_no_mismatch_for_another():
    bob = found(0, 4, user="bob")
    assert merged([[found(1, 3, Verdict.CONTENT_MISMATCH, stage="tracking")], [bob]]) == [bob]


def test_an_envelope_does_not_explain_another_users_mark_in_the_waveform():
    newer, bob = found(0, 4, Verdict.CONTENT_MISMATCH), found(0, 4, user="bob", stage="envelope")
    assert merged([[newer], [bob]]) == [bob, newer]


def test_spans_are_joined_only_if_the_clip_runs_on_at_their_speed():
    first = found(0, 2, speed=1.1)
    assert [one.stop for one in joined([first, found(2, 4, shift_s=0.2, speed=1.1)])] == [4 * SECOND]
    assert len(joined([first, found(2, 4, speed=1.1)])) == 2


def test_a_view_that_is_wrong_about_most_pieces_is_not_believed_about_the_last():
    traced = [found(start_s, start_s + 0.4) for start_s in (0, 2)]
    misaligned = [found(start_s, start_s + 0.4, Verdict.CONTENT_MISMATCH, stage="room") for start_s in (0, 2, 4)]
    assert [one for one in merged([traced, misaligned]) if not one.slight] == traced
