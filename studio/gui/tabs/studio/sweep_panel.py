"""The plot of a sweep."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from studio.gui import theme
from studio.gui.rack import slider_scale
from studio.gui.tabs.studio.sweep import Sweep
from studio.gui.widgets.chart import Chart
from studio.gui.widgets.controls import Button, ElidedLabel, Label, describe
from studio.gui.widgets.layout import STRETCH, Group, Panel, column, row
from studio.gui.wording import ACC_TIP


class SweepPanel(Panel):
    def __init__(self, again: Callable[[], object], save: Callable[[], object], close: Callable[[], object]) -> None:
        super().__init__()
        self._heading = ElidedLabel(role="heading")
        self._axis_title = ElidedLabel(role="caption")
        self._axis_title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.save_button = Button("Save the curve as CSV", save, icon="save", role="small")

        self._plot = Chart()
        self._plot.box.setRange(xRange=(-0.06, 1.06), yRange=(0.36, 1.04), padding=0)
        self._plot.left.setRange(0.36, 1.04)
        self._plot.bottom.setRange(-0.06, 1.06)
        self._plot.left.setTicks([[(share, f"{share:.0%}") for share in (0.5, 0.75, 1.0)]])
        self._plot.bottom.setStyle(tickLength=3)
        self.curve = pg.PlotDataItem(symbol="o", symbolSize=5, symbolPen=None, antialias=True)
        self._marker = pg.InfiniteLine(angle=90)
        self._plot.box.addItem(self.curve)
        self._plot.box.addItem(self._marker)
        describe(self._plot, "ACC curve", f"{ACC_TIP} The dashed line marks where the slider stands.")

        notice = Label("This curve no longer matches the clip and the rack.", "muted", wrap=True)
        notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.again_button = Button("Sweep again", again)
        self._pages = QStackedWidget()
        self._pages.addWidget(Group(column((self._plot, 1), self._axis_title, gap=0)))
        self._pages.addWidget(Group(column(STRETCH, notice, row(STRETCH, self.again_button, STRETCH), STRETCH)))
        head = row(
            (self._heading, 1), self.save_button, Button("Close the curve", close, icon="close", role="small"), gap=2
        )
        self.setLayout(column(head, (self._pages, 1), gap=4, margin=10))
        self.setFixedHeight(196)
        self.restyle()

    def restyle(self) -> None:
        colours = theme.colours()
        self.curve.setPen(pg.mkPen(colours.accent, width=1.5 * self.devicePixelRatio()))
        self.curve.setSymbolBrush(colours.accent)
        self._marker.setPen(pg.mkPen(colours.muted, style=Qt.PenStyle.DashLine))

    def show_sweep(self, sweep: Sweep, value: float | None) -> None:
        """`value` is where the slider stands, or None if the curve is out of date."""
        parameter = sweep.parameter
        self._heading.setText(f"ACC under {sweep.title}")
        self._pages.setCurrentIndex(int(value is None))
        self.save_button.setEnabled(sweep.finished and value is not None)
        if value is None:
            return
        self._axis_title.setText(parameter.label + (f" ({parameter.unit})" if parameter.unit else ""))
        ticks = [
            (slider_scale.share_of(parameter, at), f"{at:g}".replace("-", "−"))
            for at in slider_scale.spread(parameter, 5)
        ]
        self._plot.bottom.setTicks([ticks])
        self.curve.setData([slider_scale.share_of(parameter, at) for at in sweep.points], list(sweep.points.values()))
        self._marker.setValue(slider_scale.share_of(parameter, value))
