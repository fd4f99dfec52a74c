"""Awkward tables, and the limits on size and settings."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from orangecontrib.anomaly.estimators import detectors
from orangecontrib.anomaly.estimators.checks import DataError


@pytest.mark.parametrize("shape", [(0, 3), (1, 3), (2, 3), (5, 0)])
def test_too_little_data_is_refused(make, shape):
    with pytest.raises(ValueError, match="minimum"):
        make().fit(np.ones(shape))


def test_three_rows_suffice(make):
    scores = make().fit([[0.0], [1.0], [100.0]]).training_scores_
    assert np.isfinite(scores).all() and scores[2] == scores.max()


def test_equal_rows_flag_nothing_but_a_new_value(make):
    X = np.full((30, 2), 4.0)
    model = make().fit(X)
    assert (model.predict(X) == 1).all()
    assert model.predict([[4, 5]]) == -1


def test_a_constant_column_counts_only_once_it_changes(make, cloud):
    model = make().fit(np.c_[cloud, np.ones(len(cloud))])
    assert_allclose(model.training_scores_, make().fit(cloud).training_scores_)
    assert_array_equal(model.predict([[0, 0, 0, 1], [0, 0, 0, 1.1]]), [1, -1])


def test_an_extreme_value_ranks_first_and_hides_no_other_anomaly(make, cloud):
    cloud[0, 0], cloud[1] = 1e300, [10, -10, 10]
    scores = make().fit(cloud).training_scores_
    assert np.isfinite(scores).all()
    assert list(np.argsort(-scores)[:2]) == [0, 1]


def test_an_offset_changes_nothing(make, cloud):
    plain, shifted = make().fit(cloud), make().fit(cloud + 1.7e9)
    assert_allclose(shifted.training_scores_, plain.training_scores_, atol=1e-4)


def test_infinite_sparse_and_narrower_data_are_refused(make, cloud):
    model = make().fit(cloud)
    with pytest.raises(ValueError, match="infinity"):
        model.outlier_score([[0, 0, np.inf]])
    with pytest.raises(TypeError, match="dense data is required"):
        model.outlier_score(sparse.csr_matrix(cloud))
    with pytest.raises(ValueError, match="expecting 3 features"):
        model.outlier_score(cloud[:, :2])


@pytest.mark.parametrize("copies", [60, 199])
def test_a_far_row_ranks_first_beside_many_copies(make, cloud, copies):
    cloud[:copies], cloud[-1] = cloud[0], 30
    model = make().fit(cloud)
    assert np.isfinite(model.training_scores_).all()
    assert model.training_scores_.argmax() == len(cloud) - 1
    assert np.ptp(model.training_scores_[:copies]) == 0


def test_equal_rows_get_equal_flags(make, cloud):
    X = np.tile(cloud[:50], (4, 1))
    flags = make(contamination=0.05).fit(X).predict(X).reshape(4, 50)
    assert (flags == flags[0]).all() and (flags == -1).any()


def test_one_percent_flags_about_that_many(make, cloud):
    assert 1 <= (make(contamination=0.01).fit_predict(cloud) == -1).sum() <= 4


def test_far_training_rows_are_flagged_in_order(make, cloud):
    cloud[:2] = [[10, 0, 0], [1000, 0, 0]]
    model = make().fit(cloud)
    assert (model.predict(cloud[:2]) == -1).all()
    assert model.training_scores_[1] >= model.training_scores_[0]


def test_tables_past_the_limits_are_refused(make):
    model = make()
    with pytest.raises(DataError, match="Data Sampler"):
        model.check_size(model.max_rows + 1, 2)
    with pytest.raises(DataError, match="Select Columns"):
        model.fit(np.zeros((3, model.max_columns + 1)))


def test_wide_tables_lower_the_row_limit_of_neighbour_methods():
    with pytest.raises(DataError, match=r"With 1,000 columns .* 31,622 rows"):
        detectors.LOF.check_size(40_000, 1_000)


def test_too_many_neighbours_for_the_table_are_refused():
    with pytest.raises(DataError, match="up to 1,000 neighbours"):
        detectors.KNN(2_000).fit(np.arange(10_000.0)[:, None])


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("KNN", "n_neighbors", 0),
        ("LOF", "n_neighbors", 2.5),
        ("HBOS", "n_bins", 1),
        ("CBLOF", "n_clusters", 0),
        ("IsolationForest", "n_estimators", 0),
        ("AutoDetector", "contamination", 2),
    ],
)
def test_a_bad_setting_is_named(name, setting, value, cloud):
    with pytest.raises(DataError, match=setting):
        getattr(detectors, name)(**{setting: value}).fit(cloud)
