"""The reasons of the selected row, worked out in the background."""

import numpy as np
from AnyQt.QtCore import pyqtSignal as Signal
from Orange.widgets.utils.concurrent import TaskState

from ...estimators.progress import listening
from ...findings.ranking import MOST_REASONS, Ranking
from ...model.reasons import NO_COLUMN, Reason, headline, sentence
from ..base.background import explanation, listener_of
from ..base.tasks import TaskMixin
from ..plots.bars import Bars
from ..plots.frame import VERMILION


def _explain(ranking: Ranking, row: int, state: TaskState) -> list[Reason]:
    with listening(listener_of(state)):
        return ranking.explainer(MOST_REASONS)(np.array([row]))[0]


class ReasonBars(Bars, TaskMixin):
    """A bar for each column's share in what sets one row apart."""

    # The reasons in full, for which the bars have no room.
    worded = Signal(str)

    def __init__(self) -> None:
        Bars.__init__(self, "", VERMILION, MOST_REASONS)
        TaskMixin.__init__(self)

    def say(self, text: str) -> None:
        self.cancel()
        self.worded.emit("")
        self.name_axes("", "")
        self.show_bars({}, text)

    def explain(self, ranking: Ranking, row: int) -> None:
        self.say("Working…")
        self._number = row + 1
        self.name_axes(f"What sets row {self._number:,} apart (%)", "")
        self.start(_explain, ranking, row)

    def on_partial_result(self, result: object) -> None:
        """There are none."""

    def on_done(self, result: list[Reason]) -> None:
        self.worded.emit(f"Row {self._number:,}: {sentence(result)}")
        shown = (reason for reason in result if reason.weight > 0.01)
        bars = {headline(reason): 100 * reason.weight for reason in shown}
        if len(bars) > 1:
            self.show_bars(bars)
        else:
            self.name_axes("", "")
            self.show_bars({}, f"{result[0].column} alone sets it apart." if bars else NO_COLUMN)

    def on_exception(self, ex: Exception) -> None:
        self.show_bars({}, explanation(ex))
