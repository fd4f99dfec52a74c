"""Roles that only the table as a whole can show: which numbers are codes, and which is money."""

from dataclasses import replace

import numpy as np
from Orange.data import Table, Variable

from ...estimators.progress import checkpoint
from ..parsing import amounts
from ..parsing.amounts import as_numbers
from ..parsing.texts import distinct_texts
from . import codes, guesses, names, read_as
from .choice import AMOUNT, CATEGORY, CODES, MONEY, OVERRIDDEN, ColumnUse, guessed_role
from .money import money_columns
from .samples import SAMPLE_ROWS, ColumnSamples
from .skew import are_skewed_amounts

MOST_EXAMINED = 50


def with_table_roles(table: Table, uses: list[ColumnUse]) -> list[ColumnUse]:
    """Revise the roles that were guessed from single columns. The user's own choices stand."""
    numbers = [use for use in uses if use.used and use.role == AMOUNT]
    if table.is_sparse() or len(numbers) > MOST_EXAMINED:
        return uses
    revised = {}
    for use in (use for use in numbers if not use.is_chosen):
        checkpoint()
        variable = table.domain[use.name]
        if _may_be_code(table, variable) and codes.acts_as_code(table, variable):
            revised[use.name] = replace(use, why=CODES, role=CATEGORY)
        elif _may_be_code(table, variable) and codes.are_states(table, variable):
            revised[use.name] = replace(use, why=f"{CODES} for a few states", role=CATEGORY)
    if not any(use.role == MONEY for use in uses):
        quantities = [use for use in numbers if use.name not in revised]
        is_alone = len(quantities) == 1 < sum(use.used or use.guessed for use in uses)
        candidates = {table.domain[use.name]: use for use in quantities}
        for variable in money_columns(ColumnSamples(table), candidates).columns[:1]:
            use = candidates[variable]
            if use.why != OVERRIDDEN and _acts_as_money(table, variable, is_alone):
                revised[use.name] = replace(use, role=MONEY)
    return [revised.get(use.name, use) for use in uses]


def named_role(table: Table, variable: Variable, is_group: bool) -> str:
    """The role of a column that the user has picked to check, or to compare within."""
    role = guessed_role(table, variable)
    if role != AMOUNT:
        return role
    is_code = codes.can_group if is_group else codes.acts_as_code
    if _may_be_code(table, variable) and is_code(table, variable):
        return CATEGORY
    return MONEY if not is_group and _acts_as_money(table, variable, True) else AMOUNT


def _may_be_code(table: Table, variable: Variable) -> bool:
    first = table.get_column(variable)[:SAMPLE_ROWS]
    is_money = names.is_money(variable) or read_as.noted_type(variable) == read_as.MONEY
    return not (is_money or read_as.chosen_type(variable) or guesses.has_signs(variable, first))


def _acts_as_money(table: Table, variable: Variable, is_alone: bool) -> bool:
    """Whether rows should rank by what is at stake in this column.

    Money has a currency sign; or sizes that span a wide range, and a name or, as the only quantity
    of a table, cents.
    """
    if read_as.noted_type(variable) == read_as.MONEY:
        return True
    if variable.is_time or read_as.chosen_type(variable):
        return False
    column, is_named = table.get_column(variable), names.is_money(variable)
    if not variable.is_continuous and (
        set(amounts.signs(distinct_texts(variable, column[:SAMPLE_ROWS])[1])) - {"%"}
    ):
        return True
    if not (is_named or is_alone):
        return False
    sizes = np.abs(as_numbers(variable, column)[:: len(column) // SAMPLE_ROWS + 1])
    sizes = sizes[sizes < 1e13]
    has_cents = bool((sizes % 1).any()) and np.allclose(sizes.round(2), sizes, rtol=1e-12, atol=0)
    return (is_named or has_cents) and are_skewed_amounts(sizes[sizes > 0])
