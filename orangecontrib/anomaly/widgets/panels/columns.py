"""The Columns tab: which columns were used, which were left out, and why."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtWidgets import QComboBox, QPushButton, QStyledItemDelegate, QVBoxLayout, QWidget

from ...columns.choice import AMOUNT, CATEGORY, TIME, ColumnUse, Overrides
from ..base.controls import TickBoxes
from .rows import row_view

HEADER = ("Column", "Role", "Why")
ROLES: dict[bool | str, str] = {
    AMOUNT: "Amount",
    CATEGORY: "Category or code",
    TIME: "Time",
    False: "Ignore",
}
MOST_REPORTED, MOST_WRAPPED = 50, 200
WIDEST_NAME, ROLE_WIDTH = 200, 140
Changed = Callable[[Overrides], None]


def _cells(use: ColumnUse, choice: bool | str = True) -> list[str]:
    """A choice shows at once, before the fit has taken it up."""
    return [use.name, ROLES[use.used and use.role if choice is True else choice], use.why]


class ColumnsModel(QAbstractTableModel):
    def __init__(self, changed: Changed | None) -> None:
        super().__init__()
        self.uses: list[ColumnUse] = []
        self.choices: Overrides = {}
        self._changed = changed

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.uses)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(HEADER)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        return HEADER[section] if (orientation, role) == (Qt.Horizontal, Qt.DisplayRole) else None

    def flags(self, index: QModelIndex) -> Any:
        flags, edits = super().flags(index), (Qt.ItemIsUserCheckable, Qt.ItemIsEditable)
        is_open = index.column() < len(edits) and self.uses[index.row()].overridable
        return flags | edits[index.column()] if is_open else flags

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        use = self.uses[index.row()]
        if role == Qt.CheckStateRole and index.column() == 0 and use.overridable:
            return Qt.Checked if self.choices.get(use.name, use.used) else Qt.Unchecked
        if role != Qt.DisplayRole:
            return None
        text = _cells(use, self.choices.get(use.name, True) if use.overridable else True)
        return text[index.column()] + " ▾" * (index.column() == 1 and use.overridable)

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        """A tick in the first column, or a key of `ROLES` in the second."""
        use = self.uses[index.row()]
        choice = value if index.column() else not self.choices.get(use.name, use.used)
        self.choose({**self.choices, use.name: choice})
        self.dataChanged.emit(index.siblingAtColumn(0), index.siblingAtColumn(1))
        return True

    def choose(self, choices: Overrides) -> None:
        self.choices = choices
        if self._changed:
            self._changed(choices)


class RolePicker(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: Any, index: QModelIndex) -> QWidget:
        combo = QComboBox(parent)
        combo.addItems(ROLES.values())
        combo.setCurrentText(index.data().removesuffix(" ▾"))
        model, place = index.model(), (index.row(), index.column())
        combo.activated.connect(lambda at: model.setData(model.index(*place), list(ROLES)[at]))
        combo.activated.connect(lambda: self.closeEditor.emit(combo))
        return combo

    def setEditorData(self, editor: Any, index: QModelIndex) -> None:
        """`createEditor` has set it."""

    def setModelData(self, editor: Any, model: Any, index: QModelIndex) -> None:
        """Only picking a role changes it; leaving the list must not."""


class ColumnsPanel(QWidget):
    def __init__(self, changed: Changed | None = None) -> None:
        super().__init__()
        self.model = ColumnsModel(changed)
        self.view = row_view(self.model)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.horizontalHeader().setResizeContentsPrecision(MOST_REPORTED)
        self.view.horizontalHeader().sectionResized.connect(self._wrap)
        self.view.setWordWrap(True)
        self.view.setItemDelegate(TickBoxes(self.view))
        self.view.setItemDelegateForColumn(1, RolePicker(self.view))
        self.view.clicked.connect(self._clicked)
        self.reset_button = QPushButton("Undo My Choices", autoDefault=False)
        self.reset_button.clicked.connect(lambda: self.model.choose({}))
        layout = QVBoxLayout(self)
        layout.addWidget(self.view)
        layout.addWidget(self.reset_button, alignment=Qt.AlignLeft)
        self.reset_button.setVisible(changed is not None)
        if changed:
            self.view.setToolTip(
                "Click a column's role to change it, or untick it to leave it out."
            )

    def _wrap(self) -> None:
        for row in range(min(len(self.uses), MOST_WRAPPED)):
            self.view.resizeRowToContents(row)

    def _clicked(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemIsEditable:
            self.view.edit(index)
            if editor := self.view.indexWidget(index):
                editor.showPopup()

    @property
    def uses(self) -> list[ColumnUse]:
        return self.model.uses

    def show_uses(self, uses: list[ColumnUse], choices: Overrides) -> None:
        scrolled = self.view.verticalScrollBar().value()
        self.model.beginResetModel()
        self.model.uses, self.model.choices = uses, choices
        self.model.endResetModel()
        self.view.resizeColumnsToContents()
        self.view.setColumnWidth(0, min(self.view.columnWidth(0), WIDEST_NAME))
        self.view.setColumnWidth(1, ROLE_WIDTH)
        self._wrap()
        self.view.verticalScrollBar().setValue(scrolled)
        self.reset_button.setEnabled(bool(choices))

    def report_rows(self) -> list[list[str]]:
        """The columns left out come first, since a wide table's list is cut short."""
        listed = sorted(self.uses, key=lambda use: use.used)[:MOST_REPORTED]
        rest = len(self.uses) - len(listed)
        return [list(HEADER), *map(_cells, listed), *([[f"and {rest:,} more"]] if rest else [])]
