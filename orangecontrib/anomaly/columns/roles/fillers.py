"""Numbers that stand for "unknown": −999 and its like, and zeros where nothing was measured."""

import re
from collections.abc import Mapping
from functools import cache

import numpy as np
from Orange.data import Table, Variable
from pandas.api.types import union_categoricals
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

from ...estimators.heaps import LARGEST_HEAP
from ..lookup import fetch
from ..parsing.amounts import as_numbers
from ..parsing.texts import as_labels
from .choice import AMOUNT

FILLER = re.compile(r"-?9{2,}(\.9+)?|-9|-1")
FEWEST_FILLERS, FEWEST_VALUES = 3, 10
SAMPLE_ROWS, MOST_COLUMNS = 5_000, 300
# Zeros are a state of their own if two questions about the other columns find them with this F1.
EXPLAINED = 0.8


def find_fillers(values: np.ndarray) -> tuple[float, ...]:
    """Repeated values such as −999 at an end of the column, where no measurement would be."""
    fillers = []
    for end in (values.min(), values.max()) if len(values) else ():
        if not FILLER.fullmatch(f"{end:.15g}") or (values == end).sum() < FEWEST_FILLERS:
            continue
        rest = values[values != end]
        if (ends := _usual_range(rest)) is None:
            continue
        low, high = ends
        # 999 may be a price, so it must lie further out.
        if (end < 0 <= rest.min()) or low - end > high - low or end - high > 5 * (high - low):
            fillers.append(float(end))
    return tuple(fillers)


def unmeasured_zeros(
    roles: Mapping[Variable, str], tables: list[Table], normal: np.ndarray
) -> set[Variable]:
    """The columns in which 0 means "not measured".

    Such zeros lie far below all else, are too common among the `normal` rows to be anomalies, and
    come in rows that are otherwise like any other, unlike those of a machine that is switched off.
    """
    if len(roles) > MOST_COLUMNS or any(table.is_sparse() for table in tables):
        return set()
    step = len(normal) // SAMPLE_ROWS + 1
    normal = normal[::step]

    @cache
    def column(variable: Variable) -> np.ndarray:
        parts = [next(fetch(table, [variable])) for table in tables]
        if roles[variable] == AMOUNT:
            return np.concatenate([as_numbers(*part) for part in parts])[::step]
        labels = union_categoricals([as_labels(*part) for part in parts], sort_categories=True)
        return labels.codes[::step]

    def is_unmeasured(variable: Variable) -> bool:
        values = column(variable)
        is_zero = values == 0
        if is_zero[normal].sum() <= LARGEST_HEAP * normal.sum() or is_zero.sum() < FEWEST_FILLERS:
            return False
        ends = _usual_range(values[np.isfinite(values) & ~is_zero])
        if ends is None or ends[0] <= (ends[1] - ends[0]) / 2:
            return False
        return not _are_explained(is_zero, [column(other) for other in roles if other != variable])

    return {variable for variable in roles if roles[variable] == AMOUNT and is_unmeasured(variable)}


def _usual_range(values: np.ndarray) -> np.ndarray | None:
    """None if there are too few different values to call them measurements."""
    if len(np.unique(values[:SAMPLE_ROWS])) < FEWEST_VALUES:
        return None
    return np.quantile(values, [0.01, 0.99])


def _are_explained(is_zero: np.ndarray, others: list[np.ndarray]) -> bool:
    if not others:
        return False
    X = np.nan_to_num(np.column_stack(others), nan=-1e30).clip(-1e30, 1e30)
    leaf = max(int(is_zero.sum()) // 2, FEWEST_FILLERS)
    tree = DecisionTreeClassifier(max_depth=2, min_samples_leaf=leaf, random_state=0)
    return bool(f1_score(is_zero, tree.fit(X, is_zero).predict(X)) > EXPLAINED)
