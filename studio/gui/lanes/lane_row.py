"""A lane's picture, beside the button that makes it the one heard."""

from PySide6.QtWidgets import QWidget

from studio.gui.lanes.content import Lane
from studio.gui.lanes.plot import LanePlot
from studio.gui.lanes.viewport import Viewport
from studio.gui.widgets.controls import Button, ElidedLabel, describe
from studio.gui.widgets.layout import STRETCH, Group, column, row

HEADER_WIDTH = 122


class LaneRow(QWidget):
    def __init__(self, number: int, view: Viewport) -> None:
        super().__init__()
        self._number = number
        self.button = Button("", role="lane")
        self.button.setCheckable(True)
        self.caption = ElidedLabel(role="caption")
        self.plot = LanePlot(view)
        for widget in (self.button, self.plot):
            widget.setAccessibleName(f"Lane {number}")
        self.header = column(self.button, self.caption, STRETCH, gap=2)
        self.side = Group(self.header)
        self.side.setFixedWidth(HEADER_WIDTH)
        self.setLayout(row(self.side, (self.plot, 1), gap=0))

    def show_lane(self, lane: Lane, spectral: bool, peak: float) -> None:
        self.button.setText(f"{self._number} · {lane.title}")
        describe(self.button, f"Hear {lane.title}", f"Hear this lane (key {self._number})")
        self.plot.setAccessibleName(f"{lane.title} lane")
        self.caption.setText(lane.caption)
        self.plot.show_lane(lane, spectral, peak)
