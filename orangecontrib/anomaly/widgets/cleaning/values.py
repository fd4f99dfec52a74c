"""The Values tab: a column's values with their counts, each of which can be replaced."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget
from Orange.data import Variable
from Orange.widgets.utils.tableview import TableView

from ...cleaning.corrections.decisions import EDIT
from ...cleaning.corrections.handwork import Step, replacement, value_counts
from ...cleaning.corrections.resolution import Resolution
from ...cleaning.corrections.suggestions import Group
from ...cleaning.corrections.values import Value, as_text, visible
from ...cleaning.corrections.wording import cells_text
from ..base.controls import combo_box, fill, line_edit, plain_label
from ..panels.rows import selected_positions
from .cell_editor import CellEditor
from .keyed import KeyedButtons, rule_box

TITLES = VALUE, CELLS = "Value", "Cells"
VALUE_WIDTH, LONGEST = 460, 120


class ValuesModel(QAbstractTableModel):
    """The item model of a column's distinct values that hold the sought text."""

    def __init__(self) -> None:
        super().__init__()
        self.variable: Any = None
        self.values, self.counts = np.empty(0, object), np.empty(0, int)
        # The places of the values that are listed, in their order.
        self.shown = np.empty(0, int)
        self._sought, self._sorted_by = "", (TITLES.index(CELLS), Qt.DescendingOrder)

    def show_values(self, variable: Variable | None, values: Any = (), counts: Any = ()) -> None:
        self.variable = variable
        self.values, self.counts = np.array(values, object), np.array(counts, int)
        self._arrange()

    def seek(self, text: str) -> None:
        self._sought = text.casefold()
        self._arrange()

    def sort(self, column: int, order: Any = Qt.AscendingOrder) -> None:
        self._sorted_by = column, order
        self._arrange()

    def text(self, place: int) -> str:
        return as_text(self.variable, self.values[place])

    def _arrange(self) -> None:
        (column, order), places = self._sorted_by, np.arange(len(self.values))
        if self._sought:
            places = places[[self._sought in self.text(at).casefold() for at in places]]
        if TITLES[column] == CELLS:
            keys = self.counts[places]
        elif self.variable is not None and self.variable.is_continuous:
            keys = [-np.inf if isinstance(value, str) else value for value in self.values[places]]
        else:
            keys = [self.text(at).strip().casefold() for at in places]
        ranked = pd.Series(keys, places).sort_values(
            ascending=order == Qt.AscendingOrder, kind="stable"
        )
        self.beginResetModel()
        self.shown = ranked.index.to_numpy()
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.shown)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(TITLES)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        return TITLES[section] if role == Qt.DisplayRole and orientation == Qt.Horizontal else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        place, is_count = self.shown[index.row()], TITLES[index.column()] == CELLS
        if role == Qt.DisplayRole and is_count:
            return f"{self.counts[place]:,}"
        if role == Qt.DisplayRole:
            return visible(text, LONGEST) if (text := self.text(place)) else "(blank)"
        if role == Qt.TextAlignmentRole and is_count:
            return Qt.AlignRight | Qt.AlignVCenter
        if role == Qt.ToolTipRole and not is_count:
            return f"<p>{escape(self.text(place))}</p>"
        return None


class ValuesPanel(QWidget):
    """The list of one column's values, with the button that replaces those selected."""

    # A list of `Step`, which are undone together.
    decided = Signal(object)
    undone = Signal()
    redone = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._resolution: Any = None
        self.column, self.sought = combo_box(), line_edit("Find a value")
        self.column.setToolTip("The column whose values are listed.")
        self.total, self.editor, self.rule = plain_label(), CellEditor(), rule_box()
        self.model = ValuesModel()
        self.view = TableView(selectionBehavior=TableView.SelectRows, wordWrap=False)
        self.view.setModel(self.model)
        self.view.setTabKeyNavigation(False)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setHighlightSections(False)
        self.view.setSortingEnabled(True)
        self.view.sortByColumn(TITLES.index(CELLS), Qt.DescendingOrder)
        self.view.setColumnWidth(TITLES.index(VALUE), VALUE_WIDTH)
        keys = KeyedButtons(self.view)
        tip = "Type one new value for all cells that have the selected values."
        self.replace_button = keys.add("Replace", "E", tip, self._ask)
        self.undo_button, self.redo_button = keys.add_undo(self.undone.emit, self.redone.emit)
        self.column.activated.connect(lambda: self.fill())
        self.sought.textChanged.connect(self.model.seek)
        self.model.modelReset.connect(self._offer)
        self.view.selectionModel().selectionChanged.connect(self._offer)
        self.view.doubleClicked.connect(lambda: self.replace_button.click())
        self.editor.entered.connect(self._replace)
        self.editor.closed.connect(self.view.setFocus)
        layout, top, bottom = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        for part in (self.column, self.sought, self.total):
            top.addWidget(part, 1)
        bottom.addWidget(self.replace_button)
        bottom.addWidget(self.rule, 1)
        bottom.addWidget(self.undo_button)
        bottom.addWidget(self.redo_button)
        layout.addLayout(top)
        layout.addWidget(self.view, 1)
        layout.addLayout(bottom)
        layout.addWidget(self.editor)
        self._offer()

    def show_resolution(self, resolution: Resolution | None, variables: list[Variable]) -> None:
        """Counting waits until the list is in view."""
        if resolution is self._resolution:
            return
        self._resolution, names = resolution, {var.name: var.name for var in variables}
        if names:
            chosen = self.column.currentData()
            fill(self.column, names, chosen if chosen in names else next(iter(names)))
        self.column.setEnabled(resolution is not None)
        if self.isVisible():
            self.fill()

    def pick_column(self, name: str) -> None:
        if (at := self.column.findData(name)) >= 0:
            self.column.setCurrentIndex(at)

    def showEvent(self, event: object) -> None:
        self.fill()
        super().showEvent(event)

    def fill(self) -> None:
        """In the same column, the list stays where it was."""
        name, before = self.column.currentData(), self.model.variable
        if self._resolution is None or name is None:
            self.model.show_values(None)
            return
        variable = self._resolution.suggestions.table.domain[name]
        row, scrolled = self.view.currentIndex().row(), self.view.verticalScrollBar().value()
        if variable is not before:
            row, scrolled = 0, 0
            self.sought.clear()
        self.model.show_values(variable, *value_counts(self._resolution, name))
        self.view.selectRow(min(row, self.model.rowCount() - 1))
        self.view.verticalScrollBar().setValue(scrolled)

    @property
    def _selected(self) -> np.ndarray:
        return self.model.shown[list(selected_positions(self.view))]

    def _offer(self) -> None:
        self.editor.leave()
        self.replace_button.setEnabled(bool(len(self._selected)))
        shown, count = len(self.model.shown), len(self.model.values)
        part = f"{shown:,} of " * (shown < count)
        self.total.setText(f"Different values: {part}{count:,}" * bool(count))

    def _ask(self) -> None:
        places, model = self._selected, self.model
        text, what = model.text(places[0]), cells_text(model.counts[places].sum())
        what += f" with {len(places):,} values" if places[1:].size else f" with {visible(text)}"
        example = None if places[1:].size else model.values[places[0]]
        self.editor.ask(self._resolution, model.variable, text, what, example)

    def _replace(self, new: Value, likewise: Group | None) -> None:
        olds, is_rule = self.model.values[self._selected].tolist(), self.rule.isChecked()
        if likewise:
            self.decided.emit([Step(likewise, EDIT, None, is_rule)])
        elif steps := replacement(self._resolution, self.model.variable.name, olds, new, is_rule):
            self.decided.emit(steps)
