"""Light and dark colours, and icons drawn in them."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from studio.paths import shipped

ICONS = shipped("resources") / "icons"
TEXT_PIXELS = 12
THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    raised: str
    field: str
    line: str
    outline: str
    text: str
    muted: str
    faint: str
    accent: str
    primary: str
    selected: str
    good: str
    warn: str
    bad: str


LIGHT = Colours(
    window="#f1f3f6",
    panel="#ffffff",
    raised="#fafbfc",
    field="#ffffff",
    line="#e0e4ea",
    outline="#c2c9d3",
    text="#1b212b",
    muted="#586273",
    faint="#8a94a2",
    accent="#1f6fd6",
    primary="#1f6fd6",
    selected="#dfebfb",
    good="#0f7f66",
    warn="#a36200",
    bad="#cc3d2e",
)
DARK = Colours(
    window="#16191f",
    panel="#1e222a",
    raised="#292e38",
    field="#14171c",
    line="#2c313c",
    outline="#414958",
    text="#e3e7ee",
    muted="#9aa4b4",
    faint="#737d8d",
    accent="#5aa7ff",
    primary="#2a6fce",
    selected="#22364f",
    good="#41c7a4",
    warn="#f0b350",
    bad="#ff7a68",
)


def colours() -> Colours:
    """The colours in force."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def set_style_and_font() -> None:
    """What widgets measure themselves by, so it comes before the first is built."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if not app.styleSheet():
        app.setStyle("Fusion")
        # The dense layout is drawn for one text size, and grows with the screen's scale factor as a whole.
        font = app.font()
        font.setPointSizeF(TEXT_PIXELS * 72 / app.primaryScreen().logicalDotsPerInch())
        app.setFont(font)


def apply_theme(name: str) -> None:
    """Restyle the whole application. Widgets that hold colours or icons of their own offer a `restyle` method."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    sheet = Template((shipped("resources") / "theme.qss").read_text(encoding="utf-8"))
    sheet_text = sheet.substitute(asdict(chosen), icons=ICONS.as_posix())
    if sheet_text == app.styleSheet():
        return
    app.setPalette(_palette(chosen))
    app.setStyleSheet(sheet_text)
    for widget in app.allWidgets():
        if restyle := getattr(widget, "restyle", None):
            restyle()


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.raised), QColor(chosen.window))
    palette.setColor(role.Base, QColor(chosen.field))
    palette.setColor(role.Highlight, QColor(chosen.primary))
    palette.setColor(role.HighlightedText, QColor("white"))
    palette.setColor(role.PlaceholderText, QColor(chosen.faint))
    for text in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(text, QColor(chosen.text))
        palette.setColor(QPalette.ColorGroup.Disabled, text, QColor(chosen.faint))
    return palette


def icon(name: str, tone: str = "text", size: int = 16) -> QIcon:
    """The icon `name` in the colour `tone`, which is a field of Colours, or "white"."""
    return _icon(name, getattr(colours(), tone, tone), colours().faint, size)


@cache
def _icon(name: str, colour: str, disabled_colour: str, size: int) -> QIcon:
    drawing = (ICONS / f"{name}.svg").read_text(encoding="utf-8")
    result = QIcon()
    for mode, ink in (
        (QIcon.Mode.Normal, colour),
        (QIcon.Mode.Selected, colour),
        (QIcon.Mode.Disabled, disabled_colour),
    ):
        renderer = QSvgRenderer(QByteArray(drawing.replace("currentColor", ink).encode()))
        for scale in (1, 2, 3):
            pixmap = QPixmap(size * scale, size * scale)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            result.addPixmap(pixmap, mode)
    return result
