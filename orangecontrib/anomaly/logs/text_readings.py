"""Readings that came as text, since a logger wrote "Bad" or "-" where it had none."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, Domain, Table, Variable

from ..columns.added import users_variables
from ..columns.parsing.dates import Dates
from ..columns.roles.stray_words import has_stray_words, read_readings
from ..estimators.checks import DataError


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
