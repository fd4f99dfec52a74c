"""Where a table's cells lie in the matrix that the model of the cells reads."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..columns.encoding.calendar import Calendar, day_of_month
from ..columns.encoding.categories import Categories
from ..columns.encoding.encoder import Encoder
from ..columns.encoding.numbers import Numbers
from ..columns.encoding.times import WEEKDAYS, Times, hour_and_weekday
from ..estimators.unexpected.peers import Grouping, useful_groupings


class Aspect(Enum):
    """What a further column of the matrix says of a value, and in how many categories."""

    HOUR = 24
    WEEKDAY = 7
    HOUR_OF_WEEK = 168
    DAY_OF_MONTH = 31
    SIGN = 2
    DELAY = 0


class Part(NamedTuple):
    owner: int
    # None for the value itself: a number's size, a category, or a time's hour on a scale.
    aspect: Aspect | None = None


@dataclass(frozen=True)
class CurrencyGrouping(Grouping):
    """A grouping of the rows in one currency alone."""

    # The column of currencies, and this one's code.
    within: int
    code: int

    def groups(self, cells: np.ndarray) -> np.ndarray:
        is_own = np.nan_to_num(cells[:, self.within], nan=-1) == self.code
        return np.where(is_own, super().groups(cells), -1)


@dataclass(frozen=True)
class CellLayout:
    """A column for each encoder, and then the aspects. Saved models rely on this order."""

    encoders: tuple[Encoder, ...]

    @cached_property
    def parts(self) -> list[Part]:
        parts, clock = (
            [*map(Part, range(len(self.encoders)))],
            (Aspect.HOUR, Aspect.WEEKDAY, Aspect.HOUR_OF_WEEK),
        )
        for owner, encoder in enumerate(self.encoders):
            aspects = [*clock] if isinstance(encoder, Times) else []
            if isinstance(encoder, Calendar):
                aspects += [Aspect.DAY_OF_MONTH] * encoder.spans_months
                aspects += [Aspect.DELAY] * bool(encoder.delay)
            if isinstance(encoder, Numbers) and encoder.is_signed:
                aspects.append(Aspect.SIGN)
            parts += [Part(owner, aspect) for aspect in aspects]
        return parts

    @property
    def sizes(self) -> np.ndarray:
        levels = [len(e.levels) if isinstance(e, Categories) else 0 for e in self.encoders]
        return np.array(levels + [part.aspect.value for part in self.parts if part.aspect])

    def encoder_of(self, column: int) -> Encoder:
        return self.encoders[self.parts[column].owner]

    def place_of(self, name: str) -> int:
        return [encoder.variable.name for encoder in self.encoders].index(name)

    def matrix(self, cells: np.ndarray) -> np.ndarray:
        if len(self.parts) == len(self.encoders):
            return cells
        return np.column_stack([self._column(part, cells) for part in self.parts])

    def _column(self, part: Part, cells: np.ndarray) -> np.ndarray:
        encoder, values = self.encoders[part.owner], cells[:, part.owner]
        if isinstance(encoder, Numbers) and encoder.is_signed:
            is_negative = np.where(np.isnan(values), np.nan, values < 0)
            return is_negative if part.aspect else encoder.standard(values)
        if not isinstance(encoder, Times):
            return values
        if isinstance(encoder, Calendar) and encoder.delay and part.aspect is Aspect.DELAY:
            return encoder.delay.standard(values - cells[:, self.place_of(encoder.delay.since)])
        if part.aspect is Aspect.DAY_OF_MONTH:
            return day_of_month(values)
        hour, weekday = hour_and_weekday(values)
        if part.aspect is None:
            return (hour - 12) / 7
        if part.aspect is Aspect.WEEKDAY:
            return weekday
        return np.floor(hour) + 24 * weekday * (part.aspect is Aspect.HOUR_OF_WEEK)

    def mask(self, names: Collection[str] | None) -> np.ndarray:
        """Marks the columns that come from these, or from any."""
        owners = (self.encoders[part.owner].variable.name for part in self.parts)
        return np.array([names is None or name in names for name in owners])

    def citable(self, names: Collection[str] | None) -> np.ndarray:
        """Those among them that can be set beside their peers: numbers and categories."""
        plain = [not (p.aspect or isinstance(self.encoders[p.owner], Times)) for p in self.parts]
        return self.mask(names) & plain

    def checked(self, names: Collection[str] | None) -> np.ndarray:
        judged = [part.aspect in (Aspect.SIGN, Aspect.DELAY) for part in self.parts]
        return self.citable(names) | (self.mask(names) & judged)

    def group_name(self, column: int, code: int) -> str:
        """Of an aspect's category."""
        hour = f"{code % 24:02}:00 to {code % 24:02}:59"
        return {
            Aspect.HOUR: hour,
            Aspect.WEEKDAY: WEEKDAYS[code % 7],
            Aspect.HOUR_OF_WEEK: f"{WEEKDAYS[code // 24 % 7]} {hour}",
            Aspect.DAY_OF_MONTH: f"day {code + 1} of the month",
            Aspect.SIGN: "negative" if code else "positive",
        }[self.parts[column].aspect]  # type: ignore[index]

    def peers(
        self, cells: np.ndarray, checked: np.ndarray, within: np.ndarray, currency: int | None
    ) -> tuple[Grouping, ...]:
        """An hour on a scale and a delay make no groups that have a name.

        An amount's peers are in its own currency, which is in the column `currency`.
        """
        named = self.citable(None) | (self.sizes > 0)
        calendar = np.array([isinstance(self.encoders[p.owner], Times) for p in self.parts])
        matrix, given = self.matrix(cells), within & named
        if currency is None:
            return useful_groupings(matrix, self.sizes, checked, given, calendar)
        amounts = self.citable([e.variable.name for e in self.encoders if e.currency])
        found = useful_groupings(matrix, self.sizes, checked & ~amounts, given & ~amounts, calendar)
        codes = np.nan_to_num(cells[:, currency], nan=-1).astype(int)
        for code in np.unique(codes).tolist():
            own = useful_groupings(
                matrix[codes == code], self.sizes, checked & amounts, given, calendar
            )
            found += tuple(CurrencyGrouping(**vars(g), within=currency, code=code) for g in own)
        return found
