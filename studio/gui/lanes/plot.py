"""One lane's picture. Dragging selects, the wheel pans and Ctrl with the wheel zooms."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QShowEvent, QWheelEvent

from studio.audio.peaks import Waveform
from studio.audio.spectrogram import Spectrogram, spectrogram
from studio.gui import theme
from studio.gui.lanes import scales
from studio.gui.lanes.content import Lane, Span
from studio.gui.lanes.viewport import Viewport

GRAB_PIXELS = 4
"""How near an edge of the selection a press must be to move it, and how far a press must travel to be a drag."""
MOST_FRAMES = 900
LABEL_HEIGHT = 17
NARROWEST_LABEL = 24
QUIET_DB = -80.0
"""A difference ignores what lies under this level, where large ratios are inaudible."""
_LATEST: WeakKeyDictionary[Waveform, tuple[tuple[float, float, int], Spectrogram]] = WeakKeyDictionary()
"""Each waveform's last spectrogram, which a difference lane needs straight after the lanes that it compares."""


class LanePlot(pg.GraphicsView):
    """Changes the shared viewport and says so; the deck then redraws every lane."""

    view_moved = Signal()
    selecting = Signal()
    cursor_placed = Signal()

    def __init__(self, view: Viewport) -> None:
        super().__init__(background=None)
        self._view = view
        self._lane: Lane | None = None
        self._drawn: tuple[object, ...] = ()
        self._spectral = False
        self._heard = False
        self._peak = 1.0
        self._anchor_s: float | None = None
        self._dragging = False
        self._playhead_x = 0

        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._axis = pg.AxisItem("left", maxTickLength=3)
        self._axis.setWidth(scales.AXIS_WIDTH)
        self._curve = pg.PlotCurveItem(skipFiniteCheck=True)
        self._image = pg.ImageItem(axisOrder="row-major")
        self._box.addItem(self._image)
        self._box.addItem(self._curve)
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addItem(self._axis)
        layout.addItem(self._box)
        self.setCentralItem(layout)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.setMinimumHeight(44)
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        # A layout passes through several sizes on its way, and only the last is worth drawing.
        self._settled = QTimer(self, singleShot=True, interval=0)
        self._settled.timeout.connect(self.redraw)
        self._box.sigResized.connect(self._redraw_soon)
        self.restyle()

    def restyle(self) -> None:
        self.setBackground(theme.colours().panel)
        self._box.setBackgroundColor(theme.colours().window)
        scales.style_axis(self._axis)
        self.set_heard(self._heard)
        self._drawn = ()
        self.redraw()

    def set_heard(self, heard: bool) -> None:
        self._heard = heard
        # Width 0 is one device pixel, the only width that Qt draws quickly.
        self._curve.setPen(pg.mkPen(theme.colours().accent if heard else theme.colours().faint, width=0))

    def show_lane(self, lane: Lane | None, spectral: bool, peak: float) -> None:
        self._lane, self._spectral, self._peak = lane, spectral, peak
        if lane is None:
            self._drawn = ()
            self._curve.clear()
            self._image.clear()
        self.redraw()

    def redraw(self) -> None:
        """Recompute the picture, if anything that it depends on has changed."""
        lane, view = self._lane, self._view
        scale = 0 if self._spectral else self._peak
        state = (lane, scale, view.start_s, view.end_s, self.width(), self.height())
        if lane is None or state == self._drawn or not self.isVisible():
            return
        self._drawn = state
        ticks: list[tuple[float, str]]
        self._image.setVisible(self._spectral)
        self._curve.setVisible(not self._spectral)
        if self._spectral:
            self._draw_spectrogram(lane)
            low, high = 0.0, lane.waveform.rate / 2
            step = next(hz for hz in (1, 2, 4, 8, 16, 32, 64, 128) if hz * 1000 * self.height() >= high * 22) * 1000
            ticks = [(hz, f"{hz // 1000} kHz") for hz in range(step, int(high * 0.94), step)]
        else:
            columns = max(1, round(self._area().width() * self.devicePixelRatio()))
            self._curve.setData(*lane.waveform.outline(view.start_s, view.end_s, columns))
            low, high = -self._peak, self._peak
            ticks = [(value, f"{value:.2g}".replace("-", "−")) for value in (low / 2, 0, high / 2)]
        self._box.setRange(xRange=(view.start_s, view.end_s), yRange=(low, high), padding=0)
        self._axis.setRange(low, high)
        self._axis.setTicks([ticks])
        self.viewport().update()

    def _redraw_soon(self) -> None:
        self._settled.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._redraw_soon()

    def _draw_spectrogram(self, lane: Lane) -> None:
        if lane.difference:
            picture, reference = (self._spectrogram(waveform) for waveform in lane.difference)
            frames = min(len(picture.levels_db), len(reference.levels_db))
            levels = np.zeros_like(picture.levels_db)
            levels[:frames] = np.maximum(picture.levels_db[:frames], QUIET_DB)
            levels[:frames] -= np.maximum(reference.levels_db[:frames], QUIET_DB)
            low, high = scales.DIFFERENCE_DB
        else:
            picture = self._spectrogram(lane.waveform)
            levels, (low, high) = picture.levels_db, scales.LEVELS_DB
        # Qt's scaling skips rows, which turns harmonics into moiré; averaging down to the lane's height does not.
        rows_a_pixel = int(levels.shape[1] / max(1.0, self.height() * self.devicePixelRatio()))
        rows = pg.downsample(levels.T, max(1, rows_a_pixel), axis=0)
        shades = np.clip((rows - low) * (255 / (high - low)), 0, 255).astype(np.uint8, order="C")
        self._image.setImage(shades, levels=None, autoLevels=False, lut=scales.palette(lane.difference is not None))
        self._image.setRect(picture.start_s, 0, picture.end_s - picture.start_s, lane.waveform.rate / 2)

    def _spectrogram(self, waveform: Waveform) -> Spectrogram:
        columns = int(np.clip(self._area().width(), 1, MOST_FRAMES))
        view = (self._view.start_s, self._view.end_s, columns)
        if waveform not in _LATEST or _LATEST[waveform][0] != view:
            _LATEST[waveform] = view, spectrogram(waveform.samples, waveform.rate, *view)
        return _LATEST[waveform][1]

    def _area(self) -> QRectF:
        return QRectF(scales.AXIS_WIDTH, 0, max(1, self.width() - scales.AXIS_WIDTH), self.height())

    def x_of(self, time_s: float) -> float:
        return float(self._xs(np.array(time_s)))

    def _xs(self, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """Held near the picture, since Qt draws badly far outside it."""
        shares = (times_s - self._view.start_s) / self._view.width_s
        return self._area().left() + np.clip(shares, -0.1, 1.1) * self._area().width()

    def _time_at(self, point: QPointF) -> float:
        return self._view.start_s + (point.x() - self._area().left()) / self._area().width() * self._view.width_s

    def move_playhead(self) -> None:
        for x in (self._playhead_x, round(self.x_of(self._view.playhead_s))):
            self.viewport().update(QRect(x - 2, 0, 4, self.height()))

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if self._lane is None:
            return
        colours, area = theme.colours(), self._area()
        painter.save()
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        ink = QColor("white" if self._spectral and not self._lane.difference else colours.text)
        for tone in sorted({span.tone for span in self._lane.spans}):
            colour = QColor(getattr(colours, tone))
            spans = [span for span in self._lane.spans if span.tone == tone]
            bands = self._bands(painter, [(span.start_s, span.end_s) for span in spans], colour, 26)
            for place, text in _label_places(spans, bands, area):
                self._write(painter, place, text, colour, QColor(colours.panel))
        if self._view.selection:
            self._bands(painter, [self._view.selection], ink, 45)
        if self._lane.remark:
            paper = QColor(colours.panel)
            paper.setAlpha(215)
            self._write(painter, area, self._lane.remark, paper, QColor(colours.muted))
        self._playhead_x = round(self.x_of(self._view.playhead_s))
        painter.fillRect(QRectF(self._playhead_x, 0, 1, area.height()), ink)
        painter.restore()

    def _bands(
        self, painter: QPainter, spans_s: list[tuple[float, float]], colour: QColor, alpha: int
    ) -> dict[int, QRectF]:
        """Shade the spans that are in view, all in one call, and return their places by index."""
        edges = self._xs(np.array(spans_s)).round().tolist()
        area = self._area()
        first, last, height = area.left(), area.right(), area.height()
        bands = {
            index: QRectF(left, -1, max(1, right - left - 1), height + 1)
            for index, (left, right) in enumerate(edges)
            if right >= first and left <= last
        }
        painter.setPen(QPen(colour, 0))
        painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), alpha))
        painter.drawRects(list(bands.values()))
        return bands

    @staticmethod
    def _write(painter: QPainter, within: QRectF, text: str, paper: QColor, ink: QColor) -> None:
        metrics = painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(within.width()) - 10)
        label = QRectF(
            within.topLeft(), QSizeF(min(within.width(), metrics.horizontalAdvance(text) + 10), LABEL_HEIGHT)
        )
        painter.fillRect(label, paper)
        painter.setPen(ink)
        painter.drawText(label, Qt.AlignmentFlag.AlignCenter, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._anchor_s, self._dragging = self._time_at(event.position()), False
        if self._view.selection:
            for edge_s, other_s in (self._view.selection, self._view.selection[::-1]):
                if abs(self.x_of(edge_s) - event.position().x()) <= GRAB_PIXELS:
                    self._anchor_s, self._dragging = other_s, True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor_s is None:
            return
        self._dragging |= abs(self.x_of(self._anchor_s) - event.position().x()) > GRAB_PIXELS
        if self._dragging:
            self._view.select(self._anchor_s, self._time_at(event.position()))
            self.selecting.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor_s is None:
            return
        if not self._dragging:
            self._view.selection = None
        self._view.playhead_s = self._view.selection[0] if self._view.selection else self._view.clamp(self._anchor_s)
        self._anchor_s = None
        self.cursor_placed.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Selects the labelled span under the pointer."""
        time_s = self._time_at(event.position())
        for span in self._lane.spans if self._lane else ():
            if span.start_s <= time_s <= span.end_s:
                self._view.select(span.start_s, span.end_s)
                self._view.playhead_s = span.start_s
                self.cursor_placed.emit()
                return

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = (event.angleDelta().y() or event.angleDelta().x()) / 120
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._view.zoom(1.3**notches, self._time_at(event.position()))
        else:
            self._view.show(self._view.start_s - notches * self._view.width_s / 10, self._view.width_s)
        self.view_moved.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move the playhead; with Shift they select."""
        direction = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if direction is None:
            event.ignore()
            return
        view = self._view
        start_s, end_s = view.selection or (view.playhead_s, view.playhead_s)
        step_s = direction * view.width_s / 50
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            view.select(start_s, end_s + step_s)
        else:
            view.selection, view.playhead_s = None, view.clamp(view.playhead_s + step_s)
        self.cursor_placed.emit()


def _label_places(spans: list[Span], bands: dict[int, QRectF], area: QRectF) -> Iterator[tuple[QRectF, str]]:
    """For the labels that have room. A stretch's lies at its top, and a point's at the foot, up to the next point."""
    next_point = area.right()
    for index, band in sorted(bands.items(), key=lambda item: -item[1].left()):
        span, left = spans[index], band.left()
        if span.start_s == span.end_s:
            if next_point - left >= NARROWEST_LABEL:
                yield QRectF(left, area.bottom() - LABEL_HEIGHT, next_point - left, LABEL_HEIGHT), span.text
            next_point = left
        elif band.width() >= NARROWEST_LABEL:
            yield band & area, span.text
