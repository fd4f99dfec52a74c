"""The rows behind answers, as a table."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, tzinfo
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, TimeVariable, Variable

from ..columns.lookup import all_variables
from ..columns.parsing.date_spellings import DAY
from ..columns.parsing.zones import utc_offset, zoned
from .cells import Literal
from .records import Answer

Columns = dict[Variable, Sequence[Any]]


def answered_rows(
    answers: Sequence[Answer], like: Mapping[str, Variable] | Domain, names: Collection[str]
) -> Table:
    """A table of the answers' values in the columns `names`. Numbers are typed as in `like`."""
    columns = {
        like[var.name] if var.is_continuous and like[var.name].is_continuous else var: values
        for var, values in row_columns(answers, names).items()
    }
    return table_of(columns, {})


def row_columns(
    answers: Sequence[Answer], names: Collection[str], like: Domain | None = None
) -> Columns:
    """The answers' values by column. Times are shown in the zone that they have in `like`."""
    variables = all_variables(like) if like is not None else ()
    zones = {var.name: var.timezone for var in variables if var.is_time}
    rows = [(answer["values"], 0.0 if answer.get("zero") else None) for answer in answers]
    times = {name for answer in answers for name in answer.get("times", ())}
    return dict(
        _column(
            name,
            [values.get(name, unlisted) for values, unlisted in rows],
            zones.get(name, UTC) if name in times else None,
        )
        for name in names
    )


def _column(
    name: str, values: list[Literal], zone: tzinfo | None
) -> tuple[Variable, Sequence[Any]]:
    """Only a column of times has a zone."""
    if any(isinstance(value, str) and value.lstrip("-") != "inf" for value in values):
        texts = [f"{v:.15g}" if isinstance(v, float) else v or "" for v in values]
        return StringVariable(name), texts
    # A table cannot be made with inf in it, and encoders score both alike.
    numbers = np.clip([np.nan if v is None else float(v) for v in values], -1e300, 1e300).tolist()
    if zone is not None:
        variable = zoned(TimeVariable(name, have_date=True), zone)
        # A date alone is saved without its offset, and would come back as another instant.
        offsets = utc_offset(variable, np.array(numbers))
        variable.have_time = bool(np.nansum(np.mod(numbers, DAY)) or offsets.any())
        return variable, numbers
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
