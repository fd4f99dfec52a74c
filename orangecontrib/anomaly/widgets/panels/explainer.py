"""The reasons of the rows that a list has in view, worked out in the background."""

import numpy as np
from AnyQt.QtCore import QObject, QTimer
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QWidget
from Orange.widgets.utils.concurrent import TaskState

from ...estimators.progress import listening
from ...findings.ranking import Ranking
from ..base.background import explanation, listener_of
from ..base.tasks import TaskMixin

# About a screenful. Rows that were asked for before these have scrolled out of view.
ROWS_AT_ONCE = 50
WAITING = "…"


def _explain(ranking: Ranking, rows: np.ndarray, state: TaskState) -> None:
    with listening(listener_of(state)):
        if ranking.money_column:
            ranking.money_at_stake(rows)
        ranking.explained(rows)


class RowExplainer(QObject, TaskMixin):
    """Gives a list its rows' reasons, and signals when more have been worked out."""

    explained = Signal()

    def __init__(self, view: QWidget) -> None:
        QObject.__init__(self, view)
        TaskMixin.__init__(self)
        self._view = view
        self._ranking: Ranking | None = None
        self._wanted: list[int] = []
        self._failure = ""
        self._soon = QTimer(self, singleShot=True, timeout=self._work)

    def use(self, ranking: Ranking | None) -> None:
        if ranking is not self._ranking:
            self.cancel()
            self._ranking, self._wanted, self._failure = ranking, [], ""

    def reason(self, row: int) -> str:
        """The row's sentence, or a placeholder while it is being worked out."""
        ranking = self._ranking
        if (text := ranking.source_of(row).sentence(row) if ranking else "") is not None:
            return text
        if self._view.isVisible() and not self._failure:
            self._wanted.append(row)
            self._soon.start()
        return self._failure or WAITING

    def is_odd(self, row: int, column: str, threshold: float) -> bool:
        """Beside flagged rows, the cells of ordinary ones must not draw the eye."""
        ranking = self._ranking
        if ranking is None:
            return False
        if ranking.scores[row] <= threshold < ranking.scores[ranking.order[0]]:
            return False
        return any(reason.column == column for reason in ranking.source_of(row).odd_cells(row))

    def _work(self) -> None:
        if self.task is None and self._wanted:
            rows, self._wanted = list(dict.fromkeys(reversed(self._wanted)))[:ROWS_AT_ONCE], []
            self.start(_explain, self._ranking, np.array(rows))

    def on_partial_result(self, result: object) -> None:
        """There are none."""

    def on_done(self, result: None) -> None:
        # The list asks again for what it still lacks.
        self._wanted = []
        self.explained.emit()

    def on_exception(self, ex: Exception) -> None:
        self._failure = explanation(ex)
        self.on_done(None)

    def shutdown(self) -> None:
        self.use(None)
        super().shutdown()
