"""A benchmark's rows, beside the papers' figures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from studio.evaluation.bench.measures import MEASURES
from studio.evaluation.bench.results import Row
from studio.evaluation.bench.suites import Suite
from studio.gui.widgets.table import Cell, Column, Table
from studio.reporting.benchmark import INTERVALS

_WIDEST_TITLE = 240
_PAPER_TIP = "The papers' figure for the column on the left. Point at one to see whose it is."


def figures_table(suite: Suite, rows: Sequence[Row], *, wide: bool) -> Table:
    """Only a `wide` one has room to name the paper's system outside the tooltips."""
    columns = dict(_columns(suite, rows, 120 if wide else 0))
    if wide:
        columns[lambda row: row.source] = Column("The paper's system" if any(row.source for row in rows) else "")
    table = Table(f"{suite.title} figures", list(columns.values()))
    table.set_rows([cell(row) for cell in columns] for row in rows)
    for index in range(len(rows) if wide else 0):
        table.widen(index, 0, _WIDEST_TITLE)
    return table


def _columns(
    suite: Suite, rows: Sequence[Row], title_width: int
) -> Iterator[tuple[Callable[[Row], Cell | str], Column]]:
    yield (lambda row: row.condition.title), Column("Condition", title_width)
    yield (lambda row: str(row.trials)), Column("Trials", 48, numeric=True)
    for name in suite.measures:
        measure = MEASURES[name]
        width = max(58, 20 + 6 * len(measure.label))
        yield partial(_ours, name), Column(measure.label, width, numeric=True, explanation=measure.description)
        if name == suite.measures[0]:
            yield partial(_interval, name), Column("Interval", 122, numeric=True, explanation=INTERVALS)
        if suite.features(name) and any(name in row.paper for row in rows):
            yield partial(_theirs, name), Column("Paper", 58, numeric=True, explanation=_PAPER_TIP)


def _ours(name: str, row: Row) -> Cell:
    if name not in row.figures:
        return Cell("n/a", explanation="It does not apply here, or could not be measured.")
    measure, figure = MEASURES[name], row.figures[name]
    interval = measure.interval(figure)
    return Cell(
        measure.figure(figure),
        explanation=f"Trials: {figure.trials}. Files: {figure.files}." + f" 95% interval: {interval}." * bool(interval),
    )


def _interval(name: str, row: Row) -> str:
    return MEASURES[name].interval(row.figures[name]) if name in row.figures else ""


def _theirs(name: str, row: Row) -> Cell:
    number = MEASURES[name].number
    lines = [f"{number(entry.values[name])}  {entry.source}" for entry in row.published if name in entry.values]
    return Cell(number(row.paper.get(name)), explanation="\n".join(lines))
