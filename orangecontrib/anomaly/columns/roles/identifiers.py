"""Numeric columns that name things, such as card numbers. Their every digit matters."""

import numpy as np
from Orange.data import Table, Variable

from ..added import role
from ..formatting.wording import quoted
from ..lookup import all_variables
from . import guesses
from .read_as import chosen_type

# From here on, Orange's floats skip whole numbers.
FIRST_INEXACT = 2**53
# Whole numbers that all have twelve digits or more are seldom quantities.
LONG = 1e11


def is_identifier(table: Table, variable: Variable, is_amount: bool = False) -> bool:
    """Whether a numeric column names things. If it `is_amount` by use, only long numbers do."""
    if not variable.is_continuous or variable.is_time or role(variable) or chosen_type(variable):
        return False
    column = table.get_column(variable).astype(float)
    values = column[np.isfinite(column)]
    if not len(values) or (values % 1).any():
        return False
    shortest, longest = np.quantile(values, [0.1, 0.9])
    if shortest >= LONG and longest < 1e4 * shortest:
        return True
    # Cards of several lengths, or long numbers among short ones.
    if 1e15 <= values.max() < 1e20:
        return True
    # The guess wants some rows to go by, but a name such as "Card no." counts in any table.
    enough = np.resize(values, max(len(values), guesses.MIN_ID_ROWS))
    return not is_amount and (
        guesses.is_code(variable, enough) or guesses.is_running_number(variable, column, table.ids)
    )


def identifier_text(value: float) -> str:
    """Every digit, unless the last ones would be false."""
    if not np.isfinite(value):
        return ""
    return f"{value:.0f}" if abs(value) < FIRST_INEXACT else f"{value:.14e} (rounded)"


def rounding_warning(table: Table) -> str | None:
    variables = table.domain.metas if table.is_sparse() else all_variables(table.domain)
    names = [
        variable.name
        for variable in variables
        if variable.is_continuous
        and (np.abs(table.get_column(variable)) >= FIRST_INEXACT).any()
        and is_identifier(table, variable)
    ]
    if not names:
        return None
    return (
        f"Orange rounded the long numbers in {quoted(names)} as it read the file, so different "
        "ones may look the same. Load the file with Import Spreadsheet, which keeps every digit."
    )
