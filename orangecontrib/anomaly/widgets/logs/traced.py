"""What Incident Timeline asks for, and what it gets to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from Orange.data import ContinuousVariable, Table, Variable

from ...columns import added
from ...columns.parsing.dates import Dates
from ...columns.parsing.zones import utc_offset
from ...columns.reading import find
from ...estimators.checks import DataError
from ...logs.log import Log
from ...logs.omissions import LogOmissions
from .thinning import Curve

MOST_PLOTTED = 4
# A machine, a start and an end.
Stretch = tuple[str, float, float]


@dataclass(frozen=True)
class Request:
    model: object
    known_normal: Table | None
    # Names of columns, or None to guess. An empty `time` is the row order.
    score: str | None
    time: list[str] | None
    by: list[str] | None
    readings: list[str] | None
    plotted: list[str]
    # Of day and month, if the user chose one.
    order: str | None
    # Multiplies the threshold of a log's model.
    strictness: float
    normal_stretches: list[Stretch]
    # For merging flags: in `unit` seconds, or in the rows or plain numbers of a log without times.
    gap: float | None
    shortest: float
    unit: float
    keeps_row_order: bool


class Drawing(Protocol):
    def __call__(self, machine: int, incident: int | None) -> list[Curve]:
        """The machine's curves, among them the one that the incident is about."""


@dataclass(frozen=True)
class LogColumns:
    """How a table is read as a log."""

    log: Log
    time: list[str]
    by: list[str]
    paces: np.ndarray
    is_order_in_doubt: bool

    def on_axis(self, times: np.ndarray) -> np.ndarray:
        """The axis has no time zone of its own."""
        return times + utc_offset(self.log.clock.variable, times)

    def axis(self, machine: int) -> np.ndarray:
        """It stands still through the hour that the end of summer time repeats."""
        if machine not in self._axes:
            times = self.log.times[self.log.span(machine)]
            self._axes[machine] = np.maximum.accumulate(self.on_axis(times))
        return self._axes[machine]

    @cached_property
    def _axes(self) -> dict[int, np.ndarray]:
        return {}

    def extent(self, machine: int) -> np.ndarray:
        """The machine's times, and the log's ends where those lie beyond them."""
        times, (first, last) = self.log.times[self.log.span(machine)], self.log.ends(machine)
        before, after = first < times.min(initial=np.inf), last > times.max(initial=-np.inf)
        return np.r_[[first] * int(before), times, [last] * int(after)]

    def stretch(self, machine: int, low: float, high: float) -> Stretch:
        """Between two places on the axis, widened to whole readings or to the log's ends."""
        times = self.extent(machine)
        axis = np.maximum.accumulate(self.on_axis(times))
        first = max(int(axis.searchsorted(low, "right")) - 1, 0)
        last = min(int(axis.searchsorted(high)), len(axis) - 1)
        return self.log.machines[machine], float(times[min(first, last)]), float(times[last])


@dataclass(frozen=True)
class Traced:
    # The work that the sensitivity, the gap and the plotted columns do not undo.
    basis: Any
    layout: LogColumns
    # Whether a log's model judged the readings; otherwise flags were merged.
    is_judged: bool
    scored: Table
    incidents: Table
    # For each incident, its place among the log's machines.
    machines: np.ndarray
    curves: Drawing
    omissions: LogOmissions

    @cached_property
    def spans(self) -> np.ndarray:
        return np.column_stack([self.incidents.get_column(name) for name in ("Start", "End")])

    def stretch(self, incident: int) -> Stretch:
        start, end = self.spans[incident].tolist()
        return self.layout.log.machines[self.machines[incident]], start, end

    def rows(self, incident: int) -> np.ndarray:
        """All the table's rows from its start to its end, flagged or not."""
        return self.layout.log.rows_between(self.machines[incident], *self.spans[incident])

    def annotated(self) -> Table:
        """A row in two incidents gets the rank of the worse."""
        ranks = np.full(len(self.scored), np.nan)
        for incident in reversed(range(len(self.incidents))):
            ranks[self.rows(incident)] = incident + 1
        return _with_ranks(self.scored, ranks)

    def selected(self, incidents: Sequence[int]) -> Table:
        parts = [self.rows(incident) for incident in incidents]
        ranks = np.repeat(np.add(incidents, 1), [len(part) for part in parts])
        rows = np.concatenate(parts)
        firsts = np.sort(np.unique(rows, return_index=True)[1])
        return _with_ranks(self.scored[rows[firsts]], ranks[firsts])


def _with_ranks(table: Table, ranks: np.ndarray) -> Table:
    variable = added.marked(ContinuousVariable(added.INCIDENT, number_of_decimals=0))
    return added.with_columns(table, [(variable, ranks)])


def named_columns(table: Table, names: Sequence[str]) -> list[Variable]:
    for name in names:
        if find(table.domain, name) is None:
            raise DataError(f"The data has no column '{name}'. Pick another on the left.")
    return [find(table.domain, name) for name in names]


def is_order_in_doubt(table: Table, time: Sequence[Variable]) -> bool:
    """Whether the dates may have the day or the month first."""
    written = (var for var in time[:1] if not var.is_continuous)
    return any(len(Dates.of(var, table.get_column(var)).possible_orders()) > 1 for var in written)


def plotted_notes(request: Request) -> list[str]:
    note = f"The first {MOST_PLOTTED} of the ticked columns are plotted."
    return [note] * (len(request.plotted) > MOST_PLOTTED)


def plain_curve(table: Table, variable: Variable, layout: LogColumns, machine: int) -> Curve:
    rows = layout.log.rows[layout.log.span(machine)]
    values = table.get_column(variable)[rows].astype(float)
    return Curve.of(variable.name, layout.axis(machine), values)
