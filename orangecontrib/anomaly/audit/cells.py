"""Reading a column's cells as the amounts, parties or numbers of payments."""

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.added import users_variables
from ..columns.formatting.cell_text import cell_text, exact_number
from ..columns.parsing.amounts import as_numbers
from ..columns.parsing.placeholders import NO_VALUE, is_no_code
from ..columns.parsing.texts import as_labels
from ..columns.roles import currencies
from ..estimators.checks import DataError
from ..findings.comparison import cell_as_text


def read_amounts(
    table: Table, variable: Variable, is_record: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's amount, and its currency or "". A sign in the cell goes before a column."""
    amounts, names = np.full(len(table), np.nan), _currencies_in_columns(table, variable)
    rows = np.flatnonzero(is_record)
    amounts[rows], signs = currencies.signed_numbers(variable, table.get_column(variable)[rows])
    if signs is None:
        return amounts, names
    # A column tells one country's dollar from another's.
    names[rows] = np.where(
        np.isin(signs, ["", "$", "KR"]) & (names[rows] != ""), names[rows], signs
    )
    return amounts, names


def _currencies_in_columns(table: Table, amount: Variable) -> np.ndarray:
    """Each row's currency by the table's currency columns. Two that differ give "EUR/USD"."""
    own = users_variables(table)
    variables = [variable for variable in currencies.currency_columns(table) if variable in own]
    variables.sort(key=lambda variable: variable.name)
    columns = [currencies.currency_names(var, table.get_column(var)) for var in variables]
    if not columns or currencies.names_its_currency(amount):
        return np.full(len(table), "", object)
    names = columns[0]
    for other in columns[1:]:
        names = np.where(names == other, names, names + "/" + other)
    return names


def are_plain_amounts(table: Table, variable: Variable, is_record: np.ndarray) -> bool:
    """False where the cells name currencies that `as_numbers` does not read."""
    try:
        as_numbers(variable, table.get_column(variable)[is_record])
    except DataError:
        return False
    return True


def party_labels(variable: Variable, values: np.ndarray) -> pd.Categorical:
    """The parties as labels. Placeholders are missing: payments to "#N/A" are not to one party."""
    labels = as_labels(variable, values)
    return labels.set_categories(labels.categories[~labels.categories.isin(NO_VALUE)])


def named_codes(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's party as a code, and the parties' names as they first appear.

    Spellings that differ in case or spacing are one party.
    """
    codes = party_labels(variable, values).codes.astype(int)
    distinct, first = np.unique(codes, return_index=True)
    return codes, np.array(
        [cell_as_text(variable, v) for v in values[first[distinct >= 0]]], object
    )


def number_codes(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's document number as a code, and the numbers as text.

    Unlike with names, 007 and 7 stay apart. A placeholder is a blank.
    """
    places, distinct = pd.factorize(values)
    if variable.is_continuous:
        texts = [f"{v:.0f}" if v % 1 == 0 else exact_number(v) for v in distinct.tolist()]
    else:
        texts = [cell_text(variable, value).strip().casefold() for value in distinct.tolist()]
    codes, numbers = pd.factorize(np.array([None if is_no_code(t) else t for t in texts], object))
    return np.append(codes, -1)[places], numbers
