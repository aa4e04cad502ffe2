"""The stages of the wider search, in the order in which they run. Each runs only on what is not traced yet."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import PERIOD
from studio.tracing import phase_stages
from studio.tracing.envelope_stage import envelope_views
from studio.tracing.result import ENVELOPE_STAGE
from studio.tracing.views import Heard, View

_FRINGE = PERIOD // 4
"""Beside a traced span lie its own soft edges and echoes."""
_WORTH_SEARCHING, _SHARE_WORTH_SEARCHING = PERIOD // 2, 0.1


@dataclass(frozen=True)
class Stage:
    name: str
    """As in `Segment.found_by`."""
    scheme: str
    views: Callable[[Heard], Iterator[View]]
    rereads_under: float = PERIOD
    """Up to how many samples it searches where a mark seems to lie on other speech, as a stray grain or an echo can."""


ENVELOPE = Stage(ENVELOPE_STAGE, "keyed", envelope_views, rereads_under=math.inf)
STAGES = (
    Stage("faint", "keyed", phase_stages.faint_marks),
    Stage("speed", "keyed", phase_stages.other_speeds),
    Stage("tracking", "keyed", phase_stages.other_tempos, rereads_under=7 * PERIOD // 4),
    Stage("room", "keyed", phase_stages.rooms, rereads_under=math.inf),
    Stage("tracking", "keyed", phase_stages.warps),
    Stage("tracking", "keyed", phase_stages.other_pitches),
    ENVELOPE,
)


def untraced(evidence: Samples, traced: Sequence[slice]) -> Samples | None:
    """`evidence` muted where it is traced, or None if too little is left: under half a second, and a small part.

    A scrap, such as one grain of a tempo change, is left for a later stage to join up. At an end of the stretch it may
    as well be a span that was cut short, so there it is no reason to search on.
    """
    length = len(evidence)
    whole = [span for span in traced if span.stop - span.start >= min(PERIOD, length / 2)]
    ends = [span for span in traced if span.start < _FRINGE or span.stop > length - _FRINGE]
    if not whole:
        return evidence
    if any(span.start < _FRINGE and span.stop > length - _FRINGE for span in whole):
        return None
    rest = _muted(evidence, whole + ends)
    if float(rest @ rest) <= min(_SHARE_WORTH_SEARCHING, _WORTH_SEARCHING / length) * float(evidence @ evidence):
        return None
    return _muted(evidence, whole)


def _muted(evidence: Samples, spans: Sequence[slice]) -> Samples:
    rest = evidence.copy()
    for span in spans:
        rest[max(0, span.start - _FRINGE) : span.stop + _FRINGE] = 0
    return rest
