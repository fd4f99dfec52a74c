"""The columns by which a table is read as a log, and the axis of time that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from Orange.data import Table, Variable

from ...columns.parsing.dates import Dates
from ...columns.parsing.zones import utc_offset
from ..log import Log
from ..summary import columns_text
from ..wording import period_text
from .request import Stretch


@dataclass(frozen=True)
class LogColumns:
    """A log, with the names of the columns of its time and its machines."""

    log: Log
    time: list[str]
    by: list[str]
    # Each machine's sampling interval.
    intervals: np.ndarray
    is_order_in_doubt: bool
    # The columns that are checked against baselines, and whether the rows are counted too.
    readings: list[str] = field(default_factory=list)
    has_events: bool = False

    def __str__(self) -> str:
        return columns_text(self.log, self.time, self.by, self.interval, self.has_events)

    @cached_property
    def interval(self) -> float:
        """The sampling interval of most machines."""
        return float(np.nanmedian(self.intervals))

    def period(self, instant: float) -> str | None:
        """The month, quarter or year of a time, if the log's figures stand for those."""
        clock = self.log.clock
        if not (clock.is_time and clock.variable and clock.variable.have_date) or self.has_events:
            return None
        return period_text(float(self.on_axis(np.array([instant]))[0]), self.interval)

    def time_text(self, instant: float) -> str:
        return self.period(instant) or self.log.clock.text(instant)

    def on_axis(self, times: np.ndarray) -> np.ndarray:
        """The local times, since the plot's axis has no time zone of its own."""
        return times + utc_offset(self.log.clock.variable, times)

    def axis(self, machine: int) -> np.ndarray:
        """A machine's places on the axis, which stands still in the hour that autumn repeats."""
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
        """The stretch between two places on the axis, widened to readings or the log's ends."""
        times = self.extent(machine)
        axis = np.maximum.accumulate(self.on_axis(times))
        first = max(int(axis.searchsorted(low, "right")) - 1, 0)
        last = min(int(axis.searchsorted(high)), len(axis) - 1)
        return self.log.machines[machine], float(times[min(first, last)]), float(times[last])


def is_order_in_doubt(table: Table, time: Sequence[Variable]) -> bool:
    """Whether the dates may have the day or the month first."""
    written = (var for var in time[:1] if not var.is_continuous)
    return any(len(Dates.of(var, table.get_column(var)).possible_orders()) > 1 for var in written)
