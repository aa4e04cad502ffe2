"""How the mark is doing after the rack: ACC, the verdict, the bits and the quality figures."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from studio.gui.widgets.bit_grid import LEGEND, BitGrid, wrong_bits
from studio.gui.widgets.controls import ElidedLabel, Label
from studio.gui.widgets.figures import Figures
from studio.gui.widgets.layout import STRETCH, Group, Panel, column, row
from studio.gui.widgets.messages import VerdictBadge
from studio.gui.wording import ACC_TIP, BOUND_TIP, bound
from studio.reporting.wording import percent
from studio.tracing.result import Reading, Verification

HEIGHT, LEAST_WIDTH = 152, 460
ONE_ROW_WIDTH = 790
"""In less than this, the figures go under the bits."""


class Readout(Panel):
    def __init__(self) -> None:
        super().__init__()
        self._caption = Label(role="caption", explanation=ACC_TIP)
        self.acc = Label(role="figure", explanation=ACC_TIP)
        self.acc.setAccessibleName("ACC")
        self.verdict = VerdictBadge("heading", 16)
        self._bound = ElidedLabel(role="caption", explanation=BOUND_TIP)
        self.note = ElidedLabel(role="caption")
        self._wrong = Label(role="caption")
        self.grid = BitGrid()
        self.figures = Figures()
        self.figures.fit_rows(4)
        self.figures.setFixedWidth(428)
        summary = Group(column(self._caption, self.acc, self.verdict, self._bound, self.note, STRETCH, gap=2))
        summary.setFixedWidth(158)
        bits = column(self._wrong, (self.grid, 1), ElidedLabel(LEGEND, "caption"), gap=2)
        self._parts = row((row(summary, (bits, 1), gap=12), 1), column(self.figures, STRETCH), gap=12, margin=10)
        self.setLayout(self._parts)
        self.setMinimumWidth(LEAST_WIDTH)
        self.setFixedHeight(HEIGHT)

    def resizeEvent(self, event: QResizeEvent) -> None:
        stacked = self.width() < ONE_ROW_WIDTH
        self._parts.setDirection(QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight)
        self.setFixedHeight(HEIGHT + stacked * self.figures.height())

    def show_reading(self, reading: Reading | None, *, current: bool) -> None:
        self.acc.setText(percent(reading.acc) if reading else "n/a")
        self._wrong.setText(wrong_bits(reading) if reading else "")
        self.grid.show_reading(reading)
        self.set_current(current)

    def set_current(self, current: bool) -> None:
        """A reading that the rack has moved on from stays in view, but faded and labelled."""
        self._caption.setText("ACC after the rack" if current else "ACC, updating…")
        for widget in (self.acc, self._wrong, self.grid):
            widget.setEnabled(current)

    def show_verdict(self, note_sent: bool, result: Verification) -> None:
        self.verdict.show_result(result)
        self._bound.setText("" if result.log10_p is None else f"False match {bound(result.log10_p)}")
        self.note.setText(f"Note: {result.note}" if result.note else "The note is lost" if note_sent else "")

    def withhold_verdict(self, text: str) -> None:
        self.verdict.show_text(text)
        self._bound.clear()
        self.note.clear()
