"""Readings that came as text, since a logger wrote "Bad" or "-" where it had none."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, Domain, Table, Variable

from ..columns.added import users_variables
from ..columns.parsing import amounts
from ..columns.parsing.dates import Dates
from ..columns.parsing.number_grammar import DECIMAL_MARKS
from ..columns.parsing.texts import Column, are_few, number_texts
from ..columns.roles.date_columns import SAMPLE, holds_dates
from ..columns.roles.guesses import are_zero_padded, is_named_code
from ..estimators.checks import DataError


def read_readings(column: Column, mark: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and a mask of the cells that are none. Those are missing readings.

    Many such cells with digits in them are numbers in another notation, and are refused.
    """
    variable, values = column
    if variable.is_continuous:
        return values.astype(float), np.zeros(len(values), bool)
    places, texts = number_texts(variable, values)
    is_word, is_garbled = _strays(texts, mark)
    is_stray = is_word | (is_garbled & are_few(is_garbled, places))
    numbers = np.full(len(texts) + 1, np.nan)
    readable = texts[~is_stray].to_numpy()
    numbers[:-1][~is_stray] = amounts.parse_numbers(variable.name, readable, mark)
    return numbers[places], np.append(is_stray, False)[places]


def _strays(texts: pd.Series, mark: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Marks the texts without a digit, and the others that the best notation does not read."""
    if not len(texts):
        return np.zeros(0, bool), np.zeros(0, bool)
    is_plain = amounts.are_plain(texts)
    is_word = ~(texts.str.contains(r"\d") | is_plain)
    doubtful = texts[~is_word]
    if doubtful.empty or (mark != "," and (is_word | is_plain).all()):
        return is_word.to_numpy(), np.zeros(len(texts), bool)
    garbled = amounts.best_mark(doubtful, mark or DECIMAL_MARKS)[1]
    return is_word.to_numpy(), texts.index.isin(garbled.index)


def has_stray_words(variable: Variable, values: np.ndarray) -> bool:
    """Whether this is a column of numbers but for a few cells, or a few different words."""
    if variable.is_continuous or is_named_code(variable):
        return False
    # A sample spares a long column of free text the full reading.
    for part in (values[:: len(values) // SAMPLE + 1], values):
        places, texts = number_texts(variable, part)
        is_stray = np.logical_or(*_strays(texts, None))
        if not are_few(is_stray, places):
            return False
    numbers = texts[~is_stray]
    if not is_stray.any() or set(numbers) <= {"0", "1"} or holds_dates(variable, values):
        return False
    return not are_zero_padded(numbers)


def worded_readings(table: Table, named: Collection[Variable]) -> dict[str, np.ndarray]:
    """The numbers of each column that has stray words, be it `named` as readings or guessed."""
    found: dict[str, np.ndarray] = {}
    for variable in users_variables(table):
        # Only text lands among the metas by itself.
        is_open = variable.is_string or variable in table.domain.attributes
        if variable.is_continuous or not (is_open or variable in named):
            continue
        column = variable, table.get_column(variable)
        if variable in named or has_stray_words(*column):
            # What is refused stays text, and gets its message as in any table.
            with suppress(DataError):
                numbers, is_stray = read_readings(column)
                found |= {variable.name: numbers} if is_stray.any() else {}
    # Under a title, the header arrives as a row of words. That has a message of its own.
    is_header = found and all(np.isnan(numbers[0]) for numbers in found.values())
    return {} if is_header and not _starts_with_data(table) else found


def _starts_with_data(table: Table) -> bool:
    """Whether the first row has a number or a time."""
    cells = ((var, table[:1].get_column(var)) for var in users_variables(table))
    return any(
        pd.notna(cell[0])
        if var.is_continuous
        else np.isfinite(Dates.of(var, cell).parsed.days).any()
        for var, cell in cells
    )


def with_numbers(table: Table, numbers: Mapping[str, np.ndarray]) -> Table:
    """The table, with these numeric features in place of the columns of their names."""
    if not numbers:
        return table
    domain = table.domain
    features, classes, metas = (
        [var for var in part if var.name not in numbers]
        for part in (domain.attributes, domain.class_vars, domain.metas)
    )
    changed = table.transform(Domain(features, classes, metas)).to_dense()
    changed = changed.from_table_rows(changed, slice(None))
    with changed.unlocked_reference():
        changed.X = np.column_stack([changed.X, *numbers.values()])
        changed.domain = Domain([*features, *map(ContinuousVariable, numbers)], classes, metas)
    return changed
