"""A benchmark's plot, for its files and for the window."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray

from studio.evaluation.bench.measures import MEASURES
from studio.evaluation.bench.results import Benchmark, Row
from studio.evaluation.bench.suites import SUITES

_POINTS = 8.5


@dataclass(frozen=True)
class Inks:
    ground: str = "#ffffff"
    grid: str = "#e0e4ea"
    text: str = "#1b212b"
    ours: str = "#1f6fd6"
    paper: str = "#a36200"


_ON_WHITE = Inks()


def plot(result: Benchmark, corpus: str, inks: Inks = _ON_WHITE, size_in: tuple[float, float] | None = None) -> Figure:
    """A panel for each plotted measure and curve. Ours are dots with their intervals, the papers' are diamonds."""
    rows = result.rows_of(corpus)
    curves = list(dict.fromkeys(row.condition.curve for row in rows))
    panels = [(name, curve) for name in SUITES[result.suite].plotted for curve in curves]
    swept = bool(curves[0])
    size_in = size_in or ((3.2 * len(panels), 3.2) if swept else (8, 1.5 + 0.24 * len(rows)))
    figure = Figure(size_in, facecolor=inks.ground, layout="constrained")
    narrow = size_in[0] < 3 * len(panels)
    columns = (2 if len(panels) == 4 else 1) if narrow else len(panels)
    grid = figure.subplots(len(panels) // columns, columns, squeeze=False, sharey=not swept or len(curves) > 1)
    for axes, (name, curve) in zip(grid.flat, panels, strict=True):
        members = [row for row in rows if row.condition.curve == curve]
        _draw(axes, members, name, inks, swept)
        label, axis = MEASURES[name].label, members[0].condition.axis
        axes.set_xlabel(axis or label, color=inks.text, size=_POINTS)
        if swept:
            axes.set_ylabel(f"{label}, {curve}" if len(curves) > 1 else label, color=inks.text, size=_POINTS)
    keys = {label: mark for axes in grid.flat for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(
        keys.values(), keys, loc="outside upper right", ncols=2, frameon=False, fontsize=_POINTS, labelcolor=inks.text
    )
    return figure


def pixels(figure: Figure, dpi: float) -> NDArray[np.uint8]:
    """(height, width, 4): red, green, blue and alpha."""
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def _draw(axes: Axes, rows: Sequence[Row], name: str, inks: Inks, swept: bool) -> None:
    """A sweep runs along the bottom. Other conditions are listed down the side, where their titles can be read."""

    def placed(places: Sequence[float], values: Sequence[float]) -> tuple[Sequence[float], Sequence[float]]:
        return (places, values) if swept else (values, places)

    places = [row.condition.x if swept else -index for index, row in enumerate(rows)]
    ours = {at: row.figures[name] for at, row in zip(places, rows, strict=True) if name in row.figures}
    theirs = {at: row.paper[name] for at, row in zip(places, rows, strict=True) if name in row.paper}
    for at, figure in ours.items():
        if figure.low is not None and figure.high is not None:
            axes.plot(*placed([at, at], [figure.low, figure.high]), color=inks.ours, alpha=0.4, linewidth=2.5)
    values = [figure.value for figure in ours.values()]
    style = "o-" if swept else "o"
    axes.plot(*placed(list(ours), values), style, color=inks.ours, markersize=4.5, label="Measured, with 95% interval")
    if theirs:
        points = placed(list(theirs), list(theirs.values()))
        axes.plot(*points, "D", color=inks.paper, markerfacecolor="none", markersize=5, label="Paper")
    if swept:
        if places[-1] > 10 * places[0]:
            axes.set_xscale("log")
        axes.set_xticks(places, [f"{at:g}" for at in places])
        axes.minorticks_off()
    else:
        axes.set_yticks(places, [row.condition.title for row in rows])
        axes.locator_params(axis="x", nbins=6)
        axes.set_ylim(places[-1] - 0.6, 0.6)
    axes.set_facecolor(inks.ground)
    axes.grid(color=inks.grid)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelcolor=inks.text, labelsize=_POINTS)
