"""Columns of times. What counts is the hour and the weekday, which next month has too."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import TimeVariable, Variable

from ..digests import digest
from ..parsing.date_spellings import DAY, ORDERS
from ..parsing.dates import FEWEST_SECONDS, Dates
from ..parsing.texts import Column
from ..parsing.zones import utc_offset
from ..roles.choice import TIME
from .encoder import Aspect, EncodedColumn, Encoder

WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"


def as_seconds(variable: Variable, values: np.ndarray) -> np.ndarray:
    """The instants, since 1970. Refuses what is no time, such as Excel's serial 45718."""
    if variable.is_time:
        return values.astype(float)
    dates = Dates.of(variable, values)
    order = dates.evident_order()
    dates.refuse(dates.unreadable(order), order)
    return dates.instants(order)


def hour_and_weekday(seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Monday is 0. 1970 began on a Thursday."""
    days, rest = np.divmod(np.where(np.isfinite(seconds), seconds, np.nan), DAY)
    return rest / 3600, (days + 3) % 7


@dataclass(frozen=True)
class Times(Encoder):
    """Encodes times: the hour as a point on a circle, and whether it is the weekend."""

    role = TIME

    variable: Variable
    # Of day and month. None if no date in training needed one; a file must then show its own.
    order: str | None = None
    # Whether the clock is the one in the file, or that of UTC.
    is_local: bool = False
    # Digests of the few texts in training that were no dates. They count as blank.
    excused: tuple[str, ...] = ()

    @classmethod
    def fitted(cls, variable: Variable, role: str, columns: list[Column]) -> Self:
        order = role if role in ORDERS else None
        written = [column for column in columns if not column[0].is_time]
        if not written:
            return cls(variable, order, is_local=True)
        dates = Dates.of_all(written)
        order = order or dates.likeliest_order()
        dates.refuse_unless_few(order)
        excused = sorted(digest("", text) for text in dates.texts[dates.unreadable(order)])
        return cls(variable, order, is_local=True, excused=tuple(excused))

    @property
    def width(self) -> int:
        return 3

    @property
    def matrix_variable(self) -> Variable:
        """Without a zone, since what `read` gives has the offset in it already."""
        if self.variable.is_time:
            return self.variable.copy() if self.is_local else self.variable
        return TimeVariable(self.variable.name, have_date=True, have_time=True)

    def read(self, column: Column) -> np.ndarray:
        """Seconds since 1970 on the clock in the file."""
        variable, values = column
        if variable.is_time:
            seconds = values.astype(float)
            return seconds + utc_offset(variable, seconds) if self.is_local else seconds
        if variable.is_continuous and not (self.is_local or (values < FEWEST_SECONDS).any()):
            return values.astype(float)
        dates = Dates.of(variable, values)
        order = self.order or dates.evident_order()
        dates.refuse(self.refused(dates, order), order)
        return dates.clock(order) if self.is_local else dates.instants(order)

    def refused(self, dates: Dates, order: str | None) -> np.ndarray:
        """Marks the unreadable texts, but for the excused and for words such as "Total"."""
        marked, excused = dates.unreadable(order), set(self.excused)
        marked[marked] = [
            digest("", text) not in excused and (not self.is_local or any(map(str.isdigit, text)))
            for text in dates.texts[marked]
        ]
        return marked

    def encode(self, column: Column) -> EncodedColumn:
        seconds = self.read(column)
        hour, weekday = hour_and_weekday(seconds)
        angle = np.nan_to_num(hour, nan=12) * np.pi / 12
        matrix = 2 * np.column_stack([np.cos(angle), np.sin(angle), weekday >= 5]).round(10)
        return EncodedColumn(matrix, np.zeros(len(seconds)), np.isnan(hour), seconds)

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        return Aspect.HOUR, Aspect.WEEKDAY, Aspect.HOUR_OF_WEEK

    def aspect_cells(
        self, aspect: Aspect | None, cells: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        """The value itself is the hour, roughly standardised."""
        hour, weekday = hour_and_weekday(cells)
        if aspect is None:
            return (hour - 12) / 7
        if aspect is Aspect.WEEKDAY:
            return weekday
        return np.floor(hour) + 24 * weekday * (aspect is Aspect.HOUR_OF_WEEK)

    def group_name(
        self, aspect: Aspect | None, code: int, bounds: np.ndarray | None, unit: float
    ) -> str:
        hour = f"{code % 24:02}:00 to {code % 24:02}:59"
        names: dict[Aspect | None, str] = {
            Aspect.HOUR: hour,
            Aspect.WEEKDAY: WEEKDAYS[code % 7],
            Aspect.HOUR_OF_WEEK: f"{WEEKDAYS[code // 24 % 7]} {hour}",
            Aspect.DAY_OF_MONTH: f"day {code + 1} of the month",
        }
        return f"{self.variable.name} = {names[aspect]}"

    def shown(self, column: Column, row: int, number: float) -> str | None:
        """The weekday and the time of day, since those are what it goes by."""
        if not abs(number) < 9e9:
            return None
        moment = pd.Timestamp(number, unit="s")
        return WEEKDAYS[moment.weekday()] + f" {moment:%H:%M}" * bool(number % DAY)
