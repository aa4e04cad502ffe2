import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.audio.peaks import Waveform, spool_waveforms
from studio.errors import AudioError

RATE = 8000
SOUND = np.random.default_rng(0).uniform(-0.1, 0.1, 2_000_003).astype(np.float32)
SOUND[1_234_567], SOUND[-1] = 0.9, -0.8
WAVEFORM = Waveform(SOUND, RATE)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.floats(0, 260), st.floats(-3, 2.5), st.integers(1, 2000))
def test_an_outline_is_small_and_misses_no_extreme(start_s, log_width, columns):
    end_s = start_s + 10**log_width
    times, values = WAVEFORM.outline(start_s, end_s, columns)
    inside = SOUND[int(start_s * RATE) : int(end_s * RATE)]
    assert len(times) == len(values) <= 2 * columns + 8
    assert values.max(initial=-1) >= inside.max(initial=-1)
    assert values.min(initial=1) <= inside.min(initial=1)


def test_a_single_sample_shows_in_its_place_from_far_out():
    times, values = WAVEFORM.outline(0, WAVEFORM.duration_s, 1000)
    assert times[values.argmax()] == pytest.approx(1_234_567 / RATE, abs=0.3)
    assert (values.max(), values.min(), WAVEFORM.peak) == pytest.approx((0.9, -0.8, 0.9))


def test_spooled_channels_equal_the_blocks():
    stereo = SOUND[:20000].reshape(2, -1)
    left, right = spool_waveforms(np.array_split(stereo, 7, axis=1), RATE, 2)
    assert np.array_equal(left.samples, stereo[0])
    assert np.array_equal(right.samples, stereo[1])
    with pytest.raises(AudioError, match="no sound"):
        spool_waveforms([], RATE, 1)
