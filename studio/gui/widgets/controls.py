"""Labels, buttons and fields. Text given to these is always shown as it is, never read as markup."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QToolTip,
    QWidget,
)

from studio.gui import theme

_MENU_PADDING = 34


def tip(text: str) -> str:
    """Tooltips have no plain mode, so the text is escaped into markup, which also makes it wrap."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def describe(widget: QWidget, name: str, explanation: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(explanation)
    widget.setToolTip(tip(explanation))


def set_role(widget: QWidget, role: str) -> None:
    """Choose the widget's rule in the style sheet."""
    widget.setProperty("role", role)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


class Label(QLabel):
    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False, explanation: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setToolTip(tip(explanation))
        self.setWordWrap(wrap)
        if wrap:
            # One long unbroken word, such as a path, must not widen the window.
            self.setMinimumWidth(40)

    def selectable(self) -> Label:
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        return self


class ElidedLabel(Label):
    """One line that gives way in the middle when space is short, and shows the whole in its tooltip."""

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and not self.toolTip():
            QToolTip.showText(self.cursor().pos(), tip(self.text()), self)
            return True
        return super().event(event)


class Glyph(QLabel):
    """An icon that follows the theme."""

    def __init__(self, size: int, name: str = "info", tone: str = "muted") -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.show_icon(name, tone)

    def show_icon(self, name: str, tone: str) -> None:
        self._name, self._tone = name, tone
        self.restyle()

    def restyle(self) -> None:
        self.setPixmap(theme.icon(self._name, self._tone, self.width()).pixmap(self.size(), self.devicePixelRatio()))


class Button(QPushButton):
    """With the role "flat" or "small" it shows only its icon, and `text` names it for tooltips and screen readers."""

    def __init__(
        self,
        text: str,
        action: Callable[[], object] | None = None,
        *,
        icon: str = "",
        role: str = "",
        explanation: str = "",
    ) -> None:
        bare = role in ("flat", "small")
        # Qt sets an icon hard against its text.
        super().__init__("" if bare else f" {text}" if icon else text)
        self.setProperty("role", role)
        describe(self, text.rstrip("…"), explanation or (text if bare else ""))
        # A click leaves the focus where it was, so that Space goes on meaning Play.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(False)
        self.show_icon(icon)
        if action:
            self.clicked.connect(lambda: action())

    def show_icon(self, name: str) -> None:
        self._icon_name = name
        self.restyle()

    def restyle(self) -> None:
        if self._icon_name:
            self.setIcon(theme.icon(self._icon_name, "white" if self.property("role") == "primary" else "text"))


def menu_button(text: str, *, icon: str = "", explanation: str = "") -> tuple[Button, QMenu]:
    button = Button(text, icon=icon, role="menu", explanation=explanation)
    menu = QMenu(button)
    menu.setToolTipsVisible(True)
    button.setMenu(menu)
    return button, menu


def show_choice(button: Button, text: str) -> None:
    """Put a user's text on a menu button of fixed width, where "&" would make a shortcut."""
    shown = button.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, button.width() - _MENU_PADDING)
    button.setText(shown.replace("&", "&&"))


def line_edit(name: str, placeholder: str = "", explanation: str = "") -> QLineEdit:
    edit = QLineEdit()
    edit.setPlaceholderText(placeholder)
    describe(edit, name, explanation)
    return edit


def choice(name: str, options: Iterable[tuple[str, object]] = (), explanation: str = "") -> QComboBox:
    """A drop-down list of (text, value) pairs."""
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    describe(box, name, explanation)
    refill(box, options)
    return box


def refill(box: QComboBox, options: Iterable[tuple[str, object]], wanted: object = None) -> None:
    """The value `wanted`, or else the one chosen until now, is chosen if it is offered."""
    wanted = wanted or box.currentData()
    box.clear()
    for text, value in options:
        box.addItem(text, value)
    box.setCurrentIndex(max(0, box.findData(wanted)))
