"""Quality figures in a table whose every row names the pair that it compares."""

from collections.abc import Mapping, Sequence

from studio.evaluation.metrics import METRICS
from studio.gui.widgets.table import Cell, Column, Table

WAITING = "…"
PAIR_TIP = "Each figure compares the first sound with the second, which is the reference."


class Figures(Table):
    def __init__(self, pair_width: int = 0, more_columns: Sequence[Column] = ()) -> None:
        columns = [Column("Pair", pair_width, explanation=PAIR_TIP)]
        for metric in METRICS.values():
            better = "Higher" if metric.higher_is_better else "Lower"
            explanation = f"{metric.description} {better} is better."
            title = f"{metric.label} {metric.unit}".strip()
            columns.append(Column(title, 62 if metric.unit else 54, numeric=True, explanation=explanation))
        super().__init__("Quality figures", [*columns, *more_columns])
        self.first_extra_column = len(columns)
        self.setSelectionMode(Table.SelectionMode.NoSelection)

    def show_pairs(self, pairs: Sequence[str]) -> None:
        self.set_rows([pair, *[WAITING] * (self.cells.columnCount() - 1)] for pair in pairs)

    def show_figures(self, row: int, figures: Mapping[str, float | None]) -> None:
        self.set_cells(row, 1, [_cell(name, figures[name]) for name in METRICS])

    def fill(self, row: int, text: str) -> None:
        """Put the same text in place of all of a row's figures."""
        self.set_cells(row, 1, [text] * len(METRICS))


def _cell(name: str, value: float | None) -> Cell:
    if value is None:
        missing = ", or the optional pesq package is not installed" if name == "pesq" else ""
        return Cell("n/a", explanation=f"The two are too short, too quiet or out of step in time{missing}.")
    return Cell(f"{value:.{METRICS[name].decimals}f}".replace("-", "−"))
