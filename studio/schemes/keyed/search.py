"""Blind sync: where in the decoder's evidence the pilots of one key appear.

Nothing here knows a user's tag, which is what lets tracing treat an innocent tag as independent of the soft bits.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import mul

import numpy as np
import scipy.fft
import scipy.special
from numpy.typing import NDArray

from studio.audio.resample import fit_length
from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import CODE_BITS, COEFFICIENTS, PERIOD, Bits, Carriers, Spectrum
from studio.schemes.keyed.faint import likeliest_lag, vertex

_WORTH_READING = 15.0
"""A pilot score that unmarked sound reaches about once in a hundred seconds."""
_UNMISTAKABLE, _PRECISE = 20.0, 50.0
_OTHER_PHASE_COST = 3.0
"""Log odds against a channel that turns the phase, beside one that keeps or inverts it."""
_LAG_STEP = 2
_AROUND = np.arange(-3, 4)
_PEAK_WIDTH = 24
_PITCH_ECHO_WIDTH, _PITCH_ECHO_SHARE = 512, 1 / 8
"""Voiced speech repeats each peak a pitch period away, much weaker."""
_RADIANS_A_LAG = np.arange(COEFFICIENTS) * (2 * np.pi / PERIOD)
_ONE_LAG = np.exp(1j * _RADIANS_A_LAG).astype(np.complex64)
_RAMP_STEP = 128
_LEAST_BIT_POWER = 0.15
_FFT_BATCH = 8
"""SciPy transforms this many rows side by side, in less time than a few fewer."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """The mark may lie `lag` samples late, in the window of the evidence from sample `start` to `stop`."""

    carriers: Carriers
    folded: Spectrum
    lag: float
    start: int
    stop: int
    pilot_score: float
    """|Σv|² / Σ|v|² over the pilots' coefficients: about 1 where there is no mark."""

    @property
    def pilot_log_p(self) -> float:
        """A bound on the chance of this score at one lag, with the key's phases as the randomness.

        For such a sum S, the mean of I0(λ|S|) is at most exp(λ²/4), and Markov's inequality does the rest.
        """
        return -self.pilot_score - math.log(scipy.special.i0e(2 * self.pilot_score))

    @cached_property
    def _alignment(self) -> Spectrum:
        """Undoes the lag, and then the polarity or phase shift that the pilots show."""
        shift, pilots = _advance(self.lag), self.carriers.pilots
        turn = np.vdot(self.folded[pilots.index] * shift[pilots.index], pilots.phase)
        return shift * np.complex64(np.exp(1j * np.angle(turn)))

    def payload(self, bps: int) -> Samples:
        return self.carriers.payload.read(self.folded * self._alignment, bps)

    def fit(self, rates: Sequence[int]) -> float:
        """A log likelihood: at the right lag the soft bits are large, whichever signs they have."""
        return self.pilot_score + max(0, *(excess(self.payload(bps)) for bps in rates)) ** 2 / 2

    def expected(self, rates: Sequence[int]) -> Spectrum:
        """The mark as the soft bits suggest it, with no lag: the pilots, and each bit as far as it is sure."""
        spectrum = np.zeros(COEFFICIENTS, np.complex64)
        spectrum[self.carriers.pilots.index] = self.carriers.pilots.phase * math.sqrt(2)
        payload = max(map(self.payload, rates), key=excess)
        size = math.sqrt(max(float(payload @ payload) / len(payload) - 1, _LEAST_BIT_POWER))
        spectrum[self.carriers.payload.index] = self.carriers.payload.spread(np.tanh(size * payload))
        size *= math.sqrt(len(self.carriers.code.index) / len(self.carriers.payload.index) * len(payload) / CODE_BITS)
        spectrum[self.carriers.code.index] = self.carriers.code.spread(np.tanh(size * self.code()))
        return spectrum

    def code(self) -> Samples:
        return self.carriers.code.read(self.folded * self._alignment, CODE_BITS)

    def template(self, known: Bits, bps: int) -> Samples:
        """One period of the pilots and the first `known` payload bits as they lie in the evidence, at unit variance."""
        wave = scipy.fft.irfft(self.carriers.spectrum(known, bps=bps) * self._alignment.conj())
        return wave / (wave.std() + 1e-20)


@dataclass(frozen=True, eq=False)
class Fitted(Candidate):
    """A candidate whose alignment was fitted to the pilots. Its `pilot_score` owes nothing to the fit, or is 0."""

    alignment: Spectrum

    @cached_property
    def _alignment(self) -> Spectrum:
        return self.alignment


def _advance(lag: float) -> Spectrum:
    # A phase ramp is the product of a coarse and a fine one, which takes a fiftieth of the exponentials.
    coarse, fine = (
        np.exp(1j * lag * radians).astype(np.complex64)
        for radians in (_RADIANS_A_LAG[::_RAMP_STEP], _RADIANS_A_LAG[:_RAMP_STEP])
    )
    return np.outer(coarse, fine).ravel()[:COEFFICIENTS]


def excess(soft: Samples) -> float:
    """How much larger the soft bits are than noise, in standard deviations."""
    return (float(soft @ soft) - len(soft)) / math.sqrt(2 * len(soft))


def periods_of(evidence: Samples) -> Samples:
    return fit_length(evidence, -(-len(evidence) // PERIOD) * PERIOD).reshape(-1, PERIOD)


def fold(evidence: Samples) -> Spectrum:
    """The DFT of the sum of its periods."""
    return scipy.fft.rfft(periods_of(evidence).sum(0))


class Search:
    """Scores every lag in windows of 1, 2, 4... periods, so that short marks and faint long ones both show."""

    def __init__(self, evidence: Samples, carriers: Carriers) -> None:
        self._carriers, self._length = carriers, len(evidence)
        periods = -(-len(evidence) // PERIOD)
        rows = -(-periods // _FFT_BATCH) * _FFT_BATCH if periods > _FFT_BATCH // 2 else periods
        self._spectra = scipy.fft.rfft(fit_length(evidence, rows * PERIOD).reshape(rows, PERIOD))[:periods]
        self._windows = windows_of(periods)
        each = self._spectra.take(carriers.pilots.index, 1) * carriers.pilots.phase.conj()
        inside = (self._windows[:, :1] <= np.arange(periods)) & (np.arange(periods) < self._windows[:, 1:])
        sums = inside.astype(np.float32) @ each.view(np.float32)
        self._terms = (sums / (np.sqrt(np.vecdot(sums, sums))[:, None] + 1e-20)).view(np.complex64)

    @property
    def lags_tried(self) -> int:
        return len(self._windows) * PERIOD

    def candidates(self, rates: Sequence[int], quick: bool = False) -> Iterator[Candidate]:
        """Distinct peaks, the likeliest first. Unless `quick`, that one is always there, however weak."""
        heights = self._heights()
        starts, stops = self._windows.T
        peaks = heights.max(1)
        for number in range(6 + 2 * len(self._spectra)):
            window, is_sought = int(peaks.argmax()), not (number or quick)
            if peaks[window] ** 2 < _WORTH_READING and not is_sought:
                return
            candidate = self._peak(window, int(heights[window].argmax()) * _LAG_STEP)
            if is_sought and candidate.pilot_score < _PRECISE:
                whole = window if candidate.pilot_score > _UNMISTAKABLE else int(np.diff(self._windows).argmax())
                faint = self._faint(whole, min(rates))
                if faint.fit(rates) + _OTHER_PHASE_COST > candidate.fit(rates):
                    candidate = faint
            yield candidate

            overlapping = np.flatnonzero((starts * PERIOD < candidate.stop) & (stops * PERIOD > candidate.start))
            apart = np.arange(-_PITCH_ECHO_WIDTH, _PITCH_ECHO_WIDTH + 1, _LAG_STEP)
            near = np.ix_(overlapping, (round(candidate.lag) + apart) % PERIOD // _LAG_STEP)
            echo = math.sqrt(_PITCH_ECHO_SHARE * candidate.pilot_score)
            heights[near] *= (abs(apart) > _PEAK_WIDTH) & (heights[near] > echo)
            peaks = heights.max(1)

    def _heights(self) -> NDArray[np.float32]:
        """(windows, every other lag): the roots of the pilot scores."""
        spectra = np.zeros((len(self._terms), PERIOD // _LAG_STEP), np.complex64)
        for spectrum, terms in zip(spectra, self._terms, strict=True):
            spectrum[self._carriers.pilots.index] = terms
        return np.abs(scipy.fft.ifft(spectra, norm="forward", overwrite_x=True))

    def _scores(self, window: int, lag: int) -> list[float]:
        """At the lags around `lag`."""
        terms = self._terms[window] * _advance(lag + float(_AROUND[0]))[self._carriers.pilots.index]
        step = _ONE_LAG[self._carriers.pilots.index]
        return [abs(complex(one.sum())) ** 2 for one in accumulate([step] * (len(_AROUND) - 1), mul, initial=terms)]

    def _peak(self, window: int, near: int) -> Candidate:
        scores = self._scores(window, near)
        top = 1 + int(np.argmax(scores[1:-1]))
        lag = near + int(_AROUND[top]) + vertex(*scores[top - 1 : top + 2])
        return Candidate(self._carriers, self._folded(window), lag, *self._edges(window), scores[top])

    def _faint(self, window: int, bps: int) -> Candidate:
        folded = self._folded(window)
        lag, polarity = likeliest_lag(folded, self._carriers, bps)
        score = self._scores(window, round(lag))[len(_AROUND) // 2]
        return Fitted(self._carriers, folded, lag, *self._edges(window), score, polarity * _advance(lag))

    def _folded(self, window: int) -> Spectrum:
        return self._spectra[slice(*self._windows[window])].sum(0)

    def _edges(self, window: int) -> tuple[int, int]:
        first, end = self._windows[window].tolist()
        return first * PERIOD, min(end * PERIOD, self._length)


def windows_of(periods: int) -> NDArray[np.intp]:
    """(windows, 2): first and end periods. Each size overlaps itself by half."""
    windows = {(0, periods)}
    for size in (2**power for power in range((periods - 1).bit_length())):
        step = max(1, size // 2)
        windows |= {(start, min(periods, start + size)) for start in range(0, periods - size + step, step)}
    return np.array(sorted(windows))
