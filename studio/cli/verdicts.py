"""Verdicts as a table that grows a row at a time."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from studio.cli.session import Session
from studio.cli.text import printable, say, table_row, width
from studio.reporting.wording import MEANINGS, limit_notice, odds_exponent, percent
from studio.tracing.result import Segment, Verdict, Verification

_HEADINGS = ("FILE", "VERDICT", "ISSUED TO", "FALSE MATCH", "ACC")
_MAX_NAME_WIDTH = 50


class VerdictTable:
    def __init__(self, session: Session, names: Sequence[str]) -> None:
        self._session = session
        name_width = min(_MAX_NAME_WIDTH, max(map(width, [_HEADINGS[0], *names])))
        self._widths = (name_width, max(map(len, Verdict)), 12, 11, 0)
        self._counts: Counter[Verdict] = Counter()

    def add(self, name: str, result: Verification) -> None:
        cells = (printable(name), result.verdict, ", ".join(result.users), _bound(result.log10_p), percent(result.acc))
        rows = [cells] if self._counts else [_HEADINGS, cells]
        lines = [table_row(row, self._widths) for row in rows] + [f"    {detail}" for detail in _details(result)]
        self._session.emit(result.to_json(), *lines)
        self._counts[result.verdict] += 1

    def explain(self) -> None:
        """Count the verdicts that came up, and say what each means."""
        if self._session.json:
            return
        say("")
        for verdict, count in self._counts.most_common():
            for line in textwrap.wrap(f"{count} {verdict}: {MEANINGS[verdict]}", 100, subsequent_indent="    "):
                say(line)


def _bound(log10_p: float | None) -> str:
    return "" if log10_p is None else f"<= 1e-{odds_exponent(log10_p)}"


def _details(result: Verification) -> Iterator[str]:
    if result.verdict is Verdict.TRACED:
        yield (
            f"Clip {result.clip_id}, {result.origin} {result.issued_at} "
            f"({result.model}, {result.bps} bps, key {result.key_version})"
        )
    elif result.verdict is Verdict.UNUSABLE:
        yield result.reason
    yield from map(_span, result.segments)
    if result.note is not None:
        yield f"Note: {result.note}"
    if result.damage:
        yield f"Damage: {result.damage}"
    if notice := limit_notice(result.limit):
        yield notice


def _span(segment: Segment) -> str:
    finding = {
        Verdict.TRACED: f"issued to {segment.user}",
        Verdict.CONTENT_MISMATCH: f"the mark of {segment.user}, which may have been copied: no evidence against them",
    }.get(segment.verdict, "a mark whose user cannot be named")
    return f"{segment.start_s:.1f} to {segment.end_s:.1f} s, channel {segment.channel}: {finding}"
