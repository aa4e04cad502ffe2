"""Reading a mark through a room, or any other steady filter.

A room spreads the mark over thousands of lags. The pilots give a first estimate of its response, and that, as a
matched filter, gives soft bits. Those then serve as more pilots. No tag plays any part.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import convolve1d, maximum_filter1d, uniform_filter

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import COEFFICIENTS, NO_BITS, PERIOD, Carriers, Spectrum
from studio.schemes.keyed.search import Fitted, excess, periods_of, windows_of

_LAGS = 1344
"""The response is estimated in 17 overlapping bands, each at this many lags, 16 samples apart."""
_HOP = _LAGS // 2
_TAPER = np.sin(np.pi * (np.arange(_LAGS) + 0.5) / _LAGS).astype(np.float32)


def _unit(rows: np.ndarray) -> Samples:
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


_DECAYS = np.exp(-np.arange(_LAGS) / np.array([[10], [30], [70], [140], [250]])).astype(np.float32)
"""The shapes of a response's power, for reverberation times from 0.1 to 2.5 s."""
_SPREADS = np.array([[1.7], [1.55], [1.45], [1.4], [1.35]], np.float32)
"""Of the match with each shape on unmarked sound. The long tails of the short ones are allowed for."""
_MATCHED_DECAYS = scipy.fft.rfft(_unit(_DECAYS - _DECAYS.mean(1, keepdims=True)) / _SPREADS).conj()
_COLOURS = _unit(np.exp(-0.5 * ((np.arange(17) - np.array([[3.5], [5], [8], [7]])) / [[1.5], [2], [2.5], [4]]) ** 2))
"""In which bands a mark may outlast the room: low, middle, high, or all."""
_NEIGHBOURS = np.array([0.15, 0.2, 0.3, 0.2, 0.15])
_REFLECTIONS, _CLEAR_REFLECTION = ((5, 1), (5, 8)), 5.0
"""Bands and lags over which single reflections are sought, and by how many deviations they must stand out."""
_BEFORE, _AFTER, _SAME_ARRIVAL = 60, 640, 120
_SHORTEST_WINDOW = 4
_RIVALS, _MOST_CANDIDATES, _CLEAR_ARRIVAL = 3, 6, 5.5
_MOST_ROUNDS, _CONVERGED = 8, 0.03


class _Arrival(NamedTuple):
    score: float
    lag: int
    decay: int


class _Response:
    """The folded evidence against what is known of the mark: a noisy response, as (bands, lags)."""

    def __init__(self, folded: Spectrum, known: Spectrum) -> None:
        bands = sliding_window_view(np.pad((folded * known.conj())[:-1], _HOP), _LAGS)[::_HOP]
        self._taps = scipy.fft.ifft(bands * _TAPER)
        power = np.square(np.abs(self._taps))
        noise = np.partition(power, _LAGS // 2)[:, _LAGS // 2, None] / np.float32(np.log(2)) + 1e-30
        self._power = power / (noise + 1e-4 * noise.mean())
        self._band_weights = (noise / noise.mean()).clip(0.03) ** -0.5

    def arrivals(self) -> list[_Arrival]:
        """Where a decay of the power begins, the clearest first."""
        scores = scipy.fft.irfft(scipy.fft.rfft(_COLOURS @ self._power)[:, None] * _MATCHED_DECAYS).max(0)
        best = scores.max(0)
        lags = np.flatnonzero(best == maximum_filter1d(best, _SAME_ARRIVAL, mode="wrap"))
        lags = lags[np.argsort(-best[lags])[: _LAGS // _SAME_ARRIVAL]].tolist()
        return [_Arrival(float(best[lag]), lag, int(scores[:, lag].argmax())) for lag in lags]

    def matched_filter(self, arrival: _Arrival) -> Spectrum:
        """By Wiener's rule, with a smooth decay and any clear reflections as the response's expected power."""
        shape = 0.75 * _DECAYS[arrival.decay] + 0.25 * _DECAYS[min(arrival.decay + 1, len(_DECAYS) - 1)]
        shape = np.roll(shape, arrival.lag)
        centred = shape - shape.mean()
        levels = convolve1d(self._power @ centred / (centred @ centred), _NEIGHBOURS, mode="constant").clip(0)
        expected = np.outer(levels + 0.1 * levels.max(), shape)
        near = (np.arange(_LAGS) - arrival.lag + _BEFORE) % _LAGS < _BEFORE + _AFTER
        for bands, lags in _REFLECTIONS:
            smooth = uniform_filter(self._power, (bands, lags), mode=("nearest", "wrap"))
            np.maximum(expected, (smooth - 1 - _CLEAR_REFLECTION / (bands * lags) ** 0.5) * near, out=expected)
        gains = expected / (1 + expected)
        # Each coefficient is left out of its own estimate. Otherwise a wrong bit would confirm itself.
        gains -= gains.mean(1, keepdims=True)
        pieces = scipy.fft.fft(self._taps * (gains * self._band_weights)) * _TAPER
        joined = np.zeros(COEFFICIENTS, np.complex64)
        joined[:-1] = (pieces[:-1, _HOP:] + pieces[1:, :_HOP]).ravel()
        return joined.conj() / (np.abs(joined).max() + 1e-30)


class _Window:
    """The periods of the evidence from `first` to `end`, folded."""

    def __init__(self, periods: Samples, first: int, end: int, carriers: Carriers, rates: Sequence[int]) -> None:
        self.first, self.end, self._carriers, self._rates = first, end, carriers, rates
        self._folded = scipy.fft.rfft(periods[first:end].sum(0))
        self._by_pilots = _Response(self._folded, carriers.spectrum(NO_BITS, bps=rates[0]))
        self.arrivals = self._by_pilots.arrivals()

    def merit(self, arrival: _Arrival) -> float:
        """The first soft bits are a second opinion, since the pilots alone made their filter."""
        return arrival.score**2 + max(0, self._excess(self._candidate(self._by_pilots, arrival))) ** 2

    def read(self, arrival: _Arrival) -> Fitted:
        candidate = self._candidate(self._by_pilots, arrival)
        for _ in range(_MOST_ROUNDS):
            response = _Response(self._folded, candidate.expected(self._rates))
            near = (one for one in response.arrivals() if _apart(one, arrival) < _SAME_ARRIVAL)
            arrival = next(near, arrival)
            last, candidate = candidate, self._candidate(response, arrival)
            if self._excess(candidate) < (1 + _CONVERGED) * self._excess(last):
                break
        return candidate

    def _candidate(self, response: _Response, arrival: _Arrival) -> Fitted:
        lag, edges = arrival.lag * PERIOD / _LAGS, (self.first * PERIOD, self.end * PERIOD)
        return Fitted(self._carriers, self._folded, lag, *edges, 0.0, response.matched_filter(arrival))

    def _excess(self, candidate: Fitted) -> float:
        return max(excess(candidate.payload(bps)) for bps in self._rates)


def through_rooms(evidence: Samples, carriers: Carriers, rates: Sequence[int]) -> Iterator[Fitted]:
    """The likeliest response, however faint, and then any other that is clear."""
    periods = periods_of(evidence)
    shortest = len(periods) if len(periods) <= 2 * _SHORTEST_WINDOW else _SHORTEST_WINDOW
    edges = [(first, end) for first, end in windows_of(len(periods)).tolist() if end - first >= shortest]
    windows = [_Window(periods, first, end, carriers, rates) for first, end in edges]
    left = sorted(((window, one) for window in windows for one in window.arrivals), key=lambda pair: -pair[1].score)
    for _ in range(_MOST_CANDIDATES):
        if not left:
            return
        # A strong mark reads well as the reflection of any arrival before it, so a clear one has no faint rivals.
        rivals = [pair for pair in left[:_RIVALS] if pair[1].score > _CLEAR_ARRIVAL] or left[:_RIVALS]
        window, arrival = max(rivals, key=lambda pair: pair[0].merit(pair[1]))
        yield window.read(arrival)
        left = [
            (other, one)
            for other, one in left
            if one.score > _CLEAR_ARRIVAL
            and (_apart(one, arrival) > 2 * _SAME_ARRIVAL or other.first >= window.end or other.end <= window.first)
        ]


def _apart(one: _Arrival, other: _Arrival) -> int:
    return min((one.lag - other.lag) % _LAGS, (other.lag - one.lag) % _LAGS)
