"""Tables and matrices in a model's own domain, as Orange's other widgets exchange them.

A category that the model does not know gets a code after the model's own. Orange would blank it,
and so hide the row.
"""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ...estimators.checks import DataError
from .choice import is_wide_sparse
from .reading import Column, as_labels, as_numbers, canonical, fetch
from .sparse import sparse_values


def in_domain(table: Table, domain: Domain) -> Table:
    """The table with the columns of `domain`, in its order."""
    rest = table.transform(Domain([], domain.class_vars))
    texts = [values for _, values in fetch(table, domain.metas)]
    if is_wide_sparse(table):
        features, X = domain.attributes, sparse_values(table, domain.attributes)
    else:
        columns = list(map(_coded, domain.attributes, fetch(table, domain.attributes)))
        features = [variable for variable, _ in columns]
        X = np.column_stack([np.empty((len(table), 0)), *(values for _, values in columns)])
    metas = np.column_stack([np.empty((len(table), 0), object), *texts])
    return _table(Domain(features, domain.class_vars, domain.metas), X, rest.Y, metas, table.ids)


def from_matrix(X: np.ndarray | sp.spmatrix, variables: Sequence[Variable]) -> Table:
    if X.shape[1] != len(variables):
        raise DataError(
            f"The model reads {len(variables):,} columns and the array has {X.shape[1]:,}. Give "
            "it the table, or the X of model.data_to_model_domain(table)."
        )
    features = list(variables)
    if not sp.issparse(X):
        X = np.array(X, float)
        for index, variable in enumerate(variables):
            if variable.is_discrete and (new := X[:, index] >= len(variable.values)).any():
                X[new, index] = len(variable.values)
                features[index] = _widened(variable, [get_unique_names(variable.values, "new")])
    nothing = np.empty((X.shape[0], 0))
    return _table(Domain(features), X, nothing, nothing, np.arange(X.shape[0]))


def _coded(wanted: Variable, column: Column) -> Column:
    if not wanted.is_discrete:
        return wanted, as_numbers(*column)
    labels = as_labels(*column)
    known = {canonical(value) for value in wanted.values}
    wanted = _widened(wanted, [label for label in labels.categories if label not in known])
    position = {canonical(value): code for code, value in enumerate(wanted.values)}
    return wanted, np.array([*map(position.get, labels.categories), np.nan])[labels.codes]


def _widened(variable: Variable, new: list[str]) -> Variable:
    if not new:
        return variable
    values = (*variable.values, *new)
    return DiscreteVariable(variable.name, values, compute_value=variable.compute_value)


def _table(
    domain: Domain, X: np.ndarray, Y: np.ndarray, metas: np.ndarray, ids: np.ndarray
) -> Table:
    """Table.from_numpy would overwrite inf, in the caller's array too."""
    table = Table.from_domain(domain)
    with table.unlocked_reference():
        table.X, table.Y, table.metas, table.ids = X, Y.copy(), metas, ids.copy()
        table.W = np.empty((len(ids), 0))
    return table
