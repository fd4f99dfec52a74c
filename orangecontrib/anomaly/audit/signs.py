"""Which rows are payments and which are credits, where a file does not say so by plus and minus."""

import numpy as np
from Orange.data import Variable

from ..columns.formatting.wording import rows_text
from ..columns.parsing.texts import as_labels
from ..columns.roles import names
from ..columns.roles.reading import TableReading
from ..estimators.checks import DataError

# A column of the kinds of entry has no more values than this.
MOST_KINDS = 8
# The two sides of an account. Which of them holds the payments depends on whose books they are.
SIDES = (("debit", "credit"), ("dr", "cr"), ("db", "cr"), ("d", "c"), ("soll", "haben"), ("s", "h"))
PAYMENTS = {"debit", "invoice", "purchase", "payment", "charge", "sale", "bill"}
REFUNDS = {"refund", "credit note", "credit memo", "reversal", "gutschrift"}


def marker_column(reading: TableReading) -> Variable | None:
    """The column that marks the credits, if there is one."""
    for variable in reading.variables:
        if variable.is_continuous or names.has(variable, names.MEANS_OF_PAYMENT):
            continue
        if reading.samples[variable].nunique() <= MOST_KINDS and _marked(reading, variable).any():
            return variable
    return None


def _marked(reading: TableReading, variable: Variable) -> np.ndarray:
    """A mask of the credits. Of an account's two sides, they are on the rarer one."""
    labels = as_labels(variable, reading.table.get_column(variable))
    values = set(labels.categories)
    for sides in SIDES:
        if values == set(sides):
            debits, credits = (np.asarray(labels == side) for side in sides)
            return credits if credits.sum() <= debits.sum() else debits
    # Beside "Cash", a "Credit" is a card.
    is_plain = values & PAYMENTS and values <= PAYMENTS | REFUNDS | {"credit"}
    return labels.isin([*REFUNDS, "credit"] if is_plain else [*REFUNDS])


def signed(
    amounts: np.ndarray, reading: TableReading, marker: Variable | None
) -> tuple[np.ndarray, list[str]]:
    """The amounts with payments positive and credits negative, and what was changed for that."""
    is_marked, notes = np.zeros(len(amounts), bool), []
    if marker is not None:
        is_marked = _marked(reading, marker)
    unmarked = amounts[~is_marked]
    if np.count_nonzero(unmarked < 0) > np.count_nonzero(unmarked > 0):
        amounts = 0.0 - amounts
        notes.append(
            "Most amounts are negative, so those are taken as the payments and the positive ones "
            "as credits. The tests and totals have the signs turned."
        )
    is_turned = is_marked & (amounts > 0)
    if marker is not None and is_turned.any():
        notes.append(
            f"'{marker.name}' marks {rows_text(int(is_turned.sum()))} as credits, which count as "
            "negative. If that is wrong, choose None for Debit or credit, under Expert settings."
        )
    return np.where(is_turned, -amounts, amounts), notes


def check_marker(reading: TableReading, variable: Variable) -> None:
    labels = as_labels(variable, reading.table.get_column(variable))
    known = PAYMENTS.union(*SIDES)
    if not (_marked(reading, variable).any() or set(labels.categories) <= known):
        raise DataError(
            f"'{variable.name}' does not tell debits from credits. Rename its values to Debit and "
            "Credit with Edit Domain, or choose another column."
        )
