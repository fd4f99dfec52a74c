"""One machine's readings, checked against its baseline and the user's limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from .estimators.band import expected_band
from .estimators.baseline import Evidence, MachineBaseline
from .estimators.control_limits import LIMIT_FACTOR, NEIGHBOURS
from .estimators.detection import find_incidents, limit_incidents
from .estimators.incident import DRIFT, GAP, LIMIT, SHIFT, STUCK, Incident
from .estimators.series import Series
from .estimators.silences import Silence

# A score is a ratio to a control limit, so this is the score of a reading at the limit.
CONTROL_LIMIT = 1.0


@dataclass(frozen=True)
class MachineChart:
    """One machine's readings, its baseline, and how the two compare."""

    series: Series
    baseline: MachineBaseline
    evidence: Evidence
    silences: list[Silence]
    # Whether the model lacks the machine, so that its baseline comes from these very readings.
    is_new: bool
    # The hours that summer time skipped or repeated.
    clock_changes: tuple[float, ...]
    # In a log of events: the chart of the number of rows in each period. It has one column, and
    # its times are the periods' starts.
    counts: "MachineChart | None" = None
    # The user's low and high limit for each column, infinite where there is none. May be empty.
    limits: tuple[tuple[float, float], ...] = ()
    # In a chart of counts, the length of their periods.
    period: float = 0.0
    _bands: dict[int, np.ndarray] = field(default_factory=dict, repr=False)

    @cached_property
    def floors(self) -> np.ndarray:
        """The least that is expected of each column: 0, unless it has a negative reading."""
        return np.where((self.evidence.values < 0).any(axis=0), -np.inf, 0.0)

    def band(self, index: int) -> np.ndarray:
        """The low and the high end of what is expected of a column, for each reading."""
        if index not in self._bands:
            self._bands[index] = expected_band(self.baseline, self.evidence, index)
        return self._bands[index]

    def drawn_band(
        self, index: int, threshold: float, places: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """The band as it is plotted and cited, which widens with the threshold."""
        middle = (band := self.band(index)[:, places]).mean(axis=0)
        return np.maximum(middle + (band - middle) * threshold / CONTROL_LIMIT, self.floors[index])

    def meter_interval(self, index: int) -> float:
        """0, unless the column is a meter, whose values here are its rises in that time."""
        column = self.baseline.columns[index]
        return column.meter_interval if column else 0.0

    @cached_property
    def is_beyond(self) -> np.ndarray:
        """A mask of the readings beyond the user's limits."""
        if not self.limits:
            return np.zeros(self.series.values.shape, bool)
        low, high = np.array(self.limits).T
        return (self.series.values < low) | (self.series.values > high)

    def excusing(self, stretches: Sequence[tuple[float, float]]) -> Self:
        """Clears the evidence in the stretches that the user calls normal, and returns itself."""
        evidence, times = self.evidence, self.series.times
        for start, end in stretches:
            first = times.searchsorted(start - self.period, "right" if self.period else "left")
            span = slice(first, times.searchsorted(end, "right"))
            for marks in (evidence.departure, evidence.stuck, evidence.gap, self.is_beyond):
                marks[span] = 0
        if self.counts:
            self.counts.excusing(stretches)
        return self

    @cached_property
    def periods(self) -> np.ndarray:
        """For each row of a log of events, its period among the counts; −1 for one in none."""
        if not self.counts:
            return np.full(len(self.series), -1)
        starts, times = self.counts.series.times, self.series.times
        return np.where(
            times < starts[-1] + self.counts.period, starts.searchsorted(times, "right") - 1, -1
        )

    @cached_property
    def scores(self) -> np.ndarray:
        """Each row's highest ratio to a limit; NaN if nothing of it was judged."""
        evidence = self.evidence
        highest = np.maximum(evidence.faults(), evidence.gap).max(axis=1, initial=0)
        highest = np.maximum(highest, LIMIT_FACTOR * self.is_beyond.any(axis=1))
        if self.counts:
            highest = np.maximum(highest, np.r_[self.counts.scores, 0][self.periods])
        return np.where(self.is_checked | (highest > 0), highest, np.nan)

    @cached_property
    def is_checked(self) -> np.ndarray:
        """A mask of the rows that have a reading which was judged, or that were counted."""
        return ~np.isnan(self.evidence.values).all(axis=1) | (self.periods >= 0)

    def incidents(self, threshold: float) -> list[Incident]:
        """Those of the readings, the limits and the counts, with their values but no texts."""
        found = find_incidents(self.baseline, self.series, self.evidence, self.silences, threshold)
        if beyond := limit_incidents(self.series, self.is_beyond, self.evidence):
            found = beyond + [one for one in found if not self._is_told_by_limit(one)]
        found = [self._with_values(one) for one in found]
        return found + (self._counted(self.counts, threshold) if self.counts else [])

    def _is_told_by_limit(self, incident: Incident) -> bool:
        is_beyond = self.is_beyond[incident.places, incident.columns[0]]
        return incident.kind not in (GAP, STUCK) and bool(is_beyond.all())

    def _counted(self, counts: "MachineChart", threshold: float) -> list[Incident]:
        """An incident in the counts lasts to the end of its last period, and flags its rows."""
        return [
            replace(
                one,
                end=one.end + counts.period - min(1, counts.period / 1_000),
                flagged=int(
                    counts.series.values[one.places, 0] @ (counts.scores[one.places] > threshold)
                ),
                is_counted=True,
            )
            for one in counts.incidents(threshold)
        ]

    def odd_readings(self, incident: Incident) -> tuple[np.ndarray, np.ndarray]:
        """The main column's readings that make the incident, and the band at each."""
        span, index, evidence = incident.places, incident.columns[0], self.evidence
        values, band = evidence.values[span, index], self.band(index)[:, span]
        if incident.kind == GAP:
            return values, band
        if incident.kind == LIMIT:
            is_odd = self.is_beyond[span, index]
            return self.series.values[span, index][is_odd], band[:, is_odd]
        ratios = (evidence.stuck[span] if incident.kind == STUCK else evidence.faults(span))[
            :, index
        ]
        is_odd = (ratios >= min(CONTROL_LIMIT, ratios.max())) & ~np.isnan(values)
        return values[is_odd], band[:, is_odd]

    def _with_values(self, incident: Incident) -> Incident:
        (values, band), index = self.odd_readings(incident), incident.columns[0]
        if incident.kind == GAP or not len(values):
            return incident
        if incident.kind == LIMIT:
            expected = np.clip(values, *self.limits[index])
        else:
            expected = np.maximum(band.mean(axis=0), self.floors[index])
        if incident.kind == DRIFT:
            values, expected = values[-NEIGHBOURS:], expected[-NEIGHBOURS:]
        order = np.argsort(np.abs(values - expected), kind="stable")
        at = order[len(order) // 2 if incident.kind in (SHIFT, DRIFT) else -1]
        return replace(incident, value=float(values[at]), expected=float(expected[at]))
