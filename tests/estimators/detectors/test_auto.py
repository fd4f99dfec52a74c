import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from scipy.stats import norm, rankdata, spearmanr

from orangecontrib.anomaly.estimators.detectors import KNN, AutoDetector
from orangecontrib.anomaly.estimators.detectors.views import (
    LARGEST_NORMAL_SCORE,
    RIDGE,
    RangeView,
    RankView,
    WhitenedView,
)
from orangecontrib.anomaly.estimators.neighbours.broad import (
    GRID_RADIUS,
    RADIUS,
    BroadNeighbourhood,
)


class SmallSample(AutoDetector):
    exact_rows = sample_rows = 300


class NoRefit(AutoDetector):
    suspect_share = 0


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_reference_distances_are_those_of_knn(cloud):
    rows = np.r_[cloud, cloud[:20]] / 5
    queries = np.r_[rows, rows / 2]
    found = BroadNeighbourhood.of(lambda X: X, rows, 9).mean_distance(queries)
    step = RADIUS * np.sqrt(3) / GRID_RADIUS
    assert_allclose(found * step, KNN(9).fit(rows).outlier_score(queries), atol=1e-6)


@pytest.mark.parametrize("count", [1000, 1003])
def test_grouping_the_reference_rows_lengthens_distances_only_a_little(rng, count):
    rows, queries = rng.normal(0, 0.2, (count, 3)), rng.normal(0, 0.3, (200, 3))
    rows = rows[KDTree(rows).indices]
    grouped = BroadNeighbourhood.of(lambda X: X, rows, 20, grouped=True)
    exact = BroadNeighbourhood.of(lambda X: X, rows, 20)
    ratios = grouped.mean_distance(queries) / exact.mean_distance(queries)
    assert grouped.group_size == 10
    assert 1 <= ratios.min() <= ratios.max() < 1.1


def test_the_range_view_leaves_out_a_slip():
    view = RangeView.of(np.r_[0:21, 1e9][:, None])
    assert_allclose(view(np.array([[0], [10], [30]])).ravel(), [-0.5, 0, 1])


def test_the_rank_view_gives_normal_scores_of_mid_ranks(rng):
    X = rng.poisson(2, size=(200, 2)).astype(float)
    expected = norm.ppf((rankdata(X, axis=0) - 0.5) / len(X))
    assert_allclose(RankView.of(X)(X) * LARGEST_NORMAL_SCORE, expected)


def test_the_whitened_view_gives_mahalanobis_distances(cloud, rng):
    X = cloud @ rng.normal(size=(3, 3))
    ranges = RangeView.of(X)
    covariance = np.cov(ranges(X).T, bias=True)
    covariance += RIDGE * np.trace(covariance) / 3 * np.eye(3)
    expected = pdist(ranges(X), "mahalanobis", VI=np.linalg.inv(covariance))
    ratios = pdist(WhitenedView.of(X, ranges, 0)(X)) / expected
    assert_allclose(ratios, ratios[0])


@pytest.mark.parametrize("columns", [2, 10])
def test_a_row_that_only_breaks_a_correlation_is_flagged(rng, columns):
    X = rng.normal(size=(500, columns))
    X[:, 1] = X[:, 0] + 0.1 * X[:, 1]
    X[0, :2] = 1, -1
    assert AutoDetector(contamination=0.01).fit_predict(X)[0] == -1


def test_the_middle_of_a_ring_ranks_first(rng):
    angles = rng.uniform(0, 2 * np.pi, 500)
    X = np.r_[[[0, 0]], np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, 0.03, (500, 2))]
    assert AutoDetector().fit(X).training_scores_.argmax() == 0


def test_the_refit_unmasks_a_tight_group_of_anomalies(rng):
    X = np.r_[rng.normal(5, 0.1, (30, 4)), rng.normal(size=(470, 4))]
    refitted, plain = AutoDetector().fit(X).training_scores_, NoRefit().fit(X).training_scores_
    assert refitted[:30].min() > refitted[30:].max()
    assert refitted[:30].min() / refitted[30:].max() > plain[:30].min() / plain[30:].max()


def test_the_units_of_the_columns_do_not_matter(cloud):
    plain, rescaled = AutoDetector().fit(cloud), AutoDetector().fit(cloud * [1e-3, 1, 1e4])
    assert_allclose(rescaled.training_scores_, plain.training_scores_, atol=1e-4)


def test_a_table_with_more_columns_than_rows(rng):
    X = rng.normal(size=(90, 150))
    X[0, :30] += 4
    model = AutoDetector().fit(X)
    assert model.training_scores_.argmax() == 0
    assert_array_equal([model.outlier_score([row])[0] for row in X[:9]], model.training_scores_[:9])


def test_a_sampled_fit_says_so_and_ranks_like_the_full_one(rng):
    X = rng.normal(size=(1500, 3))
    full, sampled = AutoDetector().fit(X), SmallSample().fit(X)
    assert full.approximation_ is None
    assert "300 of the 1,500 rows" in sampled.approximation_
    assert spearmanr(full.training_scores_, sampled.training_scores_).statistic > 0.95
    assert_array_equal(sampled.outlier_score(X[::7]), sampled.training_scores_[::7])


def test_a_saved_model_does_not_grow_with_the_table(rng):
    models = [SmallSample().fit(rng.normal(size=(rows, 3))) for rows in (1000, 10_000)]
    small, large = (len(pickle.dumps(model.score_function_)) for model in models)
    assert large < 1.1 * small


def test_members_agree_less_where_the_views_differ(cloud):
    round_cloud = AutoDetector().fit(cloud)
    thin_cloud = AutoDetector().fit(cloud[:, :1] + 0.1 * cloud)
    assert 0 < thin_cloud.agreement_ < round_cloud.agreement_ <= 1
    assert sum(member.weight for member in thin_cloud.members_) == pytest.approx(1)
    assert "combination" in min(thin_cloud.members_, key=lambda member: member.agreement).name


def test_equal_rows_have_no_members():
    model = AutoDetector().fit(np.ones((5, 2)))
    assert (model.members_, model.agreement_) == ([], 0)


def test_ready_scaled_counts_for_one_fit_and_is_not_kept(cloud):
    marks = np.arange(cloud.shape[1]) == 0
    detector = AutoDetector()
    marked = detector.fit(cloud, ready_scaled=marks).training_scores_
    assert [name for name in vars(detector) if name.startswith("_")] == []
    assert not np.allclose(marked, detector.fit(cloud).training_scores_)
    assert_array_equal(detector.training_scores_, AutoDetector().fit(cloud).training_scores_)
    with pytest.raises(ValueError, match="for each of the"):
        detector.fit(cloud, ready_scaled=marks[1:])
