"""Whether values of a column are sums of its other values."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

MOST_LEVELS = 4
# A sheet rounds each value to cents, but adds up the exact ones.
CENT, MOST_ROUNDING = 0.01, 1e-4


class Sums:
    """A column's running sums, which show whether a row adds up a run or a group of others."""

    def __init__(self, values: np.ndarray) -> None:
        """`values` has 0 for a blank. Rows are always given in ascending order."""
        self.values = values
        self._rounding = CENT if (values != np.rint(values)).any() else 0.0
        self._float_error = 1e-13 * np.abs(values).sum()

    @cached_property
    def _running(self) -> np.ndarray:
        return _running(self.values)

    def first_total(self) -> int | None:
        """The first row that adds up all those above it, if they hold two values or more."""
        sums, counts = self._running[:, :-1]
        rows = np.flatnonzero(self._terms(self.values, sums, counts) > 1)
        return int(rows[0]) if len(rows) else None

    def terms(
        self, rows: np.ndarray, skips: Sequence[np.ndarray], keys: Sequence[np.ndarray]
    ) -> np.ndarray:
        """How many values each of `rows` adds up, or 0 if it is no sum.

        Each of `skips` is a guess at the rows that sums pass over, and includes `rows`. Each of
        `keys` numbers the groups that the table's rows may belong to.
        """
        distinct = {skip.tobytes(): skip for skip in skips}.values()
        readings = [self._of_runs(rows, skip, side) for skip in distinct for side in (-1, 1)]
        readings += [self._of_groups(rows, skips[-1], key) for key in keys]
        return max(readings, key=lambda terms: (np.count_nonzero(terms), terms.sum()))

    def is_rare(self, rows: np.ndarray) -> np.ndarray:
        """Whether at most one in a hundred of the other rows has the same value."""
        others = np.delete(self.values, rows)
        counts = pd.Series(others[np.isin(others, self.values[rows])]).value_counts()
        return counts.reindex(self.values[rows], fill_value=0).to_numpy() <= len(others) / 100

    def holds_largest(self, rows: np.ndarray) -> bool:
        sizes = np.abs(self.values)
        largest, sizes[rows] = sizes[rows].max(), 0
        return bool(largest > sizes.max())

    def _of_runs(self, rows: np.ndarray, skipped: np.ndarray, side: int) -> np.ndarray:
        """A run lies above (−1) or below (1) its total, and ends at the next of the same level."""
        passed = _running(self.values[skipped])
        before = self._running[:, rows] - passed[:, np.searchsorted(skipped, rows)]
        whole = self._running[:, -1:] - passed[:, -1:]
        terms, left = np.zeros(len(rows), int), np.arange(len(rows))
        for _ in range(MOST_LEVELS):
            runs = np.diff(before[:, left], prepend=0, append=whole)
            sums, counts = runs[:, :-1] if side < 0 else runs[:, 1:]
            terms[left] = self._terms(self.values[rows[left]], sums, counts)
            if not terms[left].any():
                break
            left = left[terms[left] == 0]
        terms[left] = self._terms(self.values[rows[left]], *whole)
        return terms

    def _of_groups(self, rows: np.ndarray, skipped: np.ndarray, key: np.ndarray) -> np.ndarray:
        values = self.values.copy()
        values[skipped] = 0
        sums, counts = (np.bincount(key, weights)[key[rows]] for weights in (values, values != 0))
        terms = self._terms(self.values[rows], sums, counts)
        return np.where(terms > 0, terms, self._terms(self.values[rows], *self._whole(values)))

    @staticmethod
    def _whole(values: np.ndarray) -> np.ndarray:
        return np.array([[values.sum()], [np.count_nonzero(values)]])

    def _terms(self, values: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
        rounding = np.minimum(self._rounding * np.sqrt(counts), MOST_ROUNDING * np.abs(values))
        fits = np.abs(values - sums) <= rounding + self._float_error
        return np.where(fits & (values != 0), counts, 0).astype(int)


def _running(values: np.ndarray) -> np.ndarray:
    """The sum and the count of the values other than 0 before each place, and after the last."""
    running = np.zeros((2, len(values) + 1))
    running[0, 1:], running[1, 1:] = values.cumsum(), (values != 0).cumsum()
    return running
