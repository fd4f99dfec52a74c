"""A reading in its time. Unlike the other scorers, this one is given whole logs."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table, Variable

from ...columns.digests import digest
from ...columns.log import Clock, Log
from ...columns.numbers import Numbers
from ...columns.prepared import Prepared
from ...columns.reading import canonical, fetch
from ...estimators.log.series import Series
from ...estimators.log.watch import Evidence, Watch
from ...estimators.progress import portion
from ..inspection import Inspection
from ..reasons import Reason
from ..trace import Trace, Traced
from .base import Explainer, Scorer

# Far enough for any incident, and near enough for sums of squares.
LARGEST_READING = 1e100


@dataclass(frozen=True)
class LogReader:
    # One column, a date and a time of day, or none for the order of the rows.
    time: tuple[Variable, ...]
    # Of day and month.
    order: str | None
    by: tuple[Variable, ...]
    readings: tuple[Numbers, ...]

    def read(self, table: Table, clock: Clock | None = None) -> tuple[Log, dict[str, Series]]:
        """With each machine's readings. Pass the table's `clock` to save reading it again."""
        columns = fetch(table, [encoder.variable for encoder in self.readings])
        values = [
            np.clip(encoder.read(column), -LARGEST_READING, LARGEST_READING)
            for encoder, column in zip(self.readings, columns, strict=True)
        ]
        log = Log.of(table, clock or Clock.of(table, self.time, self.order), self.by, values)
        whole = Series(log.times, log.clock.local(log.times), np.array(values)[:, log.rows].T)
        return log, {name: whole[log.span(at)] for at, name in enumerate(log.machines)}


def machine_key(salt: str, name: str) -> str:
    """A machine's name serves only to group rows, so a model does not hold it."""
    return digest(salt, canonical(name))


@dataclass(frozen=True)
class LogScorer(Scorer):
    """A score is a ratio to a fence, so incidents begin at 1."""

    reader: LogReader
    salt: str
    watches: dict[str, Watch]
    # The machine's key, the start and the end of each stretch that the user calls normal.
    excused: tuple[tuple[str, float, float], ...]

    @property
    def reads_neighbours(self) -> bool:
        return True

    def trace(self, table: Table, read: tuple[Log, dict[str, Series]] | None = None) -> Trace:
        """A machine that training did not see is judged by its own readings."""
        log, machines = read or self.reader.read(table)
        parts = []
        for at, (name, series) in enumerate(machines.items()):
            key = machine_key(self.salt, name)
            with portion(*(log.bounds[at : at + 2] / len(log.rows))):
                with portion(0, 0):
                    watch = self.watches.get(key) or Watch.fitted(series)
                evidence = self._without_excused(watch.evidence(series), series, key)
            parts.append(Traced(series, watch, evidence, key not in self.watches))
        variables = tuple(encoder.variable for encoder in self.reader.readings)
        return Trace(log, variables, tuple(var.name for var in self.reader.by), parts)

    def _without_excused(self, evidence: Evidence, series: Series, key: str) -> Evidence:
        for machine, start, end in self.excused:
            if machine == key:
                span = slice(
                    series.times.searchsorted(start), series.times.searchsorted(end, "right")
                )
                for ratios in (evidence.departure, evidence.stuck, evidence.gap):
                    ratios[span] = 0
        return evidence

    def score(self, prepared: Prepared, before: np.ndarray) -> np.ndarray:
        return before + self.trace(prepared.table).scores[prepared.rows]

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        return self.trace(inspection.table).reasons(rows)
