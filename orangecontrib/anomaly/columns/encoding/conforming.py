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
from ..derived import sealed
from ..lookup import fetch, find
from ..parsing.canonical import canonical
from ..parsing.texts import Column, as_labels
from .categories import ComputeCodes, hidden_label
from .preparation import Preparation
from .sparse import sparse_values

ENCODED = "anomaly-encoded"
# On a column whose last category stands for all new ones, and so is nobody's spelling.
STAND_IN = "anomaly-stand-in"


def as_written(table: Table, trained: Variable) -> Column | None:
    """The column as the user wrote it. None if the table lacks it, or a model has encoded it."""
    found = find(table.domain, trained.name)
    if found is None or (ENCODED in table.attributes and type(found) is not type(trained)):
        return None
    if isinstance(found.compute_value, ComputeCodes) or (found.is_discrete and sealed(found)):
        return None
    values = table.get_column(found)
    if STAND_IN in found.attributes:
        values = np.where(values == len(found.values) - 1, np.nan, values)
    return found, values


def matrix_variables(preparation: Preparation) -> list[Variable]:
    """The model's columns as features: text becomes numbers or categories, to fit in an X."""
    block = preparation.sparse.variables if preparation.sparse else ()
    return [*(encoder.matrix_variable for encoder in preparation.readers), *block]


def in_domain(table: Table, domain: Domain, preparation: Preparation) -> Table:
    """The table with the columns of `domain`, in its order."""
    readers, features = preparation.readers, list(domain.attributes)
    X = np.empty((len(table), len(readers)))
    for index, column in enumerate(fetch(table, [encoder.variable for encoder in readers])):
        encoder = readers[index]
        if features[index].is_discrete and not encoder.variable.is_string:
            features[index], X[:, index] = _coded(features[index], column)
            continue
        X[:, index] = encoder.matrix_values(column)
        if features[index].is_discrete:
            features[index] = _with_new_value(features[index], X[:, index])
    if preparation.sparse:
        X = sp.hstack([sp.csr_matrix(X), sparse_values(table, preparation.sparse.variables)], "csr")
    Y = table.transform(Domain([], domain.class_vars)).Y
    return _table(Domain(features, domain.class_vars), X, Y, table.ids)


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
            if variable.is_discrete:
                X[:, index] = np.minimum(X[:, index], len(variable.values))
                features[index] = _with_new_value(variable, X[:, index])
    nothing = np.empty((X.shape[0], 0))
    return _table(Domain(features), X, nothing, np.arange(X.shape[0]))


def _coded(wanted: Variable, column: Column) -> Column:
    labels = as_labels(*column)
    known = {canonical(value) for value in wanted.values}
    if seal := sealed(wanted):
        hidden = {label: hidden_label(seal[0].salt, label) for label in labels.categories}
        labels = labels.rename_categories({k: v for k, v in hidden.items() if v in known})
    wanted = _widened(wanted, [label for label in labels.categories if label not in known])
    position = {canonical(value): code for code, value in enumerate(wanted.values)}
    return wanted, np.array([*map(position.get, labels.categories), np.nan])[labels.codes]


def _with_new_value(variable: Variable, codes: np.ndarray) -> Variable:
    if not (codes == len(variable.values)).any():
        return variable
    widened = _widened(variable, [get_unique_names(variable.values, "new")])
    widened.attributes[STAND_IN] = True
    return widened


def _widened(variable: Variable, new: list[str]) -> Variable:
    if not new:
        return variable
    values = (*variable.values, *new)
    widened = DiscreteVariable(variable.name, values, compute_value=variable.compute_value)
    widened.sealed = sealed(variable)
    return widened


def _table(domain: Domain, X: np.ndarray, Y: np.ndarray, ids: np.ndarray) -> Table:
    """Table.from_numpy would overwrite inf, in the caller's array too."""
    table = Table.from_domain(domain)
    with table.unlocked_reference():
        table.X, table.Y, table.ids = X, Y.copy(), ids.copy()
        table.W = table.metas = np.empty((len(ids), 0))
    table.attributes[ENCODED] = True
    return table
