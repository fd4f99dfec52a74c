import ast

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.anomaly.learners import BoostedPULearner, KnownAnomaly
from orangecontrib.anomaly.learners.answers import ANOMALY, NORMAL, SKIP, answer_codes, make_answer
from tests.tables import CHECKED, FEATURES, readings, to_table, with_truth


def answered_rows(table, answers):
    codes, _ = answer_codes(table, answers)
    return {int(row): int(codes[row]) for row in np.flatnonzero(~np.isnan(codes))}


@given(st.permutations(range(120)), st.integers(0, 119))
def test_an_answer_follows_its_row(order, row):
    table = to_table(readings())
    stored = ast.literal_eval(repr(make_answer(table, row, FEATURES, ANOMALY)))
    assert answered_rows(table[list(order)], [stored]) == {order.index(row): ANOMALY}


def test_blanks_categories_and_rounding_by_save_data(tmp_path):
    frame = readings().assign(heat=lambda rows: rows.heat / 7, shift=np.resize(["a", "b"], 120))
    frame.loc[5, "load"] = np.nan
    table = to_table(frame)
    answer = make_answer(table, 5, [*FEATURES, "shift"], NORMAL)
    table.save(str(tmp_path / "saved.csv"))
    assert answered_rows(Table(str(tmp_path / "saved.csv")), [answer]) == {5: NORMAL}


def test_the_latest_answer_counts_and_lost_rows_are_counted():
    table = to_table(readings())
    given_ = [(1, NORMAL), (2, ANOMALY), (1, SKIP), (2, NORMAL)]
    answers = [make_answer(table, row, FEATURES, code) for row, code in given_]
    assert answered_rows(table, answers) == {1: SKIP, 2: NORMAL}
    assert answer_codes(table[2:], answers)[1] == 1


@pytest.mark.parametrize("sparse", [False, True])
def test_an_answer_in_a_wide_table_is_short_and_fits_one_row(sparse):
    X = np.zeros((3, 500))
    X[:, 7], X[1, 400], X[2, 450] = 1, 1, 1
    table = to_table(pd.DataFrame(X).rename(columns=str))
    table = table.to_sparse() if sparse else table
    answer = make_answer(table, 0, list(map(str, range(500))), ANOMALY)
    assert len(answer["row"]) < 110
    assert answered_rows(table, [answer]) == {0: ANOMALY}


def test_labelled_anomalies_are_used():
    frame = readings()
    frame.loc[[10, 119], "checked"] = "Fault"
    fit = BoostedPULearner(known_normal=CHECKED).train(to_table(frame))
    assert fit.estimator.answers_ == {10: True, 119: True}
    assert fit.scores[10] > fit.model.threshold


def test_simulated_feedback_stays_within_its_budget_and_is_no_feature():
    feedback = KnownAnomaly("truth", ["bad"])
    learner = BoostedPULearner(budget=8, known_normal=CHECKED, feedback=feedback)
    fit = learner.train(to_table(with_truth(readings())))
    assert 0 < len(fit.estimator.answers_) <= 8
    assert all(anomaly == (row >= 114) for row, anomaly in fit.estimator.answers_.items())
    assert [var.name for var in fit.model.domain.attributes] == FEATURES


def test_an_answer_finds_its_row_by_an_amount_written_as_text():
    frame = readings().assign(cost=[f"${1000 + row:,}.50" for row in range(120)])
    table = to_table(frame, metas=["cost"])
    codes, gone = answer_codes(table, [make_answer(table, 7, ["cost", "heat"], ANOMALY)])
    assert (np.flatnonzero(codes == ANOMALY).tolist(), gone) == ([7], 0)
