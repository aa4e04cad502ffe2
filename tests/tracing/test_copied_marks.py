"""Anyone with one clip can move its mark to other speech. That must never be `traced`."""

import numpy as np
import pytest

from studio.evaluation.bench.forgery import estimate_carrier, imitate_period, mixed, replaced, transplant
from studio.schemes.keyed.carriers import PERIOD
from studio.workspace.ledger import Ledger
from tests.tracing.waves import RATE, attacked, verify


@pytest.mark.parametrize("target", [1, 2, 3], ids=["another voice", "the source of her other clip", "a third voice"])
def test_a_copied_mark_is_a_content_mismatch(issued, voices, target):
    result = verify(issued, transplant(issued.studio.model(), issued.alice, voices[target].samples[0]))
    assert (result.verdict, result.users, result.clip_id) == ("content_mismatch", (), None)
    assert "alice" not in result.reason


def test_a_copied_mark_on_her_own_words_in_another_order_is_a_content_mismatch(issued, speech):
    moved = np.roll(speech.samples[0], 3 * PERIOD + PERIOD // 2)
    assert verify(issued, transplant(issued.studio.model(), issued.alice, moved)).users == ()


def test_forged_words_inside_a_true_clip_are_set_apart(issued, voices):
    forged, words = issued.alice.copy(), slice(2 * PERIOD, 4 * PERIOD + PERIOD // 2)
    forged[words] = transplant(issued.studio.model(), issued.alice, voices[2].samples[0])[words]
    result = verify(issued, forged)
    assert result.verdict == "content_mismatch"
    middle = [segment.verdict for segment in result.segments if segment.start_s < 3.8 and segment.end_s > 2.6]
    assert middle == ["content_mismatch"]


def test_a_mark_far_fainter_than_the_true_one_beside_it_is_still_a_mismatch(issued, voices):
    faint = mixed(voices[2].samples[0], estimate_carrier(issued.studio.model(), issued.alice), -35)
    assert verify(issued, replaced(issued.alice, faint, slice(2 * RATE, 4 * RATE))).verdict == "content_mismatch"


@pytest.mark.parametrize("silenced", [False, True])
def test_one_changed_word_is_left_out_and_the_reason_tells(issued, voices, silenced):
    word = slice(round(1.4 * RATE), round(1.7 * RATE))
    result = verify(issued, replaced(issued.alice, voices[2].samples[0] * (not silenced), word))
    assert not any(span.start_s < 1.55 < span.end_s for span in result.segments)
    assert (result.verdict, "in 2 pieces" in result.reason) == ("traced", True)


@pytest.mark.parametrize(("level_db", "verdict"), [(-10, "traced"), (20, "content_mismatch")])
def test_a_true_clip_counts_only_if_it_is_not_far_under_other_speech(issued, voices, level_db, verdict):
    assert verify(issued, mixed(issued.alice, voices[3].samples[0], level_db)).verdict == verdict


def test_the_trace_of_the_speech_in_a_folded_mark_does_not_pass_for_it(issued, voices):
    short, target = issued.alice[: 4 * PERIOD], voices[2].samples[0, : 4 * PERIOD]
    assert verify(issued, imitate_period(short, transplant(issued.studio.model(), short, target), 1.5)).users == ()


@pytest.mark.parametrize("step", ["reverb:rt60_s=1,direct_db=-6", "opus:kbps=6", "tempo:factor=0.9", "warp"])
def test_heavy_damage_is_no_forgery(issued, step):
    result = verify(issued, attacked(issued.bob, step))
    assert (result.verdict, result.users) == ("traced", ("bob",))
    assert 0.15 < max(span.agreement for span in result.segments) < 0.8


def test_among_ten_thousand_clips_one_fingerprint_is_read(issued, monkeypatch):
    rng, read, clip_ids, fingerprint = np.random.default_rng(0), [], Ledger.clip_ids, Ledger.fingerprint
    others = [rng.bytes(16).hex() for _ in range(10_000)]
    monkeypatch.setattr(Ledger, "clip_ids", lambda *given: others + clip_ids(*given))
    monkeypatch.setattr(Ledger, "fingerprint", lambda ledger, id_: read.append(id_) or fingerprint(ledger, id_))
    assert {verify(issued, issued.alice).clip_id} == set(read) == {issued.clips[0].record.clip_id}
