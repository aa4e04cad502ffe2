import numpy as np

from studio.audio.difference import BLOCK, magnitude_difference

RATE = 16000


def test_a_change_of_phase_leaves_no_magnitude_difference():
    turned, tone = (np.sin(np.arange(RATE) * np.pi / 4 + phase).astype(np.float32) for phase in (2, 0))
    assert np.abs(magnitude_difference(turned, tone, RATE)[600:-600]).max() < 1e-3


def test_a_change_of_level_is_the_difference_across_blocks():
    noise = np.random.default_rng(0).normal(0, 0.1, BLOCK + 5001).astype(np.float32)
    assert np.allclose(magnitude_difference(noise, 0.75 * noise[:-9], RATE), 0.25 * noise[:-9], atol=1e-5)
