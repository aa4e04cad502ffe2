"""Making the sound of a clip: what is done to a source before and after the networks."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import scipy.signal
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from studio.audio.limits import check_audio
from studio.audio.read import read_audio, to_mono
from studio.audio.resample import fit_length, resample
from studio.audio.sound import Audio, Samples
from studio.audio.write import quantize
from studio.errors import AudioError, ModelError, UsageError
from studio.issuing.mel_file import read_mel
from studio.models.model import Model
from studio.progress import Progress
from studio.vocoders.table import MelFormat

_BASS_HZ, _BASS_EDGE_HZ = 74, 23
_CEILING = 0.999
_LIMITER_S = 0.01
_SILENCE_S = 0.01


@dataclass(frozen=True, eq=False)
class Speech:
    """What the vocoder starts from: a waveform (samples,) at its rate, or mel magnitudes (frames, bands)."""

    values: Samples

    @property
    def is_mel(self) -> bool:
        return self.values.ndim == 2


def load_audio(source: str | Path | Audio) -> Audio:
    """A source that is fit to work on, within full scale."""
    audio = source if isinstance(source, Audio) else read_audio(Path(source))
    check_audio(audio)
    if not np.ptp(audio.samples, axis=1).any():
        raise AudioError("The source is silent: there is no speech to work on.")
    peak = np.abs(audio.samples).max()
    return Audio(audio.samples / peak, audio.rate) if peak > 1 else audio


def load_speech(source: str | Path | Audio, form: MelFormat) -> Speech:
    if not isinstance(source, Audio) and Path(source).suffix.lower() == ".npy":
        return Speech(read_mel(Path(source), form))
    audio = load_audio(source)
    return Speech(resample(to_mono(audio), audio.rate, form.sample_rate))


def vocode(model: Model, speech: Speech, period: Samples | None, seed: int, progress: Progress) -> Audio:
    """Mono at the model's rate, as a saved file will hold it. Unmarked if the carrier `period` is None."""
    if seed < 0:
        raise UsageError(f"The seed must be 0 or more, not {seed}.")
    if speech.is_mel:
        return _finish(model.synthesize(speech.values, period, seed, progress)[None], model.rate)
    source = speech.values[None]
    bass = _bass(source, model.rate)
    made = model.synthesize(model.mel((source - bass)[0]), period, seed, progress)[: source.shape[1]]
    return _finish(_keep_silence(made + bass, source, model.rate), model.rate)


def mark_recording(model: Model, audio: Audio, period: Samples, progress: Progress) -> Audio:
    """Only the encoder's change is resampled and added, so the band above the model's stays as it was."""
    waves = resample(audio.samples, audio.rate, model.rate)
    waves = waves - _bass(waves, model.rate)
    change = fit_length(resample(model.mark(waves, period, progress) - waves, model.rate, audio.rate), audio.length)
    return _finish(_keep_silence(audio.samples + change, audio.samples, audio.rate), audio.rate)


@lru_cache
def _bass_filter(rate: int) -> Samples:
    taps, beta = scipy.signal.kaiserord(55, _BASS_EDGE_HZ / (rate / 2))
    return scipy.signal.firwin(taps | 1, _BASS_HZ, window=("kaiser", beta), fs=rate).astype(np.float32)[None]


def _bass(waves: Samples, rate: int) -> Samples:
    """DC, mains hum and rumble. They go around the networks, which would smear them into the speech."""
    taps = _bass_filter(rate)
    padded = np.pad(waves, ((0, 0), (taps.size // 2,) * 2), "reflect")
    return scipy.signal.oaconvolve(padded, taps, "valid", axes=1)


def _keep_silence(made: Samples, source: Samples, rate: int) -> Samples:
    """Digital silence in the source stays digital silence."""
    size = round(_SILENCE_S * rate)
    heard = np.logical_or.reduceat(source != 0, np.arange(0, source.shape[1], size), axis=1)
    return made if heard.all() else made * heard.repeat(size, axis=1)[:, : source.shape[1]]


def _finish(waves: Samples, rate: int) -> Audio:
    """A new phase can raise a peak past full scale. The gain dips around such peaks, and nowhere else."""
    peaks = np.abs(waves).max(0)
    if not np.isfinite(peaks.max()):
        raise ModelError("The model made sound that is not numbers (NaN). Its weights are broken.")
    if peaks.max() > _CEILING:
        size = round(_LIMITER_S * rate) | 1
        waves = waves * uniform_filter1d(minimum_filter1d(_CEILING / peaks.clip(min=_CEILING), size), size)
    return quantize(Audio(waves, rate))
