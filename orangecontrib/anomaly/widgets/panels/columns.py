"""The Columns tab: which columns were used, which were left out, and why."""

from collections.abc import Callable, Collection
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtWidgets import QComboBox, QPushButton, QStyledItemDelegate, QVBoxLayout, QWidget

from ...columns.roles.choice import (
    AMOUNT,
    CATEGORY,
    DAY_FIRST,
    MONEY,
    MONTH_FIRST,
    TIME,
    ColumnUse,
    Overrides,
    combined_choices,
)
from ..base.controls import TickBoxes, plain_label
from .rows import row_view

HEADER = ("Column", "Role", "Why")
ROLES: dict[bool | str, str] = {
    MONEY: "Money",
    AMOUNT: "Number",
    CATEGORY: "Category or code",
    TIME: "Time",
    DAY_FIRST: "Date, day first",
    MONTH_FIRST: "Date, month first",
    False: "Ignore",
}
AS_TEXT = "Spelling and format"
FOR_TEXT = DAY_FIRST, MONTH_FIRST
HOW_TO_EDIT = "Click a column's role to change it, or untick it to leave it out."
FIXED = "The model came with these roles. Change them in the widget that fits it."
MOST_REPORTED, MOST_WRAPPED = 50, 200
WIDEST_NAME, ROLE_WIDTH = 200, 150
OnChange = Callable[[Overrides], None]


class ColumnsModel(QAbstractTableModel):
    """The table model of the Columns tab: each column's name, role and the reason for it."""

    def __init__(self, changed: OnChange | None) -> None:
        super().__init__()
        self.uses: list[ColumnUse] = []
        self.choices: Overrides = {}
        # The names of the columns that hold text, in which a date can be read either way.
        self.text_columns: Collection[str] = ()
        # A column that has no role, but whose texts are checked, must not be called ignored.
        self.checked_as_text: Collection[str] = ()
        self._changed = changed

    def is_ticked(self, use: ColumnUse) -> bool:
        return bool(self.choices.get(use.name, use.used or use.name in self.checked_as_text))

    def texts(self, use: ColumnUse, choice: bool | str = True) -> list[str]:
        """A choice shows at once, before the fit has taken it up."""
        if choice is True and not use.used and use.name in self.checked_as_text:
            return [use.name, AS_TEXT, use.why]
        return [use.name, ROLES[use.used and use.role if choice is True else choice], use.why]

    def roles(self, row: int) -> list[bool | str]:
        is_text = self.uses[row].name in self.text_columns
        return [role for role in ROLES if is_text or role not in FOR_TEXT]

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
            return Qt.Checked if self.is_ticked(use) else Qt.Unchecked
        if role != Qt.DisplayRole:
            return None
        text = self.texts(use, self.choices.get(use.name, True) if use.overridable else True)
        return text[index.column()] + " ▾" * (index.column() == 1 and use.overridable)

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        """A tick in the first column, or a key of `ROLES` in the second."""
        use = self.uses[index.row()]
        choice = value if index.column() else not self.is_ticked(use)
        self.choose(combined_choices(self.choices, {use.name: choice}))
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.uses) - 1, 1))
        return True

    def choose(self, choices: Overrides) -> None:
        self.choices = choices
        if self._changed:
            self._changed(choices)


class RolePicker(QStyledItemDelegate):
    """The drop-down list in which a column's role is changed."""

    def createEditor(self, parent: QWidget, option: Any, index: QModelIndex) -> QWidget:
        model, place = index.model(), (index.row(), index.column())
        combo, roles = QComboBox(parent), model.roles(index.row())
        combo.addItems([ROLES[role] for role in roles])
        combo.setCurrentText(index.data().removesuffix(" ▾"))
        combo.activated.connect(lambda at: model.setData(model.index(*place), roles[at]))
        combo.activated.connect(lambda: self.closeEditor.emit(combo))
        return combo

    def setEditorData(self, editor: Any, index: QModelIndex) -> None:
        """`createEditor` has set it."""

    def setModelData(self, editor: Any, model: Any, index: QModelIndex) -> None:
        """Only picking a role changes it; leaving the list must not."""


class ColumnsPanel(QWidget):
    """The Columns tab. It is read-only unless it gets a function to call with the choices."""

    def __init__(self, changed: OnChange | None = None) -> None:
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
        self.hint = plain_label()
        layout = QVBoxLayout(self)
        layout.addWidget(self.hint)
        layout.addWidget(self.view)
        layout.addWidget(self.reset_button, alignment=Qt.AlignLeft)
        self.reset_button.setVisible(changed is not None)
        self._takes_choices = changed is not None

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
        is_editable = any(use.overridable for use in uses)
        is_fixed = any(use.used for use in uses) and not is_editable
        self.hint.setText(FIXED if is_fixed else HOW_TO_EDIT * is_editable)
        self.reset_button.setEnabled(bool(choices))
        self.reset_button.setVisible(self._takes_choices and (bool(choices) or not is_fixed))

    def report_rows(self) -> list[list[str]]:
        """The columns left out come first, since a wide table's list is cut short."""
        listed = sorted(self.uses, key=lambda use: use.used)[:MOST_REPORTED]
        rest = len(self.uses) - len(listed)
        lines = map(self.model.texts, listed)
        return [list(HEADER), *lines, *([[f"and {rest:,} more"]] if rest else [])]
