"""The audit log, newest first, checked as it opens."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QDialog

from studio.gui.dialogs import open_once
from studio.gui.jobs import Job
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.long_table import LongTable
from studio.gui.widgets.messages import Banner
from studio.gui.widgets.table import Column, Table
from studio.gui.wording import moment
from studio.workspace.audit import AuditEntry

COLUMNS = (
    Column("No.", 64, numeric=True),
    Column("Time", 164),
    Column("Event", 96),
    Column("Details", least_width=300),
)


class AuditDialog(QDialog):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.setWindowTitle("Audit log")
        self.resize(page.window().size() * 0.8)
        self._studio = page.studio
        self.banner, self.table = Banner(), Table("Audit log", COLUMNS)
        self._list = LongTable(self.table, "event")
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._reading, checking = (page.context.queue(self.banner.error, needs_model=False) for _ in range(2))
        self._list.moved.connect(self._load)
        for queue in (self._reading, checking):
            self.finished.connect(queue.cancel)
        buttons = row(STRETCH, Button("Close", self.accept))
        self.setLayout(column(self.banner, (self._list, 1), buttons, margin=12))
        self.banner.notice("Checking the log…")
        checking.submit(lambda _: self._studio.workspace.audit.check(), self._show_whole)
        self._load()
        self.table.setFocus()
        open_once(self)

    def _show_whole(self, entries: int) -> None:
        self.banner.notice(f"The log is whole: none of its {entries:,} entries was changed, moved or removed.")

    @Slot()
    def _load(self) -> None:
        offset, room = self._list.offset, self._list.room

        def work(job: Job) -> tuple[int, list[AuditEntry]]:
            log = self._studio.workspace.audit
            end = (total := log.count()) - offset
            return total, log.entries(max(0, end - room), min(end, room))

        def show(total: int, entries: list[AuditEntry]) -> None:
            rows = ([str(entry.number), moment(entry.at), entry.event, entry.summary] for entry in reversed(entries))
            self._list.show_rows(offset, total, rows)

        self._reading.follow(work, lambda found: show(*found))
