"""Roles that only the table as a whole can show: which numbers are codes, and which is money."""

from dataclasses import replace

import numpy as np
from Orange.data import Table, Variable

from ...estimators.progress import checkpoint
from ..parsing import amounts
from ..parsing.amounts import as_numbers
from ..parsing.texts import distinct_texts
from . import codes, guesses
from .choice import AMOUNT, CATEGORY, CODES, MONEY, OVERRIDDEN, ColumnUse, guessed_role
from .skew import are_skewed_amounts

MONEY_WORDS = {"amount", "amt", "paid", "payment", "charge", "debit", "cost", "spend"}
MONEY_WORDS |= {"betrag", "montant", "importe", "importo", "bedrag", "belopp", "kwota", "valor"}
SAMPLE_ROWS, MOST_EXAMINED = 20_000, 50


def with_table_roles(table: Table, uses: list[ColumnUse]) -> list[ColumnUse]:
    """Revise the roles that were guessed from single columns. The user's own choices stand."""
    numbers = [use for use in uses if use.used and use.role == AMOUNT]
    if table.is_sparse() or len(numbers) > MOST_EXAMINED:
        return uses
    revised = {}
    for use in (use for use in numbers if use.why != OVERRIDDEN):
        checkpoint()
        variable = table.domain[use.name]
        if _may_be_code(table, variable) and codes.acts_as_code(table, variable):
            revised[use.name] = replace(use, why=CODES, role=CATEGORY)
        elif _may_be_code(table, variable) and codes.are_states(table, variable):
            revised[use.name] = replace(use, why=f"{CODES} for a few states", role=CATEGORY)
    if not any(use.role == MONEY for use in uses):
        quantities = [use for use in numbers if use.name not in revised]
        is_alone = len(quantities) == 1 < sum(use.used or use.guessed for use in uses)
        evidence = {
            use: _money_evidence(table, table.domain[use.name], is_alone)
            for use in quantities
            if use.why != OVERRIDDEN
        }
        if any(evidence.values()):
            use = max(evidence, key=evidence.__getitem__)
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
    return MONEY if not is_group and _money_evidence(table, variable, True) else AMOUNT


def _may_be_code(table: Table, variable: Variable) -> bool:
    first = table.get_column(variable)[:SAMPLE_ROWS]
    return not (_is_named_money(variable) or guesses.has_signs(variable, first))


def _is_named_money(variable: Variable) -> bool:
    return bool(guesses.name_words(variable) & MONEY_WORDS)


def _money_evidence(table: Table, variable: Variable, is_alone: bool) -> tuple[float, ...]:
    """Empty for no money; else higher for the likelier, and then the larger, of two columns.

    Money has a currency sign; or sizes that span a wide range, and a name or, as the only quantity
    of a table, cents.
    """
    column = table.get_column(variable)
    has_currency = not variable.is_continuous and bool(
        set(amounts.signs(distinct_texts(variable, column[:SAMPLE_ROWS])[1])) - {"%"}
    )
    is_named = _is_named_money(variable)
    if variable.is_time or not (has_currency or is_named or is_alone):
        return ()
    sizes = np.abs(as_numbers(variable, column)[:: len(column) // SAMPLE_ROWS + 1])
    sizes = sizes[sizes < 1e13]
    has_cents = bool((sizes % 1).any()) and np.allclose(sizes.round(2), sizes, rtol=1e-12, atol=0)
    if has_currency or ((is_named or has_cents) and are_skewed_amounts(sizes[sizes > 0])):
        return is_named + has_currency, float(sizes.sum())
    return ()
