"""What every tab has: a banner for messages, an empty state, and answers to the window's menus."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from PySide6.QtWidgets import QWidget

from studio.gui.context import Context
from studio.gui.file_chooser import ALL_FILES, AUDIO_FILES, FileChooser
from studio.gui.jobs import JobQueue
from studio.gui.lanes.deck import Deck
from studio.gui.widgets.layout import Item, column, scrolling
from studio.gui.widgets.messages import Banner

if TYPE_CHECKING:
    from studio.gui.rack.panel import RackPanel


class Page(QWidget):
    title: str

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.studio = context.studio
        self.banner = Banner()
        self.chooser = FileChooser(self, context.settings)
        self.deck: Deck | None = None
        self.rack: RackPanel | None = None
        self.filled = False
        self._saving = self.queue(needs_model=False)

    def queue(self, *, needs_model: bool = True) -> JobQueue:
        """A new one, whose failures show in the banner."""
        return self.context.queue(self.banner.error, needs_model=needs_model)

    def arrange(self, top: Item, empty: QWidget, filled: QWidget) -> None:
        """On a screen that is too small for it, the page scrolls."""
        self._empty_view, self._filled_view = empty, filled
        self.area = scrolling(column(top, self.banner, (empty, 1), (filled, 1), margin=10), tight=True)
        self.banner.appeared.connect(lambda: self.area.ensureVisible(0, 0))
        self.setLayout(column(self.area))
        self.set_filled(False)

    def draw_unseen(self) -> None:
        """Lay out and draw the filled view unseen. The first time takes long enough to be felt."""
        self._filled_view.grab()

    def make_deck(self, *, spectral: bool = False) -> Deck:
        self.deck = Deck(spectral=spectral)
        self.deck.failed.connect(self.banner.error)
        self.context.sound_checked.connect(self.deck.set_sound_problem)
        return self.deck

    def set_filled(self, filled: bool) -> None:
        self.filled = filled
        self._empty_view.setVisible(not filled)
        self._filled_view.setVisible(filled)

    @property
    def has_something_to_lose(self) -> bool:
        return self.save_action() is not None

    def in_practice(self, then: Callable[[Self], object]) -> None:
        """Call `then` with this tab in a practice workspace, which is a new tab unless it is in one already."""
        if self.context.practice:
            then(self)
        else:
            self.context.practice_wanted.emit(then)

    def write(self, title: str, work: Callable[[], str], then: Callable[[], object] | None = None) -> None:
        """Run work that saves something, to its end even if the window closes, and show the sentence it returns."""

        def done(sentence: str) -> None:
            self.banner.notice(sentence)
            if then:
                then()

        self.banner.hide()
        self._saving.submit(lambda _: work(), done, title, cancellable=False)

    def save(
        self,
        what: str,
        name: str,
        kinds: Mapping[str, str],
        write: Callable[[Path, bool], object],
        inputs: Sequence[Path] = (),
        remark: str = "",
    ) -> None:
        """Ask where to save, then call `write(path, overwrite)` on a worker."""

        def start(path: Path, overwrite: bool) -> None:
            def work() -> str:
                write(path, overwrite)
                return f"Saved {what} to {path}. {remark}".strip()

            self.write(f"Saving {path.name}", work)

        self.chooser.save("Save", name, kinds, start, inputs)

    def take_files(self, paths: Sequence[Path]) -> None:
        """Files were dropped or opened here. What a tab has no use for goes to Verify."""
        self.context.files_to_verify.emit(list(paths))

    def browse(self) -> None:
        self.chooser.files("Open", [ALL_FILES, AUDIO_FILES], self.take_files)

    def save_action(self) -> Callable[[], object] | None:
        """What File > Save does here now, if anything."""
        return None
