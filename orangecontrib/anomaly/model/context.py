"""A table's cells in the context of their rows: the model of them, and the peers to cite."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..columns.categories import Categories
from ..columns.preparation import Preparation
from ..columns.times import WEEKDAYS, Times, hour_and_weekday
from ..estimators.unexpected.cells import CellModel
from ..estimators.unexpected.peers import Grouping, useful_groupings

# A time is given as its hour on a scale, and as these categories after all other columns.
TIME_PARTS = {"hour": 24, "weekday": 7, "hour of the week": 168}
# A row's surprise lifts another score from about START on, by WEIGHT for each further unit. The
# worst of n ordinary cells is ln n more surprising than one, so that is added to START.
START, WEIGHT = 4.0, 2.0


@dataclass(frozen=True)
class CellLayout:
    """Where a preparation's cells lie in the matrix that the cell model reads."""

    preparation: Preparation

    @property
    def times(self) -> list[int]:
        return [at for at, own in enumerate(self.preparation.encoders) if isinstance(own, Times)]

    @property
    def sizes(self) -> np.ndarray:
        own = [len(e.levels) if isinstance(e, Categories) else 0 for e in self.preparation.encoders]
        return np.array(own + list(TIME_PARTS.values()) * len(self.times))

    @property
    def owners(self) -> list[int]:
        """The encoder behind each column."""
        return [*range(len(self.preparation.encoders)), *np.repeat(self.times, len(TIME_PARTS))]

    def matrix(self, cells: np.ndarray) -> np.ndarray:
        if not self.times:
            return cells
        cells, parts = cells.copy(), []
        for column in self.times:
            hour, weekday = hour_and_weekday(cells[:, column])
            cells[:, column] = (hour - 12) / 7
            parts += [np.floor(hour), weekday, 24 * weekday + np.floor(hour)]
        return np.column_stack([cells, *parts])

    def masks(
        self, check: set[str] | None, given: set[str] | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of the columns to check, and of those to check them by. A time is never checked."""
        encoders = [self.preparation.encoders[owner] for owner in self.owners]
        return (
            np.array(
                [
                    not isinstance(e, Times) and (check is None or e.variable.name in check)
                    for e in encoders
                ]
            ),
            np.array([given is None or e.variable.name in given for e in encoders]),
        )

    def time_part(self, column: int, code: int) -> str:
        part = (column - len(self.preparation.encoders)) % len(TIME_PARTS)
        hour = f"{code % 24:02}:00 to {code % 24:02}:59"
        return (hour, WEEKDAYS[code % 7], f"{WEEKDAYS[code // 24 % 7]} {hour}")[part]

    def peers(
        self, cells: np.ndarray, checked: np.ndarray, given: np.ndarray
    ) -> tuple[Grouping, ...]:
        named = given.copy()
        named[self.times] = False
        return useful_groupings(self.matrix(cells), self.sizes, checked, named)


@dataclass(frozen=True)
class Context:
    model: CellModel
    # None makes the surprise itself the score.
    start: float | None = None
    weight: float = 1.0

    @classmethod
    def fitted(
        cls,
        layout: CellLayout,
        cells: np.ndarray,
        checked: np.ndarray,
        given: np.ndarray,
        alone: bool,
    ) -> Self:
        model = CellModel.fitted(layout.matrix(cells), layout.sizes, checked, given)
        start = START + float(np.log(len(model.checks) or 1))
        return cls(model) if alone else cls(model, start, WEIGHT)

    def bonus(self, matrix: np.ndarray) -> np.ndarray:
        surprise = self.model(matrix)
        return (
            surprise if self.start is None else self.weight * np.logaddexp(0, surprise - self.start)
        )
