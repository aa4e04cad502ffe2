from pathlib import Path

from studio.reporting.spectrogram import spectrogram


def test_a_tone_is_drawn_at_its_time_and_frequency(results):
    grey = spectrogram(Path(results[0].file), 2.0)
    height, width = grey.shape
    assert (grey[:, : width * 45 // 100] == 255).all()
    assert set(grey[:, width * 55 // 100 :].argmin(axis=0)) == {(height - 1) * 3 // 4}
