"""The columns that the add-on adds to tables. They are never features."""

from collections.abc import Collection, Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Table, Variable
from Orange.data.util import get_unique_names

from .reading import all_variables

SCORE = "Outlier score"
EARLIER_SCORE = "Outlier score (earlier)"
FLAG = "Outlier"
RANK = "Outlier rank"
REASON = "Reason"
PU_SET = "PU set"
STEP = "Labelled at step"
ANSWER = "Review answer"
ROLES = (SCORE, FLAG, RANK, REASON, PU_SET, STEP, ANSWER)
ROLE_ATTRIBUTE = "anomaly-role"


def marked(variable: Variable) -> Variable:
    """Record that the variable is ours; its name at this point is its role."""
    variable.attributes[ROLE_ATTRIBUTE] = variable.name
    return variable


def role(variable: Variable) -> str | None:
    return variable.attributes.get(ROLE_ATTRIBUTE)


def with_role(domain: Domain, wanted: str) -> Variable | None:
    return next((var for var in all_variables(domain) if role(var) == wanted), None)


def is_added(variable: Variable, domain: Domain) -> bool:
    """CSV and Excel files lose the marks, so the names count too, where they come as a set."""
    if role(variable) is not None:
        return True
    return variable.name.split(" (")[0] in ROLES and (SCORE in domain or PU_SET in domain)


def with_columns(
    table: Table, columns: Sequence[tuple[Variable, np.ndarray]], drop: Collection[str] = ()
) -> Table:
    """The table plus these metas, which replace earlier ones of the same roles or those in `drop`.

    `Table.transform` would compute every score again and make a sparse table dense.
    """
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
    earlier = table.metas[:, kept]
    values[:, : len(kept)] = earlier.toarray() if sp.issparse(earlier) else earlier
    for index, (variable, column) in enumerate(columns, len(kept)):
        values[:, index] = column if variable.is_string else np.asarray(column, float)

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
