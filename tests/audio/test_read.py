import io
import os
import struct
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.audio import read
from studio.audio.read import AudioFile, find_audio, read_audio
from studio.audio.sound import Audio
from studio.errors import AudioError
from tests.audio.encoding import write_media

LOSSY = {
    "mp3": ("mp3", "libmp3lame", "MP3"),
    "m4a": ("ipod", "aac", "AAC in MP4"),
    "aac": ("adts", "aac", "AAC"),
    "opus": ("ogg", "libopus", "Opus in Ogg"),
    "webm": ("webm", "libopus", "Opus in WebM or Matroska"),
}


def sweep(rate=48000, duration_s=3.0):
    time = np.arange(round(rate * duration_s)) / rate
    return (0.5 * np.sin(2 * np.pi * (200 + 300 * time) * time)).astype(np.float32)


def by_soundfile(samples, rate=48000, format="WAV", subtype=None):
    file = io.BytesIO()
    soundfile.write(file, samples.T, rate, format=format, subtype=subtype)
    return file.getvalue()


def by_ffmpeg(path, container, codec, *, rate=48000, **options):
    """Three seconds of sweep, unless there is no `codec`."""
    tracks = [Audio(sweep(rate), rate)] if codec else []
    return write_media(path, container, codec, *tracks, rate=rate, video_s=4, **options).read_bytes()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "clip"


def examine(path, content=None):
    if content is not None:
        path.write_bytes(content)
    with AudioFile(path) as file:
        return np.concatenate(list(file.blocks()), axis=1), file


def likeness(samples, expected):
    """The best normalised correlation over all lags."""
    size = len(samples) + len(expected)
    products = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(expected, size).conj())
    return products.max() / np.linalg.norm(samples) / np.linalg.norm(expected)


@pytest.mark.parametrize("format", ["WAV", "WAVEX", "RF64", "W64"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"])
def test_every_kind_of_wav_reads_as_libsndfile_reads_it(path, format, subtype):
    samples, file = examine(path, by_soundfile(np.stack([sweep(8000), -sweep(8000) / 2]), 8000, format, subtype))
    np.testing.assert_allclose(samples, soundfile.read(path)[0].T, atol=1e-6)
    assert (file.rate, file.channels, file.duration_s, file.damage) == (8000, 2, 3, None)


@pytest.mark.parametrize(
    ("format", "subtype"),
    [("FLAC", "PCM_24"), ("AIFF", None), ("CAF", None), ("OGG", "VORBIS"), ("WAV", "IMA_ADPCM"), ("WAV", "GSM610")],
)
def test_other_formats(path, format, subtype):
    samples, file = examine(path, by_soundfile(sweep(8000), 8000, format, subtype))
    assert likeness(samples[0], sweep(8000)) > 0.97
    assert file.damage is None


@pytest.mark.parametrize("kind", LOSSY)
def test_lossy_formats_are_known_by_content(tmp_path, kind):
    container, codec, name = LOSSY[kind]
    by_ffmpeg(tmp_path / "wrong.WAV", container, codec)
    samples, file = examine(tmp_path / "wrong.WAV")
    assert likeness(samples[0], sweep()) > 0.98
    assert (file.format, file.damage) == (f"{name}, 48000 Hz, 1 channel", None)


@pytest.mark.parametrize("channels", [3, 8])
def test_many_channels_keep_their_order(path, channels):
    levels = np.arange(1, channels + 1)[:, None] / channels
    samples, _ = examine(path, by_soundfile(levels * sweep(192000, 0.1), 192000, "FLAC"))
    np.testing.assert_allclose(samples, levels * sweep(192000, 0.1), atol=1e-4)


def test_mp3_without_a_gapless_header(path):
    samples, file = examine(path, by_ffmpeg(path, "mp3", "libmp3lame", write_xing="0"))
    assert likeness(samples[0], sweep()) > 0.98
    assert file.damage is None
    assert "cut off" in examine(path, path.read_bytes()[:-50])[1].damage


def test_joined_mp3s_of_different_rates_keep_their_speed(path):
    parts = [by_ffmpeg(path, "mp3", "libmp3lame", rate=r, write_xing="0", id3v2_version="0") for r in (48000, 32000)]
    samples, file = examine(path, b"".join(parts))
    assert samples.shape[1] / file.rate == pytest.approx(6, abs=0.2)


def test_amr(path):
    # Any 31 bytes after the header byte are a valid 12.2 kbps frame of 20 ms.
    rng = np.random.default_rng(0)
    samples, file = examine(path, b"#!AMR\n" + b"".join(b"\x3c" + rng.bytes(31) for _ in range(50)))
    assert (samples.shape, file.format, file.damage) == ((1, 8000), "AMR, 8000 Hz, 1 channel", None)
    assert examine(path, path.read_bytes()[:-9])[1].damage


@pytest.mark.parametrize(("container", "codec", "video"), [("mp4", "aac", "mpeg4"), ("webm", "libopus", "libvpx")])
def test_the_sound_of_a_video_that_runs_longer(path, container, codec, video):
    samples, file = examine(path, by_ffmpeg(path, container, codec, video=video))
    assert likeness(samples[0], sweep()) > 0.98
    assert file.damage is None


@pytest.mark.parametrize("name", ["a b.MP3", "José", "语音.txt", "take:1.wav", "concat:a.wav", "%d.png"])
def test_any_name_is_a_file_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(by_soundfile(sweep(), format="FLAC"))
    assert read_audio((tmp_path / name).relative_to(tmp_path)).length == len(sweep())


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile real.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nreal.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_playlists_are_not_followed(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    by_ffmpeg(tmp_path / "real.mp3", "mp3", "libmp3lame")
    with pytest.raises(AudioError, match="not audio"):
        examine(tmp_path / "list.m3u8", playlist.encode())


@pytest.mark.parametrize("trailer", [b"", b"LIST\4\0\0\0INFO"])
@pytest.mark.parametrize("claimed", [0, 1001, 96000, 10**7, 0xFFFFFFFF])
def test_a_wrong_wav_length_loses_nothing(path, claimed, trailer):
    content = bytearray(by_soundfile(sweep()) + trailer)
    struct.pack_into("<I", content, content.index(b"data") + 4, claimed)
    samples, file = examine(path, content)
    np.testing.assert_allclose(samples[0], sweep(), atol=1e-4)
    assert "header is wrong" in file.damage


def test_a_wrong_length_in_a_compressed_wav_loses_nothing(path):
    content = bytearray(by_soundfile(sweep(), subtype="IMA_ADPCM"))
    struct.pack_into("<I", content, content.index(b"data") + 4, 4096)
    samples, file = examine(path, content)
    assert samples.shape[1] >= len(sweep())
    assert "header is wrong" in file.damage


@pytest.mark.parametrize("trailer", [b"LIST\5\0\0\0INFOx", b"id3 \2\0\0\0ab" * 2, b"TAG" + bytes(125), b"\0"])
def test_tags_after_the_sound_are_not_damage(path, trailer):
    samples, file = examine(path, by_soundfile(sweep()) + trailer)
    assert (samples.shape[1], file.damage) == (len(sweep()), None)


@pytest.mark.parametrize("kind", ["mp3", "m4a", "webm"])
def test_tags_that_are_not_utf8_do_no_harm(path, kind):
    whole = by_ffmpeg(path, *LOSSY[kind][:2])
    assert b"Lavf" in whole
    samples, _ = examine(path, whole.replace(b"Lavf", b"L\xe4\xfff", 1))
    assert likeness(samples[0], sweep()) > 0.9


@pytest.mark.parametrize("kind", ["WAV", "RF64", "FLAC", "AIFF", *LOSSY])
def test_a_cut_off_file_gives_what_is_there(path, kind):
    if kind in LOSSY:
        whole = by_ffmpeg(path, *LOSSY[kind][:2], **({"movflags": "faststart"} if kind == "m4a" else {}))
    else:
        whole = by_soundfile(sweep(), format=kind)
    samples, file = examine(path, whole[: len(whole) * 3 // 5 + 1])
    assert 0.9 < samples.shape[1] / file.rate < 2.5
    assert likeness(samples[0], sweep()[: samples.shape[1]]) > 0.95
    assert file.damage


def test_a_hole_in_the_middle_is_reported_and_the_rest_is_read(path):
    content = bytearray(by_soundfile(sweep(), format="FLAC"))
    content[len(content) // 2 : len(content) // 2 + 300] = bytes(300)
    samples, file = examine(path, content)
    np.testing.assert_allclose(samples[0, -9000:], sweep()[-9000:], atol=1e-4)
    assert file.damage


def test_float_samples_past_full_scale_are_kept(path):
    samples, _ = examine(path, by_soundfile(2.6 * sweep(), subtype="FLOAT"))
    assert samples.max() == pytest.approx(1.3, abs=1e-3)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: b"", "empty"),
        (lambda path: b"Minutes of the meeting\n" * 200, "not audio"),
        (lambda path: by_soundfile(sweep()[:0]), "no sound"),
        (lambda path: by_soundfile(np.r_[sweep(), np.nan], subtype="FLOAT"), "NaN"),
        (lambda path: by_soundfile(np.r_[sweep(), -np.inf], subtype="FLOAT"), "infinite"),
        (lambda path: by_ffmpeg(path, "mp4", None, video="mpeg4"), "no sound track"),
        (lambda path: by_ffmpeg(path, "ipod", "aac")[:5000], "cut off"),
        (lambda path: by_soundfile(sweep(), rate=1), "sample rate"),
        (lambda path: by_soundfile(np.zeros((33, 10))), "33 channels"),
    ],
)
def test_unusable_files_name_the_cause(tmp_path, make, cause):
    path = tmp_path / "clip.wav"
    with pytest.raises(AudioError, match=f"clip.wav: .*{cause}"):
        examine(path, make(path))


def test_things_that_are_not_files(tmp_path):
    with pytest.raises(AudioError, match="No such file"):
        read_audio(tmp_path / "absent.wav")
    with pytest.raises(AudioError, match="folder"):
        read_audio(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_does_not_hang(path):
    os.mkfifo(path)
    with pytest.raises(AudioError, match="ordinary file"):
        read_audio(path)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    format=st.sampled_from(["WAV", "WAVEX", "RF64", "FLAC", "AIFF", "MP3"]),
    changes=st.dictionaries(st.integers(0, 120), st.integers(0, 255), max_size=4),
    kept=st.integers(1, 4000),
)
def test_a_mangled_header_gives_sound_or_a_plain_error(tmp_path_factory, format, changes, kept):
    content = bytearray(by_soundfile(sweep(8000, 0.2), 8000, format))
    for position, value in changes.items():
        content[position] = value
    try:
        samples, _ = examine(tmp_path_factory.getbasetemp() / "mangled", content[:kept])
    except AudioError as error:
        assert str(error).startswith("Cannot read mangled: ")
    else:
        assert samples.size and np.isfinite(samples).all()


@pytest.mark.parametrize("format", ["WAV", "FLAC"])
def test_blocks_take_constant_memory(path, format):
    path.write_bytes(by_soundfile(np.zeros(8000 * 600, np.int16), 8000, format))
    tracemalloc.start()
    with AudioFile(path) as file:
        length = sum(block.shape[1] for block in file.blocks())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert length == 8000 * 600
    assert peak < length


@pytest.mark.parametrize("limit", ["TO_READ", "TO_LOAD"])
def test_reading_and_loading_have_limits(path, monkeypatch, limit):
    monkeypatch.setattr(read, limit, replace(getattr(read, limit), samples=1000))
    path.write_bytes(by_soundfile(sweep()))
    with pytest.raises(AudioError, match="too long"):
        read_audio(path)


def test_folders_are_searched_in_order_without_hidden_files(tmp_path):
    for name in ["b.wav", "a/z", "a/y.txt", ".DS_Store", ".git/x.wav"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = find_audio([tmp_path / "absent", tmp_path])
    assert [path.relative_to(tmp_path).as_posix() for path in found] == ["absent", "a/y.txt", "a/z", "b.wav"]
