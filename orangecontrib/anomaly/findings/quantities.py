"""The columns of a table that hold amounts, as opposed to codes, times and texts."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from Orange.data import Table, Variable

from ..columns import added, amounts, guesses
from ..columns.identifiers import is_identifier
from ..columns.reading import all_variables, as_numbers, distinct_texts
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint

MONEY_WORDS = {"amount", "amt", "total", "sum", "price", "cost", "paid", "payment", "value"}
MONEY_WORDS |= {"debit", "credit", "balance", "net", "gross", "sales", "revenue", "fee"}
# In any language, money tends to have a tenth of its values this many times above the median.
SKEWED = 3
GUESSED_FROM, MOST_COLUMNS = 2_000, 200
# Infinity has no literal, so a workflow could not store it.
LARGEST = 1e300


@dataclass(frozen=True)
class Quantity:
    values: np.ndarray
    # The median, and the ends of the range that holds 90% of the rows.
    low: float
    middle: float
    high: float
    is_money: bool


def quantities_of(
    table: Table, used: Collection[str], is_record: np.ndarray
) -> dict[str, Quantity]:
    """By name. `used` are those that a model takes as amounts."""
    ours = added.added_columns(table)
    found: dict[str, Quantity] = {}
    variables = table.domain.metas if table.is_sparse() else all_variables(table.domain)
    for variable in sorted(variables, key=lambda variable: not _is_named_money(variable)):
        checkpoint()
        if variable.name in ours or variable.is_time or len(found) == MOST_COLUMNS:
            continue
        is_amount = variable.name in used or _is_named_money(variable)
        column, has_currency = table.get_column(variable), False
        if not variable.is_continuous:
            head = column[:GUESSED_FROM]
            if not (is_amount or guesses.is_amount(variable, head)):
                continue
            has_currency = bool(set(amounts.signs(distinct_texts(variable, head)[1])) - {"%"})
        elif is_identifier(table, variable, is_amount):
            continue
        with suppress(DataError):
            values = np.where(is_record, as_numbers(variable, column), np.nan)
            if not np.isnan(values).all():
                found[variable.name] = quantity(values, has_currency or _is_named_money(variable))
    return found


def quantity(values: np.ndarray, is_money: bool) -> Quantity:
    values = np.clip(values, -LARGEST, LARGEST)
    low, middle, high = np.nanquantile(values, [0.05, 0.5, 0.95]).tolist()
    sizes = values[values > 0]
    is_skewed = low >= -high / SKEWED and len(sizes) > 0
    is_skewed = is_skewed and np.quantile(sizes, 0.9) > SKEWED * np.median(sizes)
    return Quantity(values, low, middle, high, bool(is_money or is_skewed))


def _is_named_money(variable: Variable) -> bool:
    words = guesses.name_words(variable)
    return bool(words & MONEY_WORDS and not words & guesses.CODE_WORDS)
