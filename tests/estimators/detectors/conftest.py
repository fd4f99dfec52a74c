from functools import partial

import numpy as np
import pytest

from orangecontrib.anomaly.estimators import detectors

NAMES = ("AutoDetector", "KNN", "LOF", "COF", "INFLO", "LoOP", "HBOS", "CBLOF", "LDCOF")
MAKERS = {name: getattr(detectors, name) for name in NAMES} | {
    "IsolationForest": partial(detectors.IsolationForest, n_estimators=10)
}


@pytest.fixture(params=MAKERS, scope="session")
def make(request):
    """Each detector's constructor in turn."""
    return MAKERS[request.param]


@pytest.fixture
def cloud():
    return np.random.default_rng(0).normal(size=(200, 3))
