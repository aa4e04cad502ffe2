"""Typed text to speech through a Piper voice. Needs the optional extra `text`."""

import functools
import importlib.util
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from tqdm import tqdm

from studio.audio.sound import Audio
from studio.errors import ModelError, UsageError
from studio.progress import Progress, no_progress

if TYPE_CHECKING:
    from piper_tts import PiperVoice


@dataclass(frozen=True)
class Voice:
    """A voice that can be downloaded; `file` is its place in the hub repository."""

    title: str
    file: str


VOICES = {
    "ljspeech": Voice("LJSpeech (female, US English)", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "john": Voice("John (male, US English)", "en/en_US/john/medium/en_US-john-medium.onnx"),
}
DEFAULT_VOICE = "ljspeech"
REPOSITORY = "rhasspy/piper-voices"
MAX_CHARACTERS = 20_000

# Piper's memory grows with the square of a sentence's length, so text without full stops is spoken in parts.
_MAX_PHONEMES = 400
_PAUSE_S = 0.2
_PEAK = 0.7
_DOWNLOAD_SHARE = 0.8


def speech_unavailable() -> str | None:
    """Why text cannot be spoken in this installation, or None if it can. Imports nothing."""
    if all(importlib.util.find_spec(package) for package in ("piper_tts", "huggingface_hub")):
        return None
    return 'Typed text needs Piper, which bundles lack. In a clone, add it with: pip install ".[text]"'


def speak(text: str, voice: str | Path = DEFAULT_VOICE, progress: Progress = no_progress) -> Audio:
    """Say `text` in one of `VOICES`, downloaded on first use, or in the voice of a Piper ".onnx" file.

    Piper draws fresh noise, so no two readings are quite the same.
    """
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    if not any(letter.isalnum() for letter in text):
        raise UsageError("There are no words to speak. Type some text.")
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"The text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Split it up.")
    if reason := speech_unavailable():
        raise ModelError(reason)
    model, done = _locate(voice, progress)
    speaker = _load(model, model.stat().st_mtime_ns)
    rate = speaker.config.sample_rate
    # Piper would take anything in double brackets for phonemes.
    sentences = speaker.phonemize(text.replace("[", "(").replace("]", ")"))
    parts = [part for sentence in sentences for part in textwrap.wrap("".join(sentence), _MAX_PHONEMES)]
    if not parts:
        raise UsageError("This voice cannot pronounce any of the text. Use the voice's own language.")
    pieces = []
    for index, part in enumerate(parts):
        progress(done + (1 - done) * index / len(parts))
        said = speaker.phoneme_ids_to_audio(speaker.phonemes_to_ids(list(part)))
        pieces += [np.asarray(said).ravel(), np.zeros(round(_PAUSE_S * rate), np.float32)]
    progress(1)
    samples = np.concatenate(pieces[:-1])
    return Audio(samples * (_PEAK / max(np.abs(samples).max(), 1e-3)), rate)


def _locate(voice: str | Path, progress: Progress) -> tuple[Path, float]:
    """The voice's model file, and the share of the job that getting it took."""
    if isinstance(voice, str) and voice in VOICES:
        return _fetch(VOICES[voice], progress)
    model = Path(voice)
    if model.suffix.lower() != ".onnx":
        raise UsageError(f"There is no voice '{voice}'. Choose {', '.join(VOICES)} or a Piper .onnx file.")
    for needed in (model, Path(f"{model}.json")):
        if not needed.is_file():
            raise ModelError(f"{needed} is missing. A Piper voice is a .onnx file with its .onnx.json file beside it.")
    return model, 0


def _fetch(voice: Voice, progress: Progress) -> tuple[Path, float]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import httpx

    settings = f"{voice.file}.json"
    model, cached_settings = (try_to_load_from_cache(REPOSITORY, file) for file in (voice.file, settings))
    if isinstance(model, str) and isinstance(cached_settings, str):
        return Path(model), 0
    try:
        hf_hub_download(REPOSITORY, settings, token=False, tqdm_class=_reporter(no_progress))
        model = hf_hub_download(REPOSITORY, voice.file, token=False, tqdm_class=_reporter(progress))
    except (OSError, httpx.HTTPError) as error:
        raise ModelError(
            f"Cannot download the voice {voice.title}, which takes about 64 MB. Check the network and the free "
            "disk space, or choose a Piper .onnx file that you already have."
        ) from error
    return Path(model), _DOWNLOAD_SHARE


def _reporter(progress: Progress) -> type[Any]:
    """The hub reports only to a progress bar's class, so make one that draws nothing and calls `progress`."""

    class Reporter(tqdm):
        def __init__(self, *, total: int | None = None, initial: int = 0, **style: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(_DOWNLOAD_SHARE * min(1, self.n / self.total) if self.total else 0)

    return Reporter


@functools.lru_cache(maxsize=2)
def _load(model: Path, modified_ns: int) -> PiperVoice:
    import onnxruntime
    from onnxruntime.capi import onnxruntime_pybind11_state as runtime
    from piper_tts import PiperVoice

    onnxruntime.disable_telemetry_events()
    unreadable = (runtime.Fail, runtime.InvalidArgument, runtime.InvalidGraph, runtime.InvalidProtobuf)
    try:
        speaker = PiperVoice.load(model)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, *unreadable) as error:
        raise ModelError(f"{model} or its .json file is damaged, or is not a Piper voice.") from error
    if not {"input", "input_lengths", "scales"} <= {given.name for given in speaker.session.get_inputs()}:
        raise ModelError(f"{model} is an ONNX model, but not a Piper voice.")
    return speaker
