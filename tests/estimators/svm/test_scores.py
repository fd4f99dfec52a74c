"""What all three SVMs promise about their scores."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.estimators.contract import apply_function
from orangecontrib.anomaly.estimators.svm import EtaOCSVM, RobustOCSVM, StandardOCSVM

from .reference import KERNELS, problems

every_method = pytest.mark.parametrize("method", [StandardOCSVM, RobustOCSVM, EtaOCSVM])
any_problem = st.sampled_from(KERNELS).flatmap(problems)


def cloud(rows, columns=3):
    return np.random.default_rng(0).normal(size=(rows, columns))


@every_method
@given(any_problem, st.booleans())
def test_row_order_does_not_matter(method, problem, automatic):
    X, order = problem.X, np.random.default_rng(problem.seed).permutation(problem.rows)
    model = method(**problem.settings | ({"gamma": "auto"} if automatic else {}))
    expected = model.fit(X).outlier_score(X)
    np.testing.assert_array_equal(model.fit(X[order]).outlier_score(X), expected)


@given(any_problem, st.sampled_from([0.9, 0.97]))
def test_nor_where_eta_must_choose_among_its_support_vectors(problem, beta):
    X, model = problem.X, EtaOCSVM(beta, start="all", **problem.settings)
    expected = model.fit(X).outlier_score(X)
    np.testing.assert_array_equal(model.fit(X[::-1]).outlier_score(X), expected)


@every_method
@settings(max_examples=10)
@given(any_problem)
def test_a_score_does_not_depend_on_its_batch(method, problem):
    X = problem.X
    model = method(**problem.settings).fit(X)
    alone = [model.outlier_score(row[None])[0] for row in X[:5]]
    crowd = np.vstack([1e4 * cloud(1500, problem.columns), X])
    np.testing.assert_array_equal(alone, model.training_scores_[:5])
    np.testing.assert_array_equal(model.outlier_score(crowd)[1500:], model.training_scores_)


@every_method
def test_far_rows_rank_by_distance(method):
    scores = method().fit(cloud(100)).outlier_score(np.outer([3, 30, 3e3, 3e9], np.ones(3)))
    assert (np.diff(scores) > 0).all()


@every_method
@pytest.mark.parametrize(("scale", "shift"), [(1, 1e6), (1e-9, 0), (1e9, 0)])
def test_automatic_gamma_follows_the_units(method, scale, shift):
    X = cloud(100)
    moved = method().fit(scale * X + shift).training_scores_
    np.testing.assert_allclose(moved, method().fit(X).training_scores_, rtol=1e-4, atol=1e-4)


@every_method
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("value", [0.0, 2.5])
def test_equal_rows_flag_nothing(method, kernel, value):
    X = np.full((12, 2), value)
    model = method(kernel=kernel).fit(X)
    assert np.isfinite(model.training_scores_).all()
    assert (model.predict(X) == 1).all()


@pytest.mark.parametrize("model", [StandardOCSVM(0.01), RobustOCSVM(0), EtaOCSVM(1)])
@pytest.mark.parametrize("seed", range(4))
def test_rows_that_all_lie_on_the_boundary_score_alike(model, seed):
    X = np.random.default_rng(seed).normal(size=(6, 20))
    model.set_params(gamma=0.1, contamination="boundary").fit(X)
    assert np.ptp(model.training_scores_) < 1e-4
    assert list(model.predict([X[0], X[0] + 9])) == [1, -1]


@pytest.mark.parametrize("model", [StandardOCSVM(nu=0.2), EtaOCSVM(beta=0.8)])
def test_the_boundary_leaves_out_the_share_asked_for(model):
    X = cloud(300)
    outside = model.set_params(gamma=0.1, contamination="boundary").fit(X).predict(X) == -1
    assert 0.17 <= outside.mean() <= 0.2


@every_method
def test_a_saved_model_holds_no_rows_but_the_support_vectors(method):
    X = cloud(200)
    model = method().fit(X)
    saved = pickle.dumps(model.score_function_)
    held = [n for n, row in enumerate(X - model.score_function_.origin) if row.tobytes() in saved]
    assert held == sorted(model.support_)
    np.testing.assert_array_equal(apply_function(pickle.loads(saved), X), model.training_scores_)


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (StandardOCSVM, "nu", 0),
        (RobustOCSVM, "lam", -1),
        (EtaOCSVM, "beta", 1.5),
        (EtaOCSVM, "start", "some"),
        (EtaOCSVM, "kernel", "sigmoid"),
        (EtaOCSVM, "gamma", 0),
    ],
)
def test_a_bad_setting_is_named(method, name, value):
    with pytest.raises(DataError, match=name):
        method(**{name: value}).fit(cloud(10))


@every_method
def test_an_overflowing_kernel_is_refused(method):
    with pytest.raises(DataError, match="Lower the degree"):
        method(kernel="poly", degree=8, gamma=1e30).fit(1e15 * cloud(10))


@every_method
def test_a_gamma_that_isolates_every_row_brings_a_caution(method):
    assert not method().fit(cloud(150)).cautions_
    assert "Lower gamma" in method(gamma=1e4).fit(cloud(150)).cautions_[0]
