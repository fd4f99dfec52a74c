from collections import Counter
from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QModelIndex, QSize, Qt
from AnyQt.QtWidgets import QSplitter, QVBoxLayout, QWidget
from Orange.data import Table
from Orange.widgets.widget import Output

from ..columns.choice import Overrides
from ..columns.wording import number_text
from ..learners import UnexpectedValuesLearner
from ..model.reasons import Basis, Reason
from ..storage.workflows import keep_threshold
from .base.background import Job
from .base.column_list import ColumnList
from .base.controls import plain_label
from .base.detector import threshold_options
from .base.fitting import FittingWidget, LearnerOutputs
from .base.options import FEATURES
from .jobs.unexpected import Checked, check_values
from .panels.rows import RowsModel, fit_columns, row_view
from .plots.peers import PeersPlot


class OWUnexpectedValues(FittingWidget):
    name = "Unexpected Values"
    description = "Find the value that is wrong for its context, and see what was expected."
    icon = "icons/UnexpectedValues.svg"
    priority = 15
    keywords = "context, cell, audit, cleaning, typo, group, peers, outlier, anomaly"

    class Outputs(LearnerOutputs):
        outliers = Output("Outliers", Table)
        cells = Output("Cells", Table)

    check = ColumnList([], "Check", "Tick the columns whose values may be wrong.", group=FEATURES)
    given = ColumnList(
        [], "Compare within", "Tick the columns that say what to expect.", group=FEATURES
    )
    threshold_from, contamination = threshold_options()

    def __init__(self) -> None:
        self.checked: Any = None
        super().__init__()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        super().migrate_settings(settings, version)
        keep_threshold(settings, version)

    def upstream_choices(self) -> Overrides:
        """A column that is ticked here is used, even if it is ignored upstream."""
        ticked, choices = {*self.check, *self.given}, super().upstream_choices()
        return {name: role for name, role in choices.items() if role or name not in ticked}

    def sizeHint(self) -> QSize:
        return QSize(1260, 640)

    def box_notes(self) -> dict[str, str]:
        return {FEATURES: "With nothing ticked, all columns count."}

    def build(self) -> None:
        self.rows = RowsModel(
            {
                "Score": lambda row: number_text(self.checked.scores[row]),
                "Outlier": lambda row: "Yes" if self._is_flagged(row) else "No",
                "Reason": lambda row: self.checked.reason(row),
            },
            self._is_odd,
        )
        self.view = row_view(self.rows)
        self.view.selectionModel().currentChanged.connect(self._show_cell)
        self.reason, page = plain_label(), QSplitter(Qt.Vertical)
        self.peers = self.add_plot(PeersPlot(), "Cells", page)
        below = QWidget()
        layout = QVBoxLayout(below)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.reason)
        layout.addWidget(self.peers, 1)
        page.addWidget(self.view)
        page.addWidget(below)
        page.setSizes([1300, 900])

    def create_learner(self, **arguments: Any) -> UnexpectedValuesLearner:
        return UnexpectedValuesLearner(**arguments)

    def job(self) -> Job:
        return partial(check_values, self.learner(), self.data, self.earlier_result())

    def draw(self, result: Checked | None) -> None:
        earlier, self.checked = self.checked, result
        if result is None:
            self.rows.show_rows(None, np.empty(0, int))
        elif earlier and earlier.order is result.order:
            self.rows.cells_changed()
        else:
            odd = {cell.column for cells in result.cells.values() for cell in cells[:1]}
            self.rows.show_rows(result.training.table, result.order, first=odd)
            fit_columns(self.view, reason=2)
            self.view.selectRow(0)
        self._show_cell(self.view.currentIndex())

    def _is_flagged(self, row: int) -> bool:
        return bool(self.checked.scores[row] > self.checked.model.threshold)

    def _is_odd(self, row: int, name: str) -> bool:
        """Beside flagged rows, the cells of ordinary ones must not draw the eye."""
        if self._is_flagged(self.checked.order[0]) and not self._is_flagged(row):
            return False
        return any(cell.column == name for cell in self.checked.cells.get(row, ()))

    def _show_cell(self, index: QModelIndex) -> None:
        """The clicked cell if it is odd, and else the row's oddest."""
        row = int(self.rows.rows[index.row()]) if index.isValid() and self.checked else -1
        if not (cells := self.checked and self.checked.cells.get(row)):
            self.reason.setText("")
            self.peers.show_nothing("This row is not flagged." * bool(self.checked))
            return
        cell = max(cells, key=lambda odd: odd.column == self.rows.title(index.column()))
        self.reason.setText(f"Row {row + 1:,}: {cell}")
        self._show_peers(row, cell)

    def _show_peers(self, row: int, cell: Reason) -> None:
        if cell.basis not in (Basis.PEERS, Basis.REST_OF_ROW):
            self.peers.show_nothing("Training had no value like it.")
            return
        values, group = self.checked.peers_of(row, cell), cell.peers and cell.peers.group
        name = f"{cell.column} {f'where {group}' if group else 'in all rows'}"
        if isinstance(cell.value, float):
            by_ratio = self.checked.model.compares_by_ratio(cell.column)
            usual = cell.range or (cell.value, cell.value)
            self.peers.show_numbers(values, cell.value, usual, name, by_ratio)
            return
        counts = Counter(values.tolist())
        shown = dict(counts.most_common(4)) | {cell.value: counts[cell.value]}
        labels = {
            f"{text}: {count:,}" + " (this cell)" * (text == cell.value): count
            for text, count in shown.items()
        }
        self.peers.show_counts(labels, f"Rows by {name}")

    def send_report(self) -> None:
        super().send_report()
        if self.checked is not None:
            rows = [
                [f"{row + 1:,}", self.checked.reason(row)] for row in list(self.checked.cells)[:20]
            ]
            self.report_rows("The oddest rows", [["Row", "Reason"], *rows])
