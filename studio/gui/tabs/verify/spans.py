"""The chosen file's timeline as a table: spans, stretches with no mark, and edits."""

from PySide6.QtCore import Qt

from studio.gui.widgets.controls import Label
from studio.gui.widgets.layout import Panel, column
from studio.gui.widgets.table import Cell, Column, Table
from studio.gui.wording import BOUND_TIP, VERDICTS, bound, clock
from studio.reporting.timeline import Line, clip_place, content_fit, lane_name, lines
from studio.reporting.wording import CONTENT_FIT
from studio.tracing.result import Segment, Verdict, Verification

COLUMNS = (
    Column("Time", 110),
    Column("What was found", least_width=170),
    Column("In the clip", 96, explanation="The same sound's place in the clip as it was issued."),
    Column("Fit", 48, numeric=True, explanation=CONTENT_FIT),
    Column("False match", 90, numeric=True, explanation=BOUND_TIP),
)
MOST_ROWS = 500
"""More would stall the window. Reports and JSON list them all."""
WIDEST_COLUMN = 340


def place(result: Verification, span: Segment | Line) -> str:
    start, end = clock(span.start_s, 1), clock(span.end_s, 1)
    time = f"At {start}" if span.start_s == span.end_s else f"{start} to {end}"
    return ", ".join(filter(None, [time, lane_name(result, span.track, span.channel)]))


def in_full(result: Verification, line: Line) -> str:
    text = f"{place(result, line)}: {line.text}"
    if (span := line.segment) is None:
        return text
    particulars = [line.detail, bound(span.log10_p), span.note and f"note “{span.note}”"]
    return f"{text} ({'; '.join(filter(None, particulars))})"


class Spans(Panel):
    """Shows only for a file whose timeline has more than one line."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[Line] = []
        self._heading = Label(role="heading")
        self.table = Table("Timeline", COLUMNS)
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setLayout(column(self._heading, (self.table, 1), gap=4, margin=8))
        self.hide()

    def show_result(self, result: Verification | None) -> None:
        self.table.selectionModel().clear()
        self._lines = lines(result) if result else []
        self.table.set_rows(_cells(result, line) for line in self._lines[:MOST_ROWS] if result)
        for index, line in enumerate(self._lines[:MOST_ROWS]):
            self.table.widen(index, 0, WIDEST_COLUMN)
            if line.segment and line.segment.verdict is Verdict.TRACED:  # An ID without its end can be somebody else's.
                self.table.widen(index, 1, WIDEST_COLUMN)
        cut_short = f": the first {MOST_ROWS} of {len(self._lines):,} lines" * (len(self._lines) > MOST_ROWS)
        self._heading.setText(f"Timeline{cut_short}")
        self.setVisible(len(self._lines) > 1)

    def chosen(self) -> Line | None:
        index = self.table.chosen_row()
        return None if index is None else self._lines[index]


def _cells(result: Verification, line: Line) -> list[Cell | str]:
    span = line.segment
    icon = (span.verdict.value, VERDICTS[span.verdict].tone) if span else ("info", "warn") if line.is_edit else None
    within = Cell(clip_place(span) if span else "", explanation=line.detail)
    found = Cell(line.text, explanation=in_full(result, line), icon=icon or ("no_mark", "muted"))
    return [place(result, line), found, within, content_fit(span), bound(span.log10_p if span else None)]
