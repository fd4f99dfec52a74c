"""scikit-learn's own checks, over every estimator.

There are two exceptions:

- The checks pass class labels as the second argument of `fit`, where a PU estimator refuses
  anything but a mask. Each is therefore checked through a subclass that supplies one.
- With a tie at the threshold, two checks want fewer flags than were asked for. We take the nearer
  count, so that a tie at the top does not leave nothing flagged. Only HBOS ties on their data.
"""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from orangecontrib.anomaly import estimators
from orangecontrib.anomaly.estimators.base import Detector


def with_mask(kind):
    def fit(self, X, y):
        return kind.fit(self, X, np.arange(len(np.asarray(y))) % 2 == 0)

    # Pickle looks a class up by its module and name.
    name = f"Masked{kind.__name__}"
    globals()[name] = type(name, (kind,), {"fit": fit, "__module__": __name__})
    return globals()[name]


# Settings that change only how long a fit takes.
QUICK = {"n_estimators": 10, "trees": 10, "steps": 1}


@pytest.mark.parametrize("name", estimators.__all__)
def test_estimator_checks(name):
    kind = getattr(estimators, name)
    estimator = (kind if issubclass(kind, Detector) else with_mask(kind))()
    estimator.set_params(
        **{key: QUICK[key] for key in QUICK.keys() & estimator.get_params().keys()}
    )
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 30
    failed = {r["check_name"]: str(r["exception"]) for r in results if r["status"] == "failed"}
    if name == "HBOS":
        for check in ("check_outliers_fit_predict", "check_outliers_train"):
            assert "number of ties" in failed.pop(check)
    assert failed == {}
