import numpy as np
import pytest

from studio.audio.mono import to_mono
from studio.audio.sound import Audio

WAVE = 0.5 * np.sin(np.arange(4800) / 10)


@pytest.mark.parametrize("gains", [(1,), (1, 1), (1, -1), (0, 1), (1, 1e-3), (1, -1, 0, 1)])
def test_mono_keeps_the_speech_at_its_level(gains):
    np.testing.assert_allclose(to_mono(Audio(np.outer(gains, WAVE), 48000)), WAVE, atol=1e-6)


def test_mono_of_silence_is_silence():
    assert not to_mono(Audio(np.zeros((2, 100)), 8000)).any()
