"""The main window: tabs over one workspace, taking dropped files anywhere."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QMainWindow, QTabWidget, QWidget

from studio.api import Studio
from studio.errors import StudioError
from studio.gui import theme
from studio.gui.context import Context
from studio.gui.dialogs import confirm
from studio.gui.menus import Menus
from studio.gui.practice import PracticeSign, new_practice_folder
from studio.gui.status import StatusBar
from studio.gui.tabs.benchmark.tab import BenchmarkTab
from studio.gui.tabs.compare.tab import CompareTab
from studio.gui.tabs.page import Page
from studio.gui.tabs.studio.tab import StudioTab
from studio.gui.tabs.train.tab import TrainTab
from studio.gui.tabs.users.tab import UsersTab
from studio.gui.tabs.users.transfer import SUFFIXES, ask_where_to_restore
from studio.gui.tabs.verify.tab import VerifyTab
from studio.gui.widgets.focus import route_tab_key_and_drops
from studio.workspace.workspace import Workspace

FIRST_SIZE, LEAST_SIZE = QSize(1360, 820), QSize(860, 420)


class MainWindow(QMainWindow):
    painted = Signal()
    """The first frame is on the screen."""
    warmed_up = Signal()

    def __init__(
        self, settings: QSettings, workspace: Path | None = None, device: str | None = None, *, practice: bool = False
    ) -> None:
        """With `practice`, `workspace` is a temporary one, and leaving it opens the default workspace."""
        studio = Studio.open(workspace, device=device)
        super().__init__()
        self._settings, self._device = settings, device
        self._own_workspace = None if practice else workspace
        self._practice_folder: TemporaryDirectory[str] | None = None
        self._painted = False
        theme.set_style_and_font()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self.setWindowTitle("TriniMark Studio")
        self.setWindowIcon(QIcon(str(theme.ICONS / "app.svg")))
        self.setAcceptDrops(True)
        self.setMinimumSize(LEAST_SIZE)
        self._build(studio, practice)
        # Under a style sheet, every widget would be styled again each time that it gets a new parent.
        self.set_theme(str(settings.value("theme", "system")))
        self._menus = Menus(self)
        self._connect()
        geometry = settings.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(self.screen().availableSize().boundedTo(FIRST_SIZE))

    def _build(self, studio: Studio, practice: bool) -> None:
        self.tabs = QTabWidget()
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setAccessibleName("Tabs")
        self.context = Context(self.tabs, studio, self._settings, practice=practice)
        # This queue waits for the model, because a workspace cannot be closed while that loads.
        self._preparing = self.context.queue(self.show_error)
        if practice:
            self.tabs.setCornerWidget(PracticeSign(self.leave_practice))
        self.verify = VerifyTab(self.context)
        self.studio = StudioTab(self.context)
        self.compare = CompareTab(self.context)
        self.users = UsersTab(self.context)
        self.benchmark = BenchmarkTab(self.context)
        self.train = TrainTab(self.context)
        self.pages: list[Page] = [self.verify, self.studio, self.compare, self.users, self.train, self.benchmark]
        for page in self.pages:
            self.tabs.addTab(page, page.title)
            if page.title == self._settings.value("tab"):
                self.tabs.setCurrentWidget(page)
            route_tab_key_and_drops(page)
        self.setCentralWidget(self.tabs)
        self.status = StatusBar(self.context)
        self.setStatusBar(self.status)
        self.page.setFocus()

    def _connect(self) -> None:
        self.context.failed.connect(self.show_error)
        self.context.files_to_verify.connect(self.verify_files)
        self.context.workspace_wanted.connect(self.open_workspace)
        self.context.practice_wanted.connect(self._enter_practice)
        self.context.model_chosen.connect(self._show_studio)
        self.context.warmed_up.connect(self.warmed_up)
        self.context.jobs_changed.connect(self._menus.refresh)
        self.tabs.currentChanged.connect(self._tab_changed)
        for page in self.pages:
            for part in (page.deck, page.rack):
                if part:
                    part.changed.connect(self._menus.refresh)
        self._menus.refresh()

    @property
    def page(self) -> Page:
        return self.pages[self.tabs.currentIndex()]

    def show_tab(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)

    @Slot(str)
    def show_error(self, message: str) -> None:
        self.page.banner.error(message)

    @Slot(list)
    def verify_files(self, paths: Sequence[Path]) -> None:
        self.tabs.setCurrentWidget(self.verify)
        self.verify.take_files(paths)

    def verify_folder(self) -> None:
        self.page.chooser.folder("Open a folder", lambda folder: self.verify_files([folder]))

    def set_theme(self, name: str) -> None:
        self.theme = name if name in theme.THEMES else "system"
        self._settings.setValue("theme", self.theme)
        theme.apply_theme(self.theme)

    def choose_workspace(self) -> None:
        self.page.chooser.folder("Open a workspace", self.open_workspace)

    @Slot(Path)
    def open_workspace(self, path: Path) -> None:
        def switch() -> None:
            try:
                Workspace.open(path).close()
            except StudioError as error:
                self.show_error(str(error))
                return
            self._own_workspace = path
            self._switch(None)

        confirm(self, "Open the workspace", f"Open the workspace in {path}? Results now shown are cleared.", switch)

    def leave_practice(self) -> None:
        question = "Leave the practice workspace? It is deleted, and clips that were issued in it will trace no more."
        confirm(self, "Leave", question, lambda: self._switch(None))

    @Slot(object)
    def _enter_practice(self, then: Callable[[Page], object]) -> None:
        index = self.tabs.currentIndex()

        def enter(folder: TemporaryDirectory[str]) -> None:
            self._switch(folder)
            self.show_tab(index)
            self.context.list_models(lambda: then(self.pages[index]))

        def prepare() -> None:
            self._preparing.replace(lambda _: new_practice_folder(), enter, "Making a practice workspace")

        if self.context.runs_a_users_job or any(page.has_something_to_lose for page in self.pages):
            question = "Samples open in a practice workspace. What is now shown is cleared, and running jobs stop."
            confirm(self, "Open the sample", question, prepare)
        else:
            prepare()

    def _switch(self, practice: TemporaryDirectory[str] | None) -> None:
        """Every result on the screen belongs to the old workspace's keys, so all tabs start afresh."""
        self._shut_down()
        self._practice_folder = practice
        path = practice.name if practice else self._own_workspace
        self._build(Studio.open(path, device=self._device), practice is not None)
        self._connect()
        self.context.warm_up()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._after_first_paint)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_paths(event):
            # Accepting a proposed move would tell the file manager to delete the originals.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            if len(paths) == 1 and paths[0].suffix.lower() in SUFFIXES:
                ask_where_to_restore(self.page, paths[0])
            else:
                self.page.take_files(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._settings.setValue("geometry", self.saveGeometry())
        self._settings.sync()
        self.hide()
        self._shut_down()

    def _shut_down(self) -> None:
        for page in self.pages:
            if page.deck:
                page.deck.pause()
                page.deck.player.close()
        self.context.close()
        if self._practice_folder:
            self._practice_folder.cleanup()

    def _after_first_paint(self) -> None:
        self.painted.emit()
        self.context.warm_up()
        # Applying the style sheet now, while the model loads, spares each tab a pause when it is first shown.
        for widget in self.findChildren(QWidget):
            widget.ensurePolished()
        for page in self.pages:
            page.draw_unseen()

    @Slot()
    def _show_studio(self) -> None:
        self.tabs.setCurrentWidget(self.studio)

    @Slot()
    def _tab_changed(self) -> None:
        self.context.list_models()
        self._settings.setValue("tab", self.page.title)
        if isinstance(self.focusWidget(), QAbstractButton):
            # Qt has handed the focus to the tab's first control, where Space would press it instead of playing.
            self.page.setFocus()
        self._menus.refresh()

    @Slot()
    def _follow_system(self) -> None:
        theme.apply_theme(self.theme)


def _dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
