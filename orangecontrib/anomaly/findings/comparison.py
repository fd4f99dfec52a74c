"""The related rows of a finding, side by side."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Table, Variable

from ..columns.added import users_variables
from ..columns.formatting.cell_text import cell_text
from ..columns.roles.identifiers import identifier_text

MOST_BESIDE, MOST_COLUMNS = 50, 60


class Comparison(NamedTuple):
    """Some rows of a table as texts, and the cells in which they differ."""

    titles: list[str]
    # A line for each row.
    lines: list[list[str]]
    # The line and the column of each cell that differs from the first line's.
    differences: set[tuple[int, int]]


def compared(
    table: Table, rows: np.ndarray, first: Sequence[str] = (), hidden: Collection[str] = ()
) -> Comparison:
    """The columns named in `first` lead."""
    variables = [variable for variable in users_variables(table) if variable.name not in hidden]
    variables.sort(key=lambda var: first.index(var.name) if var.name in first else len(first))
    variables, shown = variables[:MOST_COLUMNS], table[rows[:MOST_BESIDE]]
    columns = [[f"{row + 1:,}" for row in rows[:MOST_BESIDE]]]
    for variable in variables:
        values = shown.get_column(variable)
        # Amounts keep their decimals, also where they are whole.
        is_money = variable.is_continuous and variable.format_str == "%.2f"
        columns.append([(cell_text if is_money else cell_as_text)(variable, v) for v in values])
    differences = {
        (line, at)
        for at, texts in enumerate(columns[1:], 1)
        for line, text in enumerate(texts)
        if text != texts[0]
    }
    lines = list(map(list, zip(*columns, strict=True)))
    return Comparison(["Row", *(variable.name for variable in variables)], lines, differences)


def cell_as_text(variable: Variable, value: Any) -> str:
    """A cell with every digit. Whole numbers get no decimals, and a blank is empty."""
    if variable.is_continuous and not variable.is_time and value % 1 == 0:
        return identifier_text(value)
    text = cell_text(variable, value).strip()
    return "" if text == "?" else text
