"""Loss, ACC and PESQ over a run."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from studio.gui import theme
from studio.gui.widgets.chart import Chart
from studio.gui.widgets.controls import ElidedLabel, Label, describe
from studio.gui.widgets.layout import STRETCH, Panel, column, row
from studio.training.follow import RunState
from studio.training.run_folder import Event

_LOG_FROM_RATIO = 15


class Curve(Panel):
    """One figure: a line for the training batches, and dots for the sample clip.

    `form` formats a value; `span` is the least range shown.
    """

    def __init__(
        self, title: str, key: str, form: str, caption: str, explanation: str, span: tuple[float, float] | None = None
    ) -> None:
        super().__init__()
        self._key, self._form, self._span = key, form, span
        self.latest = Label(role="heading")
        self._caption, self._usual_caption = ElidedLabel(caption, "caption"), caption
        self._plot = Chart()
        self._plot.left.setWidth(38)
        self._plot.bottom.setStyle(tickLength=0, tickTextOffset=4)
        self._plot.bottom.setHeight(20)
        self.line = pg.PlotDataItem(connect="finite", antialias=True)
        self.dots = pg.PlotDataItem(connect="finite", symbol="o", symbolSize=5, symbolPen=None, antialias=True)
        self._borders = pg.PlotCurveItem(connect="pairs")
        for item in (self._borders, self.line, self.dots):
            self._plot.box.addItem(item)
        self._plot.setMinimumSize(120, 90)
        describe(self._plot, f"{title} curve", explanation)
        head = row(Label(title, "heading", explanation=explanation), STRETCH, self.latest)
        self.setLayout(column(head, self._caption, (self._plot, 1), gap=2, margin=10))
        self.restyle()

    def restyle(self) -> None:
        colours = theme.colours()
        self.line.setPen(pg.mkPen(colours.accent, width=self.devicePixelRatio()))
        self.dots.setPen(pg.mkPen(colours.good, width=self.devicePixelRatio()))
        self.dots.setSymbolBrush(colours.good)
        self._borders.setPen(pg.mkPen(colours.outline, style=Qt.PenStyle.DashLine))

    def show_run(self, state: RunState, only_phase: str | None) -> None:
        """Each phase is equally wide, since their steps differ so much in cost and in number."""
        names = [only_phase] if only_phase in state.phases else list(state.phases)
        line, dots = (self._points(state, events, names) for events in (state.steps, state.probes))
        values = np.concatenate([dots[1], line[1]])
        values = values[np.isfinite(values)]
        self.latest.setText(self._form.format(values[-1]) if len(values) else "")
        is_missing = self._key == "pesq" and state.probes and not any("pesq" in probe for probe in state.probes)
        self._caption.setText("Undefined, or the pesq package is not installed" if is_missing else self._usual_caption)

        extremes = np.append(values, self._span or ()) if len(values) or self._span else np.array([0, 1])
        # On a linear scale, one phase's large loss would flatten all the others.
        is_log = self._span is None and bool(0 < _LOG_FROM_RATIO * extremes.min() < extremes.max())
        for item, (positions, heights) in ((self.line, line), (self.dots, dots)):
            item.setData(positions, np.log10(heights) if is_log else heights)
        self._show_axes(state, names, np.log10(extremes) if is_log else extremes, is_log)

    def _show_axes(self, state: RunState, names: Sequence[str], heights: np.ndarray, is_log: bool) -> None:
        margin = 0.07 * (np.ptp(heights) or abs(heights[0]) or 1)
        low, high = heights.min() - margin, heights.max() + margin
        first, width = state.position(names[0], 0) if names else 0, max(1, len(names))
        self._plot.box.setRange(xRange=(first - 0.02 * width, first + 1.06 * width), yRange=(low, high), padding=0)
        self._borders.setData(np.repeat(first + np.arange(1, width), 2), np.tile([low, high], width - 1))
        if is_log:
            marks = [digit * 10.0**power for power in range(int(low) - 1, int(high) + 1) for digit in (1, 3)]
        else:
            coarse, fine = (level for _, level in self._plot.left.tickValues(low, high, 200)[:2])
            marks = coarse if len(coarse) > 2 else coarse + fine
        form = "{:.0%}" if "%" in self._form else "{:.3g}"
        self._plot.left.setTicks([[(np.log10(at) if is_log else at, form.format(at)) for at in marks]])
        if len(names) == 1:
            steps = state.phases[names[0]]
            self._plot.bottom.setTicks([[(first + at / steps, f"{at:,}") for at in {0, steps // 2, steps}]])
        else:
            self._plot.bottom.setTicks([[(first + index + 0.5, name) for index, name in enumerate(names)]])

    def _points(self, state: RunState, events: Sequence[Event], names: Sequence[str]) -> np.ndarray:
        """(2, points): positions and values, with a gap between phases, whose losses do not compare."""
        parts = [np.empty((2, 0))]
        wanted = (event for event in events if self._key in event and event["phase"] in names)
        for name, group in groupby(wanted, lambda event: event["phase"]):
            points = np.array([(event["step"], event[self._key]) for event in group], float)
            positions = state.position(name, 0) + points[:, 0] / state.phases[name]
            parts += [np.stack([positions, points[:, 1]]), np.array([[positions[-1]], [np.nan]])]
        return np.concatenate(parts[:-1] or parts, axis=1)
