"""Large, wide tables."""

import numpy as np
import pytest

from orangecontrib.anomaly.estimators import AutoDetector, EtaOCSVM, RobustOCSVM
from orangecontrib.anomaly.estimators.projection import Projection

RNG = np.random.default_rng(0)
X = RNG.normal(size=(600, 5)) @ RNG.normal(size=(5, 400)) + RNG.normal(0, 0.3, (600, 400))


def test_a_projection_keeps_each_rows_length():
    projection = Projection.of(X, np.ones(400))
    lengths = np.linalg.norm(X - projection.centre, axis=1)
    np.testing.assert_allclose(np.linalg.norm(projection(X), axis=1), lengths)


@pytest.mark.parametrize("kind", [AutoDetector, EtaOCSVM, RobustOCSVM])
def test_what_lies_off_the_main_directions_is_still_found(kind):
    model = kind(contamination=0.05).fit(X)
    assert "main directions" in model.approximation_
    np.testing.assert_allclose(model.outlier_score(X[:9]), model.training_scores_[:9], atol=1e-6)
    noisy = np.random.default_rng(1).normal(0, 4, (5, 400))
    assert (model.predict(noisy) == -1).all()
