"""scikit-learn's own checks, over every estimator.

There are two exceptions:

- The checks pass class labels as the second argument of `fit`, where a PU estimator refuses
  anything but a mask. Each is therefore checked through a subclass that supplies one.
- With a tie at the threshold, two checks want fewer flags than were asked for. We take the nearer
  count, so that a tie at the top does not leave nothing flagged. Only HBOS ties on their data.
"""

from unittest import SkipTest

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from orangecontrib.anomaly import estimators
from orangecontrib.anomaly.estimators.contract import Detector


def with_mask(kind):
    def fit(self, X, y):
        return kind.fit(self, X, np.arange(len(np.asarray(y))) % 2 == 0)

    # Pickle looks a class up by its module and name.
    name = f"Masked{kind.__name__}"
    globals()[name] = type(name, (kind,), {"fit": fit, "__module__": __name__})
    return globals()[name]


def all_checks(estimator):
    """The one way to list them that every supported version has."""
    return list(parametrize_with_checks([estimator]).args[1])


# Settings that change only how long a fit takes.
QUICK = {"n_estimators": 10, "trees": 10, "steps": 1}


@pytest.mark.parametrize("name", estimators.__all__)
@pytest.mark.usefixtures("small_forests")
def test_estimator_checks(name):
    kind = getattr(estimators, name)
    estimator = (kind if issubclass(kind, Detector) else with_mask(kind))()
    estimator.set_params(
        **{key: QUICK[key] for key in QUICK.keys() & estimator.get_params().keys()}
    )
    if issubclass(kind, Detector) and estimator.get_params().get("contamination") == "break":
        # The checks want some flags among clean blobs, where nothing stands out.
        estimator.set_params(contamination=0.05)
    failed, checks = {}, all_checks(estimator)
    assert len(checks) > 25
    for fresh, check in checks:
        try:
            check(fresh)
        except SkipTest:
            pass
        except Exception as error:
            failed[check.func.__name__] = str(error)
    if name == "HBOS":
        for check in ("check_outliers_fit_predict", "check_outliers_train"):
            assert "number of ties" in failed.pop(check)
    assert failed == {}
