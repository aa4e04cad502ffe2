"""Anyone with one clip can move its mark to other speech. That must never be `traced`."""

import numpy as np
import pytest

from studio import Audio
from studio.evaluation.bench.forgery import transplant
from studio.schemes.keyed.carriers import PERIOD

RATE = 22050


def verify(issued, samples):
    return issued.studio.verify(Audio(samples, RATE), audit=False)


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
