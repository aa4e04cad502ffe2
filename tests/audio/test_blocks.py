import weakref

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.audio.blocks import fork, in_step, join, windows

cuts = st.lists(st.integers(0, 60), max_size=6).map(sorted)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 60), cuts, st.integers(1, 20), st.integers(0, 25))
def test_windows_tile_the_signal_with_context_however_it_comes(length, at, size, context):
    signal = np.arange(length)
    found = list(windows(np.split(signal, at), size, context))
    assert join(window.values[window.kept] for window in found).tolist() == signal.tolist()
    for window, same in zip(found, windows([signal], size, context), strict=True):
        start, stop = window.first + window.kept.start, window.first + window.kept.stop
        assert window.values.tolist() == signal[max(0, start - context) : stop + context].tolist()
        assert (start % size, window.kept) == (0, same.kept)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 60), cuts, st.integers(0, 60), cuts)
def test_a_follower_is_cut_or_padded_to_its_leader(length, at, other_length, other_at):
    pairs = list(in_step(np.split(np.ones(length), at), np.split(np.arange(other_length), other_at)))
    assert all(one.shape == other.shape for one, other in pairs)
    assert join(other for _, other in pairs).tolist() == (list(range(other_length)) + [0] * length)[:length]


def test_a_fork_lets_go_of_what_both_have_read():
    ahead, behind = fork(np.full(3, number) for number in range(9))
    first = weakref.ref(next(ahead))
    assert [next(branch)[0] for branch in (ahead, ahead, behind, behind)] == [1, 2, 0, 1]
    assert first() is None
    assert (len(list(behind)), len(list(ahead))) == (7, 6)
