"""Cross-validation folds of the known-normal rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ..columns.roles.labels import KnownMask
from ..estimators.contract import MIN_ROWS
from ..estimators.copies import equal_runs
from ..estimators.limits import LIMITS
from ..estimators.sampling import canonical_order
from .table import Training

FOLDS = 5
# Enough for the lowest false-alarm rate that can be asked for; further folds are skipped.
ENOUGH_ROWS = round(1 / LIMITS["false_alarm_rate"][0])


@dataclass(frozen=True)
class Fold:
    """The rows of `table` and `source` to train on, and the tables of those that are held out."""

    table: Table
    source: KnownMask
    held: list[Table]
    # Marks the held-out rows among the training's rows.
    is_held: np.ndarray


def known_folds(training: Training) -> Iterator[Fold]:
    """The folds of a training on known-normal rows alone. Too few rows give none."""
    table, outside = training.table, training.outside
    inside = table[training.rows] if len(training.rows) else table[:1]
    if outside is not None:
        outside = outside[~training.preparation.apply(outside).empty]
    numbers, scored = _fold_numbers(training.X), 0
    for number in range(FOLDS):
        is_held = numbers == number
        if not is_held.any() or np.count_nonzero(~is_held) < MIN_ROWS or scored >= ENOUGH_ROWS:
            continue
        here, there = np.split(is_held, [len(training.rows)])
        pairs = (inside, here), (outside, there)
        held = [rows[mask] for rows, mask in pairs if rows is not None and mask.any()]
        known = ~here if len(here) else np.zeros(1, bool)
        others = None if outside is None or there.all() else outside[~there]
        scored += int(is_held.sum())
        yield Fold(inside, KnownMask(known, others), held, is_held)


def _fold_numbers(X: np.ndarray) -> np.ndarray:
    """Each row's fold, which follows from the rows' values and not from their order.

    A pasted row must not be scored by a model that has seen its copy. But where rows repeat because
    the columns are coarse, the next normal row is a repeat too, and so may a held-out one be.
    """
    order = canonical_order(X)
    _, counts = equal_runs(X[order])
    cases = (
        np.arange(len(X)) if _is_coarse(X, counts) else np.repeat(np.arange(len(counts)), counts)
    )
    numbers = np.empty(len(X), int)
    numbers[order] = cases % FOLDS
    return numbers


def _is_coarse(X: np.ndarray, counts: np.ndarray) -> bool:
    """Whether no column tells most of the distinct rows apart, as a measurement would."""
    return len(counts) < FOLDS or all(2 * len(np.unique(x)) <= len(counts) for x in X.T)
