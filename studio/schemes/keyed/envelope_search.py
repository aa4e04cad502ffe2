"""Blind sync for the envelope layer: at which lag, pace and pitch the pilots of one key appear.

As in the phase layer's search, nothing here knows a user's tag.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import CODE_BITS, NO_BITS, PERIOD, Bits, Spectrum
from studio.schemes.keyed.envelope import FIRST_ROW, STEP, contrast
from studio.schemes.keyed.ripples import (
    BAND_STEP,
    BANDS,
    RATES,
    TAG_BITS,
    Positions,
    Ripples,
    over_bands,
    over_time,
    pattern,
    real_product,
)
from studio.vocoders.spectra import HOP

PERIOD_ROWS = PERIOD // STEP
_WIDEST_FACTOR = 1.25
_PITCHES = 2 ** (np.arange(-16, 17) / 48)
_LAGS = np.arange(0, PERIOD, HOP, dtype=np.float64)
_SLIP = 0.03
"""Neighbouring paces drift this many periods apart over a window."""
_PADDING = 4
_OTHER_PACE_COST, _OTHER_PITCH_COST = 4.0, 2.5
"""Log odds against each single change of pace or pitch, beside none."""
_SHORTEST_WINDOW = 4 * PERIOD_ROWS
_WORTH_READING = 6.0
_FIRM_SCORE = 5.5
_NEARBY = PERIOD_ROWS, 15

_OVER_BANDS = over_bands(np.arange(BANDS, dtype=np.float64))
_OVER_LAGS = over_time(_LAGS)


@dataclass(frozen=True, eq=False)
class EnvelopeCandidate:
    """The mark may lie in the evidence, heard `pace` times as fast and `pitch` times as high as it was made.

    `lag`, `start` and `stop` are samples of the sound once its pace is undone.
    """

    ripples: Ripples
    evidence: Samples
    window: slice
    """The rows of the evidence that were read."""
    folded: Spectrum
    """Their ripples, flat, with lag, pace and pitch undone."""
    lag: float
    pace: float
    pitch: float
    pilot_score: float
    """Σ Re v / √(Σ|v|² / 2) over the pilots: in standard deviations, where there is no mark."""
    pilot_log_p: float
    """With the key's phases as the randomness, the score is sub-Gaussian, whatever the sound."""
    log_odds: float

    @property
    def start(self) -> int:
        return round(self.window.start * STEP * self.pace)

    @property
    def stop(self) -> int:
        return round(self.window.stop * STEP * self.pace)

    def fit(self, rates: Sequence[int]) -> float:
        return self.log_odds

    def payload(self, bps: int) -> Samples:
        """Soft bits. Those that this layer does not carry are 0."""
        return np.pad(self.ripples.tag.read(self.folded, TAG_BITS), (0, bps - TAG_BITS))

    def code(self) -> Samples:
        return self.ripples.code.read(self.folded, CODE_BITS)

    def as_read(self, samples: Positions, bands: Positions) -> Samples:
        """The pattern of the likeliest message, at these times and bands of the sound as it was heard."""
        return self._pattern(self.payload(TAG_BITS) > 0, self.code() > 0, samples, bands)

    def template(self, known: Bits, bps: int) -> Samples:
        """The pilots and the first `known` bits at unit variance, in the shape of the evidence."""
        template = self._pattern(known, NO_BITS, *_grid(self.evidence))
        return template / template.std()

    def _pattern(self, payload: Bits, code: Bits, samples: Positions, bands: Positions) -> Samples:
        spectrum = self.ripples.spectrum(payload, code)
        return pattern(spectrum, samples * self.pace - self.lag, bands - math.log(self.pitch) / BAND_STEP)

    def shown(self) -> Samples:
        """The pattern as read, as it would show in the evidence."""
        return contrast(self.as_read(*_grid(self.evidence)))

    def explained(self) -> Samples:
        """The part of the evidence that is this mark: the pattern as read, at the depth that it has near each cell."""
        shown = self.shown()
        return shown * uniform_filter(self.evidence * shown, _NEARBY) / uniform_filter(np.square(shown), _NEARBY)


class EnvelopeSearch:
    """Scores windows of 4, 8, 16... periods. Unless `wide`, it tries only the pace and pitch that were issued."""

    def __init__(self, evidence: Samples, ripples: Ripples, *, wide: bool = True) -> None:
        self._evidence, self._ripples = evidence, ripples
        self._pitches = _PITCHES if wide else np.ones(1)
        self._over_pitches = over_bands(np.log(self._pitches) / BAND_STEP)
        self._windows = [(window, _paces(window) if wide else np.ones(1)) for window in _windows(len(evidence))]

    @property
    def lags_tried(self) -> int:
        return sum(len(paces) for _, paces in self._windows) * len(self._pitches) * len(_LAGS)

    def candidates(self) -> Iterator[EnvelopeCandidate]:
        """The likeliest first. Most unmarked sound has none."""
        if (found := self._best(self._evidence)).log_odds > _WORTH_READING:
            yield found
        for _ in range(1 + len(self._windows)):
            if found.pilot_score < _FIRM_SCORE:
                return
            # A mark also shows at many places near its own, so it is taken out before the next is sought.
            found = self._best(found.evidence - found.explained())
            if found.pilot_score >= _FIRM_SCORE:
                # What is left depends on the key, so its pilots prove nothing. Its tag still can.
                yield replace(found, pilot_log_p=0.0)

    def _best(self, evidence: Samples) -> EnvelopeCandidate:
        densities = evidence @ _OVER_BANDS.T.conj()
        peaks = (self._peak(evidence, densities[window], window, paces) for window, paces in self._windows)
        return max(peaks, key=lambda peak: peak.log_odds)

    def _peak(self, evidence: Samples, densities: Spectrum, window: slice, paces: Positions) -> EnvelopeCandidate:
        folded = _fold(densities, paces)
        pilots = self._ripples.pilots
        heard = folded.reshape(len(paces), -1)[:, pilots.index] * pilots.phase.conj()
        matched = np.zeros_like(folded)
        matched.reshape(len(paces), -1)[:, pilots.index] = heard * (
            math.sqrt(2) / (np.linalg.norm(heard, axis=1, keepdims=True) + 1e-20)
        )
        scores = real_product(_OVER_LAGS, matched @ self._over_pitches)
        odds = np.square(scores.max(1).clip(min=0)) / 2
        odds -= _OTHER_PACE_COST * (paces != 1)[:, None] + _OTHER_PITCH_COST * (self._pitches != 1)
        at_pace, at_pitch = np.unravel_index(odds.argmax(), odds.shape)
        at_lag = scores[at_pace, :, at_pitch].argmax()

        aligned = folded[at_pace] * np.outer(_OVER_LAGS[at_lag], self._over_pitches[:, at_pitch])
        pace, score = float(paces[at_pace]), max(float(scores[at_pace, at_lag, at_pitch]), 0)
        middle = FIRST_ROW + (window.start + len(densities) // 2) * STEP
        lag, pitch = float(middle * pace + _LAGS[at_lag]) % PERIOD, float(self._pitches[at_pitch])
        return EnvelopeCandidate(
            self._ripples,
            evidence,
            window,
            aligned.ravel(),
            lag,
            pace,
            pitch,
            score,
            -(score**2) / 2,
            float(odds.max()),
        )


def _fold(densities: Spectrum, paces: Positions) -> Spectrum:
    """(rows, densities) to (paces, rates, densities), with time counted from the middle row."""
    rows = len(densities)
    size = PERIOD_ROWS * -(-rows // PERIOD_ROWS) * (_PADDING if len(paces) > 1 else 1)
    centred = np.zeros((size, densities.shape[1]), np.complex64)
    centred[np.arange(rows) - rows // 2] = densities
    bins = np.rint(paces[:, None] * RATES * (size / PERIOD_ROWS)).astype(np.intp)
    return scipy.fft.fft(centred, axis=0, overwrite_x=True)[bins]


def _paces(window: slice) -> Positions:
    step = _SLIP * PERIOD_ROWS / (window.stop - window.start)
    most = round(math.log(_WIDEST_FACTOR) / step)
    return np.exp(step * np.arange(-most, most + 1))


def _windows(rows: int) -> list[slice]:
    """All the rows, and each shorter size, overlapping itself by half or more."""
    windows, size = [slice(0, rows)], _SHORTEST_WINDOW
    while size < 0.7 * rows:
        starts = np.linspace(0, rows - size, math.ceil(2 * rows / size) - 1).astype(int)
        windows += [slice(start, start + size) for start in starts.tolist()]
        size *= 2
    return windows


def _grid(evidence: Samples) -> tuple[Positions, Positions]:
    """The sample of each row, and the bands."""
    return FIRST_ROW + STEP * np.arange(len(evidence), dtype=np.float64), np.arange(BANDS, dtype=np.float64)
