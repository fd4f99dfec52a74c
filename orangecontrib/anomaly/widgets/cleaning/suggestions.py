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
