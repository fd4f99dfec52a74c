"""The model of a log. A score also depends on a reading's neighbours, so it takes whole logs."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
from Orange.data import Table

from .anomaly_model import AnomalyModel
from .incidents import incidents_table
from .pipeline import Pipeline
from .profile import Profile
from .reasons import Reason
from .scorers.base import Explainer
from .scorers.log import LogReader, LogScorer, machine_key
from .trace import Trace


class LogModel(AnomalyModel):
    @property
    def _scorer(self) -> LogScorer:
        return next(s for s in self.pipeline.scorers if isinstance(s, LogScorer))

    @property
    def reader(self) -> LogReader:
        """The columns that it takes for the time, the machines and the readings."""
        return self._scorer.reader

    def trace(self, table: Table) -> Trace:
        return self._scorer.trace(table)

    def excusing(self, stretches: Sequence[tuple[str, float, float]]) -> Self:
        """A model that has learnt the same, and also takes these stretches as normal."""
        log, changed = self._scorer, copy.copy(self)
        more = ((machine_key(log.salt, name), start, end) for name, start, end in stretches)
        excusing = replace(log, excused=(*log.excused, *more))
        scorers = tuple(excusing if scorer is log else scorer for scorer in self.pipeline.scorers)
        changed.pipeline = Pipeline(self.pipeline.preparation, scorers, self.pipeline.verdicts)
        return changed

    def incidents(self, table: Table) -> Table:
        """The worst first, with their `Start`, `End`, `Kind` and `Main reason`."""
        trace = self.trace(table)
        return incidents_table(trace.incidents(self.threshold), trace.log.clock, trace.by)

    def score_with_notes(self, table: Table) -> tuple[np.ndarray, list[str]]:
        trace = self.trace(table)
        return trace.scores, [*trace.log.clock.cautions, *trace.notes()]

    def explainer(self, table: Table, most: int | None = 2) -> Explainer:
        return partial(_first_reasons, self.trace(table), most)

    def expectations(self, row: Table) -> dict[str, Reason]:
        """Nothing is expected of a reading without its neighbours."""
        return {}

    def drift(self, new: Profile, flagged: int, scored: int) -> None:
        """Trends and meters drift by nature, and any other change is an incident."""


def _first_reasons(trace: Trace, most: int | None, rows: np.ndarray) -> list[list[Reason]]:
    return [reasons[:most] for reasons in trace.reasons(rows)]
