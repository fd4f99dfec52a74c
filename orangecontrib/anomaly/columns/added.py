"""The columns that the add-on adds to tables. They are never features."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from .. import registry
from .formatting.all_digits import EXACT, with_all_digits
from .lookup import all_variables
from .parsing.texts import as_labels

SCORE = "Outlier score"
EARLIER_SCORE = "Outlier score (earlier)"
FLAG = "Outlier"
RANK = "Outlier rank"
REASON = "Reason"
PU_SET = "PU set"
STEP = "Labelled at step"
ANSWER = "Review answer"
NOTE = "Review note"
DATE = "Review date"
KEY = "Review key"
KIND = "Outlier kind"
STAKE = "Money at stake"
ROLES = {SCORE, FLAG, RANK, REASON, PU_SET, STEP, ANSWER, NOTE, DATE, KEY, KIND, STAKE}
FLAG_WORDS = ["no", "yes", "false", "true"]
ROLE_ATTRIBUTE = "anomaly-role"
# What travels down the wire: the columns' chosen roles, the chosen column of dates under the key
# "name", and the order of day and month in columns of text. Data Table hides those with an
# underscore.
CHOICES_ATTRIBUTE, DATE_ATTRIBUTE, ORDERS_ATTRIBUTE = CARRIED = (
    "use_columns",
    "_date",
    "_date_orders",
)


@dataclass(frozen=True)
class ColumnSet:
    """The columns that one feature adds, by their roles."""

    roles: frozenset[str]
    # A table with all these names has been through the feature, even if a file lost the marks.
    signature: frozenset[str] = frozenset()
    # The column that numbers its findings, and the one that scores the rows, if it has them.
    finding: str | None = None
    score: str | None = None
    # The column that takes the reading of the table down the wire.
    carrier: str | None = None


def finding_roles() -> list[str]:
    return [columns.finding for columns in registry.column_sets() if columns.finding]


def feature_score_roles() -> list[str]:
    return [columns.score for columns in registry.column_sets() if columns.score]


def marked(variable: Variable) -> Variable:
    """Record that the variable is ours; its name at this point is its role."""
    variable.attributes[ROLE_ATTRIBUTE] = variable.name
    return variable


def exact_variable(name: str, compute_value: Callable | None = None) -> ContinuousVariable:
    """A numeric column that Save Data writes in full. Orange's own formats round."""
    variable = ContinuousVariable(name, compute_value=compute_value)
    variable.format_str = EXACT
    return variable


def role(variable: Variable) -> str | None:
    return variable.attributes.get(ROLE_ATTRIBUTE)


def with_role(domain: Domain, wanted: str) -> Variable | None:
    return next((var for var in all_variables(domain) if role(var) == wanted), None)


def added_columns(table: Table) -> dict[str, str]:
    """The role of each column that is ours, by name.

    CSV and Excel files lose the marks. There the names count, where they come as a set, and of
    two columns such as `Reason` and `Reason (1)` the later one is ours.
    """
    variables = all_variables(table.domain)
    marked_roles = {var.name: marked_as for var in variables if (marked_as := role(var))}
    alike = [(re.sub(r" \(\d+\)$", "", var.name), var) for var in variables if not role(var)]
    named = dict(sorted(alike, key=lambda pair: pair[1].name))
    sets = registry.column_sets()
    signatures = [{SCORE, FLAG}, {PU_SET}, *(s.signature for s in sets if s.signature)]
    if not any(named.keys() >= signature for signature in signatures):
        return marked_roles
    roles = ROLES.union(*(columns.roles for columns in sets))
    found = {
        var.name: name for name, var in named.items() if name.removesuffix(" (earlier)") in roles
    }
    if FLAG in named and not _labels(table, named[FLAG]).dropna().isin(FLAG_WORDS).all():
        del found[named.pop(FLAG).name]
    if REASON in named and not _explains_flags(table, named[REASON], named.get(FLAG)):
        del found[named[REASON].name]
    return marked_roles | found


def users_variables(table: Table) -> list[Variable]:
    """All columns but those that the add-on added. The first rows are enough to tell which."""
    ours = added_columns(table[:100])
    return [var for var in all_variables(table.domain) if var.name not in ours]


def added_column(table: Table, wanted: str) -> Variable | None:
    name = next((name for name, found in added_columns(table).items() if found == wanted), None)
    return None if name is None else table.domain[name]


def _explains_flags(table: Table, reason: Variable, flag: Variable | None) -> bool:
    """Our column of reasons is filled only in flagged rows, unlike a user's of that name."""
    if flag is None:
        return False
    return bool(_labels(table, flag)[_labels(table, reason).codes >= 0].isin(["yes"]).all())


def _labels(table: Table, variable: Variable) -> pd.Categorical:
    return as_labels(variable, table.get_column(variable))


def tidied(table: Table) -> Table:
    """With our columns as marked metas again, after a trip through a file or Select Columns."""
    domain, ours = table.domain, added_columns(table)
    astray = [
        var
        for var in (*domain.attributes, *domain.metas)
        if var.name in ours and not (role(var) and var in domain.metas)
    ]
    if not astray:
        return table
    columns = []
    for variable in astray:
        marked_copy = variable.copy(compute_value=variable.compute_value)
        marked_copy.attributes[ROLE_ATTRIBUTE] = ours[variable.name]
        columns.append((marked_copy, table.get_column(variable)))
    features, metas = (
        [v for v in part if v not in astray] for part in (domain.attributes, domain.metas)
    )
    return _extended(table.transform(Domain(features, domain.class_vars, metas)), columns, ())


def with_columns(
    table: Table, columns: Sequence[tuple[Variable, np.ndarray]], drop: Collection[str] = ()
) -> Table:
    """The table plus these metas, which replace earlier ones of their roles or those in `drop`."""
    notes = {key: carried(table, key) for key in CARRIED}
    return carrying(_extended(tidied(table), columns, drop), notes)


def carried(table: Table, key: str) -> dict[str, Any]:
    """What widgets upstream have noted under one of the `CARRIED` keys."""
    carriers = filter(_is_carrier, all_variables(table.domain))
    notes = (variable.attributes.get(key) for variable in carriers)
    # Edit Domain turns a variable's attributes into text.
    return next((dict(note) for note in notes if isinstance(note, dict)), {})


def carrying(table: Table, notes: Mapping[str, Mapping[str, Any] | None]) -> Table:
    """The table, whose added columns carry these notes down the wire. Empty ones change nothing."""
    if not (filled := {key: dict(note) for key, note in notes.items() if note}):
        return table
    domain, metas = table.domain, list(table.domain.metas)
    for index, variable in enumerate(metas):
        if _is_carrier(variable):
            metas[index] = variable.copy(compute_value=variable.compute_value)
            metas[index].attributes.update(filled)
    noted = table.from_table_rows(table, slice(None))
    noted.domain = Domain(domain.attributes, domain.class_vars, metas)
    return noted


def carried_choices(table: Table) -> dict[str, bool | str]:
    """The roles that were chosen upstream."""
    return carried(table, CHOICES_ATTRIBUTE)


def with_choices(table: Table, choices: Mapping[str, bool | str] | None) -> Table:
    return carrying(table, {CHOICES_ATTRIBUTE: choices})


def _is_carrier(variable: Variable) -> bool:
    """Every widget that passes the data on adds one of these columns."""
    own = (columns.carrier for columns in registry.column_sets() if columns.carrier)
    return bool(marked_as := role(variable)) and str(marked_as).startswith((SCORE, PU_SET, *own))


def _extended(
    table: Table, columns: Sequence[tuple[Variable, np.ndarray]], drop: Collection[str]
) -> Table:
    """`Table.transform` would compute every score again and make a sparse table dense."""
    table = with_all_digits(table, but=[var.name for var in table.domain.metas if role(var)])
    domain = table.domain
    replaced = {role(variable) for variable, _ in columns} | set(drop)
    kept = [index for index, var in enumerate(domain.metas) if role(var) not in replaced]
    metas = [domain.metas[index] for index in kept]
    for variable, _ in columns:
        taken = [var.name for var in (*domain.variables, *metas)]
        if variable.name in taken:
            name = get_unique_names(taken, variable.name)
            variable = variable.copy(compute_value=variable.compute_value, name=name)
        metas.append(variable)

    has_text = any(var.is_string for var in metas)
    values = np.empty((len(table), len(metas)), dtype=object if has_text else float)
    earlier = table.metas.toarray() if sp.issparse(table.metas) else table.metas
    added = [cells if var.is_string else np.asarray(cells, float) for var, cells in columns]
    for index, cells in enumerate([*(earlier[:, at] for at in kept), *added]):
        if has_text and metas[index].is_discrete and cells.dtype != object:
            # Beside text each number is an object. Equal codes can share one.
            places, codes = pd.factorize(cells, use_na_sentinel=False)
            cells = codes.astype(object)[places]
        values[:, index] = cells

    extended = table.from_table_rows(table, slice(None))
    with extended.unlocked_reference():
        extended.domain = Domain(domain.attributes, domain.class_vars, metas)
        extended.metas = values
    return extended


def set_aside(table: Table, score: Variable) -> Table:
    """Rename another model's score column, so that two models' scores can be compared."""
    if score not in table.domain.metas:
        return table
    name = get_unique_names(table.domain, EARLIER_SCORE)
    renamed = score.copy(compute_value=score.compute_value, name=name)
    renamed.attributes[ROLE_ATTRIBUTE] = name
    return with_columns(table, [(renamed, table.get_column(score))], drop=(SCORE,))
