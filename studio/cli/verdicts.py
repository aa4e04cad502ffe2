"""Verdicts as a table that grows a row at a time."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from studio.cli.session import Session
from studio.cli.text import printable, say, table_row, width
from studio.reporting.tables import as_json
from studio.reporting.timeline import Line, content_fit, lane_name, lines
from studio.reporting.wording import MEANINGS, limit_notice, odds_exponent, percent
from studio.tracing.result import Verdict, Verification

_HEADINGS = ("FILE", "VERDICT", "ISSUED TO", "FALSE MATCH", "ACC")
_MAX_NAME_WIDTH = 50


class VerdictTable:
    def __init__(self, session: Session, names: Sequence[str]) -> None:
        self._session = session
        name_width = min(_MAX_NAME_WIDTH, max(map(width, [_HEADINGS[0], *names])))
        self._widths = (name_width, max(map(len, Verdict)), 12, 11, 0)
        self._counts: Counter[Verdict] = Counter()
        self._ledger_date: str | None = None

    def add(self, name: str, result: Verification) -> None:
        cells = (printable(name), result.verdict, ", ".join(result.users), _bound(result.log10_p), percent(result.acc))
        rows = [cells] if self._counts else [_HEADINGS, cells]
        text = [table_row(row, self._widths) for row in rows] + [f"    {detail}" for detail in _details(result)]
        self._session.emit(as_json(result), *text)
        self._counts[result.verdict] += 1
        self._ledger_date = self._ledger_date or result.ledger_date

    def explain(self) -> None:
        """Count the verdicts that came up, and say what each means."""
        if self._session.json:
            return
        say("")
        for verdict, count in self._counts.most_common():
            for line in textwrap.wrap(f"{count} {verdict}: {MEANINGS[verdict]}", 100, subsequent_indent="    "):
                say(line)
        if self._ledger_date:
            say(f"Ledger date: {self._ledger_date}. Clips issued later cannot be traced with it.")


def _bound(log10_p: float | None) -> str:
    return "" if log10_p is None else f"<= 1e-{odds_exponent(log10_p)}"


def _details(result: Verification) -> Iterator[str]:
    if result.verdict is Verdict.TRACED:
        whose = f"for {result.users[0]} " if len(result.users) > 1 else ""
        yield (
            f"Clip {result.clip_id}, {result.origin} {result.issued_at} {whose}"
            f"({result.model}, {result.bps} bps, key {result.key_version})"
        )
    elif result.verdict is Verdict.UNUSABLE:
        yield result.reason
    yield from (_line(result, line) for line in lines(result))
    yield from _notes(result)
    if result.damage:
        yield f"Damage: {result.damage}"
    if notice := limit_notice(result.limit):
        yield notice


def _notes(result: Verification) -> Iterator[str]:
    """Among several clips, each note says whose it is."""
    traced = [segment for segment in result.segments if segment.verdict is Verdict.TRACED]
    is_one_clip = len({segment.clip_id for segment in traced}) == 1
    for segment in {segment.clip_id: segment for segment in traced if segment.note is not None}.values():
        whose = "" if is_one_clip else f" in clip {str(segment.clip_id)[:8]}, issued to {segment.user}"
        yield f"Note{whose}: {segment.note}"


def _line(result: Verification, line: Line) -> str:
    time = f"At {line.start_s:.1f} s" if line.is_edit else f"{line.start_s:.1f} to {line.end_s:.1f} s"
    place = ", ".join(filter(None, [time, lane_name(result, line.track, line.channel)]))
    fit = content_fit(line.segment)
    particulars = "; ".join(filter(None, [line.detail, fit and f"content fit {fit}"]))
    return f"{place}: {line.text}" + (f" ({particulars})" if particulars else "")
