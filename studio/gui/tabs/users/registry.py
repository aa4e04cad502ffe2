"""The registry, searchable, for any number of users."""

from PySide6.QtCore import Signal, Slot

from studio.gui.jobs import Job
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import line_edit
from studio.gui.widgets.layout import Panel, column
from studio.gui.widgets.long_table import LongTable
from studio.gui.widgets.table import Cell, Column, Table
from studio.gui.wording import moment
from studio.workspace.users import User

COLUMNS = (Column("ID", 90), Column("Name", least_width=110), Column("Status", 100), Column("Added", 90))
WIDEST_ID = 280


class Registry(Panel):
    counted = Signal(int)
    """With the number of users enrolled, whatever the search."""
    chosen = Signal()

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._studio = page.studio
        self._queue = page.queue(needs_model=False)
        self._users: list[User] = []
        self.user: User | None = None
        """Stays chosen when scrolled out of view."""
        self._newest_wanted = False
        self._shown_search = ""
        self.search = line_edit("Search users", "Search by ID or name")
        self.search.setClearButtonEnabled(True)
        self.table = Table("Users", COLUMNS)
        self.list = LongTable(self.table, "user")
        self.search.textChanged.connect(self._search)
        self.list.moved.connect(self.refresh)
        self.table.chosen.connect(self._follow_choice)
        self.setLayout(column(self.search, (self.list, 1), gap=6, margin=8))

    def show_newest(self) -> None:
        """At the next refresh, go to the end, where a user who has just been added is."""
        self.search.clear()
        self._newest_wanted = True

    @Slot()
    def refresh(self) -> None:
        search, offset, room, newest = self.search.text(), self.list.offset, self.list.room, self._newest_wanted
        chosen = self.user if search == self._shown_search and not newest else None

        def work(job: Job) -> tuple[int, int, int, list[User], User | None]:
            if not self._studio.has_workspace:
                return 0, 0, 0, [], None
            users = self._studio.workspace.users
            matching = users.count(search)
            start = max(0, min(matching if newest else offset, matching - room))
            page = users.page(search, start, room)
            user = users.get(chosen.id) if chosen else page[-1 if newest else 0] if page else None
            return users.count(), matching, start, page, user

        def show(enrolled: int, matching: int, start: int, page: list[User], user: User | None) -> None:
            self._shown_search = search
            # A row that was clicked while this was being fetched stays chosen.
            if user != self.user and (chosen is None or chosen is self.user):
                self._choose(user)
            self._show(matching, start, page)
            if newest:
                self._newest_wanted = False
                self.list.bar.setValue(start)
            self.counted.emit(enrolled)

        self._queue.follow(work, lambda found: show(*found))

    def _show(self, matching: int, start: int, users: list[User]) -> None:
        self._users = users
        self.list.show_rows(start, matching, map(_cells, users))
        for index, user in enumerate(users):
            self.table.widen(index, 0, WIDEST_ID)
            if self.user and user.id == self.user.id:
                self.table.choose_row(index)

    @Slot()
    def _search(self) -> None:
        self.list.bar.setValue(0)
        self.refresh()

    @Slot()
    def _follow_choice(self) -> None:
        if (index := self.table.chosen_row()) is not None and self._users[index] != self.user:
            self._choose(self._users[index])

    def _choose(self, user: User | None) -> None:
        self.user = user
        self.chosen.emit()


def _cells(user: User) -> list[Cell | str]:
    status = Cell("Revoked", icon=("unusable", "bad")) if user.revoked_at else Cell("Active")
    added = moment(user.added_at)
    return [user.id, user.name, status, Cell(added.split()[0], explanation=added)]
