"""What lies between a result's spans: stretches with no mark, and places where an issued clip was edited."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from studio.tracing.result import Segment, Verdict, Verification

_EDGE_S = 0.5
"""How far the edge of a span may lie from the truth. Less than this between spans says nothing."""
_LEAST_JUMP_S = 0.05
_LONGEST_ECHO_S = 1.0
_LEAST_REPEATS = 3
_DRIFT = 0.02
"""Of the time between two spans' starts: how far their places can drift apart if the speed was changed."""


@dataclass(frozen=True)
class Unmarked:
    track: int
    channel: int
    start_s: float
    end_s: float


class EditKind(StrEnum):
    CUT = "cut"
    REORDERED = "reordered"
    INSERTED = "inserted"


@dataclass(frozen=True)
class Edit:
    """At `at_s`, an issued clip that had played up to `clip_left_s` goes on from `clip_resumed_s`."""

    track: int
    channel: int
    at_s: float
    kind: EditKind
    clip_id: str
    clip_left_s: float
    clip_resumed_s: float
    jump_s: float
    """How much further on the clip is than if it had played through: positive for a cut, and else negative."""


def clip_end_s(segment: Segment) -> float:
    """Where in the issued clip a traced span ends."""
    return round((segment.clip_start_s or 0) + (segment.end_s - segment.start_s) * segment.speed, 3)


def unmarked(result: Verification) -> list[Unmarked]:
    """In every channel of a file that has any span."""
    found = []
    for number, track in enumerate(result.tracks if result.segments else ()):
        end_s = round(result.start_s + track.duration_s, 3)
        for channel in range(track.channels):
            spans = [(s.start_s, s.end_s) for s in result.segments if (s.track, s.channel) == (number, channel)]
            reached_s = result.start_s
            for start_s, stop_s in [*sorted(spans), (end_s, end_s)]:
                if start_s - reached_s >= _EDGE_S:
                    found.append(Unmarked(number, channel, reached_s, start_s))
                reached_s = max(reached_s, stop_s)
    return found


def edits(result: Verification) -> list[Edit]:
    found = []
    for before, after in _successions(result):
        left_s, resumed_s = clip_end_s(before), after.clip_start_s or 0
        jump_s = round(resumed_s - left_s - (after.start_s - before.end_s) * before.speed, 3)
        # Spans that sound together are an echo or a mix, and no edit.
        if after.start_s < before.end_s - _EDGE_S:
            continue
        drift_s = 0 if before.speed == after.speed == 1 else _DRIFT * (after.start_s - before.start_s)
        if abs(jump_s) > _LEAST_JUMP_S + drift_s:
            goes_back = resumed_s < left_s - _EDGE_S or after.start_s - before.end_s < -jump_s / 2
            kind = EditKind.CUT if jump_s > 0 else EditKind.REORDERED if goes_back else EditKind.INSERTED
            place = (after.track, after.channel, after.start_s)
            found.append(Edit(*place, kind, str(after.clip_id), left_s, resumed_s, jump_s))
    return found


def _successions(result: Verification) -> Iterator[tuple[Segment, Segment]]:
    """Each traced span after the last one of the same clip in its channel."""
    lanes: dict[tuple[object, ...], list[Segment]] = defaultdict(list)
    for segment in sorted(result.segments, key=lambda segment: segment.start_s):
        if segment.verdict is Verdict.TRACED and segment.clip_start_s is not None:
            lanes[segment.track, segment.channel, segment.clip_id].append(segment)
    for segments in lanes.values():
        yield from pairwise(_without_echoes(segments))


def _lead_s(span: Segment) -> float:
    return (span.clip_start_s or 0) - span.start_s * span.speed


class _Playing:
    """Spans that are in step with each other, as if the clip had played through from the first to the last."""

    def __init__(self, spans: list[Segment]) -> None:
        self.spans, self.lead_s = spans, _lead_s(spans[0])
        self.start_s, self.end_s = min(span.start_s for span in spans), max(span.end_s for span in spans)
        self.length_s = sum(span.end_s - span.start_s for span in spans)

    def surrounds(self, span: Segment) -> bool:
        """Or nearly, for a span so short that it could lie within the doubt about an edge."""
        tail_s, length_s = max(0, self.lead_s - _lead_s(span)), span.end_s - span.start_s
        shared_s = min(span.end_s, self.end_s + tail_s) - max(span.start_s, self.start_s)
        return shared_s > (-_EDGE_S if length_s < _EDGE_S else min(_EDGE_S + tail_s, length_s / 2))


def _looped(segments: list[Segment]) -> set[Segment]:
    """Spans that start from one place in the clip, one after another, more often than an echo would."""
    found = set()
    for first in range(len(segments) - _LEAST_REPEATS + 1):
        repeats = segments[first : first + _LEAST_REPEATS]
        places_s = [span.clip_start_s or 0 for span in repeats]
        if max(places_s) - min(places_s) <= 2 * _LEAST_JUMP_S:
            found.update(repeats)
    return found


def _without_echoes(segments: list[Segment]) -> list[Segment]:
    """A loud echo is traced in the pauses of the direct sound, which would look like a step back and then a cut."""
    groups: list[list[Segment]] = []
    for span in sorted(segments, key=_lead_s):
        if groups and _lead_s(span) - _lead_s(groups[-1][0]) <= _LEAST_JUMP_S:
            groups[-1].append(span)
        else:
            groups.append([span])
    playings, looped, kept = list(map(_Playing, groups)), _looped(segments), []
    reach = round(_LONGEST_ECHO_S / _LEAST_JUMP_S)
    for index, own in enumerate(playings):
        near = playings[max(0, index - reach) : index + reach + 1]
        fuller = [
            one for one in near if abs(one.lead_s - own.lead_s) <= _LONGEST_ECHO_S and one.length_s > own.length_s
        ]
        kept += [span for span in own.spans if span in looped or not any(direct.surrounds(span) for direct in fuller)]
    return sorted(kept, key=lambda span: span.start_s)
