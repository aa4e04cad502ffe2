import io
import signal

import numpy as np
import pytest

from studio.audio.read import read_audio
from studio.audio.sound import Audio
from studio.audio.write import write_audio, write_frames


class Interrupted(io.BytesIO):
    """Ctrl-C comes just when libsndfile calls."""

    def readinto(self, buffer):
        signal.raise_signal(signal.SIGINT)
        return super().readinto(buffer)

    def write(self, data):
        signal.raise_signal(signal.SIGINT)
        return super().write(data)


@pytest.fixture(autouse=True)
def _ordinary_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_an_interrupted_read_does_not_pass_for_a_shorter_file(tmp_path, monkeypatch):
    write_audio(Audio(np.zeros(9000), 8000), tmp_path / "a.wav")
    monkeypatch.setattr(io, "BytesIO", Interrupted)
    with pytest.raises(KeyboardInterrupt):
        read_audio(tmp_path / "a.wav")


@pytest.mark.parametrize("suffix", [".wav", ".flac"])
def test_an_interrupted_write_stops(suffix):
    blocks = iter([np.zeros((9000, 1), np.int16)] * 9)
    with pytest.raises(KeyboardInterrupt):
        write_frames(blocks, 8000, 1, suffix, Interrupted())
    assert len(list(blocks)) == 8
