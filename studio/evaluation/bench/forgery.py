"""The copy attack: moving a mark onto other speech, with no key."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from studio.audio.resample import fit_length
from studio.audio.sound import Audio, Samples
from studio.audio.spectrum import istft, stft
from studio.models.model import Model
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.keyed.envelope import BIN_HZ, FIRST_ROW, STEP, envelope_evidence, magnitudes_of, near_speech
from studio.schemes.keyed.ripples import BANDS, band_of, over_bands, over_time, pattern
from studio.vocoders.spectra import FFT_SIZE, HOP

_PIECE_S = 2
_UNDER_DB = 20
_COPIED_DEPTH_DB = 3
"""About twice the true depth, since half of what the forger copies is the speech's own."""


@dataclass(frozen=True, eq=False)
class Forgery:
    title: str
    audio: Audio
    false_s: tuple[float, float]
    """Where it says what the issued clip does not."""


def transplant(model: Model, marked: Samples, target: Samples) -> Samples:
    """`target` with the mark of `marked`, in step with it. Both are (samples,) at the model's rate.

    The forger has the public model: its decoder, folded over the period, estimates the carrier, and its encoder
    embeds that estimate. A paper's scheme has no key, so there the forger reads the bits and embeds them anew.
    """
    if model.card.from_paper:
        bits = model.read(Audio(marked, model.rate), model.card.bps[0], b"") > 0
        return model.embed(Audio(target, model.rate), bits, b"", vocode=not model.card.can_mark).samples[0]
    evidence = model.evidence(marked[None])[0]
    carrier = fit_length(evidence, -(-len(evidence) // PERIOD) * PERIOD).reshape(-1, PERIOD).sum(0)
    return model.mark(target[None], carrier / np.std(carrier))[0]


def transplant_envelope(marked: Samples, target: Samples) -> Samples:
    """`target` with the ripples that the envelope of `marked` shows in every period. That needs no key either."""
    magnitudes, spectrum, bands = magnitudes_of(marked), stft(target, FFT_SIZE), band_of(BIN_HZ)
    evidence = envelope_evidence(magnitudes, BIN_HZ, near_speech(magnitudes, BIN_HZ))
    rows, columns = (np.arange(size, dtype=np.float64) for size in evidence.shape)
    ripples = over_time(FIRST_ROW + STEP * rows).conj().T @ evidence @ over_bands(columns).conj().T
    shades = pattern(ripples, HOP * np.arange(len(spectrum), dtype=np.float64), bands)
    shades *= ((bands > -1) & (bands < BANDS)) * (_COPIED_DEPTH_DB / shades.std())
    return istft(spectrum * 10 ** (shades / 20), len(target))


def other_speech(natural: Samples) -> Samples:
    """The same voice in the same room, with other words at every place in the period."""
    return np.roll(natural, len(natural) // 2 // PERIOD * PERIOD + PERIOD // 2)


def forgeries(model: Model, marked: Samples, target: Samples, rng: np.random.Generator) -> Iterator[Forgery]:
    """From an issued clip and other speech of the same length."""
    whole, copied = (0, len(marked) / model.rate), transplant(model, marked, target)
    start = int(rng.integers(max(1, len(marked) - _PIECE_S * model.rate)))
    piece = slice(start, start + _PIECE_S * model.rate)
    inside = marked.copy()
    inside[piece] = copied[piece]
    noise = rng.standard_normal(len(copied), np.float32) * (copied.std() / 10)
    for title, wave, false_s in (
        ("Whole clip", copied, whole),
        ("Whole clip, noise 20 dB", copied + noise, whole),
        (f"{_PIECE_S} s alone", copied[piece], (0, _PIECE_S)),
        (f"{_PIECE_S} s inside the true clip", inside, (start / model.rate, start / model.rate + _PIECE_S)),
        (f"The true clip {_UNDER_DB} dB under other speech", target + marked * 10 ** (-_UNDER_DB / 20), whole),
    ):
        yield Forgery(title, Audio(wave, model.rate), false_s)
    if not model.card.from_paper:
        yield Forgery("Whole clip, envelope layer", Audio(transplant_envelope(marked, target), model.rate), whole)
