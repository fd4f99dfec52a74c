"""Finding a row by its values, so that an answer survives reloading and sorting."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table

from ..columns.reading import as_labels, as_numbers, canonical, find
from ..estimators.checks import DataError

# Orange may save numbers with six digits, and Excel keeps fifteen.
SAVED_PRECISION, BEST_PRECISION = 1e-5, 1e-14


@dataclass(frozen=True)
class Searched:
    """A column as numbers: its own, or the places of its texts among `labels`."""

    numbers: np.ndarray
    labels: pd.Index | None = None

    @cached_property
    def variety(self) -> int:
        return len(pd.unique(self.numbers[:: len(self.numbers) // 1000 + 1]))

    @cached_property
    def _spread(self) -> float:
        finite = self.numbers[np.isfinite(self.numbers)]
        return float(np.ptp(np.quantile(finite, [0.1, 0.9]))) if len(finite) else 0.0

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.numbers)
        return order, self.numbers[order]

    def span(self, value: Any, precision: float) -> tuple[float, float]:
        """The lowest and the highest number that stand for the value; unknown for a blank."""
        if value is None:
            return np.nan, np.nan
        if self.labels is not None:
            label = canonical(value)
            return (self.labels.get_loc(label),) * 2 if label in self.labels else (1, 0)
        number = float(pd.to_numeric(value, errors="coerce"))
        if not (precision and np.isfinite(number)):
            return (1, 0) if np.isnan(number) else (number, number)
        slack = np.clip(self._spread / 1000, BEST_PRECISION * abs(number), precision * abs(number))
        return number - slack, number + slack

    def within(self, low: float, high: float, rows: np.ndarray | None) -> np.ndarray:
        if rows is None:
            order, ranked = self._sorted
            return np.sort(order[ranked.searchsorted(low) : ranked.searchsorted(high, "right")])
        values = self.numbers[rows]
        return rows[np.isnan(values) if np.isnan(low) else (low <= values) & (values <= high)]


class RowFinder:
    """Finds the rows of one table that answers were given for."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._find = cache(partial(find, table.domain))
        self._column, self._rows = cache(self._read), cache(self._search)

    def rows(self, values: dict[str, Any]) -> np.ndarray:
        """Every row with these values; none if the row is gone."""
        return self._rows(tuple(values.items()))

    def _search(self, values: tuple[tuple[str, Any], ...]) -> np.ndarray:
        present = [
            (self._column(name, isinstance(value, str)), value)
            for name, value in values
            if self._find(name) is not None
        ]
        if 2 * len(present) < max(len(values), 1):
            return np.empty(0, int)
        present.sort(key=lambda pair: -pair[0].variety)
        for precision in (0, SAVED_PRECISION):
            rows: Any = None
            for column, value in present:
                rows = column.within(*column.span(value, precision), rows)
                if not len(rows):
                    break
            else:
                break
        # With some columns gone, several matches may be different rows.
        return rows if len(present) == len(values) or len(rows) == 1 else rows[:0]

    def _read(self, name: str, as_text: bool) -> Searched:
        variable: Any = self._find(name)
        values = self.table.get_column(variable)
        if variable.is_continuous or not as_text:
            with suppress(DataError):
                return Searched(as_numbers(variable, values))
        labels = as_labels(variable, values)
        return Searched(np.where(labels.codes < 0, np.nan, labels.codes), labels.categories)
