"""The list of models."""

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QComboBox

from studio.gui.context import Context
from studio.gui.widgets.controls import describe, tip
from studio.models.card import Card


class ModelPicker(QComboBox):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._cards: list[Card] = []
        describe(self, "Model", "The watermark and its vocoder: ours, or one rebuilt from a paper")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(190)
        self.setMaximumWidth(270)
        context.cards_listed.connect(self._list_models)
        context.model_chosen.connect(self._choose)

    @property
    def card(self) -> Card | None:
        return self._cards[self.currentIndex()] if self.count() else None

    @Slot()
    def _list_models(self) -> None:
        """The choice is kept if that model is still there."""
        chosen = self.card.name if self.card else None
        self._cards = [card for card in self._context.cards if card.bps]  # A bare vocoder carries no mark.
        with QSignalBlocker(self):
            self.clear()
            for index, card in enumerate(self._cards):
                # Whose it is comes first, because the box cuts off the end of a long name.
                self.addItem(f"{'Papers' if card.from_paper else 'Ours'}: {card.name}")
                self.setItemData(index, tip(card.description), Qt.ItemDataRole.ToolTipRole)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
            ranks = [(card.name == chosen, card.default) for card in self._cards]
            self.setCurrentIndex(max(range(len(ranks)), key=ranks.__getitem__, default=-1))
        self.currentIndexChanged.emit(self.currentIndex())

    @Slot(str)
    def _choose(self, name: str) -> None:
        if name in (names := [card.name for card in self._cards]):
            self.setCurrentIndex(names.index(name))
