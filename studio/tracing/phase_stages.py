"""The stages of the wider search that read the keyed scheme's mark in the phase."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from studio.audio.resample import resample
from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.keyed.courses import Frames
from studio.schemes.keyed.frames import PLACES, Floats, hann
from studio.schemes.keyed.room import through_rooms
from studio.schemes.keyed.search import Search
from studio.schemes.keyed.speed import FASTEST, SLOWEST, SPEEDS, Repeats
from studio.schemes.keyed.tracking import restore
from studio.tracing.views import Heard, Key, Timeline, View

_ANY_PACE, _SAME_PACE = (SLOWEST, FASTEST), (0.997, 1.003)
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


def faint_marks(heard: Heard) -> Iterator[View]:
    """Too faint for the pilots alone to place."""
    for key in heard.keys:
        search = Search(heard.evidence, key.carriers)
        yield View(key, heard.wave, heard.evidence, islice(search.candidates(key.rates), 1), search.lags_tried)


def other_speeds(heard: Heard) -> Iterator[View]:
    """Played faster or slower like a tape, or recorded with another clock, and then perhaps in a room."""
    repeats = Repeats(heard.evidence)
    for key in heard.keys:
        for speed in repeats.speeds(key.carriers.pilots):
            wave, evidence = resample(np.stack([heard.wave, heard.evidence]), 1, speed)
            timeline = Timeline.steady(len(heard.wave), speed, speed)
            search = Search(evidence, key.carriers)
            yield View(key, wave, evidence, search.candidates(key.rates), SPEEDS * search.lags_tried, timeline)
            yield from _room(key, wave, evidence, timeline)


def rooms(heard: Heard) -> Iterator[View]:
    for key in heard.keys:
        yield from _room(key, heard.wave, heard.evidence, None)


def other_tempos(heard: Heard) -> Iterator[View]:
    frames, normal = Frames(heard.evidence, _GRAIN, _GRAIN_HOP), np.ones(1)
    for key in heard.keys:
        yield from _follow(heard, key, frames, _ANY_PACE, normal, normal)


def warps(heard: Heard) -> Iterator[View]:
    frames = Frames(heard.evidence, _BENT, _BENT_HOP, spacing=4)
    for key in heard.keys:
        yield from _follow(heard, key, frames, _SAME_PACE, _LIKELY_BENDS, _BENDS)


def other_pitches(heard: Heard) -> Iterator[View]:
    """A semitone gets every frame. Other shifts must show in a few, and so must a speed too brief to repeat."""
    frames = Frames(heard.evidence, _GRAIN, _GRAIN_HOP)
    few = Frames(heard.evidence, _SHORT, len(_SHORT), spacing=min(16, len(heard.wave) // PERIOD * 3 + 3))
    for key in heard.keys:
        for pitch in _USUAL_PITCHES[:, None]:
            yield from _follow(heard, key, frames, _SAME_PACE, pitch, pitch)
        likeness = few.likeness(key.carriers.pilots, _PITCHES)
        if likeness.max() > _CLEAR_PITCH:
            near = _PITCHES[likeness.argmax()] * _BETWEEN_PITCHES
            pitch = near[[few.likeness(key.carriers.pilots, near).argmax()]]
            yield from _follow(heard, key, frames, _ANY_PACE, pitch, pitch)


def _room(key: Key, wave: Samples, evidence: Samples, timeline: Timeline | None) -> Iterator[View]:
    for candidate in through_rooms(evidence, key.carriers, key.rates):
        yield View(key, wave, evidence, [candidate], timeline=timeline)


def _follow(
    heard: Heard, key: Key, frames: Frames, paces: tuple[float, float], likely: Floats, speeds: Floats
) -> Iterator[View]:
    """A course is sought in frames that play at a `likely` speed, and then followed at any of `speeds`."""
    tests = (len(heard.wave) / _BENT_HOP + 1) * _MOST_SPEEDS * PLACES
    for course in islice(frames.courses(key.carriers.pilots, likely, paces), 2 + len(heard.wave) // (2 * PERIOD)):
        restored = restore(heard.wave, heard.evidence, course, speeds, key.carriers, key.rates)
        timeline = Timeline(restored.viewed, restored.heard, float(np.median(speeds)))
        yield View(key, restored.wave, restored.evidence, [restored.candidate], tests, timeline)
