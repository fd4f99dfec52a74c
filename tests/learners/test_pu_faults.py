"""Self-Learning on small, repeated and mislabelled tables."""

import numpy as np
import pytest

from orangecontrib.anomaly.learners import SelfLearningPULearner
from tests import faults
from tests.tables import CHECKED, to_table


def fitted(build, seed=0):
    table = to_table(build(np.random.default_rng(seed)))
    fit = SelfLearningPULearner(known_normal=CHECKED).train(table)
    return fit, fit.scores > fit.model.threshold


@pytest.mark.parametrize(
    "build", [faults.small_wide, faults.repeats, faults.category_pair, faults.between_modes]
)
def test_the_planted_rows_are_flagged_and_few_others(build):
    flagged = np.array([fitted(build, seed)[1] for seed in range(3)])
    assert flagged[:, -4:].all()
    # Now and then the known rows are lopsided by chance.
    assert np.median(flagged[:, :-4].mean(axis=1)) < 0.02


def test_frauds_that_look_ordinary_are_used_and_flood_nothing():
    fit, flagged = fitted(faults.ordinary_frauds)
    assert flagged[-8:].all()
    assert flagged[:-8].sum() <= 8
    assert any("do not stand out" in caution for caution in fit.cautions)


def test_wrong_labels_are_named_and_listed():
    fit, _ = fitted(faults.wrong_labels)
    assert sorted(fit.estimator.doubtful_[:9]) == list(range(570, 579))
    (caution,) = fit.cautions
    assert "Wrong labels could explain" in caution
