"""The rules for a mismatch beside a traced span, on made-up cells, so that they hold for any weights."""

import numpy as np
import pytest

from studio.tracing.content import ContentMatch
from studio.tracing.settling import Mark, settle_file, settle_stretch
from studio.tracing.spans import CELL, Support

CELLS = np.arange(300)
TRUE = CELLS < 100


def mark(marked, faint, agreement, places=(), **content):
    weights, stakes = np.ones((2, len(CELLS)))
    match = ContentMatch("clip", list(places), agreement, weights, stakes, **content)
    return Mark(-50, None, Support(marked, marked, faint), "alice", content=match)


def verdicts(*marks):
    return [finding.verdict for finding in settle_file(settle_stretch(list(marks), 0, 0, len(CELLS) * CELL))]


@pytest.mark.parametrize(("forged_cells", "expected"), [(50, ["traced", "content_mismatch"]), (8, ["traced"])])
def test_a_long_pause_beside_forged_words_does_not_hide_them_but_a_loose_edge_is_none(forged_cells, expected):
    marked, paused = 100 + forged_cells > CELLS, CELLS < 220
    faint = np.select([marked, paused], [1.5, 0.01], -1)
    true = mark(marked, faint, 0.6 * TRUE, [(0, TRUE)], usual=0.5)
    true.content.stakes[~marked] = 0.5
    assert verdicts(true) == expected


@pytest.mark.parametrize(("usual", "expected"), [(0.5, ["traced", "content_mismatch"]), (0.24, ["traced"])])
def test_a_slight_fit_is_other_speech_beside_a_clear_clip_but_not_beside_a_blurred_one(usual, expected):
    true, late = mark(TRUE, np.where(TRUE, 1.0, -1), usual * TRUE, [(0, TRUE)], usual=usual), CELLS >= 230
    assert verdicts(true, mark(late, np.where(late, 1.0, -1), 0.09 * late)) == expected
