"""A short table of texts, which stay text."""

from collections.abc import Collection, Sequence
from html import escape

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QStandardItem, QStandardItemModel
from Orange.widgets.utils.tableview import TableView

from ..plots.frame import VERMILION, translucent

WIDEST = 260


class TextTable(TableView):
    """A read-only table of texts. The column `stretched` takes the room that others leave."""

    def __init__(self, stretched: int = -1, selectable: bool = True) -> None:
        super().__init__(selectionBehavior=TableView.SelectRows, wordWrap=False)
        self.titles: list[str] = []
        self.texts: list[Sequence[str]] = []
        self._stretched, self._items = stretched, QStandardItemModel(self)
        self.setModel(self._items)
        self.setEditTriggers(TableView.NoEditTriggers)
        self.setSortingEnabled(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(30)
        if not selectable:
            self.setSelectionMode(TableView.NoSelection)
            self.setFocusPolicy(Qt.NoFocus)

    def show_texts(
        self, titles: Sequence[str], rows: Sequence[Sequence[str]], shaded: Collection[int] = ()
    ) -> None:
        self.titles, self.texts = list(titles), list(rows)
        self._items.clear()
        self._items.setHorizontalHeaderLabels(list(titles))
        for at, texts in enumerate(rows):
            items = list(map(QStandardItem, texts))
            for item in items:
                item.setToolTip(f"<p>{escape(item.text())}</p>")
                if at in shaded:
                    item.setBackground(translucent(VERMILION, 80))
            self._items.appendRow(items)
        header = self.horizontalHeader()
        header.setSectionResizeMode(header.Interactive)
        self.resizeColumnsToContents()
        for column in range(len(titles)):
            self.setColumnWidth(column, min(self.columnWidth(column), WIDEST))
        if titles:
            header.setSectionResizeMode(self._stretched % len(titles), header.Stretch)
