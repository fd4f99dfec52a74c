"""The findings and the tests as tables, and a finding's rows beside each other."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ..columns.added import users_variables
from ..columns.formatting.cell_text import cell_text
from ..columns.formatting.wording import never_a_formula
from .cells import cell_as_text
from .fields import CURRENCY, PARTY
from .groups import KINDS, WEIGHTS
from .money import money_variable
from .run import Audit

MOST_BESIDE, MOST_COLUMNS = 50, 60


class Compared(NamedTuple):
    titles: list[str]
    # A line for each row.
    lines: list[list[str]]
    # The line and the column of each cell that differs from the first line's.
    differences: set[tuple[int, int]]


def compared(
    table: Table, rows: np.ndarray, first: Sequence[str] = (), hidden: Collection[str] = ()
) -> Compared:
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
    return Compared(["Row", *(variable.name for variable in variables)], lines, differences)


def findings_table(audit: Audit) -> Table:
    findings, payments = audit.findings, audit.payments
    names = np.array([*map(never_a_formula, payments.texts[PARTY]), ""], object)
    members = audit.members
    codes = payments.frame[PARTY].iloc[members["row"]].groupby(members["finding"].to_numpy())
    parties = np.where(codes.nunique() > 1, "Several", names[codes.first().to_numpy(int)])
    numbers = {
        ContinuousVariable("Finding", 0): np.arange(len(findings)) + 1,
        DiscreteVariable("Test", [kind.capitalize() for kind in KINDS]): pd.Index(
            KINDS
        ).get_indexer(findings["kind"]),
        DiscreteVariable("Evidence", [level.capitalize() for level in WEIGHTS]): pd.Index(
            list(WEIGHTS)
        ).get_indexer(findings["evidence"]),
        ContinuousVariable("Rows", 0): findings["size"],
        money_variable("At stake", payments.decimals): findings["money"],
        money_variable("Counted here", payments.decimals): findings["counted"],
    }
    texts = {"Party": parties, "Reason": findings["reason"]}
    if payments.has_currencies:
        texts["Currency"] = _currency_names(audit)[findings[CURRENCY].to_numpy(int)]
    return _table("Findings", numbers, texts)


def summary_table(audit: Audit) -> Table:
    """A line for each test in each currency. A test that was not run has blanks, not zeros."""
    parts = []
    for code, name in enumerate(_currency_names(audit)):
        part, lacking = audit.by_test_in(code).astype(float), audit.lacking_in(code)
        part.loc[list(lacking)] = np.nan
        parts.append(part.assign(currency=name, why=[lacking.get(kind, "") for kind in KINDS]))
    totals = pd.concat(parts)
    numbers = {
        ContinuousVariable("Findings", 0): totals["findings"],
        ContinuousVariable("Rows", 0): totals["rows"],
        money_variable("At stake", audit.payments.decimals): totals["counted"],
    }
    texts = {"Test": totals.index.str.capitalize(), "Not run": totals["why"]}
    if audit.payments.has_currencies:
        texts["Currency"] = totals["currency"]
    return _table("Summary", numbers, texts)


def _currency_names(audit: Audit) -> np.ndarray:
    return np.array(list(map(never_a_formula, audit.payments.currencies)), object)


def _table(name: str, numbers: dict, texts: dict) -> Table:
    table = Table.from_numpy(
        Domain(list(numbers), metas=list(map(StringVariable, texts))),
        np.column_stack([np.asarray(values, float) for values in numbers.values()]),
        metas=np.column_stack([np.asarray(values, object) for values in texts.values()]),
    )
    table.name = name
    return table
