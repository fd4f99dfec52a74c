"""The distance, the forest and the baselines' first steps, against independent results."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC

from orangecontrib.anomaly.estimators.neighbours.known import DistanceToKnown
from orangecontrib.anomaly.estimators.pu.baselines.lpu import Margin, rocchio_anomalies
from orangecontrib.anomaly.estimators.pu.baselines.spy_em import expectation_maximisation
from orangecontrib.anomaly.estimators.pu.forest import EXTRA_TREES, RANDOM_FOREST, Forest

from .tables import blobs


def test_distance_is_the_mean_to_three_neighbours_without_the_row_itself():
    X, known, _ = blobs(50, 2500, 10)
    ranked = np.sort(cdist(X, X[known]), axis=1)
    expected = np.where(known, ranked[:, 1:4].mean(axis=1), ranked[:, :3].mean(axis=1))
    distance = DistanceToKnown(X[known], 3)
    np.testing.assert_allclose(distance(X), expected)
    np.testing.assert_allclose(distance(X, ignore_copy=False), ranked[:, :3].mean(axis=1))


def test_a_forests_opinion_of_a_training_row_does_not_use_its_label():
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(500, 4)), rng.integers(2, size=500)
    grown = Forest(30, (RANDOM_FOREST, EXTRA_TREES)).grow(X, noise, np.ones(500), rng)
    assert abs(np.corrcoef(grown.opinions, noise)[0, 1]) < 0.15
    assert np.corrcoef(grown.mean(X), noise)[0, 1] > 0.9


def test_rocchio_on_paper():
    # The prototypes point along (16 − 4/3, −8/3) and (16/3 − 4, 32/3): close to the two axes.
    X = np.array([[1.0, 0], [2, 0], [5, 0], [0, 1], [0, 3]])
    assert np.flatnonzero(rocchio_anomalies(X, np.arange(5) < 2)).tolist() == [3, 4]


def test_em_with_every_row_free_finds_the_gaussian_mixture():
    X = blobs(0, 300, 100, gap=4).X
    start = X[:, 0] > 0
    bayes = expectation_maximisation(X, start, ~start, np.ones(len(X), bool), 40)
    mixture = GaussianMixture(2, covariance_type="diag", tol=1e-6, random_state=0).fit(X)
    assert bayes.means == pytest.approx(np.sort(mixture.means_, axis=0), abs=0.02)


def test_the_margin_is_scikit_learns():
    X, _, anomaly = blobs(gap=2)
    expected = SVC().fit(X, anomaly).decision_function(X)
    np.testing.assert_allclose(Margin.fitted(X, anomaly)(X), expected, atol=1e-9)
