import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.tracing.matching import scores
from studio.tracing.tag_search import scores_above
from studio.workspace.tags import as_rows, word_count


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    length=st.sampled_from([1, 32, 100, 128, 500, 2000]),
    users=st.sampled_from([0, 3, 700]),
    strengths=st.tuples(*[st.sampled_from([0, 0.3, 1, 3])] * 3),
    noise=st.sampled_from([0, 0.1, 1]),
    least=st.sampled_from([0, 1.7, 3.3, 6.1, 8.1]),
)
def test_the_answer_is_that_of_scoring_every_tag(length, users, strengths, noise, least):
    rng = np.random.default_rng(length)
    words = rng.integers(0, 2**64, (word_count(length), max(users, 3)), np.uint64)
    planted = 2.0 * np.unpackbits(as_rows(words[:, :3]), axis=1, count=length) - 1
    soft = (strengths @ planted + noise * rng.standard_t(3, length)).astype(np.float32)
    every = scores(as_rows(words[:, :users]), soft)
    found = scores_above(words[:, :users], soft, least)
    assert set(np.flatnonzero(every > least + 1e-4)) <= found.keys() <= set(np.flatnonzero(every > least - 1e-4))
    assert list(found.values()) == pytest.approx(every[list(found)], abs=1e-4)


def test_a_tag_keeps_its_column_in_a_large_registry():
    words = np.random.default_rng(0).integers(0, 2**64, (2, 100_000), np.uint64)
    soft = 2 * np.unpackbits(as_rows(words[:, [77_777]]), count=100).astype(np.float32) - 1
    assert scores_above(words, soft, 7) == {77_777: pytest.approx(10)}
