"""A table by what its cells mean, so that decisions find them once Excel has rewritten them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, StringVariable, Table, Variable

from ...columns.parsing.date_spellings import ORDERS
from ...estimators.progress import checkpoint
from .respelling import Respelling
from .values import values_at


@dataclass(frozen=True)
class Reading:
    """A copy of a table with its dates and numbers in one standard spelling."""

    table: Table
    # The order of day and month in each column of texts. The table as it is written has none.
    orders: Mapping[str, str] = field(default_factory=dict)
    # Excel drops the seconds when it saves a CSV file.
    to_minutes: bool = False


def readings_of(
    table: Table, variables: list[Variable], respellings: Mapping[str, Respelling]
) -> Iterator[Reading]:
    """The readings that differ from the table as it is written, and from each other."""
    choices = [
        {name: order if order in one.orders else one.orders[0] for name, one in respellings.items()}
        for order in ORDERS
    ]
    clocks = {
        var: table.get_column(var).astype(float)
        for var in variables
        if var.is_time and var.have_time
    }
    for orders in (choice for at, choice in enumerate(choices) if choice not in choices[:at]):
        times = [
            *clocks.values(),
            *(one.seconds(orders[name]) for name, one in respellings.items()),
        ]
        has_seconds = any((seconds[np.isfinite(seconds)] % 60).any() for seconds in times)
        for to_minutes in (False, True)[: 1 + has_seconds]:
            columns = {var: s - np.nan_to_num(s) % 60 for var, s in clocks.items() if to_minutes}
            for name, one in respellings.items():
                checkpoint()
                texts = one.respelt(orders[name], to_minutes)
                if (is_respelt := one.dates.by_row(texts.astype(bool), False)).any():
                    cells = values_at(table, name, slice(None))
                    cells[is_respelt] = texts[one.dates.places[is_respelt]]
                    columns[StringVariable(name)] = cells
            if columns:
                yield Reading(_with_metas(table, columns), orders, to_minutes)


def _with_metas(table: Table, columns: Mapping[Variable, np.ndarray]) -> Table:
    """The table with these columns as metas, in place of the columns with their names."""
    domain, names = table.domain, {variable.name for variable in columns}
    parts, arrays = [], []
    for variables, values in (
        (domain.attributes, table.X),
        (domain.class_vars, table.Y[:, None] if table.Y.ndim == 1 else table.Y),
        (domain.metas, table.metas.toarray() if sp.issparse(table.metas) else table.metas),
    ):
        places = [at for at, var in enumerate(variables) if var.name not in names]
        parts.append([variables[at] for at in places])
        arrays.append(values if len(places) == len(variables) else values[:, places])
    parts[2] += columns
    arrays[2] = np.column_stack([arrays[2].astype(object), *columns.values()])
    read = table.from_table_rows(table, slice(None))
    with read.unlocked_reference():
        read.domain = Domain(*parts)
        read.X, read.Y, read.metas = arrays
    return read
