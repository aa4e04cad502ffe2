"""A read-only table. Its cells live in Qt's own model, so painting, sorting and filtering run no Python."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from studio.gui import theme
from studio.gui.widgets.controls import tip

ROW_HEIGHT = 24
_PADDING, _ICON_WIDTH = 18, 24
_SORT_KEY = Qt.ItemDataRole.UserRole
_ICON = Qt.ItemDataRole.UserRole + 1
_KEYWORDS = Qt.ItemDataRole.UserRole + 2


@dataclass(frozen=True)
class Column:
    title: str
    width: int = 0
    """In pixels; 0 shares what is left."""
    numeric: bool = False
    explanation: str = ""
    least_width: int = 0
    """For a column that shares what is left: below this, the table scrolls sideways instead."""

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Cell:
    text: str
    sort_key: float | None = None
    explanation: str = ""
    icon: tuple[str, str] | None = None
    """Its name and tone."""
    keywords: str = ""
    """In a row's first cell: what the table's filter is matched against."""


class Table(QTableView):
    """Rows are known by the order in which they were added, however they are sorted or filtered."""

    chosen = Signal()

    def __init__(self, name: str, columns: Sequence[Column]) -> None:
        super().__init__()
        self._columns = columns
        self._least_widths = {index: column.least_width for index, column in enumerate(columns) if column.least_width}
        self.cells = QStandardItemModel(0, len(columns), self)
        self.proxy = QSortFilterProxyModel(self)
        self.proxy.setSourceModel(self.cells)
        self.proxy.setSortRole(_SORT_KEY)
        self.proxy.setFilterRole(_KEYWORDS)
        self.setModel(self.proxy)
        self.setAccessibleName(name)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setFixedHeight(ROW_HEIGHT)
        for index, column in enumerate(columns):
            item = QStandardItem(column.title)
            item.setTextAlignment(column.alignment)
            item.setToolTip(tip(column.explanation))
            self.cells.setHorizontalHeaderItem(index, item)
            if column.width:
                header.resizeSection(index, column.width)
            else:
                header.setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().selectionChanged.connect(self.chosen)

    def fit_rows(self, count: int) -> None:
        bar, height = self.horizontalScrollBar(), ROW_HEIGHT * (count + 1) + 2
        self.setFixedHeight(height)
        bar.rangeChanged.connect(lambda _, most: self.setFixedHeight(height + (bar.sizeHint().height() if most else 0)))

    def widen(self, row: int, column: int, most: int) -> None:
        """Make room for a cell's whole text, up to `most` pixels."""
        item = self.cells.item(row, column)
        needed = self.fontMetrics().horizontalAdvance(item.text()) + _PADDING + (_ICON_WIDTH if item.data(_ICON) else 0)
        if column in self._least_widths:
            self._least_widths[column] = max(self._least_widths[column], min(needed, most))
        else:
            self.setColumnWidth(column, max(self.columnWidth(column), min(needed, most)))
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        taken = sum(header.sectionSize(index) for index, column in enumerate(self._columns) if column.width)
        cramped = self.viewport().width() - taken < sum(self._least_widths.values())
        for index, least in self._least_widths.items():
            header.setSectionResizeMode(index, modes.Interactive if cramped else modes.Stretch)
            if cramped:
                header.resizeSection(index, least)

    def add_row(self, cells: Sequence[Cell | str]) -> None:
        self.cells.appendRow([_item(cell, column) for cell, column in zip(cells, self._columns, strict=True)])

    def set_rows(self, rows: Iterable[Sequence[Cell | str]]) -> None:
        self.cells.setRowCount(0)
        for cells in rows:
            self.add_row(cells)

    def set_cells(self, row: int, first_column: int, cells: Sequence[Cell | str]) -> None:
        for index, cell in enumerate(cells, first_column):
            self.cells.setItem(row, index, _item(cell, self._columns[index]))

    def text(self, row: int, column: int) -> str:
        return self.cells.item(row, column).text()

    def shown_rows(self) -> list[int]:
        return [self.proxy.mapToSource(self.proxy.index(row, 0)).row() for row in range(self.proxy.rowCount())]

    def chosen_row(self) -> int | None:
        rows = self.selectionModel().selectedRows()
        return self.proxy.mapToSource(rows[0]).row() if rows else None

    def choose_row(self, row: int) -> None:
        self.setCurrentIndex(self.proxy.mapFromSource(self.cells.index(row, 0)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (row := self.chosen_row()) is not None:
            QApplication.clipboard().setText("\t".join(self.text(row, at) for at in range(len(self._columns))))
        else:
            super().keyPressEvent(event)

    def restyle(self) -> None:
        for row in range(self.cells.rowCount()):
            for column in range(len(self._columns)):
                item = self.cells.item(row, column)
                if icon := item.data(_ICON):
                    item.setIcon(theme.icon(*icon))


def _item(cell: Cell | str, column: Column) -> QStandardItem:
    cell = Cell(cell) if isinstance(cell, str) else cell
    item = QStandardItem(cell.text)
    item.setData(cell.text.casefold() if cell.sort_key is None else float(cell.sort_key), _SORT_KEY)
    item.setToolTip(tip(cell.explanation or ("" if column.numeric else cell.text)))
    item.setTextAlignment(column.alignment)
    if cell.keywords:
        item.setData(cell.keywords, _KEYWORDS)
    if cell.icon:
        item.setData(cell.icon, _ICON)
        item.setIcon(theme.icon(*cell.icon))
    return item
