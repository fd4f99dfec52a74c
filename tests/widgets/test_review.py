"""The panel that Review and Self-Learning share."""

import ast
import threading

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from Orange.data import Table

from orangecontrib.anomaly.estimators.progress import checkpoint
from orangecontrib.anomaly.learners import RobustOCSVMLearner, UnexpectedValuesLearner
from orangecontrib.anomaly.learners.session import Session
from orangecontrib.anomaly.widgets.review.panel import KIND_TEXT
from tests.tables import PLANTED, flags_of, payments, readings, scores_of, to_table, with_truth
from tests.widgets.kinds import OWClassPrior, OWOutlierScore, OWReview, OWSelfLearning

both = pytest.mark.parametrize("kind", [OWReview, OWSelfLearning])


@pytest.fixture
def reviewing(drive, kind):
    return drive(kind, to_table(with_truth(readings()), "truth"), mode="review")


def press(driven, *keys):
    """Gives the rows that were on the card."""
    panel, rows = driven.wait().review, []
    for key in keys:
        rows.append(panel.row)
        driven.qtbot.keyClick(panel, key)
    return rows


def card(driven):
    view = driven.wait().review.card
    driven.qtbot.waitUntil(lambda: view.card is not None and view.task is None)
    return view.card


def answers_in(table):
    codes = table.get_column("Review answer").astype(float)
    variable = table.domain["Review answer"]
    return {int(row): variable.str_val(codes[row]) for row in np.flatnonzero(~np.isnan(codes))}


@both
def test_answers_by_keyboard_change_the_model(reviewing):
    rows = press(reviewing, "a", "n", "s")
    assert readings().checked[rows].isna().all()
    data = reviewing["Data"]
    assert answers_in(data) == dict(zip(rows, ["Anomaly", "Normal", "Skip"], strict=True))
    assert flags_of(data)[rows[:2]].tolist() == [True, False]
    np.testing.assert_allclose(reviewing["Model"].score(data), scores_of(data))
    assert reviewing.widget.review.row not in rows
    assert "1 in 2 answers" in reviewing.widget.review.progress.text()


@both
def test_undo_brings_back_the_row_and_its_note(reviewing):
    first = press(reviewing, "n")[0]
    reviewing.wait().review.note.setText("odd")
    second = press(reviewing, "a")[0]
    press(reviewing, Qt.Key_Backspace)
    panel = reviewing.wait().review
    assert (panel.row, panel.note.text()) == (second, "odd")
    assert answers_in(reviewing["Data"]) == {first: "Normal"}
    press(reviewing, "u", "u")
    assert (reviewing["Answers"], panel.row) == (None, first)


@both
def test_an_earlier_answer_can_be_changed(reviewing):
    (row,) = press(reviewing, "a")
    listed = reviewing.wait().answers_list
    listed.fill()
    listed.activated.emit(listed.model().index(0, 0))
    assert press(reviewing, "n") == [row]
    assert answers_in(reviewing["Data"]) == {row: "Normal"}
    assert len(reviewing["Answers"]) == 1
    assert "conflicting" not in reviewing.messages("Warning")


@both
def test_the_card_hides_the_truth_and_shows_similar_answers(reviewing):
    (first,) = press(reviewing, "a")
    shown = card(reviewing)
    assert {value.column for value in shown.values} == {"heat", "load", "noise"}
    assert all(" to " in value.expected for value in shown.values)
    assert shown.values[0].is_odd and shown.values[0].column in shown.why
    assert [similar.case.rows.tolist() for similar in shown.similar] == [[first]]
    assert "truth" not in shown.identifiers
    reviewing.set(show_truth=True)
    reviewing.qtbot.waitUntil(lambda: "truth" in card(reviewing).identifiers)


@both
def test_answers_survive_saving_sorting_settings_and_absence(reviewing, drive, kind):
    (row,) = press(reviewing, "a")
    stored = ast.literal_eval(repr(reviewing.settings()))
    reopened = drive(kind, to_table(readings()[::-1]), **stored)
    assert answers_in(reopened["Data"]) == {119 - row: "Anomaly"}
    reopened.set(use_columns={"heat": False})
    assert answers_in(reopened["Data"]) == {119 - row: "Anomaly"}
    reopened.send("Data", to_table(readings().drop(row)))
    assert "not in this data: 1. They still teach" in reopened.messages("Information")
    assert kind is OWReview or "Answers used: 1 (1 say anomaly)" in reopened.details
    assert len(reopened.send("Data", None)["Answers"]) == 1
    assert answers_in(reopened.send("Data", to_table(readings()))["Data"]) == {row: "Anomaly"}


@both
def test_a_file_of_answers_marks_its_rows_and_conflicts_are_shown(reviewing, drive, kind, tmp_path):
    reviewing.wait().review.note.setText("=1+1")
    rows = press(reviewing, "a", "n")
    reviewing["Answers"].save(str(tmp_path / "answers.xlsx"))
    sheet = Table(str(tmp_path / "answers.xlsx"))
    assert not reviewing.send("Answers", sheet).messages("Warning").count("conflicting")
    assert len(reviewing["Answers"]) == 2

    other = drive(kind, reviewing.widget.data, mode="review")
    assert press(other, "n") == rows[:1]
    other.send("Answers", sheet)
    assert answers_in(other["Data"]) == dict.fromkeys(rows, "Normal")
    assert "conflicting answers: 1" in other.messages("Warning")
    assert [note.strip() for note in other["Answers"].get_column("Review note")] == ["=1+1", "", ""]
    listed = other.widget.answers_list
    listed.fill()
    assert listed.texts[0][1].startswith("Normal, but Anomaly")
    listed.activated.emit(listed.model().index(0, 0))
    press(other, "a")
    assert "conflicting" not in other.messages("Warning")


@both
def test_a_table_that_is_no_answers_is_refused(reviewing):
    assert "no column 'Review answer'" in reviewing.send("Answers", Table("iris")).messages("Error")


def test_a_kind_is_dismissed_and_brought_back(drive):
    driven = drive(OWReview, to_table(payments(), metas=["Ref"]))
    while not card(driven).why.startswith("Rare Type"):
        press(driven, "a")
    before = len(driven.widget.answers)
    assert card(driven).identifiers["Ref"].startswith("P-")
    assert "12 × Rare Type = A, flagged before" in driven.widget.review.buttons[KIND_TEXT].text()
    press(driven, "k")
    assert {answers_in(driven["Data"]).get(row) for row in range(388, 400)} == {"Normal"}
    assert not flags_of(driven["Data"])[388:].any()
    assert len(driven.widget.ledger.found) == before
    press(driven, "u")
    assert len(answers_in(driven["Data"])) == before


def test_answering_never_waits_for_the_ranking(drive, monkeypatch):
    driven = drive(OWReview, to_table(readings()))
    panel, released, taught, rows = driven.wait().review, threading.Event(), Session.taught, []

    def held(*arguments):
        while not released.wait(0.001):
            checkpoint()
        return taught(*arguments)

    monkeypatch.setattr(Session, "taught", held)
    for _ in range(6):
        rows.append(panel.row)
        driven.qtbot.keyClick(panel, "a")
    released.set()
    assert len(set(rows) & set(PLANTED)) >= 5
    assert sorted(answers_in(driven["Data"])) == sorted(rows)
    assert len(driven["Confirmed"]) == 6


@pytest.mark.parametrize("learner", [RobustOCSVMLearner, UnexpectedValuesLearner])
def test_a_ranking_from_upstream_is_the_start(drive, learner):
    table = to_table(readings().drop(columns="checked"))
    model = learner()(table)
    driven = drive(OWReview, model.annotate(table))
    np.testing.assert_array_equal(scores_of(driven["Data"]), model.score(table))
    assert press(driven, "n") == [model.score(table).argmax()]
    assert model.name in driven.summary
    np.testing.assert_allclose(driven["Learner"](table).score(table), scores_of(driven["Data"]))
    assert drive(OWOutlierScore, driven["Data"])["Outliers"].get_column("Reason").all()


def test_a_plain_column_of_scores_is_the_start(drive):
    table = to_table(readings().drop(columns="checked").assign(risk=np.arange(120)[::-1] / 7))
    driven = drive(OWReview, drive(OWOutlierScore, table, column="risk")["Data"])
    assert np.argsort(-scores_of(driven["Data"])).tolist() == list(range(120))
    assert press(driven, "a") == [0]
    for data in (table, driven["Data"]):
        np.testing.assert_allclose(driven["Model"].score(data), scores_of(driven["Data"]))


def test_a_column_plays_the_analyst(drive):
    driven = drive(OWReview, to_table(with_truth(readings()), "truth"), mode="column", budget=10)
    assert len(answers_in(driven["Data"])) == 10
    assert len(driven["Confirmed"]) == 6
    assert "6 in 10 answers" in driven.widget.review.progress.text()
    assert driven.widget.answers == []


def test_dismissed_rows_do_not_reach_the_prior(drive):
    table = to_table(readings())
    driven = drive(OWReview, table)
    press(driven, *"n" * 12)
    prior = drive(OWClassPrior, table)["Prior"].X
    np.testing.assert_array_equal(drive(OWClassPrior, driven["Data"])["Prior"].X, prior)
    picked = {"column": "Review answer", "values": ["Normal"]}
    for refused in (
        drive(OWClassPrior, driven["Data"], known=picked),
        drive(OWClassPrior, table).send("Known Normal", driven["Answers"]),
    ):
        assert "no fair sample" in refused.messages("Error")


@both
def test_labelled_anomalies_are_used_unless_switched_off(drive, kind):
    frame = readings()
    frame.loc[10, "checked"] = "fault"
    driven = drive(kind, to_table(frame), mode="review")
    assert flags_of(driven["Data"])[10]
    assert 10 not in driven.widget.review_state.questions
    assert not flags_of(driven.pick("known_anomalies", "None")["Data"])[10]


def test_self_learning_keeps_answers_that_it_does_not_use(drive):
    driven = drive(OWSelfLearning, to_table(readings()), mode="review")
    press(driven, "a")
    assert "answers are kept" in driven.set(mode="none").messages("Information")
    assert len(driven["Answers"]) == 1


@both
def test_answers_in_the_data_from_upstream_are_taken_over(reviewing, drive, kind):
    rows = press(reviewing, "a", "n")
    second = drive(kind, reviewing["Data"], mode="review")
    assert answers_in(second["Data"]) == answers_in(reviewing["Data"])
    assert press(second, "s")[0] not in rows
    assert len(second["Answers"]) == 3
