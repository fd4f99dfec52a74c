"""Columns that are sums and differences of other columns, in nearly all rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...estimators.progress import checkpoint

# A sum is a rule of the table if it holds in this share of the rows.
NEARLY_ALL = 0.9
# A total has this many different values; a few could add up by chance.
FEWEST_VALUES = 10
MOST_COLUMNS, SAMPLE_ROWS, DRAWS, SPARE_ROWS = 40, 5_000, 12, 4
MOST_DECIMALS = 6
# Whole numbers have been rounded if more than this share of their sums are off by just that much.
OFTEN_ROUNDED = 0.05


@dataclass(frozen=True)
class ColumnSum:
    """The column `total` equals the `terms`, each added or subtracted as its sign says."""

    total: int
    terms: np.ndarray
    signs: np.ndarray
    # What rounding each of the values may add up to.
    tolerance: float
    # Whether a blank term stands for 0. If not, its row is not checked.
    blank_is_zero: bool = False

    def expected(self, values: np.ndarray) -> np.ndarray:
        terms = values[:, self.terms]
        return (np.nan_to_num(terms) if self.blank_is_zero else terms) @ self.signs

    def misses(self, values: np.ndarray) -> np.ndarray:
        """How far each total is off: 0 within the tolerance, and unknown if it is not checked."""
        gaps = np.abs(values[:, self.total] - self.expected(values))
        float_error = 1e-12 * np.nansum(np.abs(values[:, self.terms]), axis=1)
        return np.where(gaps <= self.tolerance + float_error, 0, gaps)

    def share_holding(self, values: np.ndarray) -> float:
        misses = self.misses(values)
        return float((misses == 0).sum() / ((~np.isnan(misses)).sum() or 1))


def find_sums(values: np.ndarray) -> Iterator[ColumnSum]:
    """Regresses each column on those before it, in a few rows at a time (RANSAC).

    Most such draws hold no wrong row, and a sum then shows as coefficients of 1, −1 and 0.
    """
    rng = np.random.default_rng(0)
    values = values[rng.permutation(len(values))[:SAMPLE_ROWS], :MOST_COLUMNS]
    filled, basis = np.nan_to_num(values), list[int]()
    steps = np.array([*map(_rounding_step, filled.T)])
    for column in range(values.shape[1]):
        checkpoint()
        signs = _signs(filled[~np.isnan(values[:, column])], basis, column, steps, rng)
        if signs is None:
            basis.append(column)
        elif np.count_nonzero(signs) > 2 and (found := _as_sum(values, signs, steps)):
            yield found


def _signs(
    filled: np.ndarray, basis: list[int], column: int, steps: np.ndarray, rng: np.random.Generator
) -> np.ndarray | None:
    """Signs with which the column and some of the `basis` add up to 0, if any do in most rows."""
    size = len(basis) + SPARE_ROWS
    if not basis or len(filled) < 2 * size:
        return None

    def holding(signs: np.ndarray) -> float:
        used = np.flatnonzero(signs)
        slack = _tolerance(steps[used]) + 1e-12 * np.abs(filled[:, used]).sum(axis=1)
        # Rows of zeros add up in any way.
        rows = filled[:, used].any(axis=1)
        return float(np.mean((np.abs(filled[:, used] @ signs[used]) <= slack)[rows].tolist() or 0))

    tried = {}
    for _ in range(DRAWS):
        rows, signs = filled[rng.choice(len(filled), size, replace=False)], np.zeros(len(steps))
        signs[basis] = np.rint(np.linalg.lstsq(rows[:, basis], rows[:, column], rcond=None)[0])
        signs[column] = -1
        if np.abs(signs).max() == 1 and np.count_nonzero(signs) > 1:
            tried[signs.tobytes()] = signs
    if not tried or holding(best := max(tried.values(), key=holding)) < 0.5:
        return None
    # A term that is nearly always 0, such as a rare discount, may be in none of the rows drawn.
    for other in (other for other in basis if not best[other]):
        step = np.eye(len(steps))[other]
        best = max((best, best + step, best - step), key=holding)
    return best


def _as_sum(values: np.ndarray, signs: np.ndarray, steps: np.ndarray) -> ColumnSum | None:
    """The total is the largest column on the equation's shorter side, or else on the last one's."""
    side = min((np.flatnonzero(signs < 0), np.flatnonzero(signs > 0)), key=len)
    if not len(side):
        side = np.flatnonzero(signs)[-1:]
    sizes = np.nansum(np.abs(values), axis=0)
    total = int(side[sizes[side].argmax()])
    terms = np.setdiff1d(np.flatnonzero(signs), total)
    terms = terms[np.lexsort((-sizes[terms], signs[terms] * signs[total]))]
    found = ColumnSum(total, terms, -signs[terms] * signs[total], _tolerance(steps[signs != 0]))
    rounded = replace(found, tolerance=found.tolerance or np.count_nonzero(signs) / 2)
    if rounded.share_holding(values) - found.share_holding(values) > OFTEN_ROUNDED:
        found = rounded
    with_blanks = values[np.isnan(values[:, terms]).any(axis=1)]
    if (lenient := replace(found, blank_is_zero=True)).share_holding(with_blanks) >= NEARLY_ALL:
        found = lenient
    totals = np.unique(values[found.misses(values) == 0, total])
    return (
        found
        if len(totals) >= FEWEST_VALUES and found.share_holding(values) >= NEARLY_ALL
        else None
    )


def _rounding_step(values: np.ndarray) -> float:
    """The unit of the last decimal. Whole numbers are taken to be exact at first."""
    for decimals in range(MOST_DECIMALS):
        if np.mean(np.abs(values.round(decimals) - values) < 1e-9) >= 0.99:
            return 10.0**-decimals if decimals else 0.0
    return 10.0**-MOST_DECIMALS


def _tolerance(steps: np.ndarray) -> float:
    """Amounts such as 4.50 look rounder than they are, so the finest column sets the step."""
    return float(len(steps) / 2 * min(steps[steps > 0], default=0))
