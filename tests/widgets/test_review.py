import ast

import numpy as np
import pytest
from AnyQt.QtCore import Qt

from tests.tables import flags_of, readings, to_table
from tests.widgets.kinds import OWSelfLearning


@pytest.fixture
def reviewing(drive):
    driven = drive(OWSelfLearning, to_table(readings())).pick("mode", "I answer here")
    driven.wait().show()
    return driven


def press(driven, *keys):
    for key in keys:
        driven.qtbot.keyClick(driven.wait().review.view, key)


def batch(driven):
    return driven.wait().review.model.rows.tolist()


def answers_in(table):
    codes = table.get_column("Review answer").astype(float)
    variable = table.domain["Review answer"]
    return {int(row): variable.str_val(codes[row]) for row in np.flatnonzero(~np.isnan(codes))}


def test_answers_by_keyboard_change_the_model_and_bring_a_new_batch(reviewing):
    assert reviewing["Model"] is not None
    first = batch(reviewing)
    assert len(first) == 10
    assert readings().checked[first].isna().all()
    press(reviewing, Qt.Key_A, Qt.Key_N, Qt.Key_S, Qt.Key_Return)
    data = reviewing["Data"]
    assert answers_in(data) == dict(zip(first, ["Anomaly", "Normal", "Skip"], strict=False))
    assert flags_of(data)[first[:2]].tolist() == [True, False]
    assert not set(first[:3]) & set(batch(reviewing))
    assert "Answers used: 2 (1 say anomaly)" in reviewing.summary


def test_undo_before_and_after_continue(reviewing):
    first, buttons = batch(reviewing), reviewing.widget.review.buttons
    for name in ("Normal", "Anomaly", "Undo", "Skip", "Continue"):
        buttons[name].click()
    assert answers_in(reviewing["Data"]) == {first[0]: "Normal", first[1]: "Skip"}
    press(reviewing, Qt.Key_Backspace)
    assert answers_in(reviewing["Data"]) == {first[0]: "Normal"}


def test_an_earlier_answer_can_be_changed(reviewing):
    row = batch(reviewing)[0]
    press(reviewing, Qt.Key_A, Qt.Key_Return)
    reviewing.wait().review.earlier_box.click()
    assert batch(reviewing) == [row]
    press(reviewing, Qt.Key_N, Qt.Key_Return)
    assert answers_in(reviewing["Data"]) == {row: "Normal"}


def test_answers_survive_saving_sorting_settings_and_absence(reviewing, drive):
    row = batch(reviewing)[0]
    press(reviewing, Qt.Key_A)
    stored = ast.literal_eval(repr(reviewing.settings()))
    reopened = drive(OWSelfLearning, to_table(readings()[::-1]), **stored)
    assert answers_in(reopened["Data"]) == {119 - row: "Anomaly"}
    reopened.set(steps=2, use_columns={"heat": False}, mode="none")
    assert "answers are kept" in reopened.messages("Information")

    reopened.set(mode="review").send("Data", to_table(readings().drop(row)))
    assert "not in this data: 1" in reopened.messages("Warning")
    assert answers_in(reopened.send("Data", to_table(readings()))["Data"]) == {row: "Anomaly"}


def test_labelled_anomalies_are_used_unless_switched_off(drive):
    frame = readings()
    frame.loc[10, "checked"] = "fault"
    driven = drive(OWSelfLearning, to_table(frame))
    assert flags_of(driven["Data"])[10]
    assert flags_of(driven.set(mode="review")["Data"])[10]
    assert 10 not in batch(driven)
    assert "Answers used: 0" in driven.pick("known_anomalies", "None").summary
