"""The menu bar. Its commands act on whichever tab is in front."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu

from studio.gui.dialogs import inform
from studio.gui.lanes.content import MOST_LANES
from studio.gui.lanes.deck import GESTURES, Deck
from studio.gui.rack.panel import RackPanel
from studio.gui.tabs.users.transfer import ask_to_restore
from studio.gui.tabs.verify.reports import ask_for_public_key, ask_to_check
from studio.gui.theme import THEMES
from studio.gui.wording import ACC_TIP, BOUND_TIP, BPS_TIP, VERDICTS
from studio.paths import APP_NAME

if TYPE_CHECKING:
    from studio.gui.window import MainWindow

KEYS = f"""Space plays and pauses, and L loops.
1 to 4 switch the lane that is heard.
Home and End jump, and Esc clears the selection.
Ctrl+Z undoes a change in the attack rack.
Ctrl+1 to Ctrl+6 switch tabs.

In a lane: {GESTURES} Double-click a labelled span to select it. The arrow keys move the playhead, and with Shift \
they select."""


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        bar = window.menuBar()
        builders = {"&File": self._file, "&Edit": self._edit, "&View": self._view, "&Play": self._play}
        for title, build in (builders | {"&Help": self._help}).items():
            build(bar.addMenu(title))

    @Slot()
    def refresh(self) -> None:
        for action, condition in self._conditions:
            action.setEnabled(bool(condition()))

    def _add(
        self,
        menu: QMenu,
        text: str,
        command: Callable[[], object],
        *keys: str,
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: command())
        if when:
            self._conditions.append((action, when))
        return action

    def _deck(self) -> Deck | None:
        deck = self._window.page.deck
        return deck if deck and deck.lanes else None

    def _add_for_deck(self, menu: QMenu, text: str, command: Callable[[Deck], object], *keys: str) -> None:
        self._add(menu, text, lambda: (deck := self._deck()) and command(deck), *keys, when=self._deck)

    def _file(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "&Open…", lambda: window.page.browse(), "Ctrl+O")
        self._add(menu, "Verify a &folder…", lambda: window.verify_folder(), "Ctrl+Shift+O")
        self._add(menu, "&Save…", lambda: (save := window.page.save_action()) and save(), "Ctrl+S", when=self._can_save)
        menu.addSeparator()
        self._add(menu, "Open &workspace…", window.choose_workspace)
        self._add(menu, "&Restore a backup or an export…", lambda: ask_to_restore(window.page))
        menu.addSeparator()
        self._add(menu, "&Check a report…", lambda: ask_to_check(window.page))
        self._add(menu, "Save an examiner's public &key…", lambda: ask_for_public_key(window.page))
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _can_save(self) -> bool:
        return self._window.page.save_action() is not None

    def _edit(self, menu: QMenu) -> None:
        def in_rack(ask: Callable[[RackPanel], object]) -> Callable[[], object]:
            return lambda: (panel := self._window.page.rack) and ask(panel)

        can_undo, can_redo = in_rack(lambda panel: panel.rack.can_undo), in_rack(lambda panel: panel.rack.can_redo)
        self._add(menu, "&Undo in the rack", in_rack(RackPanel.undo), "Ctrl+Z", when=can_undo)
        self._add(menu, "&Redo in the rack", in_rack(RackPanel.redo), "Ctrl+Shift+Z", "Ctrl+Y", when=can_redo)
        menu.addSeparator()
        self._add_for_deck(menu, "&Clear the selection", Deck.clear_selection, "Esc")

    def _view(self, menu: QMenu) -> None:
        window = self._window
        for index, page in enumerate(window.pages):
            self._add(menu, page.title, partial(window.show_tab, index), f"Ctrl+{index + 1}")
        menu.addSeparator()
        self._add_for_deck(menu, "Zoom &in", Deck.zoom_in, "Ctrl++", "Ctrl+=")
        self._add_for_deck(menu, "Zoom &out", Deck.zoom_out, "Ctrl+-")
        self._add_for_deck(menu, "Zoom to the &selection", Deck.zoom_to_selection, "Ctrl+E")
        self._add_for_deck(menu, "Show &all", Deck.zoom_to_fit, "Ctrl+0")
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for name, text in THEMES.items():
            action = group.addAction(self._add(themes, text, partial(window.set_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == window.theme)

    def _play(self, menu: QMenu) -> None:
        self._add_for_deck(menu, "&Play or pause", _press_space, "Space")
        self._add_for_deck(menu, "&Loop on or off", lambda deck: deck.loop_button.toggle(), "L")
        self._add_for_deck(menu, "Go to the &start", Deck.jump_to_start, "Home")
        self._add_for_deck(menu, "Go to the &end", Deck.jump_to_end, "End")
        menu.addSeparator()
        for index in range(MOST_LANES):
            self._add_for_deck(menu, f"Hear lane {index + 1}", partial(Deck.hear, index=index), str(index + 1))

    def _help(self, menu: QMenu) -> None:
        window = self._window
        terms = [*(f"{look.title}: {look.meaning}" for look in VERDICTS.values()), f"False match: {BOUND_TIP}"]
        glossary = "\n\n".join([*terms, ACC_TIP, BPS_TIP])
        self._add(menu, "&Verdicts and terms", lambda: inform(window, "Verdicts and terms", glossary), "F1")
        self._add(menu, "&Keys and mouse", lambda: inform(window, "Keys and mouse", KEYS))
        self._add(menu, "&About", self._about).setMenuRole(QAction.MenuRole.AboutRole)

    def _about(self) -> None:
        purpose = "Synthesize watermarked speech, and trace any copy to its user, model and content."
        inform(self._window, "About", f"TriniMark Studio {version(APP_NAME)}\n\n{purpose}")


def _press_space(deck: Deck) -> None:
    """A button has the focus only if the Tab key gave it, and then Space must press that button."""
    focused = QApplication.focusWidget()
    if isinstance(focused, QAbstractButton):
        focused.click()
    else:
        deck.toggle_play()
