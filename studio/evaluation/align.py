"""Lining two versions of an utterance up in time, so that a metric compares like with like.

A vocoder keeps none of the waveform, so the search follows the rise and fall of band energies. Where the waveforms do
match, they then give the exact sample.
"""

import numpy as np
import scipy

from studio.audio.interpolate import vertex
from studio.audio.mono import to_mono
from studio.audio.resample import resample
from studio.audio.sound import Audio, Samples
from studio.audio.spectrum import OVERLAP, mel_filters, stft

_RATE, _SIZE, _BANDS = 8000, 256, 16
_HOP_S = _SIZE / OVERLAP / _RATE
_BLOCK = 4096 * _SIZE
_SECOND = round(1 / _HOP_S)
# Correlations of band energies that unrelated speech stays under: a whole clip, any one second, anything at all.
_SAME_CLIP, _SAME_SECOND, _SURE = 0.4, 0.8, 0.92
# Half a second of speech is out of place if it fits this well nearby, and by this margin better than where it is.
_FOUND = 0.6
_MARGIN = 0.15
_STRAY_SHARE = 0.1
# Reverberation delays the band energies by up to this much, though the clip has not moved.
_SMEAR_S = 0.06
# A true match between whitened waveforms stands this far above the lags around it.
_SHARP_PEAK = 10


def align(reference: Audio, degraded: Audio) -> tuple[Audio, Audio] | None:
    """The part that the clips share, at one rate and shape. None if one is silent, or no single delay fits."""
    if not reference.samples.any() or not degraded.samples.any():
        return None
    # At the lower rate, a band that one clip has lost would go unnoticed.
    rate = max(reference.rate, degraded.rate)
    mix = reference.channels != degraded.channels
    first, second = (
        Audio(resample(to_mono(clip) if mix else clip.samples, clip.rate, rate), rate) for clip in (reference, degraded)
    )
    same_length = abs(reference.duration_s - degraded.duration_s) < 1e-3
    lag = _find_lag(to_mono(first), to_mono(second), rate, same_length)
    if lag is None:
        return None
    shared = _overlap(first.samples, second.samples, lag)
    return (Audio(shared[0], rate), Audio(shared[1], rate)) if shared[0].size else None


def _find_lag(first: Samples, second: Samples, rate: int, same_length: bool) -> int | None:
    """The sample of `first` at which `second` starts."""
    if min(len(first), len(second)) < rate / 4:
        return 0 if same_length else None
    if same_length and _exact_lag(first, second, rate, 0) == 0:
        return 0
    moves = _movements(first, rate), _movements(second, rate)
    lag, likeness = _best_lag(*moves)
    if likeness < _SAME_CLIP:
        # Heavy damage hides the likeness, but what keeps the length seldom moves the sound.
        return 0 if same_length else None
    shared = _overlap(*moves, round(lag))
    if _strays(*shared):
        return None
    rough = round(lag * _HOP_S * rate)
    exact = _exact_lag(first, second, rate, rough)
    if exact is not None:
        return exact
    if abs(rough) < rate * (_SMEAR_S if same_length else _HOP_S / 4):
        return 0
    # The shorter a piece, the better it fits somewhere by chance.
    if likeness > min(_SURE, _SAME_SECOND / np.sqrt(shared[0].shape[1] * _HOP_S)):
        return rough
    return 0 if same_length else None


def _overlap(first: Samples, second: Samples, lag: int) -> tuple[Samples, Samples]:
    first, second = first[..., max(lag, 0) :], second[..., max(-lag, 0) :]
    length = min(first.shape[-1], second.shape[-1])
    return first[..., :length], second[..., :length]


def _movements(samples: Samples, rate: int) -> Samples:
    """How each band's loudness differs from that of the surrounding tenth of a second, as (bands, frames)."""
    samples = resample(samples, rate, _RATE)
    filters = mel_filters(_RATE, _SIZE, _BANDS, _RATE / 2)
    blocks = [stft(samples[start : start + _BLOCK], _SIZE)[:-1] for start in range(0, len(samples), _BLOCK)]
    loudness = np.concatenate([np.sqrt(np.abs(block) @ filters) for block in blocks]).T
    return loudness - scipy.ndimage.uniform_filter1d(loudness, _SECOND // 10 + 1)


def _correlations(first: Samples, second: Samples) -> tuple[Samples, Samples]:
    """Summed products and normalised correlations of the overlap, from lag 1 - len(second) to len(first) - 1."""
    products = scipy.signal.fftconvolve(first, second[:, ::-1], axes=1).sum(axis=0)
    powers = [np.square(moves).sum(axis=0, dtype=float) for moves in (first, second)]
    energy_1 = scipy.signal.correlate(powers[0], np.ones_like(powers[1]))
    energy_2 = scipy.signal.correlate(np.ones_like(powers[0]), powers[1])
    both = np.abs(energy_1 * energy_2)
    return products, products / np.sqrt(both + 1e-6 * both.max() + 1e-30)


def _best_lag(first: Samples, second: Samples) -> tuple[float, float]:
    """The lag in frames, between whole ones, and the correlation there."""
    products, likeness = _correlations(first, second)
    # Only lags at which the clips share half of the shorter one.
    edge = min(first.shape[1], second.shape[1]) // 2
    # Quiet sound can correlate well by chance, and loud sound has large products by chance, so ask for both.
    peak = edge + int(np.argmax((np.maximum(products, 0) * likeness)[edge:-edge]))
    return peak + vertex(*likeness[peak - 1 : peak + 2]) + 1 - second.shape[1], float(likeness[peak])


def _strays(first: Samples, second: Samples) -> bool:
    """Whether parts of the speech clearly belong at another lag, as after cuts or a change of speed."""
    strays = found = 0
    for start in range(0, second.shape[1] - _SECOND // 2, _SECOND // 4):
        piece = second[:, start : start + _SECOND // 2]
        begin = max(start - _SECOND // 2, 0)
        around = first[:, begin : start + _SECOND]
        likeness = _correlations(around, piece)[1][piece.shape[1] - 1 : around.shape[1]]
        if likeness.max() > _FOUND:
            found += 1
            strays += likeness.max() - likeness[start - begin] > _MARGIN
    return strays > _STRAY_SHARE * found


def _exact_lag(first: Samples, second: Samples, rate: int, rough: int) -> int | None:
    """The lag near `rough` at which the whitened waveforms match, in either polarity, if there is one."""
    first, second = _overlap(first, second, rough)
    reach = round(_SMEAR_S * rate)
    start = max(int(np.abs(second).argmax()) - 5 * rate, 0)
    first, second = first[start : start + 10 * rate], second[start : start + 10 * rate]
    size = scipy.fft.next_fast_len(len(first) + 2 * reach, real=True)
    cross = scipy.fft.rfft(first, size) * scipy.fft.rfft(second, size).conj()
    near = np.abs(np.roll(scipy.fft.irfft(cross / (np.abs(cross) + 1e-30), size), reach)[: 2 * reach + 1])
    return rough + int(near.argmax()) - reach if near.max() > _SHARP_PEAK * np.sqrt(np.square(near).mean()) else None
