"""Rows, columns, panels and splitters."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from studio.gui.widgets.controls import Label

STRETCH = None
GAP = 8
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A layout's member: a widget or layout, the same with its stretch factor, or STRETCH for empty space."""


def _filled(layout: QBoxLayout, items: Iterable[Item], gap: int, margin: int) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        member, stretch = item if isinstance(item, tuple) else (item, 0)
        if member is STRETCH:
            layout.addStretch(1)
        elif isinstance(member, QLayout):
            layout.addLayout(member, stretch)
        else:
            layout.addWidget(member, stretch)
    return layout


def row(*items: Item, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margin)


def column(*items: Item, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margin)


def settings_row(*items: Item) -> QBoxLayout:
    """The captioned settings across the top of a tab."""
    layout = row(*items)
    layout.setContentsMargins(10, 5, 10, 8)
    return layout


def captioned(caption: str, item: QWidget | QLayout) -> QBoxLayout:
    return column(Label(caption, "caption"), item, gap=2)


class Group(QFrame):
    """A layout as a widget, which can be hidden or sized as one, and draws nothing."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        if layout is not None:
            self.setLayout(layout)


class Panel(Group):
    """A box around a layout."""

    def __init__(self, layout: QLayout | None = None, role: str = "panel") -> None:
        super().__init__(layout)
        self.setProperty("role", role)


def with_button(field: QWidget, button: QWidget) -> Group:
    return Group(row((field, 1), button))


class _Tight(Group):
    def heightForWidth(self, width: int) -> int:
        """A scroll area takes this as the least height, and Qt's own answer is the preferred one."""
        layout = self.layout()
        return layout.minimumHeightForWidth(width) if layout else -1


def scrolling(layout: QLayout, *, tight: bool = False) -> QScrollArea:
    """Scrolls up and down. If `tight`, sideways too, but only once the content has shrunk as far as it can."""
    area = QScrollArea()
    area.setWidget((_Tight if tight else Group)(layout))
    area.setWidgetResizable(True)
    if not tight:
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def split(orientation: Qt.Orientation, *parts: tuple[QWidget, int, int]) -> QSplitter:
    """A splitter of (widget, starting size, stretch factor) parts."""
    splitter = QSplitter(orientation)
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(GAP)
    splitter.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    for index, (widget, _, stretch) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes([size for _, size, _ in parts])
    return splitter
