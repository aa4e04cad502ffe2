"""Blind sync for the envelope layer: at which lag, pace and pitch the pilots of one key appear.

As in the phase layer's search, nothing here knows a user's tag.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.fft
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import CODE_BITS, NO_BITS, PERIOD, Bits, Spectrum
from studio.schemes.keyed.envelope import FIRST_ROW, STEP, contrast
from studio.schemes.keyed.ripples import (
    BAND_STEP,
    BANDS,
    RATES,
    SHAPE,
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
_SHORTEST_WINDOW = 2 * PERIOD_ROWS
_WORTH_READING, _FIRM = 8.0, 12.0
"""Log odds: for the first candidate to be read, and for there to be a second."""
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
    pilot_log_p: float
    """-s²/2, for s = Σ Re v / √(Σ|v|² / 2) over the pilots. The key's phases make s sub-Gaussian on any sound."""
    log_odds: float
    """s²/2, less the odds against a change of pace or pitch."""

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


@dataclass(frozen=True, eq=False)
class _Windows:
    """All the windows of one size, and the paces to try in each."""

    starts: NDArray[np.intp]
    rows: int
    paces: Positions

    @classmethod
    def over(cls, total_rows: int, rows: int, wide: bool) -> _Windows:
        """They overlap by half or more."""
        starts = np.linspace(0, total_rows - rows, math.ceil(2 * total_rows / rows) - 1).astype(np.intp)
        step = _SLIP * PERIOD_ROWS / rows
        most = round(math.log(_WIDEST_FACTOR) / step) if wide else 0
        return cls(starts, rows, np.exp(step * np.arange(-most, most + 1)))

    def fold(self, densities: Spectrum) -> Spectrum:
        """(rows, densities) to (windows, paces, rates, densities), with time counted from each window's middle row."""
        periods = -(-self.rows // PERIOD_ROWS) * (_PADDING if len(self.paces) > 1 else 1)
        centred = np.zeros((len(self.starts), periods * PERIOD_ROWS, densities.shape[1]), np.complex64)
        rows = np.arange(self.rows)
        centred[:, rows - self.rows // 2] = densities[self.starts[:, None] + rows]
        bins = np.rint(self.paces[:, None] * RATES * periods).astype(np.intp)
        return scipy.fft.fft(centred, axis=1, overwrite_x=True).take(bins, axis=1)


class EnvelopeSearch:
    """Scores windows of 2, 4, 8... periods. Unless `wide`, it tries only the pace and pitch that were issued."""

    def __init__(self, evidence: Samples, ripples: Ripples, *, wide: bool = True) -> None:
        self._evidence, self._ripples = evidence, ripples
        self._pitches = _PITCHES if wide else np.ones(1)
        self._over_pitches = over_bands(np.log(self._pitches) / BAND_STEP)
        total = len(evidence)
        shorter = [_SHORTEST_WINDOW << n for n in range((int(0.7 * total) // _SHORTEST_WINDOW).bit_length())]
        self._sizes = [_Windows.over(total, rows, wide) for rows in (total, *shorter)]

    @property
    def lags_tried(self) -> int:
        return sum(len(size.starts) * len(size.paces) for size in self._sizes) * len(self._pitches) * len(_LAGS)

    def candidates(self) -> Iterator[EnvelopeCandidate]:
        """The likeliest first. Most unmarked sound has none."""
        if (found := self._best(self._evidence)).log_odds > _WORTH_READING:
            yield found
        for _ in range(1 + len(self._evidence) // _SHORTEST_WINDOW):
            if found.log_odds < _FIRM:
                return
            # A mark also shows at many places near its own, so it is taken out before the next is sought.
            found = self._best(found.evidence - found.explained())
            if found.log_odds >= _FIRM:
                # What is left depends on the key, so its pilots prove nothing. Its tag still can.
                yield replace(found, pilot_log_p=0.0)

    def _best(self, evidence: Samples) -> EnvelopeCandidate:
        densities = evidence @ _OVER_BANDS.T.conj()
        return max((self._peak(evidence, densities, size) for size in self._sizes), key=lambda peak: peak.log_odds)

    def _peak(self, evidence: Samples, densities: Spectrum, windows: _Windows) -> EnvelopeCandidate:
        folded, pilots = windows.fold(densities), self._ripples.pilots
        heard = folded.reshape(-1, math.prod(SHAPE))[:, pilots.index] * pilots.phase.conj()
        matched = np.zeros((len(heard), math.prod(SHAPE)), np.complex64)
        matched[:, pilots.index] = heard * (math.sqrt(2) / (np.linalg.norm(heard, axis=1, keepdims=True) + 1e-20))
        by_pitch = (matched.reshape(-1, SHAPE[1]) @ self._over_pitches).reshape(*folded.shape[:3], -1)
        scores = real_product(_OVER_LAGS, by_pitch)
        odds = np.square(scores.max(2).clip(min=0)) / 2
        odds -= _OTHER_PACE_COST * (windows.paces != 1)[:, None] + _OTHER_PITCH_COST * (self._pitches != 1)
        at_window, at_pace, at_pitch = np.unravel_index(odds.argmax(), odds.shape)
        by_lag = scores[at_window, at_pace, :, at_pitch]
        at_lag, score = by_lag.argmax(), max(float(by_lag.max()), 0)

        start, pace = int(windows.starts[at_window]), float(windows.paces[at_pace])
        middle = FIRST_ROW + (start + windows.rows // 2) * STEP
        return EnvelopeCandidate(
            self._ripples,
            evidence,
            window=slice(start, start + windows.rows),
            folded=(folded[at_window, at_pace] * np.outer(_OVER_LAGS[at_lag], self._over_pitches[:, at_pitch])).ravel(),
            lag=float(middle * pace + _LAGS[at_lag]) % PERIOD,
            pace=pace,
            pitch=float(self._pitches[at_pitch]),
            pilot_log_p=-(score**2) / 2,
            log_odds=float(odds.max()),
        )


def _grid(evidence: Samples) -> tuple[Positions, Positions]:
    """The sample of each row, and the bands."""
    return FIRST_ROW + STEP * np.arange(len(evidence), dtype=np.float64), np.arange(BANDS, dtype=np.float64)
