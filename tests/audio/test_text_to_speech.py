"""No test here uses the network: a real voice is tried only if an earlier use has downloaded it."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from studio.audio import text_to_speech
from studio.audio.text_to_speech import MAX_CHARACTERS, REPOSITORY, VOICES, speak, speech_unavailable
from studio.errors import ModelError, UsageError

needs_extra = pytest.mark.skipif(bool(speech_unavailable()), reason="needs the extra 'text'")


@pytest.fixture
def said(monkeypatch):
    """Puts a mock in Piper's place, with one sample for each letter, and lists what it is asked to say."""
    parts = []
    speaker = SimpleNamespace(
        config=SimpleNamespace(sample_rate=16000),
        phonemize=lambda text: [list(sentence) for sentence in text.split(".")],
        phonemes_to_ids=lambda phonemes: parts.append("".join(phonemes)) or phonemes,
        phoneme_ids_to_audio=lambda ids: np.full(len(ids), 2, np.float32),
    )
    monkeypatch.setattr(text_to_speech, "_load", lambda *model: speaker)
    monkeypatch.setattr(text_to_speech, "speech_unavailable", lambda: None)
    return parts


@pytest.fixture
def voice_file(tmp_path):
    (tmp_path / "mine.onnx").write_text("not a model")
    (tmp_path / "mine.onnx.json").write_text("{}")
    return tmp_path / "mine.onnx"


@pytest.fixture
def hub(monkeypatch):
    """The hub's client, with nothing cached."""
    import huggingface_hub

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *file: None)
    return huggingface_hub


def test_sentences_are_joined_with_a_pause_and_headroom(said, voice_file):
    shares = []
    audio = speak("One\n\0two.[[3]]", str(voice_file), shares.append)
    assert said == ["One two", "((3))"]
    assert (audio.rate, audio.length, shares) == (16000, 7 + 3200 + 5, [0, 0.5, 1])
    assert audio.samples.max() == pytest.approx(0.7)


def test_text_without_full_stops_is_spoken_in_parts(said, voice_file):
    speak("word " * 1000, voice_file)
    assert " ".join(said).split() == ["word"] * 1000
    assert max(map(len, said)) <= 400


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no words"), (" \n...", "no words"), ("a" * (MAX_CHARACTERS + 1), "limit")],
    ids=["empty", "marks", "long"],
)
def test_unusable_text(text, cause):
    with pytest.raises(UsageError, match=cause):
        speak(text)


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "piper_tts", None)
    with pytest.raises(ModelError, match=r"pip install .*\[text\]"):
        speak("Hello")


def test_unknown_voices(said, voice_file):
    with pytest.raises(UsageError, match="ljspeech, john"):
        speak("Hello", "jon")
    voice_file.with_suffix(".onnx.json").unlink()
    with pytest.raises(ModelError, match=r"mine\.onnx\.json is missing"):
        speak("Hello", voice_file)


@needs_extra
@pytest.mark.parametrize(
    "settings",
    [
        "",
        "[]",
        '{"num_symbols":1,"num_speakers":1,"audio":{"sample_rate":1},"espeak":{"voice":""},"phoneme_id_map":{}}',
    ],
)
def test_a_damaged_voice(voice_file, settings):
    voice_file.with_suffix(".onnx.json").write_text(settings)
    with pytest.raises(ModelError, match="not a Piper voice"):
        speak("Hello", voice_file)


@needs_extra
def test_a_download_reports_progress(said, hub, monkeypatch, voice_file):
    def download(repository, file, *, token, tqdm_class):
        with tqdm_class(total=100, initial=0, desc=file) as bar:
            bar.update(50)
            bar.update(50)
        return str(voice_file)

    monkeypatch.setattr(hub, "hf_hub_download", download)
    shares = []
    speak("Hello", "john", shares.append)
    assert shares == pytest.approx([0.4, 0.8, 0.8, 1])


@needs_extra
def test_without_a_network(hub, monkeypatch):
    def download(*file, **options):
        raise hub.errors.LocalEntryNotFoundError("offline")

    monkeypatch.setattr(hub, "hf_hub_download", download)
    with pytest.raises(ModelError, match="Check the network"):
        speak("Hello")


@needs_extra
def test_a_real_voice():
    from huggingface_hub import try_to_load_from_cache

    model = try_to_load_from_cache(REPOSITORY, VOICES["john"].file)
    if not isinstance(model, str):
        pytest.skip("the voice 'john' has not been downloaded")
    audio = speak("Good morning. It is nine.", model)
    assert audio.rate == 22050 and 1 < audio.duration_s < 5 and audio.samples.std() > 0.02
