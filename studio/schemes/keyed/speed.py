"""The playback speed of a marked sound.

Every period repeats the same carrier, so the evidence resembles itself one period later, whatever the key. The lags at
which it does so best are a shortlist, and the pilots choose among them.
"""

import math
from collections.abc import Iterator

import numpy as np
import scipy.fft

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import PERIOD, Role
from studio.schemes.keyed.frames import Floats, Spectra

SLOWEST, FASTEST = 0.65, 1.55
_STEP = 1e-6
SPEEDS = round((FASTEST - SLOWEST) / _STEP)
"""Every speed that is given out lies on this grid, so the tests of the pilots can be counted."""
_SHORTLIST, _MOST_SPEEDS = 128, 3
_WORTH_READING = 20.0
"""A pilot score that unmarked sound reaches about once in two hundred shortlists."""
_CLEAR_REPEAT = 6.5
"""In standard deviations. A room can hide the pilots' peak, but not the repeat."""
_SAME_SPEED = 0.002
_DRIFT_GAIN = 1.3
"""A drift must explain this much more than none does. A short piece fits them all about as well."""
_DRIFTS = np.arange(-31.5, 32) * 2
"""Samples that a clock gains from end to end. These and round speeds are tried for marks too faint to repeat."""
_ROUND_SPEEDS = np.union1d(np.arange(70, 151, 5), np.arange(90, 111)) / 100
_PROBES = np.linspace(-1, 1, 16)


class Repeats:
    """The speeds at which the evidence, (samples,), repeats itself best."""

    def __init__(self, evidence: Samples) -> None:
        shortest, longest = math.floor(PERIOD / FASTEST), min(math.ceil(PERIOD / SLOWEST), len(evidence))
        size = 2 * scipy.fft.next_fast_len(2 * max(len(evidence), 2 * PERIOD), real=True)
        self._spectra, self._length = Spectra(evidence[None], size), len(evidence)
        power = np.square(np.abs(self._spectra.bins[0, ::2]))
        likeness = scipy.fft.ifft(power.astype(np.complex64), size // 2)[shortest:longest]
        # The phase is 0 at the true lag, which gives it to a small part of a sample.
        phases = np.angle(likeness)
        rising = np.flatnonzero((phases[:-1] <= 0) & (phases[1:] > 0) & (np.diff(phases) < np.pi))
        heights = np.abs(likeness[rising]) + np.abs(likeness[rising + 1])
        order = np.argsort(-heights)[:_SHORTLIST]
        best = rising[order]
        lags = shortest + best - phases[best] / (phases[best + 1] - phases[best])
        self._speeds = np.r_[PERIOD / lags, 1 + _DRIFTS / len(evidence), _ROUND_SPEEDS]
        self._clear = len(best) > 0 and heights[order[0]] > _CLEAR_REPEAT * math.sqrt(np.square(heights).mean() / 2)

    def speeds(self, pilots: Role) -> Iterator[float]:
        """Those at which this key may be there, the likeliest first. Normal speed is left out."""
        scores = self._scores(pilots, self._speeds)
        chosen = [index for index in np.argsort(-scores).tolist() if scores[index] > _WORTH_READING]
        normal = scores[self._speeds == 1].max()
        given: list[float] = []
        for index in chosen or [0] * int(self._clear):
            speed = float(self._speeds[index])
            if len(given) == _MOST_SPEEDS or any(abs(speed - other) < _SAME_SPEED for other in given):
                continue
            given.append(speed)
            drifts = scores[index] > _DRIFT_GAIN * normal if chosen else abs(speed - 1) * self._length > 1
            if drifts or abs(speed - 1) > _SAME_SPEED:
                speed = self._sharpened(pilots, speed) if chosen else speed
                yield round(min(max(speed, SLOWEST), FASTEST) / _STEP) * _STEP

    def is_clear_at(self, speed: float) -> bool:
        """Whether the evidence plainly repeats at about this speed, as it does in a room but not once it is spliced."""
        return bool(self._clear and abs(speed - self._speeds[0]) < _SAME_SPEED)

    def _sharpened(self, pilots: Role, speed: float) -> float:
        for slip in (6, 1):  # Samples, from end to end.
            near = speed + _PROBES * slip / self._length
            speed = float(near[self._scores(pilots, near).argmax()])
        return speed

    def _scores(self, pilots: Role, speeds: Floats) -> Samples:
        return self._spectra.pilot_peaks(pilots, speeds)[0, :, 0]
