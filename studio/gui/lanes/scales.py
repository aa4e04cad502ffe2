"""The lanes' fixed colour scales, their legend and the time ruler."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.audio.spectrogram import FLOOR_DB
from studio.gui import theme
from studio.gui.widgets.controls import describe
from studio.gui.wording import clock

LEVELS_DB = (FLOOR_DB, -20.0)
DIFFERENCE_DB = (-12.0, 12.0)
AXIS_WIDTH = 44


def palette(difference: bool) -> NDArray[np.uint8]:
    """256 colours of shape (256, 3). A difference runs from blue through the background to orange."""
    return _palette(theme.colours().field if difference else None)


@cache
def _palette(middle: str | None) -> NDArray[np.uint8]:
    scale = pg.ColorMap([0, 0.5, 1], ["#2f8cff", middle, "#ff7a29"]) if middle else pg.colormap.get("magma")
    return np.ascontiguousarray(scale.getLookupTable(nPts=256, alpha=False))


def small_font() -> QFont:
    font = QFont()
    font.setPixelSize(10)
    return font


def style_axis(axis: pg.AxisItem) -> None:
    axis.setPen(theme.colours().outline)
    axis.setTextPen(theme.colours().muted)
    axis.setTickFont(small_font())


class ColourKey(QWidget):
    """One colour scale with its two ends."""

    def __init__(self, difference: bool) -> None:
        super().__init__()
        self._difference = difference
        self.setFixedSize(132, 14)
        meaning = "Difference: blue is quieter, orange is louder." if difference else "Level, relative to full scale."
        describe(self, "Colour scale", f"{meaning} The scale is fixed, and the same in every lane.")

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high = DIFFERENCE_DB if self._difference else LEVELS_DB
        image = QImage(palette(self._difference).data, 256, 1, QImage.Format.Format_RGB888)
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setFont(small_font())
            painter.setPen(QColor(theme.colours().muted))
            painter.drawImage(QRect(33, 3, 52, 8), image)
            painter.drawText(QRect(0, 0, 29, 14), Qt.AlignmentFlag.AlignRight | middle, f"−{-low:.0f}")
            painter.drawText(QRect(89, 0, 43, 14), middle, f"{high:+.0f} dB".replace("-", "−"))


class TimeAxis(pg.AxisItem):
    """Ticks at round times, labelled like a clock."""

    STEPS_S = (*(d * 10.0**e for e in range(-4, 1) for d in (1, 2, 5)), 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        least_s = (high - low) * 68 / max(size, 1)
        return [(next((step for step in self.STEPS_S if step >= least_s), least_s), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        low, high = self.range
        decimals = max(0, int(np.ceil(-np.log10(spacing) - 1e-9)))
        # A label at the right edge would be cut in half.
        last_s = high - (high - low) * (14 + 4 * decimals) / max(self.width(), 1)
        return [clock(value, decimals) if value <= last_s else "" for value in values]


class Ruler(pg.GraphicsView):
    """The time axis under the lanes, indented as they are."""

    def __init__(self) -> None:
        super().__init__(background=None)
        self.axis = TimeAxis("bottom", maxTickLength=4)
        self.axis.setStyle(hideOverlappingLabels=20)
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(AXIS_WIDTH, 0, 0, 0)
        layout.addItem(self.axis)
        self.setCentralItem(layout)
        self.setFixedHeight(20)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.restyle()

    def restyle(self) -> None:
        self.setBackground(theme.colours().panel)
        style_axis(self.axis)
