"""A model scores its own training table once, and never answers for another from memory."""

import pickle
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.findings.outputs import ranks_of
from orangecontrib.anomaly.model.pipeline import Pipeline
from tests.tables import LEARNERS, make, readings, to_table


def afresh(model, table):
    return model.pipeline.scores(table, model.pipeline.prepared(table))


@pytest.mark.parametrize("kind", [kind for kind in LEARNERS if kind is not learners.LogLearner])
def test_the_kept_scores_are_those_that_scoring_gives(kind):
    model = make(kind)(table := to_table(readings()))
    with patch.object(Pipeline, "prepared", side_effect=AssertionError("scored again")):
        kept = model.score(table)
    np.testing.assert_allclose(kept, afresh(model, table), rtol=1e-9, atol=1e-12)


def test_a_table_that_is_edited_in_place_is_scored_again():
    frame = readings().assign(site=np.resize([f"Site {n}" for n in range(12)], 120))
    table = to_table(frame, metas=["site"])
    model = learners.RobustOCSVMLearner(use_columns={"site": "category"})(table)
    before = model.score(table)
    before_again, before[:] = before.copy(), 0
    np.testing.assert_array_equal(model.score(table), before_again)
    for name, row, value in (("site", 5, "Elsewhere"), ("heat", 3, 500.0)):
        was = table[row][name].value
        with table.unlocked():
            table[row][name] = value
        assert model.score(table)[row] > before_again[row]
        with table.unlocked():
            table[row][name] = was


def test_a_totals_row_is_scored_as_a_saved_model_scores_it():
    frame = readings()[["heat", "load"]].assign(name=np.resize(["A", "B"], 120))
    frame.loc[120] = frame.heat.sum(), frame.load.sum(), "Total"
    model = learners.RobustOCSVMLearner()(table := to_table(frame))
    assert np.isnan(model.kept_scores.scores[-1])
    saved = pickle.loads(pickle.dumps(model))
    assert saved.kept_scores is None
    np.testing.assert_allclose(model.score(table), saved.score(table), rtol=1e-9)


@given(st.lists(st.sampled_from([np.nan, -np.inf, -1.0, 0.0, 2.5, np.inf]), min_size=1))
def test_ranks_are_scipys_with_or_without_an_order(values):
    scores = np.array(values)
    wanted = rankdata(-scores, "min", nan_policy="omit")
    np.testing.assert_array_equal(ranks_of(scores), wanted)
    np.testing.assert_array_equal(ranks_of(scores, np.argsort(-scores, kind="stable")), wanted)
