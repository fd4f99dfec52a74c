"""A fit's highest rows, with their reasons."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QSplitter, QVBoxLayout, QWidget

from ...columns.formatting.wording import number_text
from ...findings.ranking import Ranking
from ...training.fit import Fit
from ..panels.explainer import RowExplainer
from ..panels.rows import RowsModel, fit_columns, row_view

MOST_ROWS = 50


@dataclass(frozen=True)
class RankedFit(Fit):
    """A fit, with its table's rows in the order of their scores."""

    ranking: Ranking

    @classmethod
    def of(cls, fit: Fit) -> Self:
        ranking = Ranking(fit.training.table, fit.scores, fit.model)
        # Sorting a million scores is too slow for the window's thread.
        _ = ranking.order
        return cls(**vars(fit), ranking=ranking)


class TopRows(QWidget):
    """The list of a fit's highest rows, with their scores, flags and reasons."""

    def __init__(self) -> None:
        super().__init__()
        self._ranking: Ranking | None = None
        self._scores, self._threshold = np.empty(0), 0.0
        self.explainer = RowExplainer(self)
        self.rows = RowsModel(
            {
                "Score": lambda row: number_text(self._scores[row], 4),
                "Outlier": lambda row: "Yes" if self._scores[row] > self._threshold else "No",
                "Reason": self.explainer.reason,
            },
            lambda row, column: self.explainer.is_odd(row, column, self._threshold),
        )
        self.explainer.explained.connect(self.rows.cells_changed)
        self.view = row_view(self.rows)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view)

    def above(self, plot: QWidget) -> QSplitter:
        page = QSplitter(Qt.Vertical)
        page.addWidget(self)
        page.addWidget(plot)
        page.setSizes([1300, 900])
        return page

    def show_ranking(self, ranking: Ranking | None, threshold: float = 0.0) -> None:
        earlier, self._ranking, self._threshold = self._ranking, ranking, threshold
        self.explainer.use(ranking)
        if ranking is None:
            self.rows.show_rows(None, np.empty(0, int))
            self._scores = np.empty(0)
        elif ranking is earlier:
            self.rows.cells_changed()
        else:
            self._scores = ranking.scores
            count = min(MOST_ROWS, len(ranking.known_scores))
            self.rows.show_rows(ranking.table, ranking.order[:count], first=[ranking.money_column])
            fit_columns(self.view, reason=2)
