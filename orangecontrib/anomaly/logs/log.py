"""A table as a log: its rows by machine, and then by time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, timedelta, timezone
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, Table, TimeVariable, Variable

from ..columns.encoding.categories import Categories, level_codes
from ..columns.formatting.cell_text import EPOCH
from ..columns.formatting.wording import quoted
from ..columns.lookup import fetch
from ..columns.parsing.date_spellings import DAY
from ..columns.parsing.dates import Dates
from ..columns.parsing.texts import Column
from ..columns.parsing.zones import utc_offset, zone_of, zoned
from ..columns.roles.date_columns import counts_seconds, holds_dates
from ..columns.roles.stray_words import has_stray_words, read_readings
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint

MOST_MACHINES = 1_000
# Up to the year 5000.
LARGEST_TIME = 1e11
# The start of the year 2.
SMALLEST_TIME = -6.21e10
# At most this share of the rows, at either end, may have a mistyped date.
MOST_MISDATED = 0.01
BLANK = "(blank)"


@dataclass(frozen=True)
class Clock:
    """The time of each row of a table, and how to show it."""

    # The variable that formats the times. None if the order of the rows stands for time.
    variable: Variable | None
    instants: np.ndarray
    # The order of day and month, if the dates needed one.
    order: str | None = None
    # What is doubtful or unreadable.
    cautions: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, variables: Sequence[Variable], order: str | None = None) -> Self:
        """From one column, a date and a time of day, or none. `order` is the user's choice."""
        if not variables:
            return cls(None, np.arange(len(table)) + 1.0)
        first, *others = (cls._of_column(column, order) for column in fetch(table, variables))
        if not others:
            return first
        assert first.variable is not None
        variable = TimeVariable(first.variable.name, have_date=True, have_time=True)
        instants = first.instants + others[0].instants % DAY
        return cls(variable, instants, first.order, first.cautions + others[0].cautions)

    @classmethod
    def _of_column(cls, column: Column, chosen_order: str | None) -> Self:
        variable, values = column
        if variable.is_time:
            return cls(variable, _believable(values, LARGEST_TIME))
        if has_stray_words(variable, values):
            variable, values = ContinuousVariable(variable.name), read_readings(column)[0]
        if variable.is_continuous and not holds_dates(variable, values):
            if not counts_seconds(variable, values):
                return cls(variable, _believable(values, 1e30))
            shown = TimeVariable(variable.name, have_date=True, have_time=True)
            in_milliseconds = np.nanmedian(values) > LARGEST_TIME
            return cls(shown, _believable(values / (1000 if in_milliseconds else 1), LARGEST_TIME))
        dates = Dates.of(variable, values)
        order = chosen_order or dates.likeliest_order()
        dates.refuse_unless_few(order)
        instants, parsed = dates.instants(order), dates.parsed
        have_date = bool(np.nan_to_num(parsed.days).any())
        have_time = bool(np.nan_to_num(parsed.seconds_of_day).any()) or not have_date
        shown = TimeVariable(variable.name, have_date=have_date, have_time=have_time)
        shown = zoned(shown, zone_of(instants, dates.by_row(parsed.offsets)))
        cautions = tuple(dates.cautions(chosen_order, "on the left"))
        return cls(shown, _believable(instants, LARGEST_TIME), order, cautions)

    @property
    def is_time(self) -> bool:
        return self.variable is not None and self.variable.is_time

    @property
    def lacks_zone(self) -> bool:
        """Orange takes times without a zone for UTC, and so cannot tell the two apart."""
        return self.variable is not None and self.is_time and self.variable.timezone == UTC

    def text(self, instant: float) -> str:
        """As Orange shows it. Its own `str_val` fails on Windows after the year 3000."""
        shown = self.variable
        if shown is None or not (shown.is_time and (shown.have_date or shown.have_time)):
            return f"{instant:.15g}"
        if not SMALLEST_TIME < instant < LARGEST_TIME:
            return "?"
        zone = timezone(timedelta(seconds=float(utc_offset(shown, instant))))
        moment = (EPOCH + timedelta(seconds=instant)).astimezone(zone)
        offset = f"{moment:%z}" * bool(moment.utcoffset())
        parts = str(moment.date()) * shown.have_date, f"{moment.time()}{offset}" * shown.have_time
        return " ".join(filter(None, parts))

    def local(self, instants: np.ndarray) -> np.ndarray:
        """The local times, as written in the file; NaN where the times are plain numbers."""
        if not self.is_time:
            return np.full(len(instants), np.nan)
        return instants + utc_offset(self.variable, instants)

    def column(self, name: str) -> Variable:
        """A new variable that shows times as this clock does."""
        if self.variable is None:
            return ContinuousVariable(name, number_of_decimals=0)
        copy = self.variable.copy(name=name, compute_value=None)
        return zoned(copy, self.variable.timezone) if copy.is_time else copy


def _believable(values: np.ndarray, limit: float) -> np.ndarray:
    return np.where(np.abs(values := values.astype(float)) < limit, values, np.nan)


def machines_of(table: Table, variables: Sequence[Variable]) -> tuple[list[str], np.ndarray]:
    """The machines' names, and each row's place among them."""
    names, codes = [""], np.zeros(len(table), int)
    for at, column in enumerate(fetch(table, variables)):
        _check_count(len(pd.unique(column[1])), variables)
        values = Categories.fitted(column[0], [column], identity=False)
        parts = [*values.spellings, BLANK]
        places = np.nan_to_num(level_codes(values.levels, column), nan=len(values.levels))
        pairs, codes = np.unique(codes * len(parts) + places.astype(int), return_inverse=True)
        _check_count(len(pairs), variables)
        names = [
            f"{names[pair // len(parts)]}{', ' * bool(at)}{parts[pair % len(parts)]}"
            for pair in pairs.tolist()
        ]
    return names, codes


def _check_count(count: int, variables: Sequence[Variable]) -> None:
    if count > MOST_MACHINES:
        raise DataError(
            f"{quoted(var.name for var in variables)} has {count:,} values, and the limit for "
            f"splitting is {MOST_MACHINES:,}. Pick a column of machines or sites."
        )


@dataclass(frozen=True)
class Log:
    """A table's rows, sorted by machine and then by time. Rows without a time are left out."""

    clock: Clock
    rows: np.ndarray
    times: np.ndarray
    # Each machine's name, and where it begins among `rows`; the last bound is their number.
    machines: list[str]
    bounds: np.ndarray

    @classmethod
    def of(
        cls, table: Table, clock: Clock, by: Sequence[Variable], ties: Sequence[np.ndarray] = ()
    ) -> Self:
        """Rows with the same time go by the values in `ties`, so the table's order has no say."""
        names, codes = machines_of(table, by)
        rows = np.flatnonzero(~np.isnan(clock.instants))
        if not len(rows) and len(table):
            assert clock.variable is not None
            raise DataError(f"No row has a time in '{clock.variable.name}'. Pick another column.")
        checkpoint()
        rows = rows[np.lexsort((clock.instants[rows], codes[rows]))]
        if ties and not np.diff(clock.instants[rows]).all():
            keys = (*ties, clock.instants, codes)
            rows = rows[np.lexsort([key[rows] for key in keys])]
        present, starts = np.unique(codes[rows], return_index=True)
        machines, bounds = [names[code] for code in present], np.r_[starts, len(rows)]
        return cls(clock, rows, clock.instants[rows], machines, bounds)

    def with_absent(self, machines: Sequence[str]) -> Self:
        """The log with these machines added, which have no rows."""
        bounds = np.r_[self.bounds, np.full(len(machines), len(self.rows))]
        return replace(self, machines=[*self.machines, *machines], bounds=bounds)

    def ends(self, machine: int) -> np.ndarray:
        """The first and the last time at which this machine could have had a reading."""
        own = self.times[self.span(machine)]
        return own[[0, -1]] if len(own) and self._is_stacked else self._ends

    @cached_property
    def _ends(self) -> np.ndarray:
        """The log's first and last time. A mistyped year must not make it last for decades."""
        low, high = np.quantile(self.times, [MOST_MISDATED, 1 - MOST_MISDATED], method="nearest")
        usual = self.times[(self.times >= 2 * low - high) & (self.times <= 2 * high - low)]
        return np.array([usual.min(), usual.max()])

    @cached_property
    def _is_stacked(self) -> bool:
        """Whether the time is the row order, and one machine's rows all follow another's."""
        breaks = np.count_nonzero(np.diff(self.rows) != 1)
        return self.clock.variable is None and bool(breaks < len(np.unique(self.bounds)) - 1)

    def span(self, machine: int) -> slice:
        """The part of `rows` and `times` that belongs to a machine."""
        return slice(*self.bounds[machine : machine + 2].tolist())

    def rows_between(self, machine: int, start: float, end: float) -> np.ndarray:
        times = self.times[self.span(machine)]
        return self.rows[self.span(machine)][
            times.searchsorted(start) : times.searchsorted(end, "right")
        ]
