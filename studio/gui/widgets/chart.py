"""A small plot with two axes, which the mouse does not move."""

import pyqtgraph as pg
from PySide6.QtCore import Qt

from studio.gui import theme
from studio.gui.lanes.scales import style_axis


class Chart(pg.GraphicsView):
    def __init__(self) -> None:
        super().__init__(background=None)
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.left, self.bottom = pg.AxisItem("left", linkView=self.box), pg.AxisItem("bottom", linkView=self.box)
        self.left.setGrid(100)
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(0)
        for item, place in ((self.left, (0, 0)), (self.box, (0, 1)), (self.bottom, (1, 1))):
            layout.addItem(item, *place)
        self.setCentralItem(layout)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.restyle()

    def restyle(self) -> None:
        self.setBackground(theme.colours().panel)
        style_axis(self.left)
        style_axis(self.bottom)
