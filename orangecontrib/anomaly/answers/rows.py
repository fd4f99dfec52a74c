"""The rows behind answers, as a table."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, TimeVariable, Variable

from .records import Answer, Literal

Columns = dict[Variable, Sequence[Any]]


def answered_rows(
    answers: Sequence[Answer], like: Mapping[str, Variable] | Domain, names: Collection[str]
) -> Table:
    """With the columns `names`, typed as in `like` where both have numbers."""
    columns = {
        like[var.name] if var.is_continuous and like[var.name].is_continuous else var: values
        for var, values in row_columns(answers, names).items()
    }
    return table_of(columns, {})


def row_columns(answers: Sequence[Answer], names: Collection[str]) -> Columns:
    rows = [(answer["values"], 0.0 if answer.get("zero") else None) for answer in answers]
    times = {name for answer in answers for name in answer.get("times", ())}
    return dict(
        _column(name, [values.get(name, unlisted) for values, unlisted in rows], name in times)
        for name in names
    )


def _column(name: str, values: list[Literal], is_time: bool) -> tuple[Variable, Sequence[Any]]:
    if any(isinstance(value, str) and value.lstrip("-") != "inf" for value in values):
        texts = [f"{v:.15g}" if isinstance(v, float) else v or "" for v in values]
        return StringVariable(name), texts
    # A table cannot be made with inf in it, and encoders score both alike.
    numbers = np.clip([np.nan if v is None else float(v) for v in values], -1e300, 1e300).tolist()
    if is_time:
        have_time = bool(np.nansum(np.mod(numbers, 86_400)))
        return TimeVariable(name, have_date=True, have_time=have_time), numbers
    # Left to itself, Orange would save six digits.
    decimals = max(len(np.format_float_positional(n).partition(".")[2]) for n in numbers)
    variable = ContinuousVariable(name, number_of_decimals=decimals)
    variable.format_str = f"%.{decimals}f"
    return variable, numbers


def table_of(columns: Columns, metas: Columns) -> Table:
    numbers = {var: values for var, values in columns.items() if var.is_continuous}
    metas = metas | {var: values for var, values in columns.items() if var.is_string}
    size = len(next(iter((numbers | metas).values())))
    return Table.from_numpy(
        Domain(list(numbers), metas=list(metas)),
        np.array(list(numbers.values()), float).reshape(-1, size).T,
        metas=np.array(list(metas.values()), object).reshape(-1, size).T,
    )
