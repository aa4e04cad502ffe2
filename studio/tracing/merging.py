"""Making one timeline of what several stages and stretches found."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from studio.schemes.keyed.carriers import PERIOD
from studio.tracing.result import ENVELOPE_STAGE, Route, Verdict
from studio.tracing.settling import Finding
from studio.tracing.spans import runs

_LATER_COUNTS = 0.8
"""A wider stage takes a span over only if it traces clearly more, so the simplest explanation is the one reported."""
_SHORTEST_REMNANT = PERIOD // 4
_BEYOND_A_SLIP = 3 * PERIOD // 2
_SAME_SPAN_GAP = PERIOD // 10
_SAME_PLACE, _SAME_PLACE_RETIMED = 110, 1024


def merged(attempts: Sequence[list[Finding]]) -> list[Finding]:
    """Of the findings that each view of one stretch of one channel gave, the best for each user and moment."""
    attempts = [found for found in attempts if found]
    if len(attempts) < 2:
        return [finding for found in attempts for finding in found]
    attempts = [[_tempered(finding, found, attempts) for finding in found] for found in attempts]

    def merit(pair: tuple[int, Finding]) -> tuple[bool, bool, bool, float]:
        number, finding = pair
        alike = (one for one in attempts[number] if (one.user, one.verdict) == (finding.user, finding.verdict))
        length = sum(one.stop - one.start for one in alike) * (_LATER_COUNTS if number else 1)
        return finding.verdict is Verdict.TRACED, finding.user is not None, not finding.slight, length

    kept: list[tuple[int, Finding]] = []
    pairs = [(number, finding) for number, found in enumerate(attempts) for finding in found]
    for number, finding in sorted(pairs, key=merit, reverse=True):
        better = [one for source, one in kept if source != number and _explains(one, finding)]
        kept += [(number, remnant) for remnant in _outside(finding, better)]
    return [finding for _, finding in kept]


def _tempered(finding: Finding, own: list[Finding], attempts: Sequence[list[Finding]]) -> Finding:
    """A wider stage may have retimed a true clip wrongly, or seen only its pauses, and then finds that it does not fit.

    So its mismatches count only where little of them is traced, and if those outweigh what is traced elsewhere, or one
    is long and its own view is borne out.
    """
    if finding.verdict is not Verdict.CONTENT_MISMATCH or finding.route.stage == Route.stage:
        return finding

    def length(found: Iterable[Finding], verdict: Verdict, start: float = 0, stop: float = math.inf) -> float:
        alike = (one for one in found if (one.user, one.verdict, one.slight) == (finding.user, verdict, False))
        return sum(max(0, min(stop, one.stop) - max(start, one.start)) for one in alike)

    def is_refuted(one: Finding) -> bool:
        return length(chain(*attempts), Verdict.TRACED, one.start, one.stop) > (one.stop - one.start) / 4

    standing = length((one for one in own if not is_refuted(one)), finding.verdict)
    outweighs = standing > max(length(found, Verdict.TRACED) for found in attempts)
    borne_out = min(finding.stop - finding.start, length(own, Verdict.TRACED)) >= _BEYOND_A_SLIP
    return finding if (outweighs or borne_out) and not is_refuted(finding) else replace(finding, slight=True)


def _explains(better: Finding, finding: Finding) -> bool:
    """Two users can speak at once. But sound that is traced to one is not held against the mark of another.

    The envelope outlasts a new mark in the waveform, so it does not explain one: that was put there later.
    """
    is_traced = better.verdict is Verdict.TRACED and finding.verdict is not Verdict.TRACED
    is_overwritten = better.route.stage == ENVELOPE_STAGE != finding.route.stage
    return (is_traced and not is_overwritten) or finding.user in (None, better.user)


def _outside(finding: Finding, others: Sequence[Finding]) -> Iterator[Finding]:
    free = np.ones(finding.stop - finding.start, bool)
    for other in others:
        free[max(0, other.start - finding.start) : max(0, other.stop - finding.start)] = False
    if free.all():
        yield finding
        return
    for first, end in runs(free):
        if end - first >= _SHORTEST_REMNANT:
            # What was said against the whole span may have been said of the part that is now explained.
            doubtful = finding.verdict is not Verdict.TRACED and end - first < min(PERIOD, 0.8 * len(free))
            start = finding.start + first
            yield replace(
                finding,
                start=start,
                stop=finding.start + end,
                shift=round(_clip_position(finding, start)) - start,
                slight=finding.slight or doubtful,
            )


def joined(findings: Sequence[Finding]) -> list[Finding]:
    """In order of time, with the spans that stages and the edges of stretches split made whole again."""
    whole: list[Finding] = []
    latest: dict[tuple[object, ...], int] = {}
    for finding in sorted(findings, key=lambda finding: (finding.start, finding.channel)):
        kind = (finding.channel, finding.verdict, finding.user, finding.clip_id)
        if kind in latest and _continues(last := whole[latest[kind]], finding):
            longer = max(last, finding, key=lambda one: one.stop - one.start)
            stop, log_p = max(last.stop, finding.stop), min(last.log_p, finding.log_p)
            whole[latest[kind]] = replace(last, stop=stop, log_p=log_p, route=longer.route, agreement=longer.agreement)
        else:
            latest[kind] = len(whole)
            whole.append(finding)
    return whole


def _continues(last: Finding, finding: Finding) -> bool:
    if finding.start - last.stop > _SAME_SPAN_GAP:
        return False
    slip = abs(_clip_position(finding, finding.start) - _clip_position(last, finding.start))
    return not finding.clip_id or slip <= (_SAME_PLACE if last.route.speed == 1 else _SAME_PLACE_RETIMED)


def _clip_position(finding: Finding, position: int) -> float:
    return finding.start + finding.shift + (position - finding.start) * finding.route.speed
