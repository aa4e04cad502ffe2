"""Messages shown in place: a banner, an empty page's advice, and a verdict's headline."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QWidget

from studio.gui.widgets.controls import Button, ElidedLabel, Glyph, Label, set_role, tip
from studio.gui.widgets.layout import STRETCH, Group, Panel, column, row
from studio.gui.wording import VERDICTS, headline
from studio.tracing.result import Verification


class Banner(Panel):
    """A line across the top of a page that blocks nothing."""

    appeared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._glyph = Glyph(16)
        self.message = Label(wrap=True).selectable()
        layout = row(self._glyph, (self.message, 1), Button("Dismiss", self.hide, icon="close", role="small"))
        layout.setContentsMargins(10, 4, 6, 4)
        self.setLayout(layout)
        self.hide()

    @property
    def shows_error(self) -> bool:
        return not self.isHidden() and self.property("role") == "error"

    @Slot(str)
    def error(self, text: str) -> None:
        self._show(text, "error", "unusable", "bad")

    def warn(self, text: str) -> None:
        self._show(text, "caution", "info", "warn")

    def notice(self, text: str) -> None:
        self._show(text, "notice", "info", "accent")

    def _show(self, text: str, role: str, icon: str, tone: str) -> None:
        self.message.setText(text)
        self._glyph.show_icon(icon, tone)
        set_role(self, role)
        self.show()
        self.appeared.emit()


class EmptyPage(Panel):
    """Says what to do next, with the buttons that do it."""

    def __init__(self, icon: str, title: str, advice: str, *buttons: Button, footnote: str = "") -> None:
        super().__init__(role="empty")
        self.advice = Label(advice, "muted", wrap=True)
        heading, small_print = Label(title, "title"), Label(footnote, "caption", wrap=True)
        for label in (heading, self.advice, small_print):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        glyph = row(STRETCH, Glyph(44, icon, "accent"), STRETCH)
        middle = Group(column(glyph, heading, self.advice, row(STRETCH, *buttons, STRETCH), small_print, gap=14))
        middle.setFixedWidth(560)
        self.setLayout(column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH, margin=16))


class VerdictBadge(QWidget):
    """A verdict as a shape, a colour and words."""

    def __init__(self, role: str, icon_size: int) -> None:
        super().__init__()
        self._glyph = Glyph(icon_size)
        self.label = ElidedLabel(role=role)
        self.setLayout(row(self._glyph, (self.label, 1), gap=6))

    def show_result(self, result: Verification) -> None:
        look = VERDICTS[result.verdict]
        self._glyph.show_icon(result.verdict.value, look.tone)
        self.label.setText(headline(result))
        self.label.setToolTip(tip(f"{result.reason}\n\n{look.meaning}"))

    def show_text(self, text: str) -> None:
        self._glyph.show_icon("info", "faint")
        self.label.setText(text)
        self.label.setToolTip("")
