import ast

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import FileFormat, Table

from orangecontrib.anomaly.answers import rows as answered
from orangecontrib.anomaly.answers.finder import RowFinder
from orangecontrib.anomaly.answers.ledger import Ledger
from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL, SKIP, make_answers
from orangecontrib.anomaly.answers.sheet import from_sheet, to_sheet
from orangecontrib.anomaly.learners import BoostedPULearner, KnownAnomaly
from tests.tables import CHECKED, FEATURES, read, readings, to_table, with_truth


def make_answer(table, row, columns, code, **details):
    return make_answers(table, [row], columns, code, "salt", **details)[0]


def answered_rows(table, answers):
    codes = Ledger.of(RowFinder(table), answers).codes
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
    assert Ledger.of(RowFinder(table[3:]), answers).absent == answers[-1:]


@pytest.mark.parametrize("sparse", [False, True])
def test_an_answer_in_a_wide_table_is_short_and_fits_one_row(sparse):
    X = np.zeros((3, 500))
    X[:, 7], X[1, 400], X[2, 450] = 1, 1, 1
    table = to_table(pd.DataFrame(X).rename(columns=str))
    table = table.to_sparse() if sparse else table
    answer = make_answer(table, 0, list(map(str, range(500))), ANOMALY)
    assert len(answer["values"]) < 110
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
    assert answered_rows(table, [make_answer(table, 7, ["cost", "heat"], ANOMALY)]) == {7: ANOMALY}


@pytest.mark.parametrize("suffix", ["csv", "tab", "xlsx"])
@pytest.mark.parametrize("annotated", [True, False])
def test_answers_come_back_whole_from_a_file(tmp_path, suffix, annotated):
    frame = readings().assign(
        heat=lambda rows: rows.heat / 7,
        no=np.arange(120) + 123_456_789,
        when=pd.date_range("2025-01-01", periods=120, freq="5h"),
        shift=np.resize(["Day", "=Night", None], 120),
    )
    frame.loc[4, "load"] = np.nan
    table, columns = read(tmp_path, frame.to_csv(index=False)), [*FEATURES, "shift"]
    said = {3: (ANOMALY, "=SUM(A1), 'so'"), 4: (NORMAL, "007"), 5: (SKIP, "")}
    answers = [
        make_answer(table, row, columns, code, note=note, date=f"2025-03-0{row} 10:00:00")
        for row, (code, note) in said.items()
    ]
    path = str(tmp_path / f"answers.{suffix}")
    FileFormat.writers[f".{suffix}"].write(path, to_sheet(Ledger.of(None, answers)), annotated)
    again = from_sheet(Table(path), columns, table.domain)
    assert answered_rows(table, again) == {row: code for row, (code, _) in said.items()}
    for one, other in zip(answers, again, strict=True):
        assert (one.get("note", ""), one["date"]) == (other["note"], other["date"])
        assert one["digests"] == other["digests"]
    assert len(Ledger.of(None, [*again, *answers]).cases) == 3


def test_only_opposed_verdicts_conflict_until_they_are_settled():
    table = to_table(readings())

    def conflicts(*said):
        answers = [make_answer(table, 0, FEATURES, code, **details) for code, details in said]
        return len(Ledger.of(RowFinder(table), answers).conflicts)

    dated = {"date": "2025-03-01 10:00:00"}
    assert conflicts((NORMAL, dated), (ANOMALY, dated)) == 1
    assert conflicts((NORMAL, dated), (ANOMALY, dated), (ANOMALY, dated)) == 1
    assert conflicts((SKIP, dated), (ANOMALY, dated), (ANOMALY, dated)) == 0
    assert conflicts((NORMAL, dated), (ANOMALY, dated | {"revised": True})) == 0
    assert conflicts((NORMAL, {}), (ANOMALY, {})) == 0
    assert conflicts((ANOMALY, dated), (NORMAL, dated | {"kind": "High heat"})) == 0


def test_a_sheet_keeps_a_dismissed_kind_and_a_column_named_like_ours():
    table = to_table(readings().assign(**{"Review note": 1.0}))
    answer = make_answer(table, 0, FEATURES, NORMAL, kind="High heat", note="Fine.")
    (again,) = from_sheet(to_sheet(Ledger.of(None, [answer])), FEATURES, table.domain)
    assert (again["kind"], again["note"]) == ("High heat", "Fine.")
    assert answered_rows(table, [again]) == {0: NORMAL}


def test_a_sheet_with_strange_verdicts_or_other_columns_is_refused():
    sheet = readings()[:2].assign(**{"Review answer": ["fraud", "perhaps"]})
    like = to_table(readings()).domain
    with pytest.raises(ValueError, match="'perhaps'"):
        from_sheet(to_table(sheet), FEATURES, like)
    with pytest.raises(ValueError, match="lacks the data's columns 'load', 'noise'"):
        from_sheet(to_table(sheet[:1].drop(columns=FEATURES[1:])), FEATURES, like)
    with pytest.raises(ValueError, match=r"Answers table does not fit.*'heat'.*'about 3'"):
        from_sheet(to_table(sheet[:1].assign(heat="about 3")), FEATURES, like)


@pytest.mark.parametrize("spelt", ["2395,41", "2,395.41", "2.395,41", "2 395,41", "$2,395.41"])
def test_a_sheets_numbers_may_be_written_as_a_spreadsheet_does(spelt, tmp_path):
    frame = readings()
    frame.loc[7, "heat"] = 2395.41
    table = to_table(frame)
    sheet = frame[7:8].assign(heat=spelt, **{"Review answer": "Anomaly"})
    answers = from_sheet(read(tmp_path, sheet.to_csv(index=False)), FEATURES, table.domain)
    assert answered_rows(table, answers) == {7: ANOMALY}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_sheet_of_a_sparse_table_is_read_back_with_all_its_digits(suffix, tmp_path):
    table = Table.from_numpy(None, sp.random(50, 600, 0.02, format="csr", random_state=0))
    columns = [variable.name for variable in table.domain.attributes]
    path = str(tmp_path / f"answers.{suffix}")
    to_sheet(Ledger.of(None, [make_answer(table, 7, columns, ANOMALY)])).save(path)
    (again,) = from_sheet(Table(path), columns, table.domain)
    assert answered_rows(table, [again]) == {7: ANOMALY}
    rebuilt = answered.answered_rows([again], table.domain, columns)
    np.testing.assert_allclose(rebuilt.X, table.X[7].toarray(), rtol=1e-14)
