import numpy as np
import pytest
import scipy.signal

from studio.audio.spectrum import istft, mel_filters, stft


@pytest.mark.parametrize("shape", [(1,), (255,), (2, 5000)])
def test_the_inverse_gives_the_sound_back(shape):
    samples = np.random.default_rng(0).standard_normal(shape, np.float32)
    np.testing.assert_allclose(istft(stft(samples, 512), shape[-1]), samples, atol=1e-5)


def test_frames_match_scipy():
    samples = np.random.default_rng(0).standard_normal(1024, np.float32)
    expected = scipy.signal.stft(samples, nperseg=256, noverlap=192)[2].T * 128
    np.testing.assert_allclose(stft(samples, 256), expected, atol=1e-4)


def test_neighbouring_mel_bands_share_each_bin():
    np.testing.assert_allclose(mel_filters(16000, 512, 40, 8000).sum(axis=1)[3:230], 1, atol=1e-6)
