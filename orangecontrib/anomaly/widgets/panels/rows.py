"""A list of a table's rows that reads only the cells in view."""

from collections.abc import Callable, Collection, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, Qt
from AnyQt.QtGui import QFont
from Orange.data import Table, Variable
from Orange.widgets.utils.tableview import TableView

from ...columns.added import role as added_role
from ...columns.formatting.cell_text import cell_text
from ..plots.frame import VERMILION, translucent

MOST_COLUMNS = 200
WIDEST, REASON_WIDTH, NARROWEST_REASON = 240, 540, 300
# A value turns bold once its row has been explained, which may be after the columns are fitted.
BOLDER = 1.15
CellText = Callable[[int], str]


def row_view(model: QAbstractTableModel) -> TableView:
    view = TableView(selectionBehavior=TableView.SelectRows, wordWrap=False)
    view.setModel(model)
    view.setTabKeyNavigation(False)
    view.horizontalHeader().setResizeContentsPrecision(30)
    view.horizontalHeader().setMaximumSectionSize(360)
    view.horizontalHeader().setSectionsClickable(False)
    view.horizontalHeader().setHighlightSections(False)
    return view


def fit_columns(view: TableView, reason: int) -> None:
    """`reason` is the column of reasons, which may be empty as yet."""
    view.horizontalHeader().setMaximumSectionSize(2 * REASON_WIDTH)
    view.resizeColumnsToContents()
    for column in range(view.model().columnCount()):
        width = view.columnWidth(column) * (BOLDER if column > reason else 1)
        view.setColumnWidth(column, min(round(width), WIDEST))
    view.setColumnWidth(reason, REASON_WIDTH)


def fit_reason(view: TableView, reason: int) -> None:
    """Narrows the reasons to keep the user's first column in view, if that leaves enough."""
    shown = range(min(reason + 2, view.model().columnCount()))
    room = view.maximumViewportSize().width() - view.verticalScrollBar().sizeHint().width()
    room -= sum(view.columnWidth(column) for column in shown if column != reason)
    view.setColumnWidth(reason, max(min(room, REASON_WIDTH), NARROWEST_REASON))


class RowsModel(QAbstractTableModel):
    """Shows some of a table's rows: first the `leading` columns, then the user's."""

    def __init__(
        self, leading: Mapping[str, CellText], is_odd: Callable[[int, str], bool] | None = None
    ) -> None:
        """`is_odd` takes a row and a column's name, and says whether to shade the cell."""
        super().__init__()
        self._is_odd = is_odd
        self._leading = list(leading.items())
        self._table: Any = None
        self._variables: list[Variable] = []
        self.rows = np.empty(0, int)

    def show_rows(
        self,
        table: Table | None,
        rows: np.ndarray,
        variables: Sequence[Variable] = (),
        first: Collection[str | None] = (),
    ) -> None:
        """Without `variables`, it shows the user's columns, led by those named in `first`."""
        self.beginResetModel()
        self._table, self.rows, self._variables = table, rows, list(variables)
        if table is not None and not variables:
            ordered = (*table.domain.class_vars, *table.domain.metas, *table.domain.attributes)
            users = (var for var in ordered if not added_role(var))
            self._variables = sorted(users, key=lambda v: v.name not in first)[:MOST_COLUMNS]
        self.endResetModel()

    def cells_changed(self) -> None:
        if len(self.rows):
            last = self.index(len(self.rows) - 1, self.columnCount() - 1)
            self.dataChanged.emit(self.index(0, 0), last)

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._leading) + len(self._variables)

    @property
    def variables(self) -> list[Variable]:
        return self._variables

    def title(self, column: int) -> str:
        place = column - len(self._leading)
        return self._leading[column][0] if place < 0 else self._variables[place].name

    def _text(self, position: int, column: int) -> str:
        row, place = int(self.rows[position]), column - len(self._leading)
        if place < 0:
            return self._leading[column][1](row)
        variable = self._variables[place]
        return cell_text(variable, self._table[row : row + 1].get_column(variable)[0]) or "?"

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if role != Qt.DisplayRole:
            return None
        return self.title(section) if orientation == Qt.Horizontal else section + 1

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role == Qt.BackgroundRole and self._is_odd:
            is_odd = self._is_odd(int(self.rows[index.row()]), self.title(index.column()))
            return translucent(VERMILION, 110) if is_odd else None
        if role == Qt.FontRole and self.data(index, Qt.BackgroundRole):
            # A selected row hides the shade.
            font = QFont()
            font.setBold(True)
            return font
        if role == Qt.ToolTipRole:
            return f"<p>{escape(self._text(index.row(), index.column()))}</p>"
        return self._text(index.row(), index.column()) if role == Qt.DisplayRole else None


def selected_positions(view: TableView) -> np.ndarray:
    """From the selection's ranges, since a million selected rows are one range."""
    mask = np.zeros(view.model().rowCount(), bool)
    for block in view.selectionModel().selection():
        mask[block.top() : block.bottom() + 1] = True
    return np.flatnonzero(mask)


def select_positions(view: TableView, positions: np.ndarray) -> None:
    model, selection = view.model(), QItemSelection()
    for run in np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1):
        if len(run):
            last = model.index(int(run[-1]), model.columnCount() - 1)
            selection.select(model.index(int(run[0]), 0), last)
    view.selectionModel().select(selection, QItemSelectionModel.ClearAndSelect)
