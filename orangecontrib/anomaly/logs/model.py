"""The model of a log. A score also depends on a reading's neighbours, so it takes whole logs."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self, cast

import numpy as np
from Orange.data import Table

from ..columns.lookup import find
from ..columns.roles.stray_words import read_readings
from ..estimators.checks import DataError
from ..model.anomaly_model import AnomalyModel
from ..model.inspection import Inspection
from ..model.pipeline import Pipeline
from ..model.profile import Profile
from ..model.reasons import Reason
from ..model.scorers.base import Explainer
from .chart import ControlChart
from .incident_table import NOT_CHECKED, incidents_table
from .scorer import LogReader, LogScorer, machine_key
from .text_readings import with_numbers


class LogModel(AnomalyModel):
    """A model that scores readings against their machines' baselines, and lists the incidents."""

    # For naming a machine that a later log lacks. They are never saved.
    machine_names: Sequence[str] = ()

    @property
    def _scorer(self) -> LogScorer:
        return cast(LogScorer, next(s for s in self.pipeline.scorers if s.reads_neighbours))

    @property
    def reader(self) -> LogReader:
        """The columns that it takes for the time, the machines and the readings."""
        return self._scorer.reader

    def trace(self, table: Table) -> ControlChart:
        """The table's control chart: its scores, bands and incidents, and what was left out."""
        return self._scorer.trace(table, names=self.machine_names)

    def score(self, table: Table) -> np.ndarray:
        """Each row's outlier score; NaN for a row without a time or a reading."""
        scores, verdicts = self.trace(table).scores, self.pipeline.verdicts
        return verdicts.apply(table, scores) if verdicts else scores

    def with_normal_stretches(self, stretches: Sequence[tuple[str, float, float]]) -> Self:
        """A model that has learnt the same, and also takes these stretches as normal."""
        log, changed = self._scorer, copy.copy(self)
        more = ((machine_key(log.salt, name), start, end) for name, start, end in stretches)
        extended = replace(log, normal_stretches=(*log.normal_stretches, *more))
        scorers = tuple(extended if scorer is log else scorer for scorer in self.pipeline.scorers)
        changed.pipeline = Pipeline(self.pipeline.preparation, scorers, self.pipeline.verdicts)
        return changed

    def incidents(self, table: Table) -> Table:
        """The worst first, with their `Start`, `End`, `Kind` and `Main reason`.

        The table's `attributes["Not checked"]` says what was left out, if anything was.
        """
        if not len(table):
            raise DataError("The log has no rows, so nothing was checked. See to its export.")
        chart = self.trace(table)
        found = incidents_table(chart.incidents(self.threshold), chart.log.clock, chart.by)
        found.attributes[NOT_CHECKED] = chart.omissions.in_full()
        return found

    def score_with_notes(self, table: Table) -> tuple[np.ndarray, list[str]]:
        chart = self.trace(table)
        notes = [*chart.log.clock.cautions, *chart.notes()]
        omissions = replace(chart.omissions, columns=())
        return chart.scores, [*notes, *filter(None, [omissions.text()])]

    def inspect(self, table: Table, most: int | None = None) -> Inspection:
        return super().inspect(self._without_words(table), most)

    def data_to_model_domain(self, data: Table, progress_callback: Callable | None = None) -> Table:
        return super().data_to_model_domain(self._without_words(data))

    def _without_words(self, table: Table) -> Table:
        """The table with its readings as numbers. A word among them becomes a blank."""
        found = ((find(table.domain, e.variable.name), e.mark) for e in self.reader.readings)
        numbers = {
            var.name: read_readings((var, table.get_column(var)), mark)[0]
            for var, mark in found
            if var and not var.is_continuous
        }
        return with_numbers(table, numbers)

    def explainer(self, table: Table, most: int | None = 2) -> Explainer:
        return partial(_first_reasons, self.trace(table), most)

    def expectations(self, row: Table) -> dict[str, Reason]:
        """Nothing is expected of a reading without its neighbours."""
        return {}

    def profile_of(self, table: Table) -> Profile:
        """Empty, since only `drift` would read it."""
        return Profile(())

    def drift(self, new: Profile, flagged: int, scored: int) -> None:
        """Trends and meters drift by nature, and any other change is an incident."""


def as_log_model(model: AnomalyModel | None) -> LogModel | None:
    """The model itself if it is that of a log, and None if it scores rows one by one."""
    return cast(LogModel, model) if model is not None and model.reads_neighbours else None


def _first_reasons(chart: ControlChart, most: int | None, rows: np.ndarray) -> list[list[Reason]]:
    return [reasons[:most] for reasons in chart.reasons(rows)]
