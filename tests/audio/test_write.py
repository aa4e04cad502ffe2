import numpy as np
import pytest

from studio.audio.read import read_audio
from studio.audio.sound import Audio
from studio.audio.write import encode, quantize, write_audio
from studio.errors import AudioError, StudioError, UsageError

NOISE = Audio(np.random.default_rng(0).uniform(-1, 1, (2, 5000)), 22050)


@pytest.mark.parametrize("name", ["a.wav", "a.FLAC"])
def test_a_saved_file_reads_back_as_quantize_says(tmp_path, name):
    write_audio(NOISE, tmp_path / name)
    saved = read_audio(tmp_path / name)
    assert saved.rate == NOISE.rate
    np.testing.assert_array_equal(saved.samples, quantize(NOISE).samples)
    assert (tmp_path / name).read_bytes() == encode(saved, name[1:])


def test_quantize_clips_and_never_wraps():
    assert quantize(Audio(np.array([1.0, 9, -1, -9]), 8000)).samples.tolist() == [[32767 / 32768] * 2 + [-1] * 2]


def test_loud_sound_is_turned_down_to_fit(tmp_path):
    write_audio(Audio(np.array([2.0, 1, -0.5]), 8000), tmp_path / "a.wav")
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav").samples[0], [1, 0.5, -0.25], atol=1e-4)


@pytest.mark.parametrize(
    ("samples", "name", "error"),
    [
        (np.zeros(9), "a.mp3", UsageError),
        (np.array([np.nan]), "a.wav", AudioError),
        (np.zeros(0), "a.flac", AudioError),
        (np.zeros((9, 9)), "a.flac", AudioError),
    ],
)
def test_a_refusal_leaves_no_file(tmp_path, samples, name, error):
    with pytest.raises(error):
        write_audio(Audio(samples, 8000), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_an_existing_file_is_kept(tmp_path):
    (tmp_path / "a.wav").write_text("mine")
    with pytest.raises(StudioError, match="exists"):
        write_audio(NOISE, tmp_path / "a.wav")
    assert (tmp_path / "a.wav").read_text() == "mine"
