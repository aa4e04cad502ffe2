"""Files as people really save them, from the bytes to the verdict."""

import struct

import numpy as np
import pytest
import soundfile

from studio import Audio
from studio.audio.resample import resample
from tests.audio.encoding import write_amr, write_media

RATE = 22050


@pytest.fixture
def clip(issued):
    return Audio(issued.alice[: 4 * RATE], RATE)


@pytest.fixture
def traced(issued):
    def check(path):
        result = issued.studio.verify(path, audit=False)
        assert (result.verdict, result.users) == ("traced", ("alice",)), result.reason
        return result

    return check


@pytest.mark.parametrize(
    ("name", "rate", "form", "subtype"),
    [
        ("a b.MP3", 96000, "WAV", "PCM_24"),
        ("José.flac", 11025, "WAV", "PCM_32"),
        ("语音.txt", 32000, "FLAC", "PCM_24"),
        ("vorbis.wav", 22050, "OGG", "VORBIS"),
    ],
)
def test_a_file_is_known_by_its_content_whatever_its_name(clip, traced, tmp_path, name, rate, form, subtype):
    soundfile.write(tmp_path / name, resample(clip.samples[0], RATE, rate), rate, subtype, format=form)
    assert traced(tmp_path / name).damage is None


@pytest.mark.parametrize(
    ("container", "codec", "video"), [("ipod", "aac", None), ("mp4", "aac", "mpeg4"), ("webm", "libopus", "libvpx")]
)
def test_m4a_and_the_sound_of_videos(clip, traced, tmp_path, container, codec, video):
    assert traced(write_media(tmp_path / "clip", container, codec, clip, video=video)).damage is None


def test_amr(issued, traced, tmp_path):
    assert traced(write_amr(tmp_path / "clip", Audio(issued.alice, RATE))).format.startswith("AMR")


def test_mp3_without_a_gapless_header(clip, traced, tmp_path):
    path = write_media(tmp_path / "clip", "mp3", "libmp3lame", clip, write_xing="0")
    assert b"Info" not in path.read_bytes()[:400]
    assert traced(path).damage is None


def test_a_float_file_that_peaks_over_full_scale(clip, traced, tmp_path):
    soundfile.write(tmp_path / "clip.wav", clip.samples[0] * 1.3 / np.abs(clip.samples).max(), RATE, "FLOAT")
    assert traced(tmp_path / "clip.wav").damage is None


@pytest.mark.parametrize("claimed", [0, 10**9])
def test_a_wav_whose_header_gives_the_wrong_length(clip, traced, tmp_path, claimed):
    soundfile.write(path := tmp_path / "clip.wav", clip.samples[0], RATE)
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, content.index(b"data") + 4, claimed)
    path.write_bytes(content)
    result = traced(path)
    assert (result.duration_s, "header is wrong" in result.reason) == (4, True)


def test_each_unusable_file_names_its_cause(issued, clip, tmp_path):
    (tmp_path / "is empty").touch()
    (tmp_path / "not audio").write_text("Minutes of the meeting")
    write_media(tmp_path / "no sound track", "mp4", None, video="mpeg4")
    sounds = {"digital silence": np.zeros(RATE), "too short": clip.samples[0, :2205], "NaN": np.full(RATE, np.nan)}
    for cause, samples in sounds.items():
        soundfile.write(tmp_path / cause, samples, RATE, "FLOAT", format="WAV")
    for path in sorted(tmp_path.iterdir()):
        result = issued.studio.verify(path.rename(tmp_path / "a.wav"), audit=False)
        assert (result.verdict, path.name in result.reason) == ("unusable", True), result.reason


def test_a_hash_is_of_the_bytes_that_were_examined(issued, clip, tmp_path):
    def append(share):
        with path.open("ab") as file:
            file.write(bytes(2))

    soundfile.write(path := tmp_path / "clip.wav", clip.samples[0], RATE)
    result = issued.studio.verify(path, audit=False, progress=append)
    assert (result.verdict, result.sha256, "changed while" in result.reason) == ("unusable", None, True)


def test_only_a_large_file_that_is_refused_goes_without_a_hash(issued, clip, traced, tmp_path, monkeypatch):
    monkeypatch.setattr("studio.tracing.verify._HASHED_IF_UNUSABLE_BYTES", 5000)
    for length, is_hashed in [(100, True), (10_000, False)]:
        soundfile.write(tmp_path / "slow.wav", clip.samples[0, :length], 1000)
        result = issued.studio.verify(tmp_path / "slow.wav", audit=False)
        assert (result.verdict, bool(result.sha256)) == ("unusable", is_hashed)
    soundfile.write(tmp_path / "clip.wav", clip.samples[0], RATE)
    assert traced(tmp_path / "clip.wav").sha256
