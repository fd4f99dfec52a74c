"""Each named method against scikit-learn or a case worked out on paper."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import erf
from sklearn import ensemble, neighbors

from orangecontrib.anomaly.estimators import detectors
from orangecontrib.anomaly.estimators.detectors import clusters

# The two nearest of each: 0: 1, 3.  1: 0, 3.  3: 1, 0.  7: 3, 1.  15: 7, 3.
LINE = np.array([[0.0], [1], [3], [7], [15]])
# Large clusters around 0 (60 rows, 1 away) and 20 (36 rows, 2 away), and a small one at 45.
GROUPS = np.repeat([-1.0, 1, 18, 22, 45], [30, 30, 18, 18, 4])[:, None]
PROBES = [[3], [17], [45]]


@pytest.fixture(params=[3, 15], ids=["tree", "brute force"])
def old_and_new(request):
    return np.split(np.random.default_rng(0).normal(size=(200, request.param)), [150])


def test_knn_matches_scikit_learn(old_and_new):
    old, new = old_and_new
    model, peer = detectors.KNN(7).fit(old), neighbors.NearestNeighbors(n_neighbors=7).fit(old)
    assert_allclose(model.training_scores_, peer.kneighbors()[0].mean(axis=1))
    assert_allclose(model.outlier_score(new), peer.kneighbors(new)[0].mean(axis=1))


def test_knn_ignores_one_copy_and_counts_the_others():
    model = detectors.KNN(2).fit([[0], [0], [4], [10]])
    assert_allclose(model.training_scores_, [2, 2, 4, 8])


def test_lof_matches_scikit_learn(old_and_new):
    old, new = old_and_new
    model, peer = detectors.LOF(7).fit(old), neighbors.LocalOutlierFactor(7, novelty=True).fit(old)
    assert_allclose(model.training_scores_, -peer.negative_outlier_factor_)
    assert_allclose(model.outlier_score(new), -peer.score_samples(new))


def test_cof_on_paper():
    # Chain steps (1, 2), (1, 2), (2, 1), (4, 2) and (8, 4), weighted 2 : 1, give
    # chaining distances of 4, 4, 5, 10 and 20 thirds.
    expected = [4 / 4.5, 4 / 4.5, 5 / 4, 10 / 4.5, 20 / 7.5]
    assert_allclose(detectors.COF(2).fit(LINE).training_scores_, expected)


def test_inflo_on_paper():
    radii = np.array([3, 2, 3, 6, 12])
    # Neighbours, then the rows that have this one as a neighbour.
    influence = [[1, 2], [0, 2, 3], [1, 0, 3, 4], [2, 1, 4], [3, 2]]
    expected = radii * [np.mean(1 / radii[rows]) for rows in influence]
    assert_allclose(detectors.INFLO(2).fit(LINE).training_scores_, expected)


def test_loop_on_paper():
    sigma = np.sqrt(np.array([1 + 9, 1 + 4, 4 + 9, 16 + 36, 64 + 144]) / 2)
    plof = sigma / sigma[[[1, 2], [0, 2], [1, 0], [2, 1], [3, 2]]].mean(axis=1) - 1
    probability = erf(plof / (3 * np.sqrt(np.mean(plof**2)) * np.sqrt(2)))
    assert_allclose(erf(detectors.LoOP(2).fit(LINE).training_scores_), probability)


def test_hbos_on_paper():
    # With one added to each, the bins hold 6 and 2 rows in one column, and 3 and 5 in the other.
    X = [[0, 0], [1, 1], [1, 3], [1, 3], [1, 4], [4, 4]]
    scores = detectors.HBOS(2).fit(X).outlier_score([[1, 3], [3, 3], [3, 1], [6, 3]])
    assert_allclose(scores, [0, np.log(3), np.log(3) + np.log(5 / 3), np.log(6) + 1])


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (detectors.CBLOF(3), [3, 3, 25]),
        (detectors.CBLOF(3, weighted=True), [3 * 60, 3 * 36, 25 * 36]),
        (detectors.LDCOF(3), [3 / 1, 3 / 2, 25 / 2]),
    ],
)
def test_cluster_methods_on_paper(model, expected):
    assert_allclose(model.fit(GROUPS).outlier_score(PROBES), expected)


def test_cluster_methods_say_when_they_sample(cloud, monkeypatch):
    assert detectors.CBLOF().fit(cloud).approximation_ is None
    monkeypatch.setattr(clusters, "MAX_SAMPLE", 100)
    assert "100 of the 200 rows" in detectors.CBLOF().fit(cloud).approximation_


def test_isolation_forest_matches_scikit_learn_up_to_its_randomness(cloud):
    peer = -ensemble.IsolationForest(random_state=0).fit(cloud).score_samples(cloud)
    scores = detectors.IsolationForest().fit(cloud).training_scores_
    assert np.corrcoef(scores, peer)[0, 1] > 0.95
    assert np.abs(scores - peer).mean() < 0.02
