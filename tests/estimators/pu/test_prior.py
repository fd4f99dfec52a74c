"""The prior methods, on cases worked out on paper and on tables with a planted share."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import Ridge

from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.estimators.pu import ClassPrior, evidence
from orangecontrib.anomaly.estimators.pu.best_bin import best_bin
from orangecontrib.anomaly.estimators.pu.mixture import Mixture
from orangecontrib.anomaly.estimators.pu.penalised_l1 import SHARES, mismatch
from orangecontrib.anomaly.estimators.pu.prior import METHODS

from .tables import blobs


def test_penalised_l1_on_paper():
    # One basis has β > 0, and (θ − 0.6)² / 0.2 − θ + 1 has its minimum, 0.35, at θ = 0.7.
    curve = mismatch(np.array([1.0, 0.1]), np.array([0.6, 0.4]), ridge=0.2)
    assert SHARES[curve.argmin()] == pytest.approx(0.7)
    assert curve.min() == pytest.approx(0.35)


def test_best_bin_on_paper():
    # The cuts have q_P = 0.1, 0.8, 1 and q_U/q_P = 0.5, 0.6, 0.9. The penalty is 0.087/q_P, so the
    # totals are 1.37, 0.71 and 0.99.
    normal = np.repeat([0, 1, 2], [100, 700, 200])
    unlabeled = np.repeat([0, 1, 2, 3], [50, 430, 420, 100])
    estimate = best_bin(np.r_[normal, unlabeled], np.arange(2000) < 1000)
    assert estimate.prior == pytest.approx(0.6)
    assert estimate.curve.chosen_x == pytest.approx(0.8)
    margin = 1.645 * np.sqrt((0.48 * 0.52 + 0.36 * 0.8 * 0.2) / 1000) / 0.8
    assert estimate.high - estimate.prior == pytest.approx(margin, rel=0.01)


def test_leave_one_out_equals_refitting_without_each_row(monkeypatch):
    monkeypatch.setattr(evidence, "RIDGES", np.array([0.5]))
    rng = np.random.default_rng(0)
    X, target = rng.normal(size=(20, 3)), rng.integers(2, size=20).astype(float)
    ridge = Ridge(0.5 * np.median(((X - X.mean(axis=0)) ** 2).sum(axis=0)))
    refitted = [
        ridge.fit(X[~left], target[~left]).predict(X[left])[0] - target[~left].mean()
        for left in np.eye(20, dtype=bool)
    ]
    np.testing.assert_allclose(evidence.leave_one_out(X, target)[0], refitted, atol=1e-8)


@pytest.mark.parametrize("anomalies", [100, 600])
def test_mixture_recovers_the_share_and_the_chances_of_two_normal_distributions(anomalies):
    groups = (1000, 0), (2000 - anomalies, 0), (anomalies, 3)
    scores = np.concatenate([norm.ppf((np.arange(n) + 0.5) / n, mean) for n, mean in groups])
    known = np.arange(3000) < 1000
    mixture = Mixture(known)
    posterior = mixture.posterior(scores, np.zeros(3000, bool))
    assert mixture.estimate(posterior).prior == pytest.approx(1 - anomalies / 2000, abs=0.02)
    odds = anomalies / (2000 - anomalies) * norm.pdf(scores, 3) / norm.pdf(scores)
    assert np.abs(mixture.chances(scores, posterior) - odds / (1 + odds)).mean() < 0.025


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("anomalies", [0, 40, 320])
def test_finds_a_planted_share(method, anomalies):
    table = blobs(200, 400 - anomalies, anomalies)
    fit = ClassPrior(method).fit(table.X, table.known)
    assert fit.prior_ == pytest.approx(table.prior, abs=0.03 if method == "auto" else 0.1)
    assert 0 <= fit.interval_[0] <= fit.prior_ <= fit.interval_[1] <= 1
    assert fit.curve_.x.shape == fit.curve_.y.shape
    assert fit.curve_.x.min() <= fit.curve_.chosen_x <= fit.curve_.x.max()


@pytest.mark.usefixtures("small_forests")
def test_interval_usually_holds_the_true_share():
    tables = [blobs(gap=3, seed=seed) for seed in range(10)]
    intervals = np.array([ClassPrior().fit(X, known).interval_ for X, known, _ in tables])
    assert ((intervals[:, 0] <= 0.9) & (intervals[:, 1] >= 0.9)).sum() >= 8
    assert np.median(np.diff(intervals)) < 0.25


def test_refuses_an_unknown_method():
    with pytest.raises(DataError, match="best-bin"):
        ClassPrior("guess").fit(*blobs()[:2])
