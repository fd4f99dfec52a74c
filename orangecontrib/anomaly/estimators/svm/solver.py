"""Minimise ½ αᵀKα + cᵀα over α ≥ 0, Σα = 1, in memory linear in the number of rows.

At the optimum the gradient Kα + c has one level on the support vectors and is no lower elsewhere.
Three nested loops get there: passes over all rows, passes over a pool of the rows nearest to
that level (shrinking), and an exact active-set solve on a small working set.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ..progress import checkpoint, progress_range
from .kernels import Kernel

TOLERANCE = 1e-8
# With more support vectors than half of WORKING_SET, only some of them move at a time.
WORKING_SET = 1200
CROWDED_TOLERANCE = 1e-3
POOL = 1000
FIRST_BATCH = 24
# Relative to the diagonal. Keeps duplicate rows and low-rank kernels solvable.
RIDGE = 1e-11
MAX_PASSES = 2000


@dataclass(frozen=True)
class Solution:
    """The dual weights α, with the kernel sums that they give."""

    alpha: np.ndarray
    # Kα for every row, allowed or not.
    values: np.ndarray


def solve(
    kernel: Kernel,
    X: np.ndarray,
    cost: np.ndarray,
    allowed: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> Solution:
    """Solve with α = 0 outside the mask `allowed`, starting from the weights `start`."""
    cost = cost if allowed is None else np.where(allowed, cost, np.inf)
    diagonal = kernel.diagonal(X)
    alpha = np.zeros(len(X)) if start is None else np.where(np.isfinite(cost), start, 0)
    if not alpha.any():
        alpha[np.argmin(cost + diagonal / 2)] = 1
    alpha /= alpha.sum()
    solution = Solution(alpha, _product(kernel, X, alpha))
    return _descend(kernel, X, cost, diagonal, solution, shrink=len(X) > 2 * POOL)


def _product(kernel: Kernel, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    used = np.flatnonzero(weights)
    with progress_range(0, 0):
        return kernel.product(X, X[used], weights[used])


def _descend(
    kernel: Kernel,
    X: np.ndarray,
    cost: np.ndarray,
    diagonal: np.ndarray,
    start: Solution,
    shrink: bool,
) -> Solution:
    alpha, values = start.alpha, start.values
    for _ in range(MAX_PASSES):
        gradient = values + cost
        support = np.flatnonzero(alpha)
        crowded = len(support) > WORKING_SET // 2
        slack = (CROWDED_TOLERANCE if crowded else TOLERANCE) * abs(alpha @ values)
        slack += 100 * RIDGE * (alpha @ diagonal)
        level = gradient[support].max() - slack
        if gradient.min() >= level:
            break
        updated = alpha.copy()
        if shrink and not crowded:
            rows = np.union1d(support, _lowest(gradient, max(POOL, 3 * len(support)), np.inf))
            pooled = Solution(alpha[rows], values[rows])
            updated[rows] = _descend(
                kernel, X[rows], cost[rows], diagonal[rows], pooled, shrink=False
            ).alpha
        else:
            batch = min(max(FIRST_BATCH, len(support)), WORKING_SET // 2)
            # Weight moves from the highest gradients to the lowest.
            givers = support[_lowest(-gradient[support], WORKING_SET // 2, np.inf)]
            rows = np.union1d(givers, _lowest(gradient, batch, level))
            K = kernel.matrix(X[rows], X[rows])
            updated[rows] = solve_dense(K, gradient[rows] - K @ alpha[rows], alpha[rows])
        change = updated - alpha
        if np.abs(change).max() < 1e-14:
            break
        values = values + _product(kernel, X, change) if crowded else _product(kernel, X, updated)
        alpha = updated
    return Solution(alpha, values)


def _lowest(gradient: np.ndarray, count: int, below: float) -> np.ndarray:
    rows = np.flatnonzero(gradient < below)
    return rows if len(rows) <= count else rows[np.argpartition(gradient[rows], count)[:count]]


def solve_dense(K: np.ndarray, cost: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Improve α, keeping its sum, to the optimum of a face that may use any of these rows."""
    mass = alpha.sum()
    # Adding a constant changes nothing while Σα is fixed, and mends a zero diagonal.
    K = K + max(alpha @ K.diagonal() / mass, 1e-100)
    K[np.diag_indices_from(K)] *= 1 + RIDGE

    def face_optimum(free: np.ndarray) -> np.ndarray:
        checkpoint()
        factor = cho_factor(K[np.ix_(free, free)], overwrite_a=True, check_finite=False)
        sides = np.column_stack([np.ones(free.sum()), cost[free] - cost[free].min()])
        level, slope = cho_solve(factor, sides, check_finite=False).T
        target = np.zeros(len(K))
        target[free] = level * (mass + slope.sum()) / level.sum() - slope
        return target

    # Dropping every negative weight at once takes few factorisations, and usually helps.
    free = np.ones(len(K), bool)
    while (target := face_optimum(free)).min() < 0:
        free = target > 0
    target *= mass / target.sum()
    gradient = K @ alpha + cost
    step = target - alpha
    gain = -step @ (gradient - gradient @ alpha / mass + K @ step / 2)
    if gain > 0 and np.abs(step).max() > 1e-9 * mass:
        return target

    # Otherwise admit only the rows that it took, and stop at each bound in turn: that always helps.
    free = (alpha > 0) | (target > 0)
    free[np.argmin(gradient)] = True
    while (target := face_optimum(free)).min() < 0:
        falling = np.flatnonzero(target < 0)
        if not alpha[falling].all():
            free[falling[alpha[falling] == 0]] = False
            continue
        step_to_bound = alpha[falling] / (alpha[falling] - target[falling])
        alpha = np.maximum(alpha + step_to_bound.min() * (target - alpha), 0)
        free[falling[np.argmin(step_to_bound)]] = False
    return target * (mass / target.sum())
