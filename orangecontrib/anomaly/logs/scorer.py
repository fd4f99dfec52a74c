"""Reads a table as a log, and scores it. Unlike other scorers, this one needs whole logs."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from Orange.data import ContinuousVariable, Table, Variable

from ..columns.added import users_variables
from ..columns.digests import CONCEALED, digest, stands_for
from ..columns.encoding.encoder import Encoder
from ..columns.encoding.prepared import PreparedRows
from ..columns.lookup import fetch, find, sources
from ..columns.parsing.canonical import canonical
from ..columns.roles.stray_words import read_readings
from ..estimators.progress import progress_range
from ..model.inspection import Inspection
from ..model.reasons import Reason
from ..model.scorers.base import Explainer, Scorer
from .chart import ControlChart
from .estimators.assumptions import Assumptions
from .estimators.baseline import MachineBaseline
from .estimators.clock_changes import ElapsedSeries
from .estimators.events import CountBaseline, counted
from .estimators.series import Series
from .estimators.silences import silences
from .log import Clock, Log
from .machine_chart import MachineChart

# Far enough for any incident, and near enough for sums of squares.
LARGEST_READING = 1e100


@dataclass(frozen=True)
class LogReadings:
    """A table as a log's model reads it."""

    log: Log
    machines: dict[str, Series]
    # For each column of readings, the cells that hold something other than a number.
    unreadable: list[int]
    # The table's other columns.
    unused: tuple[str, ...]


@dataclass(frozen=True)
class LogReader:
    """Which columns hold a log's time, machines and readings, and how they are read."""

    # One column, a date and a time of day, or none for the order of the rows.
    time: tuple[Variable, ...]
    # The order of day and month, if the dates need one.
    order: str | None
    by: tuple[Variable, ...]
    readings: tuple[Encoder, ...]
    # Whether a log without a zone may skip and repeat an hour. If not, times are taken as written.
    follows_summer_time: bool = False

    def read(self, table: Table, clock: Clock | None = None) -> LogReadings:
        """Pass the table's `clock` to save reading it again."""
        variables, values, unreadable = [encoder.variable for encoder in self.readings], [], []
        for encoder, column in zip(self.readings, fetch(table, variables), strict=True):
            numbers, is_stray = read_readings(column, encoder.mark)
            shown = column[0] if column[0].is_continuous else ContinuousVariable(column[0].name)
            values.append(encoder.read((shown, numbers)).clip(-LARGEST_READING, LARGEST_READING))
            unreadable.append(is_stray)
        log = Log.of(table, clock or Clock.of(table, self.time, self.order), self.by, values)
        by_column = np.reshape(values, (len(values), len(table)))
        whole = Series(log.times, log.clock.local(log.times), by_column[:, log.rows].T)
        read = (v for var in (*self.time, *self.by, *variables) for v in (var, *sources(var)))
        used = {found.name for var in read if (found := find(table.domain, var.name))}
        return LogReadings(
            log,
            {name: whole[log.span(at)] for at, name in enumerate(log.machines)},
            [int(is_stray[log.rows].sum()) for is_stray in unreadable],
            tuple(var.name for var in users_variables(table) if var.name not in used),
        )

    def in_elapsed_time(self, series: Series, clock: Clock) -> ElapsedSeries:
        """The series with the changes to and from summer time undone."""
        is_local = self.follows_summer_time and clock.lacks_zone
        return ElapsedSeries.of(series) if is_local else ElapsedSeries.unchanged(series)


def log_ends(log: Log, machine: int) -> Series:
    """The first and the last time at which a machine could have had a reading."""
    ends = log.ends(machine)
    return Series(ends, log.clock.local(ends), ends)


def machine_key(salt: str, name: str) -> str:
    """A machine's name serves only to group rows, so a model does not hold it.

    A name that comes concealed from a workflow is its own key.
    """
    return name if CONCEALED.fullmatch(name) else digest(salt, canonical(name))


@dataclass(frozen=True)
class LogScorer(Scorer):
    """Scores a reading by its highest ratio to a control limit, so incidents begin at 1."""

    reader: LogReader
    salt: str
    # By `machine_key`.
    baselines: dict[str, MachineBaseline]
    # The machine's key, the start and the end of each stretch that the user calls normal.
    normal_stretches: tuple[tuple[str, float, float], ...]
    # For the machines that training did not see.
    assumptions: Assumptions = field(default_factory=Assumptions)
    # The user's low and high limit for each column of readings, or empty.
    limits: tuple[tuple[float, float], ...] = ()
    # By `machine_key`. Empty unless the rows are events.
    counts: dict[str, CountBaseline] = field(default_factory=dict)

    @property
    def reads_neighbours(self) -> bool:
        return True

    def trace(
        self, table: Table, read: LogReadings | None = None, names: Iterable[str] = ()
    ) -> ControlChart:
        """Checks a log. A machine that training did not see gets a baseline from its own readings.

        A machine that the table lacks has a gap, under its own name if that is among `names`.
        """
        read = read or self.reader.read(table)
        keys = {name: machine_key(self.salt, name) for name in read.machines}
        absent = self._absent(table, set(keys.values()), names) if keys else {}
        log, parts = read.log.with_absent([*absent]), []
        nothing = Series(np.empty(0), np.empty(0), np.empty((0, len(self.reader.readings))))
        for at, (name, key) in enumerate([*keys.items(), *absent.items()]):
            with progress_range(*(log.bounds[at : at + 2] / len(log.rows))):
                parts.append(self._machine_chart(log, at, key, read.machines.get(name, nothing)))
        variables = tuple(encoder.variable for encoder in self.reader.readings)
        by = tuple(var.name for var in self.reader.by)
        return ControlChart(log, variables, by, parts, read.unreadable, read.unused)

    def _absent(self, table: Table, present: set[str], names: Iterable[str]) -> dict[str, str]:
        """The keys of the model's machines that the table lacks, by the name to show."""
        if present >= set(self.baselines):
            return {}
        variables = [*self.reader.by, *(find(table.domain, var.name) for var in self.reader.by)]
        # A filtered table still lists the categories that it has lost.
        listed = (value for var in variables if var and var.is_discrete for value in var.values)
        name_of = {machine_key(self.salt, name): name for name in (*listed, *names)}
        return {
            name_of.get(key, f"(machine {number} of the model)"): key
            for number, key in enumerate(self.baselines, 1)
            if key not in present
        }

    def _machine_chart(self, log: Log, machine: int, key: str, series: Series) -> MachineChart:
        elapsed = self.reader.in_elapsed_time(series, log.clock)
        with progress_range(0, 0):
            baseline = self.baselines.get(key) or MachineBaseline.fitted(
                elapsed.series, False, self.assumptions
            )
        evidence = baseline.evidence(elapsed.series)
        if elapsed.changes:
            evidence = evidence.reordered(np.argsort(elapsed.order))
        # An absent machine is marked as normal under the name that it is shown with.
        keys = key, machine_key(self.salt, log.machines[machine])
        name = canonical(log.machines[machine])
        normal_stretches = [
            (start, end)
            for marked, start, end in self.normal_stretches
            if marked in keys or stands_for(marked, name)
        ]
        ends = log_ends(log, machine)
        return MachineChart(
            series,
            baseline,
            evidence,
            silences(baseline, series, ends, normal_stretches),
            key not in self.baselines,
            elapsed.changes,
            self._counts_chart(key, series, ends) if self.counts else None,
            self.limits,
        ).excusing(normal_stretches)

    def _counts_chart(self, key: str, series: Series, ends: Series) -> MachineChart | None:
        with progress_range(0, 0):
            normal = self.counts.get(key) or CountBaseline.fitted(series, ends, self.assumptions)
            if normal is None:
                return None
            counts = counted(series, ends, normal.period)
            evidence = normal.evidence(counts)
        return MachineChart(
            counts, normal.baseline, evidence, [], key not in self.counts, (), period=normal.period
        )

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        return before + self.trace(prepared.table).scores[prepared.rows]

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        return self.trace(inspection.table).reasons(rows)
