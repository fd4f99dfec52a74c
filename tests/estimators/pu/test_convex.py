"""The convex model against general solvers."""

import sys

import cvxpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from orangecontrib.anomaly.estimators.pu import ConvexPU
from orangecontrib.anomaly.estimators.pu.convex_risk import solve_double_hinge, solve_squared

from .tables import blobs


@settings(max_examples=10)
@given(st.integers(0, 999), st.floats(0.1, 1), st.floats(0.001, 10), st.integers(1, 12))
def test_closed_form_is_the_minimum_that_cvxpy_finds(seed, prior, ridge, columns):
    rng = np.random.default_rng(seed)
    known, unlabeled = rng.normal(size=(7, columns)), rng.normal(1, 2, size=(9, columns))
    a, b = cvxpy.Variable(columns), cvxpy.Variable()
    risk = cvxpy.sum_squares(unlabeled @ a + b + 1) / 36 - prior * cvxpy.mean(known @ a + b)
    cvxpy.Problem(cvxpy.Minimize(risk + ridge * cvxpy.sum_squares(a) / 4)).solve(cvxpy.CLARABEL)
    slopes, offset = solve_squared(known, unlabeled, prior, ridge)
    np.testing.assert_allclose([*slopes, offset], [*a.value, b.value], rtol=1e-4, atol=1e-4)


def test_double_hinge_is_the_minimum_that_a_direct_search_finds():
    X, known, _ = blobs(20, 20, 10, gap=2)
    X = 30 * X + 5

    def risk(parameters):
        g = X @ parameters[:2] + parameters[2]
        loss = np.maximum(0, np.maximum((1 + g) / 2, g))[~known].mean()
        return loss - 0.6 * g[known].mean() + 50 * (parameters[:2] ** 2).sum() / 4

    searched = minimize(risk, np.zeros(3), method="Nelder-Mead", tol=1e-9)
    slopes, offset = solve_double_hinge(X[known], X[~known], 0.6, 50)
    assert risk(np.r_[slopes, offset]) <= searched.fun + 1e-7
    assert risk(np.r_[slopes, offset]) == pytest.approx(searched.fun, abs=1e-3)


@pytest.mark.parametrize("loss", ["squared", "double-hinge"])
@pytest.mark.parametrize("basis", ["gaussian", "raw"])
def test_a_given_prior_sets_both_cuts(basis, loss):
    X, known, anomaly = blobs(80, 130, 20)
    model = ConvexPU(130 / 150, basis, loss, reliable_share=0.7).fit(X, known)
    scores = model.outlier_score(X)
    assert (model.predict(X[~known]) == -1).sum() == 20
    assert len(model.reliable_) == 14
    assert anomaly[model.reliable_].all()
    assert set(model.reliable_) == set(
        np.flatnonzero(~known & (scores > model.reliable_threshold_))
    )


def test_double_hinge_takes_a_prior_of_one():
    X, known, _ = blobs(anomalies=0)
    assert (ConvexPU(1.0, "raw", "double-hinge").fit(X, known).predict(X[~known]) == 1).all()


def test_only_the_double_hinge_needs_cvxpy(monkeypatch):
    monkeypatch.setitem(sys.modules, "cvxpy", None)
    X, known, _ = blobs()
    ConvexPU(0.9).fit(X, known)
    with pytest.raises(ImportError):
        ConvexPU(0.9, loss="double-hinge").fit(X, known)


@pytest.mark.parametrize("columns", [3, 210])
def test_the_coefficients_are_the_slopes_of_the_score(columns):
    X = np.random.default_rng(0).normal(size=(60, columns))
    X[-10:, 0] += 6
    model = ConvexPU(0.8, "raw").fit(X, np.arange(60) < 20)
    slopes = model.outlier_score(np.eye(columns)) - model.outlier_score(np.zeros((1, columns)))
    np.testing.assert_allclose(model.coef_, slopes, atol=1e-6)
    assert model.coef_.argmax() == 0
