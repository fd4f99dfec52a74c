"""Where a table's cells lie in the matrix that the model of the cells reads."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..columns.categories import Categories
from ..columns.encoded import Encoder
from ..columns.times import WEEKDAYS, Times, hour_and_weekday
from ..estimators.unexpected.peers import Grouping, useful_groupings

# A time is given as its hour on a scale, and as these categories after all other columns.
TIME_PARTS = {"hour": 24, "weekday": 7, "hour of the week": 168}


@dataclass(frozen=True)
class CellLayout:
    encoders: tuple[Encoder, ...]

    @property
    def times(self) -> list[int]:
        return [at for at, encoder in enumerate(self.encoders) if isinstance(encoder, Times)]

    @property
    def sizes(self) -> np.ndarray:
        levels = [len(e.levels) if isinstance(e, Categories) else 0 for e in self.encoders]
        return np.array(levels + list(TIME_PARTS.values()) * len(self.times))

    @property
    def owners(self) -> list[int]:
        """The encoder behind each column."""
        return [*range(len(self.encoders)), *np.repeat(self.times, len(TIME_PARTS))]

    def matrix(self, cells: np.ndarray) -> np.ndarray:
        if not self.times:
            return cells
        cells, parts = cells.copy(), []
        for column in self.times:
            hour, weekday = hour_and_weekday(cells[:, column])
            cells[:, column] = (hour - 12) / 7
            parts += [np.floor(hour), weekday, 24 * weekday + np.floor(hour)]
        return np.column_stack([cells, *parts])

    def mask(self, names: Collection[str] | None) -> np.ndarray:
        """Marks the columns that come from these, or from any."""
        encoders = (self.encoders[owner] for owner in self.owners)
        return np.array([names is None or e.variable.name in names for e in encoders])

    def checked(self, names: Collection[str] | None) -> np.ndarray:
        """A time is never checked."""
        return self.mask(names) & ~np.isin(self.owners, self.times)

    def time_part(self, column: int, code: int) -> str:
        part = (column - len(self.encoders)) % len(TIME_PARTS)
        hour = f"{code % 24:02}:00 to {code % 24:02}:59"
        return (hour, WEEKDAYS[code % 7], f"{WEEKDAYS[code // 24 % 7]} {hour}")[part]

    def peers(
        self, cells: np.ndarray, checked: np.ndarray, within: np.ndarray
    ) -> tuple[Grouping, ...]:
        named = within.copy()
        named[self.times] = False
        return useful_groupings(self.matrix(cells), self.sizes, checked, named)
