"""Each SVM's quadratic program, against cvxpy and the optimality conditions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import OneClassSVM

from orangecontrib.anomaly.estimators.svm import EtaOCSVM, RobustOCSVM, StandardOCSVM

from .reference import KERNELS, assert_optimal, assert_scores, optimum, problems, weights

pytestmark = pytest.mark.parametrize("kernel", KERNELS)


def assert_no_worse(K, cost, alpha, best, tolerance=1e-7):
    ours, theirs = (a @ K @ a / 2 + cost @ a for a in (alpha, best))
    assert ours == pytest.approx(theirs, rel=tolerance)


@settings(max_examples=12)
@given(st.data(), st.sampled_from([1.0, 0.0, 0.001, 0.1, 30.0]))
def test_robust(kernel, data, lam):
    problem = data.draw(problems(kernel))
    X, K = problem.X, problem.K
    distance = K.diagonal() - 2 * K.mean(axis=1) + K.mean()
    cost = lam * distance / distance.max() if np.ptp(X, axis=0).any() else np.zeros(len(X))
    model = RobustOCSVM(lam, **problem.settings).fit(X)
    alpha, best = weights(model.support_, model.alpha_, len(X)), optimum(K, cost)
    assert_optimal(K, cost, alpha)
    assert_no_worse(K, cost, alpha, best)
    assert_scores(model.outlier_score(X), K @ best, best @ K @ best)


@settings(max_examples=12)
@given(st.data(), st.sampled_from([0.5, 0.2, 0.9, 1.0]), st.sampled_from(["central", "all"]))
def test_eta_on_the_rows_that_it_keeps(kernel, data, beta, start):
    problem = data.draw(problems(kernel))
    X, K = problem.X, problem.K
    model = EtaOCSVM(beta, start=start, **problem.settings).fit(X)
    for state in model.rounds_:
        kept = np.delete(np.arange(len(X)), state.discarded)
        inner, no_cost = K[np.ix_(kept, kept)], np.zeros(len(kept))
        alpha = weights(state.expansion.support, state.expansion.alpha, len(X))[kept]
        assert_optimal(inner, no_cost, alpha)
        assert state.objective == pytest.approx(-alpha @ inner @ alpha / 2)
    best = optimum(inner)
    assert_no_worse(inner, no_cost, alpha, best)
    assert_scores(model.outlier_score(X), K[:, kept] @ best, best @ inner @ best)


@settings(max_examples=12)
@given(st.data(), st.sampled_from([0.5, 0.01, 0.13, 0.87, 1.0]))
def test_standard(kernel, data, nu):
    problem = data.draw(problems(kernel))
    X, K = problem.X, problem.K
    bound, no_cost = min(1 / (nu * len(X)), 1), np.zeros(len(X))
    model = StandardOCSVM(nu, **problem.settings).fit(X)
    alpha, best = weights(model.support_, model.alpha_, len(X)), optimum(K, bound=bound)
    assert_optimal(K, no_cost, alpha, bound, tolerance=1e-5)
    assert_no_worse(K, no_cost, alpha, best, tolerance=1e-5)
    if (nu * len(X)) % 1:
        # Only then is ρ unique: it is the value of the row that takes the last of the weight.
        values = K @ best
        assert_scores(model.outlier_score(X), values, np.sort(values)[int(nu * len(X))])


@settings(max_examples=12)
@given(st.data(), st.sampled_from([0.51, 0.13, 0.87]))
def test_standard_against_scikit_learn(kernel, data, nu):
    problem = data.draw(problems(kernel))
    X, new = problem.X, problem.X[::-1] * 0.9 + 0.2
    tolerance = 1e-6 * problem.K.diagonal().min()
    peer = OneClassSVM(nu=nu, tol=tolerance, **problem.settings).fit(X)
    scores = StandardOCSVM(nu, **problem.settings).fit(X).outlier_score(np.vstack([X, new]))
    values = peer.score_samples(np.vstack([X, new]))
    assert_scores(scores, values, peer.offset_[0], training_rows=len(X))
