"""The watermark's bits as a grid: read against sent, shaded by confidence."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QLineF, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from studio.gui import theme
from studio.gui.widgets.controls import tip
from studio.tracing.result import Reading

SURE_SIGMA = 8.0
"""Soft bits this far from zero get the full colour."""
LARGEST_CELL = 26
SMALLEST_CELL_WITH_DIGIT = 13
LEGEND = "× read wrongly  ·  stronger colour, surer bit"


class BitGrid(QWidget):
    """Shows a reading. Disabled, it fades: that is how a stale reading looks."""

    def __init__(self, name: str = "Bit grid") -> None:
        super().__init__()
        self.reading: Reading | None = None
        self._exact = False
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(160, 60)

    def show_reading(self, reading: Reading | None) -> None:
        self.reading, self._exact = reading, False
        self.setAccessibleDescription(wrong_bits(reading) if reading else "")
        self.update()

    def show_bits(self, bits: NDArray[np.bool_]) -> None:
        """Bits that are known rather than read, with the ones filled."""
        self.show_reading(Reading(np.where(bits, SURE_SIGMA, 0).astype(np.float32)))
        self._exact = True

    def _shape(self, count: int) -> tuple[int, int]:
        """Columns and the side of a cell: the largest cells that fit, in rows of a round length."""
        sides = {
            columns: min(LARGEST_CELL, self.width() // columns, self.height() // math.ceil(count / columns))
            for columns in range(5, 255, 5)
        }
        columns = max(sides, key=lambda option: (sides[option], count % option == 0))
        return columns, max(1, sides[columns])

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.reading:
            with QPainter(self) as painter:
                painter.setOpacity(1 if self.isEnabled() else 0.55)
                self._paint_cells(painter, self.reading, theme.colours())

    def _paint_cells(self, painter: QPainter, reading: Reading, colours: theme.Colours) -> None:
        count = len(reading.soft)
        columns, side = self._shape(count)
        rows = math.ceil(count / columns)
        wrong = _wrong(reading)
        confidence = np.minimum(1, np.abs(reading.soft) / SURE_SIGMA) ** 0.7
        pixels = np.zeros((rows * columns, 4), np.uint8)
        right_colour = colours.accent if reading.sent is None else colours.good
        pixels[:count] = np.where(wrong[:, None], _rgba(colours.bad), _rgba(right_colour))
        pixels[:count, 3] = np.where(wrong, 130 + 125 * confidence, 20 + 150 * confidence)
        image = QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888)
        painter.drawImage(QRect(0, 0, columns * side, rows * side), image)

        gap = 1 if side >= 5 else 0
        for x in range(1, columns + 1):
            painter.fillRect(x * side - gap, 0, gap, rows * side, QColor(colours.panel))
        for y in range(1, rows + 1):
            painter.fillRect(0, y * side - gap, columns * side, gap, QColor(colours.panel))

        inner = side - gap
        painter.setPen(QPen(QColor(colours.text), 1.3 if side >= 10 else 0.8))
        if side >= SMALLEST_CELL_WITH_DIGIT:
            font = painter.font()
            font.setPixelSize(min(12, side - 4))
            painter.setFont(font)
            for index in np.flatnonzero(~wrong).tolist():
                cell = QRect(index % columns * side, index // columns * side, inner, inner)
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, "1" if reading.soft[index] > 0 else "0")
        near, far = inner * 0.25, inner * 0.75
        crosses = []
        for index in np.flatnonzero(wrong).tolist():
            x, y = index % columns * side, index // columns * side
            crosses += [QLineF(x + near, y + near, x + far, y + far), QLineF(x + near, y + far, x + far, y + near)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.drawLines(crosses)

    def describe_cell(self, point: QPoint) -> str:
        if self.reading is None:
            return ""
        soft, sent = self.reading.soft, self.reading.sent
        columns, side = self._shape(len(soft))
        index = point.y() // side * columns + point.x() // side
        if point.x() >= columns * side or index >= len(soft):
            return ""
        if self._exact:
            return f"Bit {index + 1}: {int(soft[index] > 0)}"
        as_sent = "" if sent is None else f"sent {int(sent[index])}, "
        return f"Bit {index + 1}: {as_sent}read {int(soft[index] > 0)}, at {abs(soft[index]):.1f} times the noise"

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self.describe_cell(event.pos())), self)
            return True
        return super().event(event)


def wrong_bits(reading: Reading) -> str:
    if reading.sent is None:
        return f"{len(reading.soft):,} bits"
    return f"{int(_wrong(reading).sum()):,} of {len(reading.soft):,} bits wrong"


def _wrong(reading: Reading) -> NDArray[np.bool_]:
    return np.zeros(len(reading.soft), bool) if reading.sent is None else (reading.soft > 0) != reading.sent


def _rgba(colour: str) -> list[int]:
    return [*bytes.fromhex(colour[1:]), 255]
