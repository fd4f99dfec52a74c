"""The list of the groups of suggestions."""

import re
from html import escape
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtWidgets import QStyledItemDelegate
from Orange.widgets.utils.tableview import TableView

from ...cleaning.corrections.decisions import DONE
from ...cleaning.corrections.resolution import Resolution
from ..plots.frame import GREEN, translucent

TITLES = "Column", "Suggestion", "Cells"
WIDEST_NAME, NEAR = 120, 60
LONG_WORD = re.compile(r"\S{14}(?=\S{3})")


def group_line(resolution: Resolution, place: int) -> list[str]:
    group, left = resolution.suggestions.groups[place], resolution.open_counts[place]
    count = f"{len(group.rows):,}"
    if not left:
        count = f"✓ {count}"
    elif left < len(group.rows):
        count = f"{left:,} of {count}"
    return [group.column, group.title, count]


class GroupsModel(QAbstractTableModel):
    """The item model of the groups, with the number of open cells in each."""

    def __init__(self) -> None:
        super().__init__()
        self._resolution: Any = None

    def show_resolution(self, resolution: Resolution | None) -> None:
        if (
            resolution
            and self._resolution
            and resolution.suggestions is self._resolution.suggestions
        ):
            self._resolution = resolution
            if self.rowCount():
                self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, 2))
        else:
            self.beginResetModel()
            self._resolution = resolution
            self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._resolution.suggestions.groups) if self._resolution else 0

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(TITLES)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        return TITLES[section] if role == Qt.DisplayRole and orientation == Qt.Horizontal else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        resolution, place = self._resolution, index.row()
        if role == Qt.DisplayRole:
            return group_line(resolution, place)[index.column()]
        if role == Qt.BackgroundRole and not resolution.open_counts[place]:
            return translucent(GREEN, 60)
        if role == Qt.TextAlignmentRole and index.column() == 2:
            return Qt.AlignRight | Qt.AlignVCenter
        if role == Qt.ToolTipRole:
            group = resolution.suggestions.groups[place]
            lines = [
                f"{group.column}: {group.title}",
                f"For example: {resolution.suggestions.reason(int(group.rows[0]), group.column)}",
                ", ".join(sorted(DONE[action] for action in resolution.actions(group))),
            ]
            return "".join(f"<p>{escape(line)}</p>" for line in lines if line)
        return None


class WrappedText(QStyledItemDelegate):
    """A delegate that can break a long word, such as an address, over several lines."""

    def displayText(self, value: Any, locale: Any) -> str:
        return LONG_WORD.sub("\\g<0>\N{ZERO WIDTH SPACE}", str(value))


class GroupsView(TableView):
    """The list of groups, whose rows are as tall as their whole titles need."""

    def __init__(self, model: GroupsModel) -> None:
        super().__init__(selectionBehavior=TableView.SelectRows, wordWrap=True)
        self.setModel(model)
        self.setItemDelegate(WrappedText(self))
        self.setSelectionMode(TableView.SingleSelection)
        self.setSortingEnabled(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(30)
        header.setSectionResizeMode(1, header.Stretch)
        header.setSectionResizeMode(2, header.ResizeToContents)
        model.modelReset.connect(self._fit_names)
        # Queued, so that the titles are measured once the columns have settled.
        header.sectionResized.connect(self._fit_rows, Qt.QueuedConnection)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)

    def _fit_names(self) -> None:
        names = (self.model().index(row, 0).data() for row in range(self.model().rowCount()))
        widest = max(map(self.fontMetrics().horizontalAdvance, set(names)), default=0)
        self.setColumnWidth(0, min(max(widest + 12, 70), WIDEST_NAME))
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Only those in view and near it, since there may be thousands."""
        first = max(self.rowAt(0), 0)
        for row in range(max(first - NEAR, 0), min(first + NEAR, self.model().rowCount())):
            self.resizeRowToContents(row)
