"""Shrinking, sampling and thousands of support vectors."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics.pairwise import rbf_kernel

from orangecontrib.anomaly.estimators.progress import listening
from orangecontrib.anomaly.estimators.svm import (
    EtaOCSVM,
    RobustOCSVM,
    StandardOCSVM,
    centroid,
    solver,
)
from orangecontrib.anomaly.estimators.svm.kernels import Kernel

from .reference import assert_optimal, weights


class JobCancelled(Exception):
    pass


def cloud(rows, columns=2):
    return np.random.default_rng(0).normal(size=(rows, columns))


def test_shrinking_loses_nothing():
    X = cloud(2 * solver.POOL + 200, 3)
    cost = 0.01 * np.abs(X[:, 0])
    alpha = solver.solve(Kernel("rbf", 0.3), X, cost).alpha
    assert_optimal(rbf_kernel(X, gamma=0.3), cost, alpha)


@pytest.mark.parametrize(
    ("method", "stated"), [(StandardOCSVM, 4_000), (RobustOCSVM, 5_000), (EtaOCSVM, 100_000)]
)
def test_approximation_starts_above_the_stated_size(method, stated):
    X, model = cloud(stated + 1), method(gamma=0.5)
    approximate = model.fit(X).training_scores_[:-1]
    assert "sample" in model.approximation_
    exact = model.fit(X[:-1]).training_scores_
    assert model.approximation_ is None
    assert spearmanr(approximate, exact).statistic > (0.95 if method is EtaOCSVM else 0.99)


def test_a_sampled_centroid_is_close(monkeypatch):
    X, kernel = cloud(3000, 5), Kernel("rbf", 0.2)
    counts = np.ones(len(X), int)
    exact = centroid.centroid_distance(kernel, X, counts)
    monkeypatch.setattr(centroid, "EXACT_ROWS", 2000)
    sampled = centroid.centroid_distance(kernel, X, counts)
    assert 0 < np.abs(sampled - exact).max() < 0.05


def test_a_crowded_solution_meets_its_tolerance():
    X = cloud(1500, 8)
    model = RobustOCSVM(lam=0, gamma=0.6).fit(X)
    assert len(model.support_) > solver.WORKING_SET / 2
    K, alpha = rbf_kernel(X, gamma=0.6), weights(model.support_, model.alpha_, len(X))
    tolerance = 1.01 * solver.CROWDED_TOLERANCE * (alpha @ K @ alpha)
    assert_optimal(K, 0, alpha, tolerance=tolerance)


@pytest.mark.parametrize("model", [RobustOCSVM(lam=0, gamma=3), EtaOCSVM(0.9, gamma=3)])
def test_a_crowded_fit_polls_often_and_can_be_cancelled(model, monkeypatch):
    X, sizes, polls = cloud(2500, 8), [], []
    factorise = solver.cho_factor

    def counted(matrix, **options):
        sizes.append(len(matrix))
        return factorise(matrix, **options)

    def listener(done):
        polls.append(len(sizes))
        if max(sizes, default=0) > solver.WORKING_SET / 2:
            raise JobCancelled

    monkeypatch.setattr(solver, "cho_factor", counted)
    with listening(listener), pytest.raises(JobCancelled):
        model.fit(X)
    assert np.diff(polls).max() == 1
    assert sum(size > solver.WORKING_SET / 2 for size in sizes) == 1


def test_libsvm_ends_on_a_problem_that_it_cannot_solve():
    # With the origin among the rows the optimum is w = 0, which LIBSVM only creeps towards.
    model = StandardOCSVM(nu=0.02, kernel="poly").fit(cloud(1500, 3))
    assert "stopped short" in model.approximation_
