from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QModelIndex, QSize, Qt
from AnyQt.QtWidgets import QSplitter, QVBoxLayout, QWidget
from Orange.data import Table
from Orange.widgets.widget import Output

from ..columns.categories import Categories
from ..columns.numbers import Numbers
from ..columns.wording import number_text
from ..learners import UnexpectedValuesLearner
from ..model.odd_cells import OddCell
from .base.background import Job
from .base.column_list import ColumnList
from .base.controls import plain_label
from .base.detector import threshold_options
from .base.fitting import FittingWidget, LearnerOutputs
from .base.options import FEATURES
from .jobs.unexpected import Checked, check_values
from .panels.rows import RowsModel, row_view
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
    threshold_from, contamination = threshold_options(lambda widget: False)

    def __init__(self) -> None:
        self.checked: Any = None
        super().__init__()

    def sizeHint(self) -> QSize:
        return QSize(1100, 640)

    def box_notes(self) -> dict[str, str]:
        return {FEATURES: "With nothing ticked, all columns count."}

    def build(self) -> None:
        self.rows = RowsModel(
            {"Score": lambda row: number_text(self.checked.scores[row])}, self._is_odd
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
        self.checked = result
        if result is None:
            self.rows.show_rows(None, np.empty(0, int))
        else:
            self.rows.show_rows(result.training.table, result.order)
            self.view.resizeColumnsToContents()
            self.view.selectRow(0)
        self._show_cell(self.view.currentIndex())

    def _is_odd(self, row: int, name: str) -> bool:
        return any(cell.reason.column == name for cell in self.checked.cells.get(row, ()))

    def _show_cell(self, index: QModelIndex) -> None:
        """The clicked cell if it is odd, and else the row's oddest."""
        cells = (
            self.checked.cells.get(self.rows.rows[index.row()])
            if index.isValid() and self.checked
            else None
        )
        if not cells:
            self.reason.setText("")
            self.peers.show_nothing("This row is not flagged." * bool(self.checked))
            return
        cell = max(cells, key=lambda own: own.reason.column == self.rows.title(index.column()))
        self.reason.setText(f"Row {cell.row + 1:,}: {cell.reason}")
        self._show_peers(cell)

    def _show_peers(self, cell: OddCell) -> None:
        if cell.expected == "":
            self.peers.show_nothing("Training had no value like it.")
            return
        encoder = self.checked.training.preparation.encoders[cell.column]
        values, group = self.checked.peers_of(cell)
        name = f"{cell.reason.column} {f'where {group}' if group else 'in all rows'}"
        if isinstance(encoder, Numbers) and cell.range:
            self.peers.show_numbers(
                encoder.restored(values), float(cell.value), cell.range, name, bool(encoder.floor)
            )
        elif isinstance(encoder, Categories):
            codes, counts = np.unique(values[values < len(encoder.levels)], return_counts=True)
            found = {encoder.spellings[int(codes[at])]: counts[at] for at in np.argsort(-counts)}
            shown = dict(list(found.items())[:4]) | {str(cell.value): found.get(str(cell.value), 0)}
            labels = {
                f"{text}: {n:,}" + " (this cell)" * (text == cell.value): n
                for text, n in shown.items()
            }
            self.peers.show_counts(labels, f"Rows by {name}")

    def send_report(self) -> None:
        super().send_report()
        if self.checked is not None:
            rows = [
                [f"{row + 1:,}", self.checked.reasons[row]] for row in list(self.checked.cells)[:20]
            ]
            self.report_rows("The oddest rows", [["Row", "Reason"], *rows])
