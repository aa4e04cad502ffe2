"""The stages of the wider search that read the keyed scheme's mark in the phase."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from studio.audio.resample import resample
from studio.audio.sound import Samples
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import PERIOD, Bits, Role
from studio.schemes.keyed.courses import Course, Frames
from studio.schemes.keyed.frames import PLACES, Floats, hann
from studio.schemes.keyed.room import through_rooms
from studio.schemes.keyed.search import Fitted, Search
from studio.schemes.keyed.speed import FASTEST, SLOWEST, SPEEDS, Repeats
from studio.schemes.keyed.tracking import restore
from studio.tracing.spans import Support
from studio.tracing.views import Heard, Key, Timeline, View

_ANY_PACE, _SAME_PACE = (SLOWEST, FASTEST), (0.997, 1.003)
_NORMAL, _WARPED_PACE = np.ones(1), 0.025
_GRAIN, _GRAIN_HOP = hann(2560), 1536
"""About as long as a tempo changer leaves the waveform in one piece."""
_BENT, _BENT_HOP = hann(2048), 1024
_SHORT = np.sqrt(hann(1024))
_LIKELY_BENDS, _BENDS = 1 + 0.003 * np.arange(-7, 8), 1 + 0.005 * np.arange(-10, 11)
_STEPS_A_SEMITONE = 12
_PITCHES = 2 ** (np.r_[-2 * _STEPS_A_SEMITONE : 0, 1 : 2 * _STEPS_A_SEMITONE + 1] / _STEPS_A_SEMITONE / 12)
_BETWEEN_PITCHES = 2 ** (np.arange(-4, 4) / 8 / _STEPS_A_SEMITONE / 12)
_USUAL_PITCHES = 2 ** (np.array([1, -1]) / 12)
_CLEAR_PITCH = 10.0
_MOST_SPEEDS = len(_PITCHES) * len(_BETWEEN_PITCHES)
"""That any one stage of tracking could score a frame at."""


class _FittedView(View):
    """What was fitted to the sound matches it a little everywhere, so only a clear match shows the mark."""

    def support(self, candidate: Candidate, known: Bits, bps: int) -> Support:
        support = super().support(candidate, known, bps)
        return replace(support, faint=np.where(support.cells, support.faint, -np.abs(support.faint)))


def faint_marks(heard: Heard) -> Iterator[View]:
    """Too faint for the pilots alone to place."""
    for key in heard.keys:
        search = Search(heard.evidence, key.carriers)
        if isinstance(candidate := next(search.candidates(key.rates)), Fitted):
            yield View(key, heard.wave, heard.evidence, [candidate], search.lags_tried)


def other_speeds(heard: Heard) -> Iterator[View]:
    """Played faster or slower like a tape, or recorded with another clock, and then perhaps in a room."""
    repeats = Repeats(heard.evidence)
    for key in heard.keys:
        for speed in repeats.speeds(key.carriers.pilots):
            wave, evidence = resample(np.stack([heard.wave, heard.evidence]), 1, speed)
            timeline = Timeline.steady(len(heard.wave), speed, speed)
            search = Search(evidence, key.carriers)
            yield View(key, wave, evidence, search.candidates(key.rates), SPEEDS * search.lags_tried, timeline)
            if repeats.is_clear_at(speed):
                yield from _room(key, wave, evidence, timeline)


def rooms(heard: Heard) -> Iterator[View]:
    for key in heard.keys:
        yield from _room(key, heard.wave, heard.evidence, None)


def other_tempos(heard: Heard) -> Iterator[View]:
    frames = Frames(heard.evidence, _GRAIN, _GRAIN_HOP)
    for key in heard.keys:
        for course in frames.courses(key.carriers.pilots, _NORMAL, _ANY_PACE):
            # The flat parts of a warp show here too.
            yield from _followed(heard, key, course, _BENDS if abs(course.pace - 1) < _WARPED_PACE else _NORMAL)


def warps(heard: Heard) -> Iterator[View]:
    frames = Frames(heard.evidence, _BENT, _BENT_HOP, spacing=4 * _thinning(heard))
    for key in heard.keys:
        for course in frames.courses(key.carriers.pilots, _LIKELY_BENDS, _SAME_PACE):
            yield from _followed(heard, key, course, _BENDS)


def other_pitches(heard: Heard) -> Iterator[View]:
    """A semitone gets every frame. Other shifts must show in a few, and so must a speed too brief to repeat."""
    frames = Frames(heard.evidence, _GRAIN, _GRAIN_HOP)
    few = Frames(
        heard.evidence, _SHORT, len(_SHORT), spacing=min(20, len(heard.wave) // PERIOD * 3 + 3) * _thinning(heard)
    )
    for key in heard.keys:
        for pitch, paces in _pitches(few, key.carriers.pilots):
            for course in frames.courses(key.carriers.pilots, pitch, paces):
                yield from _followed(heard, key, course, pitch)


def _pitches(frames: Frames, pilots: Role) -> Iterator[tuple[Floats, tuple[float, float]]]:
    """Each as one speed, with the paces to try it at. One that shows clearly comes first."""
    likeness = frames.likeness(pilots, _PITCHES)
    if likeness.max() > _CLEAR_PITCH:
        near = _PITCHES[likeness.argmax()] * _BETWEEN_PITCHES
        yield near[[frames.likeness(pilots, near).argmax()]], _ANY_PACE
    for pitch in _USUAL_PITCHES[:, None]:
        yield pitch, _SAME_PACE


def _room(key: Key, wave: Samples, evidence: Samples, timeline: Timeline | None) -> Iterator[View]:
    for candidate in through_rooms(evidence, key.carriers, key.rates):
        yield _FittedView(key, wave, evidence, [candidate], timeline=timeline)


def _followed(heard: Heard, key: Key, course: Course, speeds: Floats) -> Iterator[View]:
    if restored := restore(heard.wave, heard.evidence, course, speeds, key.carriers, key.rates):
        tests = (len(heard.wave) / _BENT_HOP + 1) * _MOST_SPEEDS * PLACES
        timeline = Timeline(restored.viewed, restored.heard, float(np.median(speeds)))
        yield _FittedView(key, restored.wave, restored.evidence, [restored.candidate], tests, timeline)


def _thinning(heard: Heard) -> int:
    """The two costliest scans share their frames out among many key versions, to save time."""
    return min(4, (len(heard.keys) + 1) // 2)
