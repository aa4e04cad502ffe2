import numpy as np

from studio.audio.interpolate import read_at


def test_a_tone_is_read_between_its_samples_and_silence_beyond_them():
    tone, positions = np.sin(np.arange(2000, dtype=np.float32)), np.linspace(200, 1800, 777)
    np.testing.assert_allclose(read_at(tone, positions), np.sin(positions), atol=0.01)
    assert not read_at(np.stack([tone, tone]), np.array([-50.0, 2500.0])).any()
