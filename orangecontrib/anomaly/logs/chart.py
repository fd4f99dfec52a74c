"""A log checked against its baselines: scores, expected bands, reasons and incidents."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from Orange.data import Variable

from ..columns.encoding.comparison import HIGH, LOW
from ..columns.formatting.wording import rounded_outwards
from ..estimators.progress import progress_range
from ..model.reasons import AFTER_GAP, REPEATING, Basis, Reason
from .estimators.band import expected_band
from .estimators.baseline import Evidence, MachineBaseline
from .estimators.detection import find_incidents
from .estimators.incident import GAP, STUCK, Incident
from .estimators.series import Series
from .estimators.silences import Silence
from .incident_text import IncidentText
from .log import Log
from .omissions import MOST_NAMED, LogOmissions, Sensor
from .wording import short_list

# A score is a ratio to a control limit, so this is the score of a reading at the limit.
CONTROL_LIMIT = 1.0
# What the counts of a log of events are called, as if they were a column.
COUNTED = "The number of rows"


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

    def meter_interval(self, index: int) -> float:
        """0, unless the column is a meter, whose values here are its rises in that time."""
        column = self.baseline.columns[index]
        return column.meter_interval if column else 0.0


@dataclass(frozen=True)
class ControlChart:
    """A whole log as its model sees it, with one `MachineChart` for each machine."""

    log: Log
    columns: tuple[Variable, ...]
    # The columns that name the machines.
    by: tuple[str, ...]
    # In the order of the log's machines. Those that only the model has come last.
    machines: list[MachineChart]
    # For each column, the cells that hold something other than a number.
    unreadable: list[int]
    # The table's other columns.
    unused: tuple[str, ...]

    @cached_property
    def scores(self) -> np.ndarray:
        """The score of each row of the table; NaN for a row without a time or a reading."""
        scores = np.full(len(self.log.clock.instants), np.nan)
        for at, machine in enumerate(self.machines):
            evidence = machine.evidence
            highest = np.maximum(evidence.faults(), evidence.gap).max(axis=1)
            is_judged = ~np.isnan(evidence.values).all(axis=1) | (highest > 0)
            scores[self.log.rows[self.log.span(at)]] = np.where(is_judged, highest, np.nan)
        return scores

    def incidents(self, threshold: float) -> list[Incident]:
        """The incidents of all machines at this threshold, the greatest weight first."""
        found = []
        for at, machine in enumerate(self.machines):
            with progress_range(at / len(self.machines), (at + 1) / len(self.machines)):
                parts = machine.baseline, machine.series, machine.evidence, machine.silences
                listed = find_incidents(*parts, threshold)
                found += [self._described(at, incident) for incident in listed]
        return sorted(found, key=lambda one: (-one.weight, one.start, one.machine_name))

    def _described(self, at: int, incident: Incident) -> Incident:
        """The incident of machine `at`, with its names and its reason."""
        machine, index = self.machines[at], incident.columns[0]
        span = incident.places
        values, usual = machine.evidence.values[span, index], machine.band(index)[:, span]
        breaks_relation = False
        if incident.kind != GAP:
            evidence = machine.evidence
            peak = evidence.faults(span).max(axis=1).argmax()
            breaks_relation = bool(evidence.breaks_relation[span][peak, index])
            all_ratios = evidence.stuck[span] if incident.kind == STUCK else evidence.faults(span)
            ratios = all_ratios[:, index]
            is_odd = (ratios >= min(CONTROL_LIMIT, ratios.max())) & ~np.isnan(values)
            values, usual = values[is_odd], usual[:, is_odd]
        names = [self.columns[column].name for column in incident.columns]
        text = IncidentText(
            incident,
            names,
            len(incident.columns) == len(self.columns),
            values,
            usual,
            float(machine.floors[index]),
            float(self.intervals[at]),
            self.log.clock.is_time,
            machine.meter_interval(index),
            breaks_relation,
        )
        name = self.log.machines[at]
        return replace(
            incident, machine=at, machine_name=name, column_name=names[0], reason=str(text)
        )

    @cached_property
    def intervals(self) -> np.ndarray:
        """Each machine's usual time between two readings; unknown for one that is absent."""
        return np.array([m.series.interval if len(m.series) else np.nan for m in self.machines])

    @cached_property
    def _places(self) -> np.ndarray:
        """Each table row's position in the log; −1 for a row without a time."""
        places = np.full(len(self.scores), -1)
        places[self.log.rows] = np.arange(len(self.log.rows))
        return places

    def reasons(self, rows: np.ndarray) -> list[list[Reason]]:
        """For rows of the table: the oddest column, and any other that is past its limit."""
        return [self._reasons(row) for row in rows.tolist()]

    def _reasons(self, row: int) -> list[Reason]:
        if np.isnan(self.scores[row]):
            return []
        at = int(self.log.bounds.searchsorted(self._places[row], "right")) - 1
        machine, place = self.machines[at], int(self._places[row] - self.log.bounds[at])
        evidence = machine.evidence
        ratios = np.array(
            [part[place] for part in (evidence.departure, evidence.stuck, evidence.gap)]
        )
        highest = ratios.max(axis=0)
        chosen = np.argsort(-highest, kind="stable")[: max(int((highest > CONTROL_LIMIT).sum()), 1)]
        found = []
        for index in chosen.tolist():
            value, (low, high) = float(evidence.values[place, index]), machine.band(index)[:, place]
            word = (None, REPEATING, AFTER_GAP)[ratios[:, index].argmax()]
            ends, middle = None, None
            if word is None and not np.isnan(value):
                shown = np.maximum([low, (low + high) / 2, high], machine.floors[index]).tolist()
                middle, ends = shown[1], rounded_outwards(shown[0], shown[2])
                word = (HIGH if value > middle else LOW) if highest[index] > CONTROL_LIMIT else None
                # A slight shift shows only in the mean of many readings.
                ends, middle = (None, None) if ends[0] <= value <= ends[1] else (ends, middle)
            variable = self.columns[index]
            found.append(
                Reason(
                    variable.name,
                    None if np.isnan(value) else value,
                    middle,
                    ends,
                    word,
                    float(highest[index] / (highest[chosen].sum() or 1)),
                    Basis.RISE if machine.meter_interval(index) else Basis.TIME_CONTEXT,
                    surprise=float(highest[index]),
                    variable=variable,
                )
            )
        return found

    @property
    def checked_rows(self) -> int:
        """The number of rows in which a reading was judged."""
        return sum(int((~np.isnan(m.evidence.values)).any(axis=1).sum()) for m in self.machines)

    @cached_property
    def omissions(self) -> LogOmissions:
        names = [variable.name for variable in self.columns]
        silent, unlearnt, late = list[Sensor](), list[Sensor](), list[Sensor]()
        missing = np.zeros(len(names), int)
        for name, machine in zip(self.log.machines, self.machines, strict=True):
            blanks = np.isnan(machine.series.values).sum(axis=0)
            is_empty = blanks == len(machine.series)
            is_unlearnt = np.array([column is None for column in machine.baseline.columns])
            waiting = [
                s.column for s in machine.silences if s.is_before_first and s.ratio > CONTROL_LIMIT
            ]
            silent += _sensors(name, names, is_empty)
            unlearnt += _sensors(name, names, is_unlearnt & ~is_empty)
            late += _sensors(name, names, np.isin(np.arange(len(names)), waiting) & ~is_empty)
            missing += blanks * ~is_empty
        return LogOmissions(
            untimed=len(self.scores) - len(self.log.rows),
            columns=self.unused,
            silent=tuple(silent),
            unlearnt=tuple(unlearnt),
            late=tuple(late),
            unreadable=_counts(names, self.unreadable),
            blank=_counts(names, (missing - self.unreadable).tolist()),
        )

    def notes(self) -> list[str]:
        """Remarks on how the machines were checked. What was left out is in `omissions`."""
        notes, named = [], list(zip(self.log.machines, self.machines, strict=True))
        if new := [name for name, machine in named if machine.is_new]:
            notes.append(
                "Not in the model, and so judged by their own readings: "
                f"{short_list(new, MOST_NAMED)}."
            )
        if changes := sorted({hour for m in self.machines for hour in m.clock_changes}):
            notes.append(
                "The hour that is missing or repeated at these times is taken for a change to or "
                f"from summer time: {', '.join(map(self.log.clock.text, changes))}."
            )
        return notes


def _sensors(machine: str, columns: Sequence[str], chosen: np.ndarray) -> list[Sensor]:
    """The machine's `chosen` columns or, if all are chosen, the machine as a whole."""
    if machine and chosen.all():
        return [(machine, "")]
    return [(machine, columns[at]) for at in np.flatnonzero(chosen)]


def _counts(columns: Sequence[str], counts: Sequence[int]) -> dict[str, int]:
    return {name: count for name, count in zip(columns, counts, strict=True) if count > 0}
