"""The top of the list has reasons worth reading."""

import pickle

import numpy as np
import pandas as pd

from orangecontrib.anomaly.learners import AutoDetectorLearner, UnexpectedValuesLearner
from orangecontrib.anomaly.model.scorers.shared_cause import SharedCauseScorer
from tests.tables import to_table


def test_rows_with_a_blank_are_not_compared_with_each_other():
    shops = np.arange(600) % 6
    frame = pd.DataFrame(
        {"shop": [f"Shop {'ABCDEF'[n]}" for n in shops], "code": [f"c{n}" for n in shops]}
    )
    frame.loc[shops == 0, "code"] = None
    frame.loc[[1, 2], "code"] = None, "c3"
    table = to_table(frame)
    model = UnexpectedValuesLearner()(table)
    assert np.flatnonzero(model.score(table) > model.threshold).tolist() == [2]


def test_a_shared_cause_is_divided_and_no_flag_changes():
    codes = np.repeat([0.0, 1.0, np.nan], [80, 12, 8])[:, None]
    scores = np.r_[np.zeros(79), 9, np.full(11, 13), 33, np.full(8, 13)]
    scorer = SharedCauseScorer.fitted(codes, np.array([True]), scores, 5.0)
    # Twelve rows share 8 above the floor as if they were three.
    wanted = np.r_[np.zeros(79), 9, np.full(11, 7), 27, np.full(8, 13)]
    np.testing.assert_allclose(scorer.scores(codes, scores), wanted)


def test_a_rare_type_leaves_room_for_the_inflated_amounts():
    rng = np.random.default_rng(0)
    shops = np.arange(1500) % 5
    amounts = (20.0 * (1 + shops) * rng.lognormal(0, 0.3, 1500)).round(2)
    frame = pd.DataFrame({"shop": [f"Shop {n}" for n in shops], "type": "P", "amount": amounts})
    frame.loc[:14, "type"] = "A"
    frame.loc[20:24, "amount"] *= 5
    table = to_table(frame)
    model = AutoDetectorLearner()(table)
    scores = model.score(table)
    assert any(isinstance(scorer, SharedCauseScorer) for scorer in model.pipeline.scorers)
    assert {*range(20, 25)} <= {*np.argsort(-scores)[:8]}
    assert (scores[:15] > model.threshold).all()
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).score(table[:3]), scores[:3])
