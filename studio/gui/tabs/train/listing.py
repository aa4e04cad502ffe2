"""The list of runs, and the chosen one's log."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal, Slot
from PySide6.QtWidgets import QPlainTextEdit

from studio.gui.lanes.scales import small_font
from studio.gui.tabs.train.detail import LOOKS
from studio.gui.widgets.controls import Button, Label
from studio.gui.widgets.layout import STRETCH, Panel, column, row
from studio.gui.widgets.table import Cell, Column, Table
from studio.training.follow import LOG_LINES, RunState


class RunList(Panel):
    chosen = Signal()

    def __init__(self, open_run: Callable[[], object], remove: Callable[[], object]) -> None:
        super().__init__()
        self.path: Path | None = None
        """The chosen run's."""
        self._states: Sequence[RunState] = ()
        self._rows: list[list[Cell]] = []
        self.table = Table("Runs", [Column("Name"), Column("State", 108), Column("Done", 50, numeric=True)])
        self.table.chosen.connect(self._note_choice)
        self.open_button = Button("Follow a run in another folder", open_run, icon="folder", role="small")
        self.remove_button = Button("Remove this run", remove, icon="close", role="small")
        head = row(Label("Runs", "heading"), STRETCH, self.open_button, self.remove_button, gap=2)
        self.setLayout(column(head, (self.table, 1), gap=4, margin=10))

    @property
    def state(self) -> RunState | None:
        return next((state for state in self._states if state.path == self.path), None)

    def show_runs(self, states: Sequence[RunState]) -> None:
        self._states = states
        rows = [
            [
                Cell(state.path.name, explanation=str(state.path)),
                Cell(state.status.capitalize(), icon=LOOKS[state.status]),
                Cell(f"{state.share:.0%}", explanation="Each phase counts the same"),
            ]
            for state in states
        ]
        if self.state is None:
            self.path = states[0].path if states else None
        with QSignalBlocker(self.table):
            if len(rows) != len(self._rows):
                self.table.set_rows(rows)
            else:
                for index, (cells, shown) in enumerate(zip(rows, self._rows, strict=True)):
                    if cells != shown:
                        self.table.set_cells(index, 0, cells)
            self._rows = rows
            if self.state and self.table.chosen_row() != (index := states.index(self.state)):
                self.table.choose_row(index)
        self.chosen.emit()

    @Slot()
    def _note_choice(self) -> None:
        if (index := self.table.chosen_row()) is not None:
            self.path = self._states[index].path
            self.chosen.emit()


class RunLog(Panel):
    def __init__(self) -> None:
        super().__init__()
        self._lines: tuple[tuple[float, str], ...] = ()
        self.text = QPlainTextEdit(readOnly=True, maximumBlockCount=LOG_LINES, tabChangesFocus=True)
        self.text.setAccessibleName("Log")
        self.text.setFont(small_font())
        self.setLayout(column(Label("Log", "heading"), (self.text, 1), gap=4, margin=10))

    def show_run(self, state: RunState) -> None:
        """New lines are appended, which keeps the selection, and the place of someone who has scrolled up."""
        lines = state.log
        kept = lines.index(self._lines[-1]) + 1 if self._lines and self._lines[-1] in lines else 0
        if not kept:
            self.text.clear()
        if fresh := [f"{time.strftime('%H:%M:%S', time.localtime(at))}  {line}" for at, line in lines[kept:]]:
            self.text.appendPlainText("\n".join(fresh))
        if not kept:
            self.text.verticalScrollBar().setValue(self.text.verticalScrollBar().maximum())
        self._lines = lines
