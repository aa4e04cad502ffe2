"""The arithmetic of each metric, on clips of one rate and shape that already line up."""

import importlib.util
import math
import warnings
from collections.abc import Callable

import numpy as np
import scipy

from studio.audio.resample import resample
from studio.audio.sound import Audio, Samples
from studio.audio.spectrum import mel_filters, stft

SEGMENT_S = 10
# Sound this far under the loudest of its kind is a pause, as in STOI.
_PAUSE_DB = 40
_MEL_RATE, _MEL_SIZE, _MEL_BANDS = 22050, 1024, 80
_RANGE_DB = 80
_SSIM_WINDOW = 7
_CEPSTRA = 13
_LOWEST_PESQ = 1.0


def segments(reference: Audio, degraded: Audio) -> list[tuple[Samples, Samples, int]]:
    """Equal mono parts of at most `SEGMENT_S` from every channel, without those in which the reference is silent."""
    count = math.ceil(reference.duration_s / SEGMENT_S)
    parts = [
        (first, second, reference.rate)
        for channels in zip(reference.samples, degraded.samples, strict=True)
        for first, second in zip(*(np.array_split(channel, count) for channel in channels), strict=True)
    ]
    powers = [part[0].var() for part in parts]
    floor = max(powers) * 10 ** (-_PAUSE_DB / 10)
    return [part for part, power in zip(parts, powers, strict=True) if power > floor]


def average(scores: list[float | None]) -> float | None:
    defined = [score for score in scores if score is not None and math.isfinite(score)]
    return float(np.mean(defined)) if defined else None


def snr_db(reference: Audio, degraded: Audio) -> float | None:
    signal, noise = (np.square(x).sum(dtype=float) for x in (reference.samples, degraded.samples - reference.samples))
    return 10 * math.log10(signal / noise) if signal and noise else None


def pesq(reference: Samples, degraded: Samples, rate: int) -> float | None:
    if not importlib.util.find_spec("pesq"):
        return None
    import pesq as library

    # The library gives NaN here, and leaving the segment out would hide the loss.
    if not degraded.any():
        return _LOWEST_PESQ
    if len(reference) < rate / 4:
        return None
    clips = (resample(_unit_power(samples), rate, 16000) for samples in (reference, degraded))
    score = library.pesq(16000, *clips, "wb", library.PesqError.RETURN_VALUES)
    return score if score > 0 else None


def stoi(reference: Samples, degraded: Samples, rate: int) -> float | None:
    import pystoi

    if len(reference) < 0.4 * rate:
        return None
    with warnings.catch_warnings():
        # With under 384 ms of speech, the library warns and returns a made-up figure.
        warnings.filterwarnings("error", "Not enough STFT frames")
        try:
            return pystoi.stoi(resample(reference, rate, 10000), resample(degraded, rate, 10000), 10000)
        except RuntimeWarning:
            return None


def ssim(reference: Samples, degraded: Samples, rate: int) -> float | None:
    if len(reference) < 0.1 * rate:
        return None
    first, second = _mel_images(reference, degraded, rate)

    def local_mean(image: Samples) -> Samples:
        edge = _SSIM_WINDOW // 2
        return scipy.ndimage.uniform_filter(image, _SSIM_WINDOW, output=float)[edge:-edge, edge:-edge]

    mean_1, mean_2 = local_mean(first), local_mean(second)
    unbiased = _SSIM_WINDOW**2 / (_SSIM_WINDOW**2 - 1)
    variances = unbiased * (local_mean(first**2 + second**2) - mean_1**2 - mean_2**2)
    covariance = unbiased * (local_mean(first * second) - mean_1 * mean_2)
    c1, c2 = (0.01 * _RANGE_DB) ** 2, (0.03 * _RANGE_DB) ** 2
    luminance = (2 * mean_1 * mean_2 + c1) / (mean_1**2 + mean_2**2 + c1)
    return float(np.mean(luminance * (2 * covariance + c2) / (variances + c2)))


def mcd_db(reference: Samples, degraded: Samples, rate: int) -> float | None:
    if len(reference) < 0.1 * rate:
        return None
    first, second = _mel_images(reference, degraded, rate)
    speech = first.max(axis=1) > _RANGE_DB - _PAUSE_DB
    # On decibels, with an orthonormal DCT, this equals the usual (10 / ln 10) * sqrt(2 * sum of squared differences).
    cepstra = scipy.fft.dct((first - second)[speech], norm="ortho")[:, 1 : _CEPSTRA + 1]
    return float(np.linalg.norm(cepstra, axis=1).mean() / math.sqrt(_MEL_BANDS))


def _unit_power(samples: Samples) -> Samples:
    return samples / (samples.std() or 1)


def _mel_images(reference: Samples, degraded: Samples, rate: int) -> tuple[Samples, Samples]:
    """Level-matched mel spectrograms (frames, bands), in dB above a floor `_RANGE_DB` under the reference's peak."""
    clips = resample(np.stack([_unit_power(reference), _unit_power(degraded)]), rate, _MEL_RATE)
    power = np.square(np.abs(stft(clips, _MEL_SIZE))) @ mel_filters(_MEL_RATE, _MEL_SIZE, _MEL_BANDS, _MEL_RATE / 2)
    floor = power[0].max() * 10 ** (-_RANGE_DB / 10)
    first, second = 10 * np.log10(np.maximum(power / floor, 1))
    return first, second


# PESQ is last: if its library aborts, the others have been sent.
SEGMENT_SCORES: dict[str, Callable[[Samples, Samples, int], float | None]] = {
    "stoi": stoi,
    "ssim": ssim,
    "mcd": mcd_db,
    "pesq": pesq,
}
