"""Following a mark frame by frame along its course, and putting each frame back where it lay in the issued clip.

The first pass matches the pilots alone. The soft bits that it gives make the next pass's template, which is four times
as telling. No tag plays any part, so the bound holds for whatever path comes out.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from studio.audio.interpolate import read_at
from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import COEFFICIENTS, NO_BITS, PERIOD, Carriers, Spectrum
from studio.schemes.keyed.courses import Course
from studio.schemes.keyed.frames import Floats, Indices, Spectra, frames_at, hann, loudness
from studio.schemes.keyed.search import Fitted, excess, fold

_FRAME = 1024
_WINDOW = hann(_FRAME)
_HOP = _FRAME // 2
_STATES, _STATE = 512, 2
"""Places around the course, and the samples between them."""
_SIZE = _FRAME + _STATES * _STATE
_TURN = 2
"""By how many of the given speeds one frame may differ from the last."""
_JUMP_COST, _BEND_COST = 5.0, 0.7
_LEAST_SHARE, _RUN_FRAMES = 0.14, 11
"""A run of frames needs this share of the best scores. Chance gets less, and so do the pilots of another user."""
_MARGIN = 3 * PERIOD
_PASSES = 2
_WORTH_READING = 1.5
_FRAMES_AT_ONCE = 16
_NO_CHANGE = np.ones(COEFFICIENTS, np.complex64)


@dataclass(frozen=True, eq=False)
class Restored:
    """Sound and evidence in the clip's time, but for whole periods. Position `viewed` in them was `heard` there."""

    wave: Samples
    evidence: Samples
    candidate: Fitted
    viewed: Floats
    heard: Floats


@dataclass(frozen=True, eq=False)
class _Path:
    """For each frame: where its middle lay in the clip, its speed, and its phase against the template."""

    places: Floats
    speeds: Floats
    turns: Spectrum
    trust: Samples
    """From 0, where noise would match as well, to 1."""


def restore(
    wave: Samples, evidence: Samples, course: Course, speeds: Floats, carriers: Carriers, rates: Sequence[int]
) -> Restored | None:
    """Each frame may play at any of the rising `speeds`. None if the course was one of chance."""
    heard = _Heard(evidence, course, speeds, margin=0)
    _, candidate = heard.read(carriers.spectrum(NO_BITS, bps=rates[0]), carriers)
    # Only the pilots chose that path, so the payload is a second opinion on it.
    if max(excess(candidate.payload(bps)) for bps in rates) < _WORTH_READING:
        return None
    heard = _Heard(evidence, course, speeds, _MARGIN)
    for _ in range(_PASSES):
        path, candidate = heard.read(candidate.expected(rates), carriers)
    centres = heard.centres

    # A frame that was not trusted is turned square to the template: its chance match must not lengthen a span.
    straight = _overlap_add(*heard.pieces(path, np.where(path.trust > 0, 1, 1j)))
    starts, offsets = _spread(path)
    sound = _overlap_add(read_at(wave, centres[:, None] + offsets) * _WINDOW, starts)
    cover = _overlap_add(np.broadcast_to(_WINDOW, offsets.shape), starts)
    start, stop = np.rint(np.interp([course.start, course.stop], centres, path.places)).astype(int).tolist()
    candidate = Fitted(carriers, candidate.folded, 0.0, min(start, stop - 1), stop, course.pilot_score, _NO_CHANGE)
    viewed = np.maximum.accumulate(np.r_[path.places[0] - _HOP, path.places, path.places[-1] + _HOP])
    knots = np.r_[centres[0] - _HOP, centres, centres[-1] + _HOP].clip(0.0, len(wave))
    return Restored(sound / cover.clip(0.1), straight / cover.clip(1), candidate, viewed, knots)


class _Heard:
    """The frames of a course, and those within `margin` samples of it."""

    def __init__(self, evidence: Samples, course: Course, speeds: Floats, margin: int) -> None:
        self.centres = np.arange(max(0, course.start - margin), min(len(evidence), course.stop + margin) + 1, _HOP)
        line = course.origin + course.pace * self.centres
        # The first state of each frame, at a position that is not negative and is the same within the period.
        self._firsts = np.rint((line - (line[0] - _SIZE) // PERIOD * PERIOD) / _STATE).astype(np.intp) - _STATES // 2
        frames = frames_at(evidence, self.centres, _WINDOW)
        self._spectra, self._speeds = Spectra(frames, 4 * _FRAME), speeds
        self._cycles = np.outer(speeds, np.arange(_SIZE // 2) / _SIZE)
        self._power, self._weights = np.vecdot(frames, frames) + 1e-20, loudness(frames)

    def read(self, template: Spectrum, carriers: Carriers) -> tuple[_Path, Fitted]:
        """The path that matches `template` best, and its frames folded, each as far as it is trusted."""
        path = self._path(template)
        trusted = _overlap_add(*self.pieces(path, path.trust))
        return path, Fitted(carriers, fold(trusted), 0.0, 0, len(trusted), 0.0, _NO_CHANGE)

    def _path(self, template: Spectrum) -> _Path:
        period = scipy.fft.irfft(template)
        starts = self._firsts * _STATE - _FRAME // 2
        local = scipy.fft.rfft((period / period.std()).take(starts[:, None] + np.arange(_SIZE), mode="wrap"))[:, :-1]
        # The frames' time counts from their middles, and the first state lies half a frame into each piece.
        local *= np.exp(2j * np.pi * np.arange(_SIZE // 2) * (_FRAME // 2) / _SIZE).astype(np.complex64)
        local /= np.sqrt(self._power * _SIZE**2 / 2)[:, None]
        totals = np.empty((len(local), len(self._speeds), _STATES), np.float32)
        for start in range(0, len(local), _FRAMES_AT_ONCE):
            some = slice(start, start + _FRAMES_AT_ONCE)
            products = self._spectra.at(self._cycles, some).conj() * local[some, None]
            totals[some] = np.abs(scipy.fft.ifft(products, norm="forward", overwrite_x=True)[..., :_STATES])
        np.square(totals, out=totals)
        totals *= self._weights[:, None, None]
        advances = np.rint(self._speeds * _HOP / _STATE).astype(np.intp) - np.diff(self._firsts)[:, None]
        rows, states = _best_path(totals, advances)

        # Between the states: the top of a parabola through the heights on both sides.
        products = self._spectra.along(self._cycles[rows]).conj() * local
        products *= _ramp(states * _STATE)
        before, here, after = np.abs(products @ _ramp(np.array([-1, 0, 1])).T).T
        between = ((after - before) / (2 * np.maximum(2 * here - before - after, 1e-6))).clip(-1, 1)
        match = np.einsum("ij,ij->i", products, _ramp(between))
        scores = np.square(np.abs(match))
        by_chance = 3 + math.log(len(self._speeds))
        trust = (1 - by_chance / (uniform_filter1d(scores, 3) / 2 + scores / 2 + 1e-6)).clip(0)
        least = _LEAST_SHARE * np.quantile(scores, 0.95) * self._weights
        trust *= uniform_filter1d(scores - least, _RUN_FRAMES) > 0
        places = (self._firsts + states) * _STATE + between
        return _Path(places, self._speeds[rows], np.exp(1j * np.angle(match)).astype(np.complex64), trust)

    def pieces(self, path: _Path, gains: Samples | Spectrum) -> tuple[Samples, Indices]:
        """The frames at the clip's speed and in its phase, and the sample at which each begins."""
        starts, _ = _spread(path)
        spectra = self._spectra.along(np.outer(path.speeds, np.arange(_SIZE // 2) / _SIZE))
        spectra *= _ramp(starts - path.places) * (path.turns * gains)[:, None].astype(np.complex64)
        return scipy.fft.irfft(spectra, _SIZE)[:, :_FRAME], starts


def _ramp(samples: Floats | Indices) -> Spectrum:
    """(samples, bins): what moves a piece earlier by so many samples."""
    coarse, fine = (np.exp(2j * np.pi / _SIZE * np.outer(samples, np.arange(32) * step)) for step in (32, 1))
    return (coarse.astype(np.complex64)[:, :, None] * fine.astype(np.complex64)[:, None]).reshape(len(samples), -1)


def _best_path(totals: Samples, advances: Indices) -> tuple[Indices, Indices]:
    """Viterbi over gains (frames, speeds, states), which it overwrites. A path goes on at its speed, or jumps."""
    count, speeds, states = totals.shape
    jump = _JUMP_COST + math.log(speeds)
    reach = int(np.abs(advances).max(initial=0)) + 1
    padded = np.full((speeds, states + 2 * reach), -np.inf, np.float32)
    sources = np.arange(speeds)[:, None] * padded.shape[1] + np.arange(states) + reach
    for frame in range(1, count):
        last = totals[frame - 1]
        last -= last.max()
        bent, cost = last.copy(), last - _BEND_COST
        np.maximum(bent[:, 1:], cost[:, :-1], out=bent[:, 1:])
        np.maximum(bent[:, :-1], cost[:, 1:], out=bent[:, :-1])
        for _ in range(min(_TURN, speeds - 1)):
            cost = bent - _BEND_COST
            np.maximum(bent[1:], cost[:-1], out=bent[1:])
            np.maximum(bent[:-1], cost[1:], out=bent[:-1])
        padded[:, reach:-reach] = bent
        totals[frame] += np.maximum(padded.take(sources - advances[frame - 1][:, None]), -jump)

    path = [divmod(int(totals[-1].argmax()), states)]
    for frame in range(count - 2, -1, -1):
        row, state = path[-1]
        state -= int(advances[frame, row])
        best, choice = -jump, None
        if 0 <= state < states:
            for near in range(max(0, row - _TURN), min(speeds, row + _TURN + 1)):
                for place in range(max(0, state - 1), min(states, state + 2)):
                    total = totals.item(frame, near, place) - _BEND_COST * (abs(near - row) + abs(place - state))
                    if total > best:
                        best, choice = total, (near, place)
        path.append(choice or divmod(int(totals[frame].argmax()), states))
    rows, places = np.array(path[::-1]).T
    return rows, places


def _spread(path: _Path) -> tuple[Indices, Floats]:
    """Where each frame begins in the clip; and for each of its samples there, how far from its middle it was heard."""
    starts = np.rint(path.places).astype(np.intp) - _FRAME // 2
    return starts, ((starts - path.places)[:, None] + np.arange(_FRAME)) / path.speeds[:, None]


def _overlap_add(pieces: Samples, starts: Indices) -> Samples:
    joined = np.zeros(starts.max() + _FRAME, np.float32)
    for piece, start in zip(pieces, starts.tolist(), strict=True):
        joined[start : start + _FRAME] += piece
    return joined
