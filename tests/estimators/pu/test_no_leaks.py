"""When the labels are random, no evidence predicts them and almost nothing is flagged."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from orangecontrib.anomaly.estimators.pu import ClassPrior
from orangecontrib.anomaly.estimators.pu.evidence import WEIGHTS
from orangecontrib.anomaly.estimators.pu.sample import draw_sample

from .tables import SCORERS, blobs

pytestmark = pytest.mark.usefixtures("small_forests")
SHAPES = ["numbers", "categories", "pasted twice", "a quarter repeated", "coarse and repeated"]


@cache
def random_table(shape, seed):
    rng = np.random.default_rng([seed, SHAPES.index(shape)])
    rows, columns = (round(np.exp(rng.uniform(*np.log(ends)))) for ends in ((20, 1000), (2, 100)))
    X = rng.normal(size=(rows, columns)) @ (np.eye(columns) + rng.random((columns, columns)) / 4)
    if shape == "categories":
        X = np.eye(3)[rng.integers(3, size=(rows, max(columns // 3, 2)))].reshape(rows, -1)
    elif shape == "coarse and repeated":
        X = X[:, :3].round()
    known = rng.permutation(rows) < rng.uniform(0.25, 0.5) * rows
    again = {"pasted twice": rows, "numbers": 0, "categories": 0}.get(shape, rows // 4)
    order = np.r_[np.arange(rows), rng.permutation(rows)[:again]]
    return X[order], known[order]


def z_score(view, known):
    one, other = (~known).sum(), known.sum()
    wins = mannwhitneyu(view[~known], view[known]).statistic
    return (wins - one * other / 2) / np.sqrt(one * other * (one + other + 1) / 12)


@pytest.mark.parametrize("shape", SHAPES)
def test_no_view_predicts_random_labels(shape):
    samples = [draw_sample(*random_table(shape, seed), 0) for seed in range(12)]
    z = np.array([[z_score(view, sample.known) for view in sample.views.T] for sample in samples])
    # A row left out depends on the others' labels, so z has a variance of about 2.
    assert dict(zip(WEIGHTS, z.mean(axis=0) < 1.2, strict=True)) == dict.fromkeys(WEIGHTS, True)
    assert z.max() < 5


def test_almost_nothing_is_flagged_and_the_prior_is_near_one():
    shares, priors = {method: [] for method in SCORERS}, []
    # The methods take turns on each table, so that they share the prior's grid.
    for seed, shape in enumerate(SHAPES * 3):
        X, known = random_table(shape, seed)
        priors.append(ClassPrior().fit(X, known).prior_)
        for method, flagged in shares.items():
            feedback = {"feedback": np.zeros_like} if hasattr(method(), "budget") else {}
            flagged.append((method().fit(X, known, **feedback).predict(X[~known]) == -1).mean())
    assert np.mean(priors) > 0.96
    for method, flagged in shares.items():
        assert np.mean(flagged) < 0.03 and np.median(flagged) < 0.01, method


def test_pasting_a_table_twice_changes_no_estimate():
    X, known, _ = blobs(gap=3)
    once, twice = ClassPrior().fit(X, known), ClassPrior().fit(np.r_[X, X], np.r_[known, known])
    assert (twice.prior_, *twice.interval_) == pytest.approx((once.prior_, *once.interval_))


def test_a_repeated_anomaly_counts_each_time():
    X, known, anomaly = blobs(200, 180, 20, gap=9)
    rows = np.r_[np.arange(400), np.flatnonzero(anomaly).repeat(2)]
    assert ClassPrior().fit(X[rows], known[rows]).prior_ == pytest.approx(180 / 240, abs=0.03)


def test_equal_rows_of_coarse_data_are_evidence():
    """No neighbour and no single column points to the combination that is never known."""
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(800, 3)).astype(float)
    anomaly = (X == [1, 0, 1]).all(axis=1)
    known = ~anomaly & (rng.random(800) < 0.4)
    assert ClassPrior().fit(X, known).prior_ == pytest.approx(1 - anomaly[~known].mean(), abs=0.05)
