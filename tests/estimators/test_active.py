import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.metrics import average_precision_score

from orangecontrib.anomaly.estimators import ActiveDetector, AutoDetector
from orangecontrib.anomaly.estimators.active.posterior import laplace


def two_kinds(seed, rows=1000):
    """40 harmless rows lie far out. 25 anomalies lie together, much nearer to the bulk."""
    X = np.random.default_rng(seed).normal(size=(rows, 4))
    X[:40, 0] += 9
    X[40:65] = X[40:65] / 4 + [0, 2, -2, 0]
    return X, np.isin(np.arange(rows), range(40, 65))


@given(st.integers(0, 1000), st.integers(1, 12))
def test_the_mode_is_the_one_that_a_general_solver_finds(seed, size):
    rng = np.random.default_rng(seed)
    root, mean = 3 * rng.normal(size=(size, size)), rng.normal(-2, 3, size)
    signs = rng.choice([-1, 1], size)
    best = minimize(
        lambda w: w @ w / 2 + np.logaddexp(0, -signs * (mean + root @ w)).sum(), np.zeros(size)
    )
    pulls, _ = laplace(root @ root.T, mean, signs > 0)
    np.testing.assert_allclose(root @ root.T @ pulls, root @ best.x, atol=5e-3)


def test_with_no_answers_it_is_automatic():
    X, _ = two_kinds(0)
    scores = AutoDetector().fit(X).outlier_score(X)
    np.testing.assert_array_equal(ActiveDetector().fit(X).outlier_score(X), scores)


@pytest.mark.parametrize("seed", range(2))
def test_it_leaves_a_harmless_kind_and_finds_one_that_the_first_ranking_misses(seed):
    (X, truth), (fresh, _), asked = two_kinds(seed), two_kinds(9), []

    def feedback(rows):
        assert len(rows) <= 10
        asked.extend(rows)
        return truth[rows]

    assert truth[np.argsort(-AutoDetector().fit(X).training_scores_)[:80]].sum() <= 2
    detector = ActiveDetector(budget=80).fit(X, feedback=feedback)
    assert list(detector.answers_) == asked
    assert len(set(asked)) == 80
    assert truth[asked].sum() >= 20
    assert sum(row < 40 for row in asked) <= 15
    assert average_precision_score(truth, detector.outlier_score(fresh)) > 0.7


def test_a_few_confirmed_anomalies_are_enough_to_start():
    X, truth = two_kinds(0)
    detector = ActiveDetector().fit(X, answers=dict.fromkeys(range(40, 45), True))
    assert truth[detector.review_order_[:15]].sum() >= 10


@settings(max_examples=10)
@given(st.dictionaries(st.integers(0, 39), st.booleans(), min_size=1), st.permutations(range(40)))
def test_answers_are_stood_by_in_any_order_of_rows(answers, order):
    X = np.random.default_rng(0).normal(size=(40, 3))
    detector = ActiveDetector().fit(X, answers=answers)
    assert (detector.predict(X[list(answers)]) == -1).tolist() == list(answers.values())
    scores = detector.outlier_score(X)
    np.testing.assert_allclose(scores, detector.training_scores_, atol=1e-9)
    np.testing.assert_allclose(detector.outlier_score(X[7:8]), scores[7:8], atol=1e-9)
    moved = {order.index(row): said for row, said in answers.items()}
    shuffled = ActiveDetector().fit(X[list(order)], answers=moved)
    np.testing.assert_allclose(shuffled.outlier_score(X), scores, atol=1e-6)


@pytest.mark.parametrize("distinct", [1, 4])
def test_a_dismissed_row_is_not_asked_about_again_as_a_copy(distinct):
    X = np.tile(np.eye(4)[:distinct], (10, 1))
    detector = ActiveDetector().fit(X, feedback=lambda rows: np.zeros(len(rows), bool))
    assert len(detector.answers_) == distinct
    assert np.isfinite(detector.training_scores_).all()


def test_confirmed_rows_leave_flags_for_new_rows_like_them():
    (X, truth), (fresh, _) = two_kinds(0), two_kinds(1)
    detector = ActiveDetector(contamination=0.01).fit(X, answers=dict(enumerate(truth[:100])))
    flagged = detector.predict(fresh) == -1
    assert flagged[truth].mean() > 0.8
    assert flagged[~truth].mean() < 0.02


def test_one_slip_among_copies_is_outvoted():
    X = np.vstack([np.full((20, 4), 6.0), two_kinds(0, 300)[0]])
    slipped = ActiveDetector(17).fit(
        X, feedback=lambda rows: rows < 20, answers={0: True, 1: True, 2: False}
    )
    assert sum(slipped.answers_.values()) == 19
    assert (slipped.predict(X[:20]) == -1).all()


def test_bad_feedback_and_answers_are_named():
    X, _ = two_kinds(0, 100)
    with pytest.raises(ValueError, match="feedback must return"):
        ActiveDetector().fit(X, feedback=lambda rows: None)
    with pytest.raises(ValueError, match="keyed by row"):
        ActiveDetector().fit(X, answers={100: True})
