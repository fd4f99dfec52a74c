"""Tables whose numbers Save Data writes in full. Left alone, it may keep only six digits."""

from collections.abc import Collection
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Table, Variable

from .cell_text import exact_number


class ExactFormat(str):
    """A `format_str` for the shortest exact text, which no printf format gives.

    Its own text is "%g", since Orange applies any other format only to numbers that fit it.
    """

    def __mod__(self, number: Any) -> str:
        return exact_number(float(number))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled table must open without the add-on."""
        return str, ("%g",)

    def __deepcopy__(self, memo: Any) -> "ExactFormat":
        return self


EXACT = ExactFormat("%g")


def with_all_digits(table: Table, but: Collection[str] = ()) -> Table:
    """The table, with exact formats for its numeric columns, except those named in `but`.

    Orange compares variables by name and origin, so the copies stand in for the originals.
    """
    domain = table.domain
    parts = [
        _exact_variables(domain.attributes, table.X, but),
        _exact_variables(
            domain.class_vars, table.Y[:, None] if table.Y.ndim == 1 else table.Y, but
        ),
        _exact_variables(domain.metas, table.metas, but),
    ]
    exact = table.from_table_rows(table, slice(None))
    exact.domain = Domain(*parts)
    return exact


def _exact_variables(
    variables: tuple[Variable, ...], values: Any, but: Collection[str]
) -> list[Variable]:
    values = values.tocsc() if sp.issparse(values) else values
    exact = list(variables)
    for at, variable in enumerate(variables):
        if not variable.is_continuous or variable.is_time or variable.name in but:
            continue
        if variable.format_str is EXACT:
            continue
        if variable.format_str == "%g" or not _has_at_most_decimals(
            values, at, variable.number_of_decimals
        ):
            exact[at] = variable.copy(compute_value=variable.compute_value)
            exact[at].format_str = EXACT
    return exact


def _has_at_most_decimals(values: Any, at: int, decimals: int) -> bool:
    """Whether no number in column `at` has more than so many decimals."""
    is_sparse = sp.issparse(values)
    column = values.data[slice(*values.indptr[at : at + 2])] if is_sparse else values[:, at]
    numbers = column.astype(float)
    with np.errstate(all="ignore"):
        return np.array_equal(numbers.round(decimals), numbers, equal_nan=True)
