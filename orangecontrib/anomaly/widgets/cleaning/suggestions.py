"""The list of the groups of suggestions."""

from html import escape
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from Orange.widgets.utils.tableview import TableView

from ...cleaning.corrections.decisions import DONE
from ...cleaning.corrections.resolution import Resolution
from ..plots.frame import GREEN, translucent

TITLES = "Column", "Suggestion", "Cells"
WIDEST_NAME = 140


def group_line(standing: Resolution, place: int) -> list[str]:
    group, left = standing.suggestions.groups[place], standing.open_counts[place]
    count = f"{len(group.rows):,}"
    if not left:
        count = f"✓ {count}"
    elif left < len(group.rows):
        count = f"{left:,} of {count}"
    return [group.column, group.title, count]


class GroupsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._standing: Any = None

    def show_standing(self, standing: Resolution | None) -> None:
        if standing and self._standing and standing.suggestions is self._standing.suggestions:
            self._standing = standing
            if self.rowCount():
                self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, 2))
        else:
            self.beginResetModel()
            self._standing = standing
            self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._standing.suggestions.groups) if self._standing else 0

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(TITLES)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        return TITLES[section] if role == Qt.DisplayRole and orientation == Qt.Horizontal else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        standing, place = self._standing, index.row()
        if role == Qt.DisplayRole:
            return group_line(standing, place)[index.column()]
        if role == Qt.BackgroundRole and not standing.open_counts[place]:
            return translucent(GREEN, 60)
        if role == Qt.TextAlignmentRole and index.column() == 2:
            return Qt.AlignRight | Qt.AlignVCenter
        if role == Qt.ToolTipRole:
            group = standing.suggestions.groups[place]
            lines = [
                f"{group.column}: {group.title}",
                f"For example: {standing.suggestions.reason(int(group.rows[0]), group.column)}",
                ", ".join(sorted(DONE[action] for action in standing.actions(group))),
            ]
            return "".join(f"<p>{escape(line)}</p>" for line in lines if line)
        return None


def groups_view(model: GroupsModel) -> TableView:
    view = TableView(selectionBehavior=TableView.SelectRows, wordWrap=False)
    view.setModel(model)
    view.setSelectionMode(TableView.SingleSelection)
    view.setSortingEnabled(False)
    view.setTabKeyNavigation(False)
    view.setTextElideMode(Qt.ElideMiddle)
    view.verticalHeader().hide()
    header = view.horizontalHeader()
    header.setSectionsClickable(False)
    header.setHighlightSections(False)
    header.setResizeContentsPrecision(30)
    model.modelReset.connect(
        lambda: header.resizeSection(0, min(max(view.sizeHintForColumn(0) + 4, 70), WIDEST_NAME))
    )
    header.setSectionResizeMode(1, header.Stretch)
    header.setSectionResizeMode(2, header.ResizeToContents)
    return view
