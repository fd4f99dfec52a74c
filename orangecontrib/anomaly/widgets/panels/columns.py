"""The Columns tab: which columns were used, which were left out, and why."""

from collections.abc import Callable, Mapping
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtWidgets import QPushButton, QVBoxLayout, QWidget

from ...learners.columns.choice import ColumnUse
from .rows import row_view

HEADER = ("Column", "Used", "Why")
MOST_REPORTED = 50


def _cells(use: ColumnUse) -> list[str]:
    return [use.name, "Yes" if use.used else "No", use.why]


class ColumnsModel(QAbstractTableModel):
    def __init__(self, changed: Callable[[dict[str, bool]], None] | None) -> None:
        super().__init__()
        self.uses: list[ColumnUse] = []
        self.choices: Mapping[str, bool] = {}
        self._changed = changed

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.uses)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(HEADER)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        return HEADER[section] if (orientation, role) == (Qt.Horizontal, Qt.DisplayRole) else None

    def _tickable(self, index: QModelIndex) -> bool:
        return index.column() == 0 and self.uses[index.row()].overridable

    def flags(self, index: QModelIndex) -> Any:
        flags = super().flags(index)
        return flags | Qt.ItemIsUserCheckable if self._tickable(index) else flags

    def _ticked(self, index: QModelIndex) -> bool:
        use = self.uses[index.row()]
        return self.choices.get(use.name, use.used)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role == Qt.CheckStateRole and self._tickable(index):
            return Qt.Checked if self._ticked(index) else Qt.Unchecked
        return _cells(self.uses[index.row()])[index.column()] if role == Qt.DisplayRole else None

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        """A tick is the only edit."""
        self.choose({**self.choices, self.uses[index.row()].name: not self._ticked(index)})
        self.dataChanged.emit(index, index)
        return True

    def choose(self, choices: dict[str, bool]) -> None:
        self.choices = choices
        if self._changed:
            self._changed(choices)


class ColumnsPanel(QWidget):
    def __init__(self, changed: Callable[[dict[str, bool]], None] | None = None) -> None:
        super().__init__()
        self.model = ColumnsModel(changed)
        self.view = row_view(self.model)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.setColumnWidth(0, 200)
        self.reset_button = QPushButton("Undo My Choices", autoDefault=False)
        self.reset_button.clicked.connect(lambda: self.model.choose({}))
        layout = QVBoxLayout(self)
        layout.addWidget(self.view)
        layout.addWidget(self.reset_button, alignment=Qt.AlignLeft)
        self.reset_button.setVisible(changed is not None)
        if changed:
            self.view.setToolTip("Tick a column to use it, or untick it to leave it out.")

    @property
    def uses(self) -> list[ColumnUse]:
        return self.model.uses

    def show_uses(self, uses: list[ColumnUse], choices: Mapping[str, bool]) -> None:
        scrolled = self.view.verticalScrollBar().value()
        self.model.beginResetModel()
        self.model.uses, self.model.choices = uses, choices
        self.model.endResetModel()
        self.view.verticalScrollBar().setValue(scrolled)
        self.reset_button.setEnabled(bool(choices))

    def report_rows(self) -> list[list[str]]:
        """The columns left out come first, since a wide table's list is cut short."""
        listed = sorted(self.uses, key=lambda use: use.used)[:MOST_REPORTED]
        rest = len(self.uses) - len(listed)
        return [list(HEADER), *map(_cells, listed), *([[f"and {rest:,} more"]] if rest else [])]
