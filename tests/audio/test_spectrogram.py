import numpy as np
import pytest

from studio.audio.spectrogram import FLOOR_DB, spectrogram

RATE = 16000


def tone(length):
    return np.sin(2 * np.pi * 2000 * np.arange(length) / RATE).astype(np.float32)


def test_a_full_scale_tone_reads_0_db_at_its_frequency_and_time():
    sound = np.concatenate([np.zeros(RATE, np.float32), tone(RATE)])
    picture = spectrogram(sound, RATE, 0.5, 1.5, 100)
    frames, bins = picture.levels_db.shape
    assert frames <= 103
    assert picture.start_s <= 0.5 < 1.5 <= picture.end_s
    assert picture.levels_db[-1].argmax() / (bins - 1) * RATE / 2 == 2000
    assert picture.levels_db[-1].max() == pytest.approx(0, abs=0.1)
    assert picture.levels_db[:45].max() == pytest.approx(FLOOR_DB)


@pytest.mark.parametrize(("length", "start_s", "end_s"), [(1, 0, 5), (RATE, 0.5, 0.5001), (RATE, 3, 4), (RATE, 0, 1e4)])
def test_silence_and_extreme_views_give_the_floor(length, start_s, end_s):
    assert np.allclose(spectrogram(np.zeros(length, np.float32), RATE, start_s, end_s, 500).levels_db, FLOOR_DB)
