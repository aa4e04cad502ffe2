import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.errors import UsageError
from studio.tracing.matching import log_p, scores
from studio.tracing.note import note_capacity_bytes, open_note, seal_note
from studio.tracing.spans import best_cells, runs

quick = settings(max_examples=60, deadline=None, derandomize=True)
notes = st.text(max_size=22).filter(lambda text: len(text.encode()) <= note_capacity_bytes(500))


def soft_bits(bits):
    return np.where(bits, 1, -1).astype(np.float32)


@quick
@given(notes, st.sampled_from([500, 1000, 2000]), st.sets(st.integers(0, 399), max_size=11))
def test_a_note_outlasts_a_few_wrong_bits(note, bps, wrong):
    soft = soft_bits(seal_note(note, b"key", bps))
    soft[list(wrong)] *= -1
    assert open_note(soft, b"key", bps) == note


@quick
@given(notes, st.floats(0.3, 1.5), st.integers(0, 1000))
def test_a_note_comes_back_exactly_or_not_at_all(note, noise, seed):
    soft = soft_bits(seal_note(note, b"key", 500)) + noise * np.random.default_rng(seed).standard_normal(400)
    assert open_note(soft, b"key", 500) in (note, None)
    assert open_note(soft, b"another clip's key", 500) is None


@pytest.mark.parametrize(("bps", "noise"), [(300, 0.6), (500, 0.58), (2000, 0.48)])
def test_a_note_is_read_from_soft_bits_when_too_many_bytes_are_wrong(bps, noise):
    sent, rng = soft_bits(seal_note("café", b"key", bps)), np.random.default_rng(0)
    heard = [sent + noise * rng.standard_normal(len(sent), np.float32) for _ in range(6)]
    assert [open_note(soft, b"key", bps) for soft in heard] == ["café"] * 6


def test_notes_are_pinned():
    """Issued audio depends on these bytes."""
    assert (
        np.packbits(seal_note("café", b"key", 300)).tobytes().hex()
        == "fab9a984c9f3a3b3d09463206eab15502b31ee188aca266029"
    )


@pytest.mark.parametrize(("note", "bps", "message"), [("x", 100, "500 bps"), ("李" * 8, 500, "24 bytes.*22 bytes")])
def test_a_note_without_room_is_told_the_limit(note, bps, message):
    with pytest.raises(UsageError, match=message):
        seal_note(note, b"key", bps)


@pytest.mark.parametrize("tail", [0.5, 1, 3])
def test_the_bound_holds_whatever_the_soft_bits(tail):
    rng = np.random.default_rng(0)
    tags, soft = rng.random((50_000, 100)) < 0.5, (rng.random(100) ** tail).astype(np.float32)
    found = scores(np.packbits(tags, axis=1), soft)
    np.testing.assert_allclose(found, soft_bits(tags) @ soft / np.linalg.norm(soft), atol=1e-4)
    for score in (1, 2, 3, 4):
        assert np.mean(found >= score) <= np.exp(log_p(score))


@quick
@given(st.lists(st.integers(-4, 4), min_size=1, max_size=8), st.integers(1, 3))
def test_best_cells_equals_trying_every_choice(gains, cost):
    gains = np.array(gains, np.float32)

    def worth(cells):
        return gains[cells].sum() - 2 * cost * len(runs(cells))

    best = max(worth(np.array(cells)) for cells in itertools.product([False, True], repeat=len(gains)))
    assert worth(best_cells(gains, cost)) == best
