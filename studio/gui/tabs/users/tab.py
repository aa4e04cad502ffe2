"""Add, import, search and revoke users; rotate keys; back up."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QShowEvent

from studio.gui.context import Context
from studio.gui.dialogs import confirm
from studio.gui.file_chooser import ALL_FILES
from studio.gui.practice import OFFER
from studio.gui.tabs.page import Page
from studio.gui.tabs.users.keys import KeysPanel
from studio.gui.tabs.users.profile import Profile
from studio.gui.tabs.users.registry import Registry
from studio.gui.tabs.users.transfer import ask_to_restore
from studio.gui.widgets.controls import Button, line_edit
from studio.gui.widgets.layout import STRETCH, Group, Panel, captioned, column, row, settings_row, split
from studio.gui.widgets.messages import EmptyPage
from studio.gui.wording import counted


class UsersTab(Page):
    title = "Users"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._adding = self.queue(needs_model=False)
        self.new_id = line_edit("New user's ID", "such as alice or 00417", "What verdicts will name. It cannot change.")
        self.new_name = line_edit("New user's name", "optional")
        self.add_button = Button("Add the user", self.add_user, icon="add", role="primary")
        for field in (self.new_id, self.new_name):
            field.setFixedWidth(210)
            field.returnPressed.connect(self.add_user)
        importer = Button(
            "Import a CSV file…", self.browse, icon="file", explanation="A column of IDs, and one of names"
        )
        fields = [captioned("ID", self.new_id), captioned("Name", self.new_name)]
        top = settings_row(*fields, (captioned("", row(self.add_button, STRETCH, importer)), 1))

        self.registry, self.profile, self.keys = Registry(self), Profile(self), KeysPanel(self)
        self.sample_button = Button("See a sample", lambda: self.in_practice(UsersTab.refresh), icon="user")
        empty = EmptyPage(
            "user",
            "No users yet",
            "Every clip is issued to a user, and traced back to that user. Type an ID above, or import a list. "
            "The first user creates the workspace, with a new secret key.",
            self.sample_button,
            Button("Open a backup or an export…", lambda: ask_to_restore(self), icon="folder"),
            footnote=OFFER,
        )
        side = Group(column((self.profile, 1), self.keys))
        self.enrolling = Panel(top)
        self.arrange(self.enrolling, empty, split(Qt.Orientation.Horizontal, (self.registry, 520, 2), (side, 740, 3)))
        self.registry.counted.connect(self._show_count)
        self.registry.chosen.connect(self._show_user)
        context.cards_listed.connect(self.refresh)
        context.workspace_changed.connect(self.refresh)

    def add_user(self) -> None:
        user_id, name = self.new_id.text(), self.new_name.text()

        def done(_: object) -> None:
            if self.new_id.text() == user_id:
                self.new_id.clear()
                self.new_name.clear()
                self.new_id.setFocus()
            self.registry.show_newest()
            self.context.workspace_changed.emit()

        self.banner.hide()
        self._adding.submit(lambda _: self.studio.add_user(user_id, name), done, cancellable=False)

    def browse(self) -> None:
        self.chooser.file("Import users", ["CSV (*.csv *.txt)", ALL_FILES], self._import)

    def take_files(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and paths[0].suffix.lower() == ".csv":
            question = f"Enrol the users listed in {paths[0].name}? Users can be revoked, but never removed."
            confirm(self, "Import", question, lambda: self._import(paths[0]))
        else:
            super().take_files(paths)

    @Slot()
    def refresh(self) -> None:
        self.registry.refresh()
        self.profile.refresh()
        self.keys.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        """Another program may have enrolled users or issued clips in the meantime."""
        self.refresh()

    def _import(self, path: Path) -> None:
        def work() -> str:
            added, skipped = self.studio.import_users(path)
            known = f" {skipped:,} of its rows were already enrolled." if skipped else ""
            return f"Added {counted(added, 'user')} from {path.name}.{known}"

        self.write("Importing users", work, self.context.workspace_changed.emit)

    @Slot(int)
    def _show_count(self, enrolled: int) -> None:
        self.set_filled(enrolled > 0)
        self.enrolling.setVisible(not self.context.exported_at)

    @Slot()
    def _show_user(self) -> None:
        self.profile.show_user(self.registry.user)
