"""Deciding which of a table's columns are features."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import Table, Variable

from ...estimators.checks import DataError
from ...estimators.progress import checkpoint
from . import guesses
from .added import is_added
from .reading import all_variables, as_labels, find, quoted

# A sparse table with more columns than this is never looked at column by column.
WIDE_SPARSE = 100
OVERRIDDEN = "your choice"


@dataclass(frozen=True)
class ColumnUse:
    name: str
    used: bool
    why: str
    # False for the class, the labels and the add-on's own columns.
    overridable: bool = True
    # Left out on a guess, which the user should hear about.
    guessed: bool = False
    # Why numbers arrived as text, and the remedy.
    misread: str | None = None


class UnusableColumns(DataError):
    """Carries the verdicts, so that a widget can offer to override them."""

    uses: list[ColumnUse]


def is_wide_sparse(table: Table) -> bool:
    return sp.issparse(table.X) and len(table.domain.attributes) > WIDE_SPARSE


def choose_columns(
    table: Table, labels: Collection[str] = (), overrides: Mapping[str, bool] | None = None
) -> list[ColumnUse]:
    """A verdict for every column. `labels` names the label columns in use."""
    domain, overrides = table.domain, overrides or {}
    unseen = {var.name for var in domain.attributes} if is_wide_sparse(table) else set()
    label_variables = [find(domain, name) for name in labels]
    uses = []
    for variable in all_variables(domain):
        name = variable.name
        if variable in label_variables:
            use = ColumnUse(name, False, "holds the labels", overridable=False)
        elif variable in domain.class_vars:
            use = ColumnUse(name, False, "the class", overridable=False)
        elif is_added(variable, domain):
            use = ColumnUse(name, False, "added by this add-on", overridable=False)
        elif name in overrides:
            use = ColumnUse(name, bool(overrides[name]), OVERRIDDEN)
        elif name in unseen:
            use = ColumnUse(name, True, "sparse")
        else:
            checkpoint()
            use = _guess(variable, table.get_column(variable), domain.index(variable) < 0)
        uses.append(use)
    return uses


def _guess(variable: Variable, values: np.ndarray, is_meta: bool) -> ColumnUse:
    name = variable.name
    if not variable.is_continuous and (cause := guesses.misreading(variable, values)):
        return ColumnUse(name, False, "numbers read as text", misread=cause)
    if is_meta:
        return ColumnUse(name, False, "a meta column")
    if np.isnan(values).all():
        return ColumnUse(name, False, "has no values", guessed=True)
    if variable.is_time:
        return ColumnUse(name, False, "a date or time", guessed=True)
    if variable.is_discrete or len(pd.unique(values)) <= guesses.MOST_LABEL_VALUES:
        labels = as_labels(variable, values)
        if guesses.is_label(variable, labels):
            return ColumnUse(name, False, "looks like labels", guessed=True)
        is_id = guesses.is_name_list(labels)
    else:
        is_id = guesses.is_running_number(variable, values)
    if is_id:
        return ColumnUse(name, False, "looks like an ID", guessed=True)
    return ColumnUse(name, True, "categories" if variable.is_discrete else "numbers")


def misread_message(uses: list[ColumnUse]) -> str | None:
    misread = [use for use in uses if use.misread]
    if not misread:
        return None
    names = quoted(use.name for use in misread)
    return f"Numbers were read as text in {names}: {misread[0].misread}."


def check_usable(uses: list[ColumnUse]) -> None:
    """Refuse a table with no features, or one that has lost most of them in reading."""
    used = sum(use.used for use in uses)
    message = misread_message(uses)
    if used > sum(bool(use.misread) for use in uses):
        return
    reasons = "; ".join(f"'{use.name}': {use.why}" for use in uses[:4])
    error = UnusableColumns(
        message
        or f"The data has no usable column ({reasons or 'it has no columns'}). Make a numeric or "
        "categorical column a feature in Select Columns, or tick one on the Columns tab."
    )
    error.uses = uses
    raise error
