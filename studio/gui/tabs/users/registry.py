"""A page of the registry, searchable, for any number of users."""

import sys

from PySide6.QtCore import Signal, Slot

from studio.gui.jobs import Job
from studio.gui.tabs.page import Page
from studio.gui.widgets.basics import Panel, column, line_edit
from studio.gui.widgets.pager import PAGE_SIZE, Pager
from studio.gui.widgets.table import Cell, Column, Table
from studio.gui.wording import moment
from studio.workspace.users import User

COLUMNS = (Column("ID", 90), Column("Name", least_width=110), Column("Status", 100), Column("Added", 164))
WIDEST_ID = 280


class Registry(Panel):
    counted = Signal(int)
    """With the number of users enrolled, whatever the search."""
    chosen = Signal()

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._studio = page.studio
        self._queue = page.context.queue(page.banner.error, needs_model=False)
        self._users: list[User] = []
        self._wanted: str | None = None
        self.search = line_edit("Search users", "Search by ID or name")
        self.search.setClearButtonEnabled(True)
        self.table = Table("Users", COLUMNS)
        self.pager = Pager("user")
        self.search.textChanged.connect(self.pager.rewind)
        self.pager.turned.connect(self.refresh)
        self.table.chosen.connect(self.chosen)
        self.setLayout(column(self.search, (self.table, 1), self.pager, gap=6, margin=8))

    @property
    def user(self) -> User | None:
        index = self.table.chosen_row()
        return None if index is None else self._users[index]

    def show_newest(self, user_id: str) -> None:
        """Turn to the last page, where a user who has just been added is."""
        self.search.clear()
        self._wanted = user_id
        self.pager.offset = sys.maxsize

    @Slot()
    def refresh(self) -> None:
        search, offset = self.search.text(), self.pager.offset

        def work(job: Job) -> tuple[int, int, int, list[User]]:
            if not self._studio.has_workspace:
                return 0, 0, 0, []
            users = self._studio.workspace.users
            matching = users.count(search)
            start = min(offset, max(0, matching - 1) // PAGE_SIZE * PAGE_SIZE)
            return users.count(), matching, start, users.page(search, start, PAGE_SIZE)

        self._queue.replace(work, lambda found: self._show(*found))

    def _show(self, enrolled: int, matching: int, offset: int, users: list[User]) -> None:
        wanted = self._wanted or (self.user.id if self.user else None)
        self.table.set_rows(())
        self._users, self._wanted = users, None
        for index, user in enumerate(users):
            status = Cell("Revoked", icon=("unusable", "bad")) if user.revoked_at else Cell("Active")
            self.table.add_row([user.id, user.name, status, moment(user.added_at)])
            self.table.widen(index, 0, WIDEST_ID)
        self.pager.show_page(offset, matching)
        if users:
            self.table.choose_row(next((at for at, user in enumerate(users) if user.id == wanted), 0))
        self.counted.emit(enrolled)
