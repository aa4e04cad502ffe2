"""Making a finished part of the window behave as a whole, for the keyboard and for dropped files."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QWidget


def route_tab_key_and_drops(part: QWidget) -> None:
    """Let Tab follow the reading order, and leave dropped files to the window: a text field would paste the address."""
    for earlier, later in pairwise(tab_stops(part)):
        QWidget.setTabOrder(earlier, later)
    for widget in part.findChildren(QWidget):
        widget.setAcceptDrops(False)


def tab_stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    """The widgets that Tab can reach, in the order of their layouts rather than of their making."""
    if isinstance(part, QLayout):
        for index in range(part.count()):
            if item := part.itemAt(index):
                yield from tab_stops(item.widget() or item.layout())
    elif isinstance(part, QSplitter):
        for index in range(part.count()):
            yield from tab_stops(part.widget(index))
    elif isinstance(part, QScrollArea):
        yield from tab_stops(part.widget())
    elif part and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    elif part:
        yield from tab_stops(part.layout())
