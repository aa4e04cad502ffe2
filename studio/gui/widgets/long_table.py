"""A table that scrolls through any number of rows, and holds only those in view."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QWidget

from studio.gui.widgets.controls import Label
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.table import ROW_HEIGHT, Cell, Table
from studio.gui.wording import counted


class LongTable(QWidget):
    moved = Signal()
    """Its owner should fetch `room` rows from `offset`, in a job, and hand them to `show_rows`."""

    def __init__(self, table: Table, noun: str) -> None:
        super().__init__()
        self.table, self._noun = table, noun
        self.room = 1
        self._choose: int | None = None
        self.bar, self.label = QScrollBar(), Label(role="caption")
        self.bar.setAccessibleName(f"Position among the {noun}s")
        self.bar.setMaximum(0)
        self.bar.hide()
        self.bar.valueChanged.connect(self.moved)
        table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.installEventFilter(self)
        table.viewport().installEventFilter(self)
        self.setLayout(column((row((table, 1), self.bar, gap=0), 1), self.label, gap=6))

    @property
    def offset(self) -> int:
        return self.bar.value()

    def show_rows(self, offset: int, total: int, rows: Iterable[Sequence[Cell | str]]) -> None:
        # Or else removing the chosen row would choose its neighbour.
        self.table.selectionModel().clear()
        self.table.set_rows(rows)
        shown = self.table.cells.rowCount()
        self.bar.setMaximum(max(0, total - self.room))
        self.bar.setVisible(total > self.room)
        part = f"{offset + 1:,} to {offset + shown:,} of " if 0 < shown < total else ""
        self.label.setText(part + counted(total, self._noun))
        if self._choose is not None and offset == self.offset:
            self.table.choose_row(min(self._choose, shown - 1))
            self._choose = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is not self.table:
            self._fit(max(1, self.table.viewport().height() // ROW_HEIGHT))
        elif event.type() == QEvent.Type.Wheel and watched is not self.table:
            return QApplication.sendEvent(self.bar, event) and event.isAccepted()
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._scroll_by_key(event.key())
        return False

    def _fit(self, room: int) -> None:
        lost, self.room = self.room - room, room
        if lost and self.offset == self.bar.maximum() > 0:  # What showed the end goes on showing it.
            self.bar.setMaximum(max(0, self.offset + lost))
            self.bar.setValue(self.bar.maximum())
        if lost:
            self.bar.setPageStep(room)
            self.moved.emit()

    def _scroll_by_key(self, key: int) -> bool:
        """Only where the key would take the choice out of view."""
        keys, chosen = Qt.Key, self.table.chosen_row() or 0
        steps = {keys.Key_Up: -1, keys.Key_Down: 1, keys.Key_PageUp: -self.room, keys.Key_PageDown: self.room}
        wanted = chosen + next((step for name, step in steps.items() if name == key), 0)
        row_in_view = min(max(wanted, 0), self.room - 1)
        offset = min(max(self.offset + wanted - row_in_view, 0), self.bar.maximum())
        if offset == self.offset:
            return False
        self._choose = row_in_view
        self.bar.setValue(offset)
        return True
