import numpy as np
import pytest

from studio.audio.sound import Audio
from studio.audio.write import write_audio
from studio.errors import TrainingError
from studio.training.corpus import Corpus


def test_unusable_files_are_reported_once_and_change_no_batch_on_a_resume(corpus):
    (corpus / "0/broken.wav").write_text("Not audio. " * 9000)
    (corpus / "0/clip.normalized.txt").write_text("A transcript.")
    write_audio(Audio(np.zeros(44100, np.float32), 22050), corpus / "1/silent.wav")
    skipped = []
    running = Corpus(corpus, 22050, skipped.append)
    batches = [running.batch(np.random.default_rng(step), 16, 4096) for step in range(3)]
    assert len(skipped) == 2
    assert "broken.wav" in min(skipped)
    assert "silent" in max(skipped)
    assert np.array_equal(Corpus(corpus, 22050, print).batch(np.random.default_rng(2), 16, 4096), batches[2])


def test_any_depth_rate_and_length_gives_whole_pieces(tmp_path, speech):
    stereo = np.tile(speech.samples[:, 20000:22000], (2, 1))
    write_audio(Audio(stereo, 48000), tmp_path / "train-clean/19/198/ÉCHO.FLAC")
    batch = Corpus(tmp_path, 22050, print).batch(np.random.default_rng(0), 3, 8192)
    assert (batch.shape, batch.dtype) == ((3, 8192), np.float32)
    assert (batch.std(1) > 0.01).all()


def test_a_corpus_without_usable_sound_says_so(tmp_path):
    (tmp_path / "metadata.csv").write_text("id|text")
    with pytest.raises(TrainingError, match="There is no audio in"):
        Corpus(tmp_path, 22050, print)
    (tmp_path / "empty.wav").touch()
    with pytest.raises(TrainingError, match="None of the 1 audio files"):
        Corpus(tmp_path, 22050, print).batch(np.random.default_rng(0), 1, 256)
