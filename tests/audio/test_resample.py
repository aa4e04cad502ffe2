import numpy as np
import pytest

from studio.audio.resample import fit_length, resample, resample_blocks


def tone(rate):
    return np.sin(2 * np.pi * 440 * np.arange(rate) / rate).astype(np.float32)


@pytest.mark.parametrize("new_rate", [8000, 44100, 192000])
def test_a_tone_keeps_its_pitch_and_phase(new_rate):
    np.testing.assert_allclose(
        resample(tone(22050), 22050, new_rate)[2000:-2000], tone(new_rate)[2000:-2000], atol=1e-3
    )


def test_equal_rates_cost_nothing():
    samples = tone(8000)
    assert resample(samples, 8000, 8000) is samples


@pytest.mark.parametrize("shape", [(30000,), (1, 30000), (2, 30000)])
def test_blocks_equal_the_whole(shape):
    samples = np.random.default_rng(0).standard_normal(shape, np.float32)
    blocks = list(resample_blocks(np.split(samples, [1, 700, 20000], axis=-1), 48000, 22050))
    assert all(block.size for block in blocks)
    np.testing.assert_allclose(np.concatenate(blocks, axis=-1), resample(samples, 48000, 22050), atol=1e-5)


def test_no_blocks_give_none():
    assert not list(resample_blocks([], 48000, 22050))


def test_fit_length_cuts_or_pads():
    assert fit_length(np.ones((1, 2)), 3).tolist() == [[1, 1, 0]]
    assert fit_length(np.arange(3), 2).tolist() == [0, 1]
