"""What a forger can do with one issued clip, the public model and this source code, but no key.

Waves are (samples,) at the model's rate.
"""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d

from studio.attacks.dsp import from_db
from studio.audio.resample import fit_length
from studio.audio.sound import Audio, Samples
from studio.audio.spectrum import istft, stft
from studio.models.model import Model
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.keyed.envelope import BIN_HZ, FIRST_ROW, STEP, envelope_evidence, magnitudes_of, near_speech
from studio.schemes.keyed.ripples import BANDS, band_of, over_bands, over_time, pattern
from studio.vocoders.spectra import FFT_SIZE, HOP

_COPIED_DEPTH_DB = 3
"""About twice the true depth, since half of what the forger copies is the speech's own."""


def transplant(model: Model, marked: Samples, target: Samples) -> Samples:
    """`target` with the mark of `marked`, in step with it: the encoder embeds the estimated carrier.

    A paper's scheme has no key, so there the forger reads the bits and embeds them anew.
    """
    if model.card.from_paper:
        bits = model.read(Audio(marked, model.rate), model.card.bps[0], b"") > 0
        return model.embed(Audio(target, model.rate), bits, b"", vocode=not model.card.can_mark).samples[0]
    return model.mark(target[None], estimate_carrier(model, marked))[0]


def transplant_envelope(marked: Samples, target: Samples) -> Samples:
    """`target` with the ripples that the envelope of `marked` shows in every period. That needs no key either."""
    magnitudes, spectrum, bands = magnitudes_of(marked), stft(target, FFT_SIZE), band_of(BIN_HZ)
    evidence = envelope_evidence(magnitudes, BIN_HZ, near_speech(magnitudes, BIN_HZ))
    rows, columns = (np.arange(size, dtype=np.float64) for size in evidence.shape)
    ripples = over_time(FIRST_ROW + STEP * rows).conj().T @ evidence @ over_bands(columns).conj().T
    shades = pattern(ripples, HOP * np.arange(len(spectrum), dtype=np.float64), bands)
    shades *= ((bands > -1) & (bands < BANDS)) * (_COPIED_DEPTH_DB / shades.std())
    return istft(spectrum * 10 ** (shades / 20), len(target))


def estimate_carrier(model: Model, marked: Samples) -> Samples:
    """The decoder's output, folded over the period, at unit variance."""
    carrier = _fold(model.evidence(marked[None])[0], PERIOD)
    return carrier / np.std(carrier)


def mixed(voice: Samples, added: Samples, level_db: float) -> Samples:
    """`added`, repeated or cut to fit, at `level_db` against `voice`."""
    added = np.resize(added, len(voice))
    return voice + added * np.float32(voice.std() / (added.std() + 1e-12) * from_db(level_db))


def subtract_estimate(model: Model, marked: Samples, share: float) -> Samples:
    """Takes `share` of the clip's own level of the estimated carrier from each cell of its spectrum."""
    spectrum, carrier = stft(marked, FFT_SIZE), stft(np.resize(estimate_carrier(model, marked), len(marked)), FFT_SIZE)
    return istft(spectrum - share * np.abs(spectrum) * carrier / carrier.std(), len(marked))


def imitate_period(marked: Samples, target: Samples, share: float) -> Samples:
    """`target` with `share` of the mean texture of the periods of `marked`: the envelope layer, and more."""
    texture = _fold(_texture(marked), PERIOD // HOP) * np.float32(share * PERIOD / len(marked))
    return _textured(target, texture)


def imitate_fingerprint(marked: Samples, target: Samples, share: float) -> Samples:
    """`target` with `share` of the whole texture of `marked`, which is what a fingerprint follows."""
    return _textured(target, share * _texture(marked))


def spoken_piece(wave: Samples, length: int, rng: Generator) -> slice:
    """A random piece with at least half as much energy as the average one, so that it says something."""
    length = min(length, len(wave))
    summed = np.concatenate([[0], np.cumsum(np.square(wave), dtype=float)])
    energies = summed[length:] - summed[:-length]
    start = int(rng.choice(np.flatnonzero(energies >= energies.mean() / 2)))
    return slice(start, start + length)


def replaced(clip: Samples, source: Samples, piece: slice) -> Samples:
    """`clip` with that piece of `source` in the same place."""
    return np.concatenate([clip[: piece.start], source[piece], clip[piece.stop :]])


def _fold(values: Samples, period: int) -> Samples:
    """The sum of the periods along the first axis."""
    return fit_length(values.T, -(-len(values) // period) * period).T.reshape(-1, period, *values.shape[1:]).sum(0)


def _texture(wave: Samples) -> Samples:
    """(frames, bins): log magnitudes, less what changes slowly in time or across frequency."""
    levels = np.log(uniform_filter1d(np.square(np.abs(stft(wave, FFT_SIZE))), 3, axis=1).clip(min=0) + 1e-12) / 2
    levels -= uniform_filter1d(levels, 17, axis=0)
    return (levels - uniform_filter1d(levels, 65, axis=1)).clip(-1.5, 1.5)


def _textured(wave: Samples, texture: Samples) -> Samples:
    spectrum = stft(wave, FFT_SIZE)
    return istft(spectrum * np.exp(np.resize(texture, spectrum.shape)), len(wave))
