"""Deciding which of a table's columns are features."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Table, Variable

from ...estimators.checks import DataError, check_choice
from ...estimators.progress import checkpoint
from ..added import added_columns
from ..formatting.wording import quoted
from ..lookup import all_variables, find
from ..parsing.amounts import as_numbers
from ..parsing.date_spellings import DAY_FIRST, MONTH_FIRST
from ..parsing.dates import Dates
from ..parsing.texts import as_labels
from . import guesses, read_as
from .carried import carried_order
from .date_columns import holds_dates, holds_serials, idle_order_cautions, serials_caution

# A sparse table with more columns than this is never looked at column by column.
WIDE_SPARSE = 100
OVERRIDDEN, CODES, LIKE_AN_ID = "your choice", "looks like codes", "looks like an ID"
ON_LOADING = "your choice in Import Spreadsheet"
A_META, A_DATE = "a meta column", "a date or time"
HOLDS_LABELS, LIKE_LABELS = LABELS = "holds the labels", "looks like labels"
AMOUNT, MONEY, CATEGORY, TIME = "amount", "money", "category", "time"
# The last two also state the order of day and month.
TIME_ROLES = TIME, DAY_FIRST, MONTH_FIRST
ROLES = AMOUNT, MONEY, CATEGORY, *TIME_ROLES
# How far out a category lies, in SD, for each factor of e by which it is rarer than the usual one.
RARITY = 1.0
# True uses a column in its guessed role, and False ignores it.
Overrides = Mapping[str, bool | str]


@dataclass(frozen=True)
class ColumnUse:
    """Whether a column is used, in which role, and why."""

    name: str
    used: bool
    why: str
    # False for the class, the labels and the add-on's own columns.
    overridable: bool = True
    # Left out on a guess, which the user should hear about.
    guessed: bool = False
    # Why numbers arrived as text, and the remedy.
    misread: str | None = None
    role: str = AMOUNT
    # What is doubtful or unreadable in a column of dates, and the remedy.
    date_caution: str | None = None

    @property
    def is_chosen(self) -> bool:
        return self.why in (OVERRIDDEN, ON_LOADING)


class UnusableColumns(DataError):
    """A table has too few usable columns. `uses` lets a widget offer to override the guesses."""

    uses: list[ColumnUse]


def is_wide_sparse(table: Table) -> bool:
    return sp.issparse(table.X) and len(table.domain.attributes) > WIDE_SPARSE


def choose_columns(
    table: Table,
    labels: Collection[str] = (),
    overrides: Overrides | None = None,
    with_times: bool = False,
) -> list[ColumnUse]:
    """Decide the use of every column. `labels` names the label columns in use."""
    domain, overrides = table.domain, overrides or {}
    unseen = {var.name for var in domain.attributes} if is_wide_sparse(table) else set()
    label_variables = [find(domain, name) for name in labels]
    uses, ours = [], added_columns(table)
    for variable in all_variables(domain):
        name = variable.name
        if variable in label_variables:
            use = ColumnUse(name, False, HOLDS_LABELS, overridable=False)
        elif variable in domain.class_vars:
            use = ColumnUse(name, False, "the class", overridable=False)
        elif name in ours:
            use = ColumnUse(name, False, "added by this add-on", overridable=False)
        elif name in overrides:
            use = _overridden(table, variable, overrides[name])
        elif name in unseen:
            use = ColumnUse(name, True, "sparse")
        else:
            checkpoint()
            use = _guess(table, variable, with_times)
        if use.used and use.role in TIME_ROLES:
            use = _with_dates_checked(use, table, variable)
        uses.append(use)
    return uses


def natural_role(variable: Variable) -> str:
    return AMOUNT if variable.is_continuous else CATEGORY


def holds_times(table: Table, variable: Variable) -> bool:
    """Whether a column holds times, be it as a time variable or as text, categories or numbers."""
    return variable.is_time or holds_dates(variable, table.get_column(variable))


def _with_dates_checked(use: ColumnUse, table: Table, variable: Variable) -> ColumnUse:
    chosen_order = None if use.role == TIME else use.role
    if variable.is_time:
        return replace(
            use, date_caution=" ".join(idle_order_cautions(variable, chosen_order)) or None
        )
    dates = Dates.of(variable, table.get_column(variable))
    if not chosen_order and (carried := carried_order(table, dates)) in TIME_ROLES:
        use, chosen_order = replace(use, role=carried), carried
    order = chosen_order or dates.likeliest_order()
    if use.why != OVERRIDDEN and not dates.are_few(dates.unreadable(order)):
        caution = (
            f"'{use.name}' is left out, since too many of its dates are not in one order of day "
            "and month. Write them all as in 2025-03-01."
        )
        return replace(use, used=False, why="dates in several orders", date_caution=caution)
    cautions = dates.cautions(chosen_order, "on the Columns tab")
    return replace(use, date_caution=" ".join(cautions) or None)


def guessed_role(table: Table, variable: Variable) -> str:
    """The role of a column that is to be used, even if it would be left out by default."""
    if holds_times(table, variable):
        return TIME
    values = table.get_column(variable)
    if not (variable.is_continuous or guesses.is_amount(variable, values)):
        return CATEGORY
    if read_as.chosen_type(variable) or guesses.has_signs(variable, values):
        return AMOUNT
    return CATEGORY if guesses.is_code(variable, as_numbers(variable, values)) else AMOUNT


def _overridden(table: Table, variable: Variable, choice: bool | str) -> ColumnUse:
    if isinstance(choice, str):
        check_choice(f"The role of '{variable.name}'", choice, ROLES)
        return ColumnUse(variable.name, True, OVERRIDDEN, role=choice)
    if not choice:
        return ColumnUse(variable.name, False, OVERRIDDEN)
    if not variable.is_time and holds_times(table, variable):
        return ColumnUse(variable.name, True, OVERRIDDEN, role=TIME)
    is_amount = variable.is_continuous or guesses.is_amount(variable, table.get_column(variable))
    return ColumnUse(variable.name, True, OVERRIDDEN, role=AMOUNT if is_amount else CATEGORY)


def _guess(table: Table, variable: Variable, with_times: bool) -> ColumnUse:
    # A table is stored by rows, so each pass over one of its columns would read them all.
    name, values = variable.name, np.ascontiguousarray(table.get_column(variable))
    # Only text lands among the metas by itself.
    if table.domain.index(variable) < 0 and not variable.is_string:
        return ColumnUse(name, False, A_META)
    if not variable.is_string and np.isnan(values).all():
        return ColumnUse(name, False, "has no values", guessed=True)
    if variable.is_time or holds_dates(variable, values):
        return ColumnUse(name, with_times, A_DATE, guessed=not with_times, role=TIME)
    if read_as.is_settled(variable):
        return _as_noted(variable, values)
    if holds_serials(variable, values):
        return ColumnUse(
            name, False, "dates as Excel's numbers", date_caution=serials_caution(name)
        )
    if not variable.is_continuous:
        if guesses.is_amount(variable, values):
            return _guess_numbers_in_text(variable, values, table.ids)
        if cause := guesses.misreading(variable, values):
            return ColumnUse(name, False, "numbers read as text", misread=cause)
    if variable.is_string:
        if guesses.is_many_valued(variable, values):
            return ColumnUse(name, True, "text with repeated values", role=CATEGORY)
        if guesses.are_codes_in_text(variable, values, table.ids):
            return ColumnUse(name, True, CODES, role=CATEGORY)
        return ColumnUse(name, False, A_META)
    if read_as.noted_type(variable) == read_as.MONEY:
        return ColumnUse(name, True, "numbers")
    return _guess_typed(variable, values, table.ids)


def _as_noted(variable: Variable, values: np.ndarray) -> ColumnUse:
    name, noted = variable.name, read_as.noted_type(variable)
    if noted == read_as.TEXT:
        return ColumnUse(name, False, "text")
    if noted != read_as.CODE:
        return ColumnUse(name, True, ON_LOADING, role=natural_role(variable))
    if guesses.are_ids_in_text(variable, values):
        return ColumnUse(name, False, LIKE_AN_ID, guessed=True)
    return ColumnUse(name, True, CODES, role=CATEGORY)


def _guess_numbers_in_text(variable: Variable, values: np.ndarray, ids: np.ndarray) -> ColumnUse:
    """Numbers that came as text may be IDs or codes, as they may in a numeric column."""
    quantities = ColumnUse(variable.name, True, "numbers read from text")
    if guesses.has_signs(variable, values):
        return quantities
    use = _guess_typed(ContinuousVariable(variable.name), as_numbers(variable, values), ids)
    return quantities if use.used and use.role == AMOUNT else use


def _guess_typed(variable: Variable, values: np.ndarray, ids: np.ndarray) -> ColumnUse:
    name = variable.name
    if variable.is_discrete or guesses.has_few_values(values):
        labels = as_labels(variable, values)
        if guesses.is_label(variable, labels):
            return ColumnUse(name, False, LIKE_LABELS, guessed=True)
        is_id = guesses.is_name_list(labels)
    else:
        is_id = guesses.is_running_number(variable, values, ids)
    if is_id:
        return ColumnUse(name, False, LIKE_AN_ID, guessed=True)
    if variable.is_discrete:
        return ColumnUse(name, True, "categories", role=CATEGORY)
    if guesses.is_code(variable, values):
        return ColumnUse(name, True, CODES, role=CATEGORY)
    return ColumnUse(name, True, "numbers")


def misread_message(uses: list[ColumnUse]) -> str | None:
    """Name each column that was misread, with the cause and the remedy."""
    by_cause: dict[str, list[ColumnUse]] = {}
    for use in uses:
        if use.misread:
            by_cause.setdefault(re.sub("'.*'", "", use.misread), []).append(use)
    sentences = [
        f"Numbers were read as text in {quoted(use.name for use in alike)}: {alike[0].misread}."
        for alike in by_cause.values()
    ]
    sentences += [use.date_caution for use in uses if use.date_caution]
    return " ".join(sentences) or None


def spelling_notes(table: Table, uses: list[ColumnUse]) -> list[str]:
    """A note on the first categorical column in which a closing full stop splits one value."""
    for variable in (table.domain[u.name] for u in uses if u.used and u.role == CATEGORY):
        values = None if variable.is_continuous else table.get_column(variable)
        if values is not None and (pair := guesses.alike_but_for_a_stop(variable, values)):
            return [
                f"In '{variable.name}', '{pair[0]}' and '{pair[1]}' count as two values. If they "
                "are one, correct the file or merge them in Edit Domain."
            ]
    return []


def check_usable(uses: list[ColumnUse]) -> None:
    """Refuse a table with no features, or one that has lost most of them in reading."""
    used = sum(use.used for use in uses)
    message = misread_message(uses)
    if used >= max(sum(bool(use.misread) for use in uses), 1):
        return
    reasons = "; ".join(f"'{use.name}': {use.why}" for use in uses[:4])
    error = UnusableColumns(
        message
        or f"The data has no usable column ({reasons or 'it has no columns'}). Make a numeric or "
        "categorical column a feature in Select Columns, or give one a role on the Columns tab."
    )
    error.uses = uses
    raise error


def combined_choices(earlier: Overrides, later: Overrides) -> dict[str, bool | str]:
    """The later ones win. Only one column is the money, so an earlier one becomes a number."""
    if MONEY in later.values():
        earlier = {name: AMOUNT if role == MONEY else role for name, role in earlier.items()}
    return {**earlier, **later}
