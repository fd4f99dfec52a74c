"""A log checked against its baselines: scores, expected bands, reasons and incidents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.data import ContinuousVariable, Variable

from ..columns.encoding.comparison import HIGH, LOW
from ..columns.formatting.wording import rounded_outwards
from ..estimators.progress import progress_range
from ..model.reasons import AFTER_GAP, REPEATING, Basis, Reason
from .estimators.control_limits import LIMIT_FACTOR
from .estimators.incident import Incident
from .incident_text import Pace, described
from .log import Log
from .machine_chart import CONTROL_LIMIT, MachineChart
from .omissions import MOST_NAMED, LogOmissions, Sensor
from .wording import short_list

# What the counts of a log of events are called, as if they were a column.
COUNTED = "The number of rows"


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
            scores[self.log.rows[self.log.span(at)]] = machine.scores
        return scores

    def incidents(self, threshold: float) -> list[Incident]:
        """The incidents of all machines at this threshold, the greatest weight first."""
        found = []
        for at, machine in enumerate(self.machines):
            with progress_range(at / len(self.machines), (at + 1) / len(self.machines)):
                listed = machine.incidents(threshold)
                found += [self._described(at, incident, threshold) for incident in listed]
        return sorted(found, key=lambda one: (-one.weight, one.start, one.machine_name))

    def _described(self, at: int, incident: Incident, threshold: float) -> Incident:
        """The incident of machine `at`, with its names, its duration and its reason."""
        machine = self.machines[at]
        if incident.is_counted and machine.counts:
            machine = machine.counts
        columns = [COUNTED] if incident.is_counted else [var.name for var in self.columns]
        pace = Pace(machine.period or float(self.intervals[at]), self.log.clock.is_time)
        found = described(incident, machine, columns, pace, threshold)
        return replace(found, machine=at, machine_name=self.log.machines[at])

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
        cells = [(machine, place, index, var) for index, var in enumerate(self.columns)]
        if machine.counts and (period := int(machine.periods[place])) >= 0:
            cells.append((machine.counts, period, 0, ContinuousVariable(COUNTED, 0)))
        ratios = np.array([_ratios(*cell[:3]).max() for cell in cells])
        chosen = np.argsort(-ratios, kind="stable")[: max(int((ratios > CONTROL_LIMIT).sum()), 1)]
        total = ratios[chosen].sum() or 1
        return [_reason(float(ratios[one] / total), *cells[one]) for one in chosen.tolist()]

    @property
    def checked_rows(self) -> int:
        """The number of rows in which a reading was judged."""
        return sum(int(m.is_checked.sum()) for m in self.machines)

    @cached_property
    def omissions(self) -> LogOmissions:
        names = [variable.name for variable in self.columns]
        silent, unlearnt, late = list[Sensor](), list[Sensor](), list[Sensor]()
        missing = np.zeros(len(names), int)
        for name, machine in zip(self.log.machines, self.machines, strict=True):
            blanks = np.isnan(machine.series.values).sum(axis=0)
            is_empty = blanks == len(machine.series)
            is_unlearnt = np.array([column is None for column in machine.baseline.columns], bool)
            waiting = [
                s.column for s in machine.silences if s.is_before_first and s.ratio > CONTROL_LIMIT
            ]
            silent += _sensors(name, names, is_empty)
            unlearnt += _sensors(name, names, is_unlearnt & ~is_empty)
            late += _sensors(name, names, np.isin(np.arange(len(names)), waiting) & ~is_empty)
            if not names and not machine.counts:
                unlearnt.append((name, ""))
            missing += blanks * ~is_empty
        return LogOmissions(
            untimed=len(self.scores) - len(self.log.rows),
            columns=self.unused,
            silent=tuple(silent),
            unlearnt=tuple(unlearnt),
            late=tuple(late),
            unreadable=_counts(names, self.unreadable),
            blank=_counts(names, (missing - np.array(self.unreadable, int)).tolist()),
        )

    def notes(self) -> list[str]:
        """Remarks on how the machines were checked. What was left out is in `omissions`."""
        notes, named = [], list(zip(self.log.machines, self.machines, strict=True))
        if new := [name for name, machine in named if machine.is_new]:
            notes.append(
                "Not in the model, and so judged by their own readings: "
                f"{short_list(new, MOST_NAMED)}."
            )
        charts = [one for m in self.machines for one in (m, m.counts) if one]
        if any(c and c.has_too_few_years for one in charts for c in one.baseline.columns):
            notes.append(
                "There are too few years to learn the seasons from, so a busy season or a holiday "
                "may be listed as an incident. That takes three years, or two if the rhythm is "
                "set to yearly."
            )
        if changes := sorted({hour for m in self.machines for hour in m.clock_changes}):
            notes.append(
                "The hour that is missing or repeated at these times is taken for a change to or "
                f"from summer time: {', '.join(map(self.log.clock.text, changes))}."
            )
        return notes


def _ratios(machine: MachineChart, place: int, index: int) -> np.ndarray:
    """A reading's departure, its flat line, and the gap before it."""
    evidence, at = machine.evidence, (place, index)
    departure = max(evidence.departure[at], LIMIT_FACTOR * machine.is_beyond[at])
    return np.array([departure, evidence.stuck[at], evidence.gap[at]])


def _reason(
    share: float, machine: MachineChart, place: int, index: int, variable: Variable
) -> Reason:
    ratios, is_rise = _ratios(machine, place, index), bool(machine.meter_interval(index))
    value, (low, high) = float(machine.evidence.values[place, index]), machine.band(index)[:, place]
    word, ends, middle = (None, REPEATING, AFTER_GAP)[ratios.argmax()], None, None
    if machine.is_beyond[place, index]:
        value, is_rise = float(machine.series.values[place, index]), False
        word = HIGH if value > machine.limits[index][1] else LOW
    elif word is None and not np.isnan(value):
        shown = np.maximum([low, (low + high) / 2, high], machine.floors[index]).tolist()
        middle, ends = shown[1], rounded_outwards(shown[0], shown[2])
        word = (HIGH if value > middle else LOW) if ratios.max() > CONTROL_LIMIT else None
        # A slight shift shows only in the mean of many readings.
        ends, middle = (None, None) if ends[0] <= value <= ends[1] else (ends, middle)
    return Reason(
        variable.name,
        None if np.isnan(value) else value,
        middle,
        ends,
        word,
        share,
        Basis.RISE if is_rise else Basis.TIME_CONTEXT,
        surprise=float(ratios.max()),
        variable=variable,
    )


def _sensors(machine: str, columns: Sequence[str], chosen: np.ndarray) -> list[Sensor]:
    """The machine's `chosen` columns or, if all are chosen, the machine as a whole."""
    if machine and len(chosen) and chosen.all():
        return [(machine, "")]
    return [(machine, columns[at]) for at in np.flatnonzero(chosen)]


def _counts(columns: Sequence[str], counts: Sequence[int]) -> dict[str, int]:
    return {name: count for name, count in zip(columns, counts, strict=True) if count > 0}
