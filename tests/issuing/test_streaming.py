import tracemalloc
from itertools import islice, repeat

import numpy as np
import pytest
import scipy.signal
import torch

from studio import Audio
from studio.audio.blocks import join
from studio.audio.resample import resample
from studio.audio.write import encode, quantize, write_audio
from studio.errors import AudioError, ModelError
from studio.issuing import bass, mel_file, read_back, render, source, spool
from studio.issuing.mel_file import MelFile
from studio.models import blocks
from studio.models.model import Model
from studio.progress import no_progress
from studio.schemes.keyed.carriers import PERIOD
from studio.vocoders.table import MelFormat


def shrink_blocks(monkeypatch):
    for module in (source, render, spool, read_back):
        monkeypatch.setattr(module, "BLOCK_SAMPLES", 30_000)
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(bass, "_STEPS_AT_ONCE", 1)
    monkeypatch.setattr(mel_file, "_BLOCK_FRAMES", 50)
    monkeypatch.setitem(blocks._BLOCK_PERIODS, "cpu", 2)


@pytest.mark.parametrize(("way", "name"), [("mark", "in.wav"), ("synthesize", "in.wav"), ("synthesize", "in.npy")])
def test_a_file_in_small_blocks_gives_the_clip_that_the_whole_gives(studio, speech, tmp_path, monkeypatch, way, name):
    """The source has peaks for the limiter, digital silence, an inverted channel and a rate of its own."""
    wave = 1.5 * resample(speech.samples[0, : 5 * speech.rate], speech.rate, 32000) / np.abs(speech.samples).max()
    wave[40_000:50_000] = 0
    audio = quantize(Audio(np.stack([wave, -wave / 2]), 32000))
    write_audio(audio, tmp_path / "in.wav")
    np.save(tmp_path / "in.npy", np.log(studio.model().mel(speech.samples[0, : 5 * speech.rate]).T.clip(min=1e-5)))

    whole = getattr(studio, way)(audio if name == "in.wav" else tmp_path / name, user="alice")
    expected = whole.audio.samples
    shrink_blocks(monkeypatch)
    blocked = getattr(studio, way)(tmp_path / name, user="alice")
    assert blocked.record == whole.record
    assert np.linalg.norm(blocked.audio.samples - expected) < 0.01 * np.linalg.norm(expected)
    blocked.save(tmp_path / "out.flac")
    assert (tmp_path / "out.flac").read_bytes() == encode(blocked.audio, ".flac")


def test_memory_around_the_networks_does_not_grow_with_length(studio, tmp_path, monkeypatch):
    shrink_blocks(monkeypatch)
    monkeypatch.setattr(Model, "mark_blocks", lambda self, waves, *_: waves)
    model, peaks = studio.model(), []
    for seconds in (20, 120):
        path = tmp_path / f"{seconds}.wav"
        write_audio(Audio(np.random.default_rng(0).uniform(-1, 1, 16000 * seconds), 16000), path)
        tracemalloc.start()
        made = render.mark_recording(model, source.Recording(path), np.zeros(PERIOD), no_progress)
        made.save(path.with_suffix(".flac"), overwrite=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_an_accelerator_gets_blocks_of_two_minutes():
    endless = repeat(np.zeros((1, PERIOD), np.float32))
    made = blocks.in_blocks(endless, lambda block, first: torch.from_numpy(block), torch.device("cuda"), 256, 256)
    assert [block.shape[1] for block in islice(made, 2)] == [120 * PERIOD] * 2


def test_lack_of_memory_in_a_network_is_explained():
    with pytest.raises(ModelError, match="not enough memory"):
        next(blocks.in_blocks([np.zeros((1, 9))], lambda *_: torch.empty(1 << 50), torch.device("cpu"), 256, 256))


def test_the_bass_filter_is_a_plain_convolution_however_the_sound_comes(monkeypatch):
    shrink_blocks(monkeypatch)
    waves = np.random.default_rng(0).standard_normal((2, 50_000), np.float32)
    taps = scipy.signal.firwin(3143, 74, window=("kaiser", 5.1), fs=22050)[None]
    low = scipy.signal.fftconvolve(np.pad(waves, ((0, 0), (1571, 1571)), "reflect"), taps, "valid", axes=1)
    np.testing.assert_allclose(join(bass.without_bass(np.split(waves, [7, 30_000], 1), 22050)), waves - low, atol=1e-5)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("dtype", ["<f2", ">f8"])
def test_a_mel_is_the_same_however_it_is_stored(tmp_path, monkeypatch, order, transposed, dtype):
    shrink_blocks(monkeypatch)
    values = np.random.default_rng(0).integers(-8, 0, (80, 123)).astype(np.float32)
    np.save(tmp_path / "plain.npy", values)
    np.save(tmp_path / "other.npy", np.array(values.T if transposed else values, dtype, order=order)[None])
    plain, other = (MelFile(tmp_path / name, MelFormat()) for name in ("plain.npy", "other.npy"))
    assert other.digest == plain.digest
    np.testing.assert_allclose(join(other.blocks()), np.exp(values), atol=2e-5)


@pytest.mark.parametrize(("frames", "message"), [(500, "cut off"), (10**12, "the limit is 6 hours")])
def test_a_mel_is_judged_by_its_header_first(tmp_path, frames, message):
    with (tmp_path / "mel.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (80, frames)})
    with pytest.raises(AudioError, match=message):
        MelFile(tmp_path / "mel.npy", MelFormat())


def test_a_recording_past_the_limit_is_refused_before_it_is_read(tmp_path):
    content = bytearray(encode(Audio(np.ones(9000), 8000), ".flac"))
    content[22:26] = (7 * 3600 * 8000).to_bytes(4)  # The header's count of samples.
    (tmp_path / "long.flac").write_bytes(content)
    with pytest.raises(AudioError, match=r"long\.flac is too long to mark or synthesize: the limit is 6 hours"):
        source.Recording(tmp_path / "long.flac")
