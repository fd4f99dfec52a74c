"""A column that is filled in only for checked rows must not stand in for the labels."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.learners import SelfLearningPULearner
from orangecontrib.anomaly.learners.prior import fit_prior
from tests.tables import CHECKED, to_table

ROWS = np.arange(400)
KNOWN = (ROWS % 3 == 0) & (ROWS < 240)


def inspected(**columns):
    """The last 8 rows are anomalies."""
    values = np.random.default_rng(0).normal(size=(400, 3))
    values[-8:, 0] += 9
    frame = pd.DataFrame(values, columns=list("abc"))
    return to_table(frame.assign(checked=np.where(KNOWN, "ok", None), **columns))


@cache
def without_a_trace():
    return SelfLearningPULearner(known_normal=CHECKED).train(inspected())


@pytest.mark.parametrize(
    "column",
    [
        np.where(KNOWN, np.resize(["Alder", "Birch"], 400), None),
        np.where(KNOWN, 5 + ROWS % 17, 0),
        np.where(KNOWN, "closed", np.resize(["open", "new"], 400)),
        np.where(KNOWN & (ROWS % 2 == 0), 1.5 + ROWS % 7, np.nan),
    ],
    ids=["blanks", "zeros", "status", "half of the checked"],
)
def test_a_leaking_column_is_left_out_and_named(column):
    table = inspected(trace=column)
    fit = SelfLearningPULearner(known_normal=CHECKED).train(table)
    flagged = np.flatnonzero(fit.scores > fit.model.threshold)
    assert set(range(392, 400)) <= set(flagged)
    np.testing.assert_array_equal(fit.scores, without_a_trace().scores)
    assert fit.model.threshold == without_a_trace().model.threshold
    assert "'trace' (set only for checked rows" in " ".join(fit.notes)
    assert fit_prior(table, CHECKED, "auto", None).estimator.prior_ > 0.9


def test_a_column_that_marks_a_large_group_of_anomalies_stays():
    table = inspected(valve=np.where(ROWS >= 240, "stuck", "free"))
    fit = SelfLearningPULearner(known_normal=CHECKED).train(table)
    assert (fit.scores > fit.model.threshold)[240:].all()


def test_the_user_may_keep_such_a_column():
    table = inspected(trace=np.where(KNOWN, "seen", None))
    fit = fit_prior(table, CHECKED, "auto", {"trace": True})
    assert "trace" in fit.training.preparation.names
