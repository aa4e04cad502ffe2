"""Blind sync: where in the decoder's evidence the pilots of one key appear.

Nothing here knows a user's tag, which is what lets tracing treat an innocent tag as independent of the soft bits.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft
import scipy.special
from numpy.typing import NDArray

from studio.audio.resample import fit_length
from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import CODE_BITS, COEFFICIENTS, PERIOD, Bits, Carriers, Spectrum

_WORTH_READING = 15.0
"""A pilot score that unmarked sound reaches about once in a hundred seconds."""
_UNMISTAKABLE = 20.0
_SHORTLIST = 24
_PEAK_WIDTH = 24
_PITCH_ECHO_WIDTH, _PITCH_ECHO_SHARE = 512, 1 / 8
"""Voiced speech repeats each peak a pitch period away, much weaker."""
_RADIANS_A_LAG = np.arange(COEFFICIENTS) * (2 * np.pi / PERIOD)
_RAMP_STEP = 128
_LEAST_BIT_POWER = 0.15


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
        # A phase ramp is the product of a coarse and a fine one, which takes a fiftieth of the exponentials.
        coarse, fine = (
            np.exp(1j * self.lag * radians).astype(np.complex64)
            for radians in (_RADIANS_A_LAG[::_RAMP_STEP], _RADIANS_A_LAG[:_RAMP_STEP])
        )
        shift, pilots = np.outer(coarse, fine).ravel()[:COEFFICIENTS], self.carriers.pilots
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
    """A candidate whose alignment was fitted to the pilots. Its `pilot_score` is from before the fit, or else 0."""

    alignment: Spectrum

    @cached_property
    def _alignment(self) -> Spectrum:
        return self.alignment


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
        self._spectra = scipy.fft.rfft(periods_of(evidence))
        self._windows = windows_of(len(self._spectra))
        self._folds: dict[int, Spectrum] = {}

    @property
    def lags_tried(self) -> int:
        return len(self._windows) * PERIOD

    def candidates(self, rates: Sequence[int]) -> Iterator[Candidate]:
        """Distinct peaks, the likeliest first. That one is always there, however weak."""
        scores = self._scores()
        starts, stops = self._windows.T
        peaks = scores.max(1)
        for number in range(6 + 2 * len(self._spectra)):
            window = int(peaks.argmax())
            if number and peaks[window] < _WORTH_READING:
                return
            candidate = self._peak(scores, window, int(scores[window].argmax()))
            if not number and candidate.pilot_score < _UNMISTAKABLE:
                candidate = max(candidate, *self._shortlist(scores), key=lambda faint: faint.fit(rates))
            yield candidate

            overlapping = np.flatnonzero((starts * PERIOD < candidate.stop) & (stops * PERIOD > candidate.start))
            apart = np.arange(-_PITCH_ECHO_WIDTH, _PITCH_ECHO_WIDTH + 1)
            near = np.ix_(overlapping, (round(candidate.lag) + apart) % PERIOD)
            scores[near] *= (abs(apart) > _PEAK_WIDTH) & (scores[near] > _PITCH_ECHO_SHARE * candidate.pilot_score)
            for row in overlapping:
                peaks[row] = scores[row].max()

    def _shortlist(self, scores: NDArray[np.float32]) -> list[Candidate]:
        """The highest peaks of the whole evidence: faint pilots are among them, though seldom the very highest."""
        whole = int(np.diff(self._windows).argmax())
        row = scores[whole]
        lags = np.flatnonzero((row >= np.roll(row, 1)) & (row >= np.roll(row, -1)))
        return [self._peak(scores, whole, lag) for lag in lags[np.argsort(-row[lags])[:_SHORTLIST]].tolist()]

    def _peak(self, scores: NDArray[np.float32], window: int, lag: int) -> Candidate:
        before, score, after = scores[window].take([lag - 1, lag, lag + 1], mode="wrap").tolist()
        between = (after - before) / (2 * (2 * score - before - after) + 1e-9)
        start, stop = self._windows[window].tolist()
        if window not in self._folds:
            self._folds[window] = self._spectra[start:stop].sum(0)
        end = min(stop * PERIOD, self._length)
        return Candidate(self._carriers, self._folds[window], lag + between, start * PERIOD, end, score)

    def _scores(self) -> NDArray[np.float32]:
        """(windows, lags)."""
        pilots = self._carriers.pilots
        each = self._spectra[:, pilots.index] * pilots.phase.conj()
        sums = np.stack([each[start:stop].sum(0) for start, stop in self._windows])
        spectra = np.zeros((len(sums), PERIOD), np.complex64)
        spectra[:, pilots.index] = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-20)
        match = scipy.fft.ifft(spectra, norm="forward", overwrite_x=True)
        return np.square(np.abs(match))


def windows_of(periods: int) -> NDArray[np.intp]:
    """(windows, 2): first and end periods. Each size overlaps itself by half."""
    windows = {(0, periods)}
    for size in (2**power for power in range((periods - 1).bit_length())):
        step = max(1, size // 2)
        windows |= {(start, min(periods, start + size)) for start in range(0, periods - size + step, step)}
    return np.array(sorted(windows))
