"""A robust ridge regression on numbers and on categories with thousands of values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import cg

from .rows import BUCKETS, Rows, outside_sums

ROUNDS = 4
# A residual of this many robust SD counts half.
HALF_WEIGHT = 2.5


def robust_sd(residuals: np.ndarray) -> float:
    """From the 80th percentile, since in a column of ties most residuals are 0."""
    return float(max(np.quantile(np.abs(residuals), 0.8) / 1.28, 0.01))


@dataclass(frozen=True)
class Linear:
    """A ridge regression. Each array has a row for each bucket, from a fit without it."""

    numbers: np.ndarray
    categories: np.ndarray
    # The last is the intercept.
    slopes: np.ndarray
    # For each category column, by code: the effect, and its variance. Small groups are drawn to 0.
    effects: tuple[np.ndarray, ...]
    doubts: tuple[np.ndarray, ...]

    @classmethod
    def fitted(
        cls,
        rows: Rows,
        target: np.ndarray,
        numbers: np.ndarray,
        categories: np.ndarray,
        sizes: np.ndarray,
    ) -> Self:
        widths = sizes[categories] + 2
        codes = [rows.codes(column) for column in categories]
        dense = np.column_stack([rows.inputs[:, numbers], np.ones(len(rows))])
        starts = dense.shape[1] + np.r_[0, np.cumsum(widths)]
        # A blank is no group. Like a new category, it has no effect and the most doubt.
        filled = ~np.isnan(rows.cells[:, categories])
        design = _design(dense, codes, filled, starts) if codes else dense
        # A row with a blank among its numbers tells little about the slopes.
        complete = np.where(np.isnan(rows.cells[:, numbers]).any(axis=1), 0.05, 1)
        weights, ridges = complete / (1 + (target / 6) ** 2), np.full(len(codes), 0.3)
        solution = np.zeros(starts[-1])
        for _ in range(ROUNDS):
            penalty = np.r_[np.full(len(numbers), 0.1), 1e-6, ridges.repeat(widths)]
            solution = _solve(*_normal_equations(design, target, weights), penalty, solution)
            residuals = target - design @ solution
            spread = robust_sd(residuals)
            weights = complete / (1 + (residuals / spread / HALF_WEIGHT) ** 2)
            for index, (groups, effect) in enumerate(
                zip(codes, np.split(solution, starts)[1:], strict=False)
            ):
                counted = weights * filled[:, index]
                ridges[index] = _ridge(groups, residuals + effect[groups], counted, spread)
        penalty = np.r_[np.full(len(numbers), 0.1), 1e-6, ridges.repeat(widths)]
        inside = [rows.buckets == bucket for bucket in range(BUCKETS)]
        parts = [_normal_equations(design[mask], target[mask], weights[mask]) for mask in inside]
        matrix, vector = (sum(terms[1:], terms[0]) for terms in zip(*parts, strict=True))
        fits = np.array([_solve(matrix - m, vector - v, penalty, solution) for m, v in parts])
        slopes, *effects = np.split(fits, starts[:-1], axis=1)
        doubts = [
            spread**2 / (outside_sums(groups, width, rows.buckets, weights * has) + ridge)
            for groups, has, width, ridge in zip(codes, filled.T, widths, ridges, strict=True)
        ]
        single = (tuple(array.astype(np.float32) for array in part) for part in (effects, doubts))
        return cls(numbers, categories, slopes, *single)

    def __call__(self, rows: Rows) -> tuple[np.ndarray, list[np.ndarray], np.ndarray]:
        """The prediction, each category's part in it, and the variance that small groups add."""
        slopes = self.slopes[rows.buckets]
        parts, doubt = [], np.zeros(len(rows))
        for column, effects, doubts in zip(self.categories, self.effects, self.doubts, strict=True):
            place = rows.buckets, rows.codes(column)
            parts.append(effects[place])
            doubt += doubts[place]
        predicted = np.einsum("ij,ij->i", rows.inputs[:, self.numbers], slopes[:, :-1])
        return sum(parts, predicted + slopes[:, -1]), parts, doubt


def _design(
    dense: np.ndarray, codes: list[np.ndarray], filled: np.ndarray, starts: np.ndarray
) -> sp.csr_matrix:
    rows, width = dense.shape
    columns = np.column_stack(
        [np.broadcast_to(np.arange(width), dense.shape), np.transpose(codes) + starts[:-1]]
    )
    values = np.column_stack([dense, filled])
    pointers = np.arange(rows + 1) * values.shape[1]
    return sp.csr_matrix((values.ravel(), columns.ravel(), pointers), (rows, starts[-1]))


def _normal_equations(
    design: sp.csr_matrix, target: np.ndarray, weights: np.ndarray
) -> tuple[sp.spmatrix, np.ndarray]:
    if sp.issparse(design):
        # Scaling the stored values is many times quicker than a product with a diagonal matrix.
        values = design.data * weights.repeat(np.diff(design.indptr))
        weighted = sp.csc_matrix((values, design.indices, design.indptr), design.shape[::-1])
    else:
        weighted = np.multiply(design, weights[:, None], order="C").T
    return weighted @ design, weighted @ target


def _solve(
    matrix: sp.spmatrix, vector: np.ndarray, penalty: np.ndarray, start: np.ndarray
) -> np.ndarray:
    if len(vector) < 300:
        dense = matrix.toarray() if sp.issparse(matrix) else matrix
        return np.linalg.solve(dense + np.diag(penalty), vector)
    matrix = (matrix + sp.diags(penalty)).tocsr()
    # Stopped earlier, it would keep the processor's rounding, and the trees would split by that.
    return cg(matrix, vector, start, M=sp.diags(1 / matrix.diagonal()), maxiter=2000, rtol=1e-12)[0]


def _ridge(codes: np.ndarray, partial: np.ndarray, weights: np.ndarray, spread: float) -> float:
    """The noise's variance over that of the groups' effects, by the method of moments."""
    sizes = np.bincount(codes, weights)
    sums, sizes = np.bincount(codes, weights * partial)[sizes > 0], sizes[sizes > 0]
    counted = np.minimum(sizes, 5)
    between = np.sum(counted * ((sums / sizes) ** 2 - spread**2 / sizes)) / (counted.sum() or 1)
    return float(np.clip(spread**2 / max(between, 1e-12), 0.01, 1e4))
