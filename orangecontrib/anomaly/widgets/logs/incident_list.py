"""The list of incidents, whose rows are as high as their reasons need."""

from typing import Any

import numpy as np
from AnyQt.QtCore import Qt, QTimer
from Orange.data import Table
from Orange.widgets.utils.tableview import TableView

from ..panels.rows import RowsModel

WIDEST, NARROWEST_REASON = 200, 160


class IncidentList(TableView):
    """A table view of the incidents, which wraps their reasons."""

    def __init__(self) -> None:
        super().__init__(selectionBehavior=TableView.SelectRows, wordWrap=True)
        self.rows = RowsModel({})
        self.setModel(self.rows)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.ElideNone)
        self.setVerticalScrollMode(TableView.ScrollPerItem)
        # A bar that came and went would change the heights that bring it.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(30)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        self._soon = QTimer(self, singleShot=True, timeout=self._fit_reasons)
        header.sectionResized.connect(lambda: self._soon.start())
        self.verticalScrollBar().valueChanged.connect(lambda: self._soon.start())

    def show_incidents(self, incidents: Table | None) -> None:
        """`incidents` has the columns to show as its metas, with the reason last."""
        if incidents is None:
            self.rows.show_rows(None, np.empty(0, int))
            return
        self.rows.show_rows(incidents, np.arange(len(incidents)), incidents.domain.metas)
        self.resizeColumnsToContents()
        for column in range(self.rows.columnCount()):
            self.setColumnWidth(column, min(self.columnWidth(column) + 4, WIDEST))
        self._fit_reasons()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._soon.start()

    def _fit_reasons(self) -> None:
        """Fits the rows' heights to their reasons. Only those in view: there may be very many."""
        if (last := self.rows.columnCount() - 1) < 0:
            return
        room = self.viewport().width() - sum(map(self.columnWidth, range(last)))
        self.setColumnWidth(last, max(room, NARROWEST_REASON))
        row = max(self.rowAt(0), 0)
        while row < self.rows.rowCount() and self.rowViewportPosition(row) <= self.height():
            self.resizeRowToContents(row)
            row += 1
