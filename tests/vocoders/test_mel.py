"""Each front end against torchaudio's, set up as the vocoder's makers describe it."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torchaudio.transforms import MelSpectrogram

from studio.errors import AudioError
from studio.issuing.mel_file import MelFile
from studio.vocoders.mel import Mel
from studio.vocoders.table import VOCODERS


def lmnt(wave, rate, fft_size, hop, bands):
    mel = MelSpectrogram(rate, fft_size, 4 * hop, hop, 20, n_mels=bands, power=1, normalized=True)(wave)
    return ((20 * mel.clamp(min=1e-5).log10() + 80) / 100).clamp(0, 1)


def slaney(**options):
    return MelSpectrogram(22050, 1024, 1024, 256, 0, 8000, n_mels=80, norm="slaney", mel_scale="slaney", **options)


def priorgrad(wave):
    front = slaney(center=False)
    power = front.spectrogram(F.pad(wave, (384, 384), "reflect"))
    return front.mel_scale((power + 1e-9).sqrt()).clamp(min=1e-5).log()


THEIRS = {
    "diffwave": lambda wave: lmnt(wave, 22050, 1024, 256, 80),
    "wavegrad": lambda wave: lmnt(wave, 22050, 2048, 300, 128),
    "wavegrad-24k": lambda wave: lmnt(wave, 24000, 2048, 300, 128),
    "diffwave-speechbrain": lambda wave: slaney(power=1)(wave).clamp(min=1e-5).log(),
    "priorgrad": priorgrad,
}


@pytest.fixture
def wave(speech):
    """Half a second of speech, a whole number of either hop, between two silences."""
    return F.pad(torch.from_numpy(speech.samples[:1, 20000:32000].copy()), (3600, 3600))


@pytest.mark.parametrize("name", THEIRS)
@pytest.mark.parametrize("turn", [0, 9600])
def test_front_ends_are_the_makers(name, turn, wave):
    front, wave = Mel(VOCODERS[name].mel), wave.roll(turn, 1)
    theirs = THEIRS[name](wave).mT
    torch.testing.assert_close(front.scaled(front(wave))[:, : theirs.shape[1]], theirs, atol=5e-3, rtol=0)


@pytest.mark.parametrize("name", THEIRS)
def test_a_makers_mel_file_reaches_the_network_unchanged(name, wave, tmp_path):
    form, theirs = VOCODERS[name].mel, THEIRS[name](wave)
    np.save(tmp_path / "mel.npy", theirs.numpy())
    mel = torch.from_numpy(next(MelFile(tmp_path / "mel.npy", form).blocks()).T)
    torch.testing.assert_close(Mel(form).scaled(mel), theirs[0].T, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("made_for", "given_to", "advice"), [("priorgrad", "diffwave", "from 0 to 1"), ("diffwave", "priorgrad", "natural")]
)
def test_a_mel_on_another_scale_is_refused(made_for, given_to, advice, wave, tmp_path):
    np.save(tmp_path / "mel.npy", THEIRS[made_for](wave).numpy())
    with pytest.raises(AudioError, match=advice):
        MelFile(tmp_path / "mel.npy", VOCODERS[given_to].mel)
