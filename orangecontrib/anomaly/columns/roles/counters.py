"""Numbers that keep rising: elapsed time, and meters."""

import numpy as np
from Orange.data import Table, Variable

from ..parsing.amounts import as_numbers
from .date_columns import holds_serials
from .guesses import is_amount, is_named_code
from .names import ELAPSED_WORDS, name_words


def is_elapsed(table: Table, variable: Variable) -> bool:
    """Whether a column counts time. A response time is named alike, but does not keep rising."""
    if not (variable.is_continuous and name_words(variable) & ELAPSED_WORDS):
        return False
    values = table.get_column(variable).astype(float)
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    if len(steps) < 2 or holds_serials(variable, values):
        return False
    return bool(np.mean(np.diff(values) >= 0) > 0.95 or evenness(steps) > 0.9)


def evenness(steps: np.ndarray) -> float:
    """The share of the steps that are about the usual one, which is never 0."""
    usual = np.median(steps[steps > 0]) if steps.any() else 1
    return float(np.mean(np.abs(steps - usual) <= 0.2 * usual))


def is_meter(variable: Variable, values: np.ndarray) -> bool:
    """Whether a column that rises as an ID does is a meter, whose steps are not equal."""
    if is_named_code(variable) or not (variable.is_continuous or is_amount(variable, values)):
        return False
    numbers = as_numbers(variable, values)
    return evenness(np.diff(np.unique(numbers[~np.isnan(numbers)]))) < 0.9
