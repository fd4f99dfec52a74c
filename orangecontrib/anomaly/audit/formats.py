"""Variables that keep every digit. Orange's format "%g" shows and saves only six."""

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable

MOST_DECIMALS = 20


def decimal_variable(name: str, decimals: int) -> ContinuousVariable:
    return _with_decimals(ContinuousVariable(name), decimals)


def with_every_digit(table: Table) -> Table:
    """The same rows, ids and values, in columns whose format hides nothing."""

    def exact(variable: Variable) -> Variable:
        if not variable.is_continuous or variable.is_time or variable.format_str != "%g":
            return variable
        values = table.get_column(variable).astype(float)
        values = values[np.abs(values) < 1e15]
        fits = (n for n in range(MOST_DECIMALS) if np.allclose(values.round(n), values, 1e-15, 0))
        copy = variable.copy(compute_value=variable.compute_value)
        return _with_decimals(copy, next(fits, MOST_DECIMALS))

    parts = table.domain.attributes, table.domain.class_vars, table.domain.metas
    same = table.from_table_rows(table, slice(None))
    same.domain = Domain(*([exact(variable) for variable in part] for part in parts))
    return same


def _with_decimals(variable: ContinuousVariable, decimals: int) -> ContinuousVariable:
    variable.number_of_decimals = decimals
    # For over five decimals, Orange goes back to "%g".
    variable.format_str = f"%.{decimals}f"
    return variable
