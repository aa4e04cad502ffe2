"""Previous and Next for lists too long to show at once."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QWidget

from studio.gui.widgets.basics import STRETCH, Button, Label, row
from studio.gui.wording import counted

PAGE_SIZE = 100


class Pager(QWidget):
    turned = Signal()

    def __init__(self, noun: str) -> None:
        super().__init__()
        self._noun = noun
        self.offset = 0
        self.label = Label(role="caption")
        self.previous = Button("Previous page", lambda: self._turn(self.offset - PAGE_SIZE), icon="left", role="small")
        self.next = Button("Next page", lambda: self._turn(self.offset + PAGE_SIZE), icon="right", role="small")
        self.setLayout(row(self.label, STRETCH, self.previous, self.next, gap=2))
        self.show_page(0, 0)

    def show_page(self, offset: int, total: int) -> None:
        self.offset = offset
        paged, end = total > PAGE_SIZE, min(total, offset + PAGE_SIZE)
        self.label.setText((f"{offset + 1:,} to {end:,} of " if paged else "") + counted(total, self._noun))
        for button, useful in ((self.previous, offset > 0), (self.next, end < total)):
            button.setVisible(paged)
            button.setEnabled(useful)

    @Slot()
    def rewind(self) -> None:
        self._turn(0)

    def _turn(self, offset: int) -> None:
        self.offset = max(0, offset)
        self.turned.emit()
