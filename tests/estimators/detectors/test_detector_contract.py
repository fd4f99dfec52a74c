"""The score contract, on small tables full of ties, copies and constant columns."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from orangecontrib.anomaly import storage
from orangecontrib.anomaly.estimators.progress import listening

quick = settings(max_examples=8)


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    rows, columns = draw(st.integers(3, 60)), draw(st.sampled_from([1, 2, 5, 12]))
    X = rng.normal(size=(rows, columns)).round(draw(st.sampled_from([0, 1, 8])))
    X[: draw(st.integers(0, rows))] = X[0]
    if draw(st.booleans()):
        X[:, 0] = 7
    return X * draw(st.sampled_from([1, 1e-6, 1e6]))


@quick
@given(X=tables())
def test_a_score_depends_on_the_row_and_the_model_alone(make, X):
    model = make().fit(X)
    rows = np.r_[X, 2 * X[::-1]]
    scores = model.outlier_score(rows)
    assert np.isfinite(scores).all()
    assert_allclose(scores[: len(X)], model.training_scores_, rtol=1e-12)
    for row in (0, len(X) - 1, len(X)):
        assert_allclose(model.outlier_score(rows[[row]]), scores[row], rtol=1e-12)


@quick
@given(X=tables())
def test_row_order_does_not_matter(make, X):
    forward, backward = make().fit(X), make().fit(X[::-1])
    assert_allclose(forward.training_scores_, backward.training_scores_[::-1], rtol=1e-9)


@quick
@given(seed=st.integers(0, 1000))
def test_farther_rows_rank_no_lower(make, seed):
    rng = np.random.default_rng(seed)
    X, direction = rng.normal(size=(100, 3)), rng.normal(size=3)
    rows = np.outer([10, 30, 1e3, 1e6, 1e300], direction / np.abs(direction).max())
    model = make().fit(X)
    assert (np.diff(model.outlier_score(rows)) >= 0).all()
    assert (model.predict(rows) == -1).all()


def test_a_saved_model_scores_alike(make, cloud):
    model = make().fit(cloud)
    saved = storage.load(storage.FORMAT, storage.dump(model.score_function_))
    assert_array_equal(saved(cloud), model.outlier_score(cloud))


def test_progress_only_rises(make, cloud):
    reported = []
    with listening(reported.append):
        make().fit(cloud)
    shares = np.array([share for share in reported if share is not None])
    assert shares[0] == 0 and 0.5 < shares[-1] <= 1
    assert (np.diff(shares) >= -1e-12).all()


def test_scoring_can_be_cancelled(make, cloud):
    def cancel(done):
        raise InterruptedError

    model = make().fit(cloud)
    with listening(cancel), pytest.raises(InterruptedError):
        model.outlier_score(cloud)
