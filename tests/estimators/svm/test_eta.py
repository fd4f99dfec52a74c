"""Eta's outer loop, which chooses the rows to keep."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel

from benchmark.svm import exhaustive_objective
from orangecontrib.anomaly.estimators.svm import EtaOCSVM, eta

from .reference import KERNELS, problems

betas = st.sampled_from([0.5, 0.25, 0.75, 0.9])
starts = st.sampled_from(["central", "all"])


@pytest.mark.parametrize("kernel", KERNELS)
@settings(max_examples=12)
@given(st.data(), betas, starts)
def test_the_objective_never_rises_and_the_loop_ends(kernel, data, beta, start):
    problem = data.draw(problems(kernel, most_rows=150))
    rounds = EtaOCSVM(beta, start=start, **problem.settings).fit(problem.X).rounds_
    objectives = np.array([state.objective for state in rounds])
    assert (np.diff(objectives) <= 1e-7 * np.abs(objectives[1:])).all()
    assert len(rounds) < eta.MAX_ROUNDS / 2
    kept = problem.rows - len(rounds[-1].discarded)
    most_copies = np.unique(problem.X, axis=0, return_counts=True)[1].max()
    assert beta * problem.rows - 1e-9 <= kept < beta * problem.rows + most_copies


@pytest.mark.parametrize("kernel", KERNELS)
@settings(max_examples=12)
@given(st.data(), betas, starts)
def test_exhaustive_search_is_a_lower_bound(kernel, data, beta, start):
    problem = data.draw(problems(kernel, most_rows=9))
    model = EtaOCSVM(beta, start=start, **problem.settings).fit(problem.X)
    best = exhaustive_objective(problem.K, math.ceil(beta * problem.rows))
    assert model.rounds_[-1].objective >= best * (1 + 1e-6)


def test_the_usual_gap_to_exhaustive_search_is_small():
    gaps = []
    for seed in range(20):
        X = np.random.default_rng(seed).normal(size=(10, 2))
        best = exhaustive_objective(rbf_kernel(X, gamma=0.5), keep=7)
        gaps.append(1 - EtaOCSVM(0.7, gamma=0.5).fit(X).rounds_[-1].objective / best)
    assert np.median(gaps) < 1e-6
    assert np.mean(gaps) < 0.03


@pytest.mark.parametrize("start", ["central", "all"])
@given(st.integers(0, 999))
def test_clear_outliers_are_what_exhaustive_search_discards(start, seed):
    X = np.random.default_rng(seed).normal(scale=0.3, size=(10, 2))
    X[:2] += [[5, 0], [0, -5]]
    last = EtaOCSVM(0.8, start=start, gamma=0.5).fit(X).rounds_[-1]
    assert sorted(last.discarded) == [0, 1]
    assert last.objective == pytest.approx(exhaustive_objective(rbf_kernel(X, gamma=0.5), keep=8))


def test_the_last_stage_is_the_model():
    X = np.random.default_rng(0).normal(size=(80, 2))
    model = EtaOCSVM(start="all").fit(X)
    first, *_, last = model.stages(X)
    assert len(first.roles["Discarded"]) == 0
    np.testing.assert_array_equal(last.score(X), model.outlier_score(X))
    assert last.threshold == model.threshold_
