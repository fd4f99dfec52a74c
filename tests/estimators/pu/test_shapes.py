"""Awkward tables give the right answer, a caution or a plain error."""

import numpy as np
import pytest

from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.estimators.pu import BoostedPU, ClassPrior, SelfLearningPU, sample
from orangecontrib.anomaly.estimators.pu.prior import METHODS

from .tables import PUBLISHED, SCORERS, blobs, with_unlabeled

pytestmark = pytest.mark.usefixtures("small_forests")


def cautioned(model, words):
    return any(words in caution for caution in model.cautions_)


@pytest.mark.parametrize("method", [ClassPrior, *SCORERS])
@pytest.mark.parametrize(
    ("known", "message"),
    [
        (np.zeros(20, bool), "No row is known"),
        (np.ones(20, bool), "Every row is known"),
        (np.arange(20) < 2, "Too few rows are known"),
        (np.arange(20) > 0, "Too few rows are unlabeled"),
        (np.arange(20), "True or False"),
        (np.ones(7, bool), "each of the 20 rows"),
    ],
)
def test_unusable_labels_are_refused(method, known, message):
    with pytest.raises(DataError, match=message):
        method().fit(np.arange(40.0).reshape(20, 2), known)


@pytest.mark.parametrize("method", METHODS)
def test_five_known_rows_give_a_caution_and_a_wide_interval(method):
    fit = ClassPrior(method).fit(*blobs(known=5)[:2])
    assert cautioned(fit, "Only 5 rows")
    assert fit.interval_[1] - fit.interval_[0] > 0.2


# Without answers, BoostedPU is SelfLearningPU.
@pytest.mark.parametrize("method", [method for method in SCORERS if method is not BoostedPU])
class TestEveryScorer:
    def test_five_known_rows(self, method):
        model = method().fit(*blobs(known=5)[:2])
        assert cautioned(model, "Only 5 rows")
        assert np.isfinite(model.training_scores_).all()

    def test_no_anomalies(self, method):
        X, known, _ = blobs(anomalies=0)
        model = method().fit(X, known)
        assert model.prior_ > 0.95
        assert (model.predict(X) == -1).mean() < 0.05
        assert cautioned(model, "no anomalies")

    def test_all_rows_equal(self, method):
        X = np.full((40, 2), 3.0)
        model = method().fit(X, np.arange(40) < 20)
        assert (model.predict(X) == 1).all()
        assert np.ptp(model.training_scores_) == 0

    def test_far_rows_are_flagged_in_order_despite_many_copies_of_one_row(self, method):
        X, known, _ = with_unlabeled(blobs(anomalies=0), [[10, 0], [1000, 0], [0, -1e300]])
        X[50:120] = X[0]
        model = method().fit(X, known)
        scores = model.training_scores_
        assert np.isfinite(scores).all()
        assert np.argsort(scores)[-3:].tolist() == [len(X) - 3, len(X) - 2, len(X) - 1]
        assert (model.predict(X[-3:]) == -1).all()
        assert np.ptp(scores[50:120]) == 0

    def test_an_offset_and_a_constant_column_hide_nothing(self, method):
        X, known, anomaly = blobs()
        X = np.c_[X + 1.7e9, np.zeros(len(X))]
        model = method().fit(X, known)
        assert anomaly[np.argsort(model.training_scores_)[-15:]].all()
        assert model.predict([[1.7e9, 1.7e9, 0], [1.7e9, 1.7e9, 50]]).tolist() == [1, -1]


def test_unrepresentative_known_rows():
    X = blobs(anomalies=0).X
    assert cautioned(ClassPrior().fit(X, X[:, 0] > 0.8), "representative")


def test_sound_labels_give_no_caution():
    assert ClassPrior().fit(*blobs()[:2]).cautions_ == []


@pytest.mark.parametrize("settings", [{}, PUBLISHED])
def test_the_smallest_table(settings):
    X = np.array([[0], [1], [2], [0.5], [1.5], [90]])
    model = SelfLearningPU(**settings).fit(X, np.arange(6) < 3)
    assert model.training_scores_.argmax() == 5


def test_a_sample_is_announced_and_every_row_is_still_labelled(monkeypatch):
    monkeypatch.setattr(sample, "MAX_KNOWN", 150)
    monkeypatch.setattr(sample, "MAX_UNLABELED", 250)
    X, known, anomaly = blobs(300, 630, 70)
    model = SelfLearningPU().fit(X, known)
    assert "400 of the 1,000 rows" in model.approximation_
    assert (model.labelled_anomaly_ == anomaly).mean() > 0.98
    assert sum(step.anomalies_added + step.normals_added for step in model.steps_) == 700


@pytest.mark.parametrize("seed", range(6))
def test_a_few_far_rows_bring_hardly_any_false_alarms(seed):
    rng = np.random.default_rng(seed)
    X, directions = rng.normal(size=(600, 4)), rng.normal(size=(5, 4))
    X[-5:] = 10 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    X, known = X / X.std(axis=0), np.arange(600) < 240
    flagged = SelfLearningPU().fit(X, known).predict(X[~known]) == -1
    assert flagged[-5:].all()
    assert flagged[:-5].sum() <= 2
