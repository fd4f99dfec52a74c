"""A file's first rows as they are written, under what each column is read as."""

from functools import partial
from html import escape
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, QPoint, Qt, Signal
from AnyQt.QtGui import QFont
from AnyQt.QtWidgets import QMenu, QTableView

from ...columns.parsing.date_spellings import ORDERS
from ...columns.roles import read_as
from ...files import ColumnReading, Preview, Reading, ReadSettings
from ...files.layout import column_names
from ...files.number_columns import MARK_LABELS
from ..base.controls import MIDDLE_GREY
from ..plots.frame import VERMILION, translucent
from .job import read_as_text

LONGEST_CELL, WIDEST, MOST_FITTED = 500, 240, 200
# For each setting of a column: the title of its submenu, and its choices.
SUBMENUS = {
    "decimal": ("Decimal Mark", MARK_LABELS),
    "date_order": ("Order of Dates", {order: order.capitalize() for order in ORDERS}),
}


class PreviewModel(QAbstractTableModel):
    """The records of a `Reading`. What is above the data is grey, and what is in doubt shaded."""

    def __init__(self) -> None:
        super().__init__()
        self._preview, self._width = Preview(), 0
        self._columns: dict[int, ColumnReading] = {}
        self._asked: set[str | None] = set()
        # By the column's place in the file.
        self.names: dict[int, str] = {}

    def show_reading(self, reading: Reading | None) -> None:
        self.beginResetModel()
        self._preview = preview = reading.preview if reading else Preview()
        self._width = max(map(len, preview.records), default=0)
        self._columns = {column.field: column for column in reading.columns} if reading else {}
        self._asked = {question.column for question in reading.questions} if reading else set()
        self.names = {field: column.name for field, column in self._columns.items()}
        if not self.names:
            # After an error the menus must still work, to take back the choice that caused it.
            header = (
                [""] * self._width if preview.header is None else preview.records[preview.header]
            )
            self.names = dict(enumerate(column_names(list(header))))
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._preview.records)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return self._width

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if orientation == Qt.Vertical:
            return section + 1 if role == Qt.DisplayRole else None
        if section not in self.names:
            return None
        name, column = self.names[section], self._columns.get(section)
        kind = "In doubt" if name in self._asked else read_as_text(column) if column else "Not read"
        if role == Qt.ToolTipRole:
            return f"<p>{escape(name)}: {escape(kind)}. Click to change how it is read.</p>"
        return f"{name[:LONGEST_CELL]}\n{kind} ▾" if role == Qt.DisplayRole else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        row, field, preview = index.row(), index.column(), self._preview
        record = preview.records[row]
        text = record[field][:LONGEST_CELL] if field < len(record) else ""
        if role == Qt.ToolTipRole:
            return f"<p>{escape(text)}</p>" if text else None
        if role == Qt.FontRole and row == preview.header:
            font = QFont()
            font.setBold(True)
            return font
        if role == Qt.ForegroundRole and row < preview.first_row and row != preview.header:
            return MIDDLE_GREY
        if role == Qt.BackgroundRole and self.names.get(field, "") in self._asked:
            return translucent(VERMILION, 50)
        return text if role == Qt.DisplayRole else None


class PreviewTable(QTableView):
    """The preview, with a menu for each column."""

    # The setting, the column's name, and the choice, which is empty for automatic.
    chosen = Signal(str, str, str)

    def __init__(self) -> None:
        super().__init__(wordWrap=False, tabKeyNavigation=False)
        self.cells, self._settings = PreviewModel(), ReadSettings()
        self.setModel(self.cells)
        self.setSelectionMode(QTableView.SingleSelection)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(30)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignLeft)
        header.sectionClicked.connect(self._open_menu)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        # Enter on a cell, for those who use no mouse.
        self.activated.connect(lambda index: self._open_menu(index.column()))

    def show_reading(self, reading: Reading | None) -> None:
        self.cells.show_reading(reading)
        for field in range(min(self.cells.columnCount(), MOST_FITTED)):
            self.resizeColumnToContents(field)
            self.setColumnWidth(field, min(self.columnWidth(field) + 12, WIDEST))

    def show_settings(self, settings: ReadSettings) -> None:
        """What the user has chosen, which the menus tick."""
        self._settings = settings

    def menu(self, name: str) -> QMenu:
        menu = QMenu(self)
        self._add_choices(menu, "types", name, {kind: kind.capitalize() for kind in read_as.TYPES})
        menu.addSeparator()
        for setting, (title, choices) in SUBMENUS.items():
            self._add_choices(menu.addMenu(title), setting, name, choices)
        return menu

    def _add_choices(self, menu: QMenu, setting: str, name: str, choices: dict[str, str]) -> None:
        for value, label in ({"": "Automatic"} | choices).items():
            action = menu.addAction(label, partial(self.chosen.emit, setting, name, value))
            action.setCheckable(True)
            action.setChecked(value == (self._settings.for_column(setting, name) or ""))

    def _open_menu(self, field: int) -> None:
        if field in self.cells.names:
            header, menu = self.horizontalHeader(), self.menu(self.cells.names[field])
            menu.setAttribute(Qt.WA_DeleteOnClose)
            corner = QPoint(max(header.sectionViewportPosition(field), 0), header.height())
            menu.popup(header.mapToGlobal(corner))
