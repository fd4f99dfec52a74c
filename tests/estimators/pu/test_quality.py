"""The estimate of how good the flags are."""

import numpy as np
import pytest

from orangecontrib.anomaly.estimators.pu import BoostedPU, SelfLearningPU
from orangecontrib.anomaly.estimators.quality import QualityCurve

from .tables import blobs


def test_the_curve_on_paper():
    # In both truths two of the five rows are anomalies; the second row is one in only the first.
    truths = np.array([[1, 1, 0, 0, 0], [1, 0, 0, 1, 0]], bool)
    curve = QualityCurve.of(np.array([5.0, 4, 3, 2, 1]), truths, np.ones(5))
    quality = curve.at(3, flagged=2, rows=5, in_training=True)
    assert (quality.false_alarms, quality.missed) == pytest.approx((0.5, 0.5))
    assert (quality.precision, quality.recall) == pytest.approx((0.75, 0.75))
    # A sixth of normal rows is flagged, so 100 of 600 new rows are all false alarms.
    assert curve.at(3, 100, 600, in_training=False).false_alarms == pytest.approx(100)


@pytest.mark.parametrize("method", [SelfLearningPU, BoostedPU])
def test_precision_and_recall_are_near_the_truth(method):
    X, known, anomaly = blobs(500, 800, 200, gap=2.5)
    model = method().fit(X, known)
    flagged = (model.predict(X) == -1) & ~known
    assert model.precision_ == pytest.approx(anomaly[flagged].mean(), abs=0.1)
    assert model.recall_ == pytest.approx(flagged[anomaly].mean(), abs=0.1)


def test_known_anomalies_that_look_ordinary_flag_few_other_rows():
    X, known, _ = blobs(300, 670, 30)
    plain = SelfLearningPU().fit(X, known)
    told = SelfLearningPU().fit(X, known, answers=dict.fromkeys(range(400, 408), True))
    assert (told.predict(X[400:408]) == -1).all()
    assert (told.predict(X) == -1).sum() <= (plain.predict(X) == -1).sum() + 8 + 10
    assert any("do not stand out" in caution for caution in told.cautions_)
