"""The rack: attacks applied from top to bottom."""

from functools import partial

from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu

from studio.attacks.catalogue import ATTACKS
from studio.attacks.presets import PRESETS
from studio.gui.file_chooser import FileChooser
from studio.gui.rack.card import Card
from studio.gui.rack.state import Rack, Setup
from studio.gui.widgets.controls import Button, Label, menu_button, tip
from studio.gui.widgets.focus import route_tab_key_and_drops
from studio.gui.widgets.layout import STRETCH, Panel, column, row, scrolling

WIDTH, LEAST_WIDTH = 330, 300


class RackPanel(Panel):
    changed = Signal()
    sweep_wanted = Signal(int, object)
    """With a unit's key and one of its Parameters."""

    def __init__(self, title: str, advice: str, settings: QSettings, *, sweeps: bool) -> None:
        super().__init__()
        self.chooser, self.sweeps = FileChooser(self, settings), sweeps
        self.rack = Rack()
        self.cards: dict[int, Card] = {}
        self._shown: Setup | None = None
        add, self.add_menu = menu_button("Add an attack", icon="add", explanation="Damage the sound, as a leak would")
        presets, self.preset_menu = menu_button("Presets", explanation="Replace the rack with a ready-made chain")
        self._fill_menus()
        self._undo = Button("Undo (Ctrl+Z)", self.undo, icon="undo", role="small")
        self._redo = Button("Redo (Ctrl+Shift+Z)", self.redo, icon="redo", role="small")
        self._reseed = Button("Draw new random noise", self.reseed, icon="dice", role="small")
        self._advice = Label(advice, "muted", wrap=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._advice.setMargin(14)
        self._list = column(gap=6)
        self._scroll = scrolling(column(self._advice, self._list, STRETCH, gap=0))
        head = row(Label(title, "heading"), STRETCH, self._reseed, self._undo, self._redo, gap=2)
        self.setLayout(column(head, row((add, 1), presets, gap=6), (self._scroll, 1), gap=6, margin=10))
        self.setMinimumWidth(LEAST_WIDTH)
        self._show()

    def _fill_menus(self) -> None:
        groups: dict[str, QMenu] = {}
        for attack in ATTACKS.values():
            if attack.group not in groups:
                groups[attack.group] = self.add_menu.addMenu(attack.group)
                groups[attack.group].setToolTipsVisible(True)
            action = groups[attack.group].addAction(attack.title, partial(self.add, attack.name))
            action.setToolTip(tip(attack.description))
        for name, preset in PRESETS.items():
            chain = ", then ".join(ATTACKS[step.name].title for step in preset.steps)
            action = self.preset_menu.addAction(preset.title, partial(self.load_preset, name))
            action.setToolTip(tip(f"{preset.description}\n{chain}"))
        self.preset_menu.addSeparator()
        self.preset_menu.addAction("Empty the rack", self.empty)

    @property
    def setup(self) -> Setup:
        return self.rack.setup

    def add(self, name: str) -> None:
        self.rack.add(name)
        self._show()
        card = self.cards[self.setup.units[-1].key]
        QTimer.singleShot(20, card, lambda: self._scroll.ensureWidgetVisible(card, 0, 0))

    def load_preset(self, name: str) -> None:
        self.rack.load(PRESETS[name].steps)
        self._show()

    def empty(self) -> None:
        self.rack.load(())
        self._show()

    def remove(self, key: int) -> None:
        self.rack.remove(key)
        self._show()

    def move_unit(self, key: int, places: int) -> None:
        self.rack.move(key, places)
        self._show()

    def set_active(self, key: int, active: bool) -> None:
        self.rack.set_active(key, active)
        self._show()

    def set_value(self, key: int, name: str, value: float | str) -> None:
        self.rack.set_value(key, name, value)
        self._show()

    def end_gesture(self) -> None:
        self.rack.end_gesture()

    def reseed(self) -> None:
        self.rack.reseed()
        self._show()

    def undo(self) -> None:
        self.rack.undo()
        self._show()

    def redo(self) -> None:
        self.rack.redo()
        self._show()

    def _show(self) -> None:
        """Bring the cards into line with the state. A card lives as long as its unit, so a drag is never cut off."""
        units = self.setup.units
        if list(self.cards) != [unit.key for unit in units]:
            self._arrange()
        for index, unit in enumerate(units):
            self.cards[unit.key].show_unit(unit, index == 0, index == len(units) - 1)
        self._advice.setVisible(not units)
        self._undo.setEnabled(self.rack.can_undo)
        self._redo.setEnabled(self.rack.can_redo)
        self._reseed.setEnabled(bool(units))
        if self._shown != self.setup:
            self._shown = self.setup
            self.changed.emit()

    def _arrange(self) -> None:
        old = self.cards
        for card in old.values():
            self._list.removeWidget(card)
        self.cards = {unit.key: old.pop(unit.key) if unit.key in old else Card(self, unit) for unit in self.setup.units}
        for card in old.values():
            card.hide()
            card.deleteLater()
        for card in self.cards.values():
            self._list.addWidget(card)
        route_tab_key_and_drops(self)
