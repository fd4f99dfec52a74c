"""What every PU scorer promises: the score contract, determinism, progress and cancellation."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import roc_auc_score

from orangecontrib.anomaly import storage
from orangecontrib.anomaly.estimators.contract import apply_function
from orangecontrib.anomaly.estimators.progress import listening
from orangecontrib.anomaly.estimators.pu import ClassPrior, SelfLearningPU, forest
from orangecontrib.anomaly.estimators.pu.mixture import cached_grid_for

from .tables import SCORERS, blobs

TABLE = blobs()


@cache
def fitted(method):
    """The model, and the progress that it reported."""
    reports = []
    with listening(reports.append):
        return method().fit(TABLE.X, TABLE.known), reports


@pytest.mark.parametrize("method", SCORERS)
class TestEveryScorer:
    def test_finds_new_anomalies(self, method):
        model, _ = fitted(method)
        X, _, anomaly = blobs(seed=1)
        assert roc_auc_score(anomaly, model.outlier_score(X)) > 0.99
        assert ((model.predict(X) == -1) == anomaly).mean() > 0.92

    @settings(max_examples=8)
    @given(arrays(float, (4, 2), elements=st.floats(-1e300, 1e300) | st.floats(-8, 8)))
    def test_a_score_does_not_depend_on_the_batch(self, method, rows):
        model, _ = fitted(method)
        together = model.outlier_score(np.r_[TABLE.X[:5], rows])[5:]
        alone = [model.outlier_score(row[None])[0] for row in rows]
        assert np.isfinite(together).all()
        np.testing.assert_allclose(alone, together, rtol=1e-12)
        np.testing.assert_array_equal(model.predict(rows) == -1, together > model.threshold_)

    def test_training_rows_score_as_new_rows_do(self, method):
        model, _ = fitted(method)
        np.testing.assert_array_equal(model.outlier_score(TABLE.X), model.training_scores_)
        last = model.stages(TABLE.X)[-1]
        np.testing.assert_array_equal(apply_function(last.score, TABLE.X), model.training_scores_)
        assert last.threshold == model.threshold_

    def test_shuffled_rows_give_the_same_model_and_are_left_unchanged(self, method):
        order = np.random.default_rng(0).permutation(len(TABLE.X))
        X, known = TABLE.X[order], TABLE.known[order]
        X.flags.writeable = known.flags.writeable = False
        scores = method().fit(X, known).outlier_score(TABLE.X)
        np.testing.assert_allclose(scores, fitted(method)[0].training_scores_, rtol=1e-12)

    def test_a_saved_model_scores_alike(self, method):
        model, _ = fitted(method)
        saved = storage.load(storage.FORMAT, storage.dump(model.score_function_))
        np.testing.assert_array_equal(apply_function(saved, TABLE.X), model.training_scores_)

    def test_progress_is_frequent_and_never_goes_back(self, method):
        reports = fitted(method)[1]
        assert reports == sorted(reports)
        assert reports[0] == 0 and 0.8 <= reports[-1] <= 1
        assert len(reports) > 100


class JobCancelled(Exception):
    pass


@pytest.mark.parametrize("after", [3, 60])
@pytest.mark.usefixtures("small_forests")
@pytest.mark.parametrize("method", [ClassPrior, *SCORERS])
def test_a_listener_cancels_at_once(method, after):
    # Building the grid makes most of the checkpoints of so small a fit.
    cached_grid_for.cache_clear()
    reports = []

    def listener(done):
        reports.append(done)
        if len(reports) >= after:
            raise JobCancelled

    with listening(listener), pytest.raises(JobCancelled):
        method().fit(TABLE.X, TABLE.known)
    assert len(reports) == after


def test_threads_change_nothing_and_the_seed_does(monkeypatch):
    expected = fitted(SelfLearningPU)[0].training_scores_
    monkeypatch.setattr(forest, "THREADED_ROWS", 0)
    threaded = SelfLearningPU().fit(TABLE.X, TABLE.known)
    np.testing.assert_array_equal(threaded.training_scores_, expected)
    reseeded = SelfLearningPU(random_state=1).fit(TABLE.X, TABLE.known)
    assert not np.array_equal(reseeded.training_scores_, expected)
