"""Wide sparse tables become a few dense columns, without a dense copy on the way."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Table, Variable
from sklearn.utils.extmath import randomized_svd

from ...estimators.contract import LARGEST_VALUE
from ...estimators.progress import checkpoint
from ..derived import revealed
from ..lookup import find, require

COMPONENTS = 30
SAMPLE_ROWS = 10_000


def sparse_values(table: Table, variables: tuple[Variable, ...]) -> sp.csr_matrix:
    """The columns as a sparse matrix, with blanks as zeros and inf as a large number."""
    domain, variables = table.domain, tuple(revealed(variables, table))
    if domain.attributes == variables:
        values = table.X
    else:
        derived, _ = require(domain, variables)
        positions = [] if derived else [domain.index(find(domain, var.name)) for var in variables]
        if positions and all(0 <= position < len(domain.attributes) for position in positions):
            values = table.X[:, positions]
        else:
            values = table.transform(Domain(variables)).X
    values = sp.csr_matrix(values, dtype=float, copy=True)
    values.data = np.nan_to_num(np.clip(values.data, -LARGEST_VALUE, LARGEST_VALUE))
    return values


@dataclass(frozen=True)
class SparseBlock:
    """Encodes all sparse columns at once: a row's main SVD components, and the residual's length.

    It is no `Encoder`, since it reads many columns and has no cells.
    """

    variables: tuple[Variable, ...]
    # Each column is divided by the usual size of its non-zero values.
    sizes: np.ndarray
    components: np.ndarray
    centre: np.ndarray
    scale: float

    @classmethod
    def fitted(cls, variables: tuple[Variable, ...], tables: list[Table]) -> Self:
        values = sp.vstack([sparse_values(table, variables) for table in tables], format="csr")
        values = values[:: max(values.shape[0] // SAMPLE_ROWS, 1)]
        values.eliminate_zeros()
        log_sums = np.bincount(values.indices, np.log(np.abs(values.data)), len(variables))
        filled = np.bincount(values.indices, minlength=len(variables))
        # Shrunk towards the table's own size, or a column's only value would always seem usual.
        overall = log_sums.sum() / max(filled.sum(), 1)
        sizes = np.exp((log_sums + 3 * overall) / (filled + 3))
        scaled = values @ sp.diags(1 / sizes)
        checkpoint()
        components = randomized_svd(scaled, min(COMPONENTS, *scaled.shape), random_state=0)[2].T
        reduced = _reduced(scaled, components)
        centre = np.median(reduced, axis=0)
        scale = float(np.median(np.linalg.norm(reduced - centre, axis=1))) or 1.0
        return cls(variables, sizes, components, centre, scale)

    @property
    def width(self) -> int:
        return len(self.centre)

    def encode(self, table: Table) -> np.ndarray:
        scaled = sparse_values(table, self.variables) @ sp.diags(1 / self.sizes)
        return (_reduced(scaled, self.components) - self.centre) / self.scale

    def largest(self, row: Table) -> str:
        """The row's largest value and its column, since a component has no name to show."""
        values = sparse_values(row, self.variables).toarray()[0]
        index = np.argmax(np.abs(values) / self.sizes)
        return f"{revealed(self.variables, row, True)[index].name} = {values[index]:.4g}"


def _reduced(scaled: sp.csr_matrix, components: np.ndarray) -> np.ndarray:
    main = scaled @ components
    left_over = np.asarray(scaled.multiply(scaled).sum(axis=1)).ravel() - (main**2).sum(axis=1)
    return np.column_stack([main, np.sqrt(np.maximum(left_over, 0))])
