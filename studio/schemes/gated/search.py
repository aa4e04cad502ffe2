"""Where a paper's decoder should read. It fails a sample away from the right offset, and the mark has no pilots.

Coarse: every lag is scored by the size of the logits of the decoder linearised, which takes one FFT a bit.
Fine: the decoder itself reads at the best few lags, and the one where it is most confident wins.
Neither step knows a user's tag, which is what lets tracing treat an innocent tag as independent of the soft bits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from studio.audio.resample import fit_length
from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import COEFFICIENTS, PERIOD, Bits, Spectrum

_WORTH_READING = 8.0
"""In standard deviations of the coarse score. Unmarked sound reaches about 5."""
_SHORTLIST = 6
_PEAK_WIDTH = 512
_WINDOW_PERIODS = (2, 8)
_BITS_AT_ONCE = 25
_NOISE_LAGS = (PERIOD // 3, 2 * PERIOD // 3)


@dataclass(frozen=True, eq=False)
class Candidate:
    patterns: Spectrum
    soft: Samples
    lag: float
    start: int
    stop: int
    score: float
    polarity: int = 1
    pilot_log_p: float = 0.0

    def fit(self, rates: Sequence[int]) -> float:
        return self.score

    def payload(self, bps: int) -> Samples:
        return self.polarity * self.soft

    def code(self) -> None:
        return None

    def template(self, known: Bits, bps: int) -> Samples:
        signs = np.where(known, self.polarity, -self.polarity).astype(np.complex64)
        wave = scipy.fft.irfft(signs @ self.patterns[: len(known)] * _delay(self.lag))
        return wave / wave.std()


class Search:
    """`patterns` are the spectra of the linearised decoder; `read` turns aligned (rows, PERIOD) into logits."""

    lags_tried = 0

    def __init__(
        self, wave: Samples, evidence: Samples, patterns: Spectrum, read: Callable[[Samples], Samples]
    ) -> None:
        self._wave, self._patterns, self._read = wave / (np.abs(wave).max() + 1e-30), patterns, read
        periods = -(-len(evidence) // PERIOD)
        self._spectra = scipy.fft.rfft(fit_length(evidence, periods * PERIOD).reshape(periods, PERIOD))
        spans = {(0, periods)}
        for size in (size for size in _WINDOW_PERIODS if size < periods):
            spans |= {(min(start, periods - size), min(start + size, periods)) for start in range(0, periods, size)}
        self._windows = np.array(sorted(spans))

    def candidates(self, rates: Sequence[int], quick: bool = False) -> Iterator[Candidate]:
        """Each peak upright and then inverted, as only a tag could tell the two apart."""
        scores = np.stack([self._scores(start, stop) for start, stop in self._windows])
        starts, stops = self._windows.T
        for number in range(4 + len(self._spectra)):
            window = int(scores.max(1).argmax())
            row = scores[window]
            is_clear = row.max() >= _WORTH_READING
            if number and not is_clear:
                return
            lags = np.argsort(-row)[: 1 if is_clear else _SHORTLIST].tolist()
            best = max((self._peak(row, window, lag) for lag in lags), key=lambda peak: float(peak.soft @ peak.soft))
            yield best
            yield replace(best, polarity=-1)

            overlapping = np.flatnonzero((starts < stops[window]) & (stops > starts[window]))
            scores[np.ix_(overlapping, (round(best.lag) + np.arange(-_PEAK_WIDTH, _PEAK_WIDTH + 1)) % PERIOD)] = 0

    def _scores(self, start: int, stop: int) -> NDArray[np.float32]:
        """For each lag, how far the energy of the linear logits stands out."""
        folded = self._spectra[start:stop].sum(0)
        folded /= np.linalg.norm(folded) + 1e-20
        energy = np.zeros(PERIOD, np.float32)
        for first in range(0, len(self._patterns), _BITS_AT_ONCE):
            logits = scipy.fft.irfft(folded * self._patterns[first : first + _BITS_AT_ONCE].conj(), norm="forward")
            energy += np.einsum("ij,ij->j", logits, logits)
        return (energy - energy.mean()) / (energy.std() + 1e-30)

    def _peak(self, scores: NDArray[np.float32], window: int, lag: int) -> Candidate:
        before, score, after = scores.take([lag - 1, lag, lag + 1], mode="wrap").tolist()
        exact = lag + float(np.clip((after - before) / (2 * (2 * score - before - after) + 1e-9), -0.5, 0.5))
        start, stop = (min(periods * PERIOD, len(self._wave)) for periods in self._windows[window].tolist())
        # A sliver of a period is dropped, so that the two ends of a short clip wrap around into one whole period.
        periods = max(1, -(-(stop - start - PERIOD // 8) // PERIOD))
        spectrum = scipy.fft.rfft(fit_length(self._wave[start:stop], periods * PERIOD))
        aligned = scipy.fft.irfft(spectrum * _delay(-exact, periods))
        noise = np.stack([self._logits(np.roll(aligned, wrong)) for wrong in _NOISE_LAGS])
        soft = self._logits(aligned) / (noise.std() + 1e-20)
        return Candidate(self._patterns, soft, exact, start, stop, score)

    def _logits(self, aligned: Samples) -> Samples:
        """Summed over the periods. The decoder evens out loudness, so one that is partly empty is weighed down."""
        rows = aligned.reshape(-1, PERIOD)
        return np.sqrt((np.abs(rows) > 1e-5).mean(1, dtype=np.float32)) @ self._read(rows)


def _delay(lag: float, periods: int = 1) -> Spectrum:
    coefficients = np.arange((COEFFICIENTS - 1) * periods + 1)
    return np.exp(coefficients * (-2j * np.pi * lag / (periods * PERIOD))).astype(np.complex64)
