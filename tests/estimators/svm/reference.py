"""Small random problems, and their solutions by means that share no code with the solver."""

from dataclasses import dataclass

import cvxpy as cp
import numpy as np
from hypothesis import strategies as st
from sklearn.metrics.pairwise import pairwise_kernels

KERNELS = ["rbf", "linear", "poly"]


@dataclass(frozen=True)
class Problem:
    kernel: str
    rows: int
    columns: int
    shape: str
    gamma: float
    degree: int
    coef0: float
    seed: int

    @property
    def X(self):
        rng = np.random.default_rng(self.seed)
        X = rng.normal(size=(self.rows, self.columns))
        if self.shape == "duplicates":
            X = X[rng.integers(max(self.rows // 3, 2), size=self.rows)]
        elif self.shape == "line":
            X = X[:, :1] * rng.uniform(0.2, 1, self.columns)
        elif self.shape == "grid":
            X = X.round()
        elif self.shape == "outliers":
            X[:2] *= 4
        # These kernels separate the rows from the origin, which must not lie among them.
        return X if self.kernel == "rbf" else X - X.min(axis=0) + 1

    @property
    def settings(self):
        return {name: getattr(self, name) for name in ("kernel", "gamma", "degree", "coef0")}

    @property
    def K(self):
        settings = self.settings
        return pairwise_kernels(
            self.X, metric=settings.pop("kernel"), filter_params=True, **settings
        )


def problems(kernel, most_rows=40):
    """With so few columns, linear and polynomial kernel matrices are rank-deficient."""
    return st.builds(
        Problem,
        kernel=st.just(kernel),
        rows=st.integers(5, most_rows),
        columns=st.integers(1, 4),
        shape=st.sampled_from(["cloud", "duplicates", "line", "grid", "outliers"]),
        gamma=st.sampled_from([0.3, 0.02, 3.0]),
        degree=st.integers(2, 3),
        coef0=st.sampled_from([0.0, 1.0]),
        seed=st.integers(0, 2**16),
    )


def optimum(K, cost=None, bound=1.0):
    """α that minimises ½ αᵀKα + costᵀα with 0 ≤ α ≤ bound and Σα = 1."""
    cost = np.zeros(len(K)) if cost is None else cost
    scale = K.diagonal().min()
    values, vectors = np.linalg.eigh(K / scale)
    root = (vectors * np.sqrt(values.clip(0))).T
    alpha = cp.Variable(len(K))
    objective = cp.Minimize(cp.sum_squares(root @ alpha) / 2 + cost / scale @ alpha)
    cp.Problem(objective, [alpha >= 0, alpha <= bound, cp.sum(alpha) == 1]).solve(
        cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11, tol_feas=1e-11
    )
    return alpha.value


def weights(support, alpha, rows):
    """α for every row."""
    return np.bincount(support, alpha, rows)


def assert_optimal(K, cost, alpha, bound=1.0, tolerance=1e-7):
    """α is feasible, and no weight can move to a row of lower gradient."""
    assert alpha.min() >= 0
    assert alpha.max() <= bound * (1 + 1e-8)
    assert abs(alpha.sum() - 1) < 1e-12
    gradient = K @ alpha + cost
    lowest_with_room = gradient[alpha < bound * (1 - 1e-6)].min(initial=np.inf)
    assert gradient[alpha > 0].max() - lowest_with_room <= tolerance * (alpha @ K.diagonal())


def assert_scores(scores, values, rho, training_rows=None, tolerance=1e-3):
    """The slides' score where the boundary encloses some row; otherwise, its ranking."""
    peak = values[:training_rows].max()
    height, g_max = peak - values, peak - rho
    if g_max > 1e-3 * peak:
        expected = height / g_max
        np.testing.assert_allclose(scores, expected, rtol=tolerance, atol=tolerance * peak / g_max)
    else:
        assert np.diff(height[np.argsort(scores)]).min() >= -tolerance * peak
