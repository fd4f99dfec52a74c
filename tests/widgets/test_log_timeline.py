"""Incident Timeline on readings, and what other widgets make of its scores."""

import ast
import pickle
from datetime import datetime
from html import unescape

import numpy as np
import openpyxl
import pytest
from AnyQt.QtCore import QPointF, Qt
from Orange.classification import MajorityLearner
from Orange.data import Table
from orangecanvas.gui.test import mouseMove

from orangecontrib.anomaly.answers.records import NORMAL
from orangecontrib.anomaly.learners import KNNLearner, LogLearner
from orangecontrib.anomaly.model.reasons import sentence
from orangecontrib.anomaly.storage.machine_names import with_names
from tests.plant import STEPS, faulty_rows, week
from tests.tables import read, scores_of
from tests.widgets.kinds import OWIncidentTimeline, OWOutlierScore, OWReview

PLANTED = [("A", "2025-03-05 02:00:00", "Shift"), ("B", "2025-03-08 05:00:00", "Spike")]


@pytest.fixture
def opened(tmp_path):
    return lambda frame: read(tmp_path, frame.to_csv(index=False))


@pytest.fixture
def driven(drive, opened):
    return drive(OWIncidentTimeline, opened(week()))


def found(driven, names=("pump", "Start", "Kind")):
    return sorted(tuple(str(row[name]) for name in names) for row in driven["Incidents"])


def select(driven, pump):
    driven.wait().panel.view.selectRow(list(driven["Incidents"].get_column("pump")).index(pump))


def test_a_file_is_the_whole_workflow(driven):
    assert found(driven) == PLANTED
    for words in ("'when', a reading every 30 minutes", "2, by 'pump'", "'heat' (daily rhythm"):
        assert words in driven.summary
    data = driven["Data"]
    assert np.flatnonzero(data.get_column("Incident rank") > 0).tolist() == faulty_rows()
    np.testing.assert_allclose(driven["Model"].score(driven.widget.data), scores_of(data))
    select(driven, "B")
    assert driven["Selected Data"].ids.tolist() == [data.ids[faulty_rows()[-1]]]
    (curve,) = driven.widget.plot.curves
    assert np.flatnonzero((curve.y > curve.band[1]) | (curve.y < curve.band[0])).tolist() == [250]
    assert "Spike" in driven.report()


def test_a_log_with_no_fault_says_so(drive, opened):
    driven = drive(OWIncidentTimeline, opened(week(faults=False)))
    assert driven.summary.startswith("No incident")
    assert len(driven["Incidents"]) == 0


def test_a_selection_is_saved_without_the_machines_name(driven, drive):
    select(driven, "B")
    settings = driven.settings()
    ((machine, start),) = settings["selection"]
    assert "B" not in machine
    for selection in ([[machine, start]], [["B", start]]):
        again = drive(OWIncidentTimeline, driven.widget.data, selection=selection)
        assert len(again["Selected Data"]) == 1


def test_a_sensor_named_score_is_a_reading(drive, opened):
    driven = drive(OWIncidentTimeline, opened(week().rename(columns={"heat": "Quality score"})))
    assert found(driven) == PLANTED
    assert "Scores: 'Quality score'" in driven.pick("column", "Quality score").summary


@pytest.mark.parametrize("is_scored", [False, True])
def test_a_date_that_means_never_is_not_the_time(drive, opened, is_scored):
    frame = week()
    frame.insert(0, "Valid to", "9999-12-31")
    frame.insert(0, "Valid from", "1900-01-01")
    if is_scored:
        frame["Outlier score"] = frame.heat
    assert "Time: 'when'," in drive(OWIncidentTimeline, opened(frame)).summary


def test_an_absent_machine_is_shown_and_can_be_marked(driven, drive, opened):
    model = pickle.loads(pickle.dumps(driven["Model"]))
    later = drive(OWIncidentTimeline, opened(week("2025-03-10", False).query("pump == 'A'")))
    assert found(later.send("Model", model), ["Kind"]) == [("Gap",)]
    later.widget.panel.view.selectRow(0)
    later.widget.plot.grab()
    later.widget.panel.mark_button.click()
    assert found(later) == []
    assert "Not checked: no readings at all" in later.summary
    assert not later.messages("Information")


def test_what_was_left_out_is_in_the_headline_report_and_workbook(drive, opened, tmp_path, qtbot):
    frame = week(faults=False).astype({"when": str, "heat": object})
    frame.loc[5, "when"], frame.loc[9, "heat"] = "", "Bad"
    driven = drive(OWIncidentTimeline, opened(frame.assign(**dict.fromkeys("stuvwxyz", "off"))))
    with qtbot.waitSignal(driven.wait().workbook.saved):
        driven.widget.workbook.save(tmp_path / "incidents.xlsx")
    account = dict(openpyxl.load_workbook(tmp_path / "incidents.xlsx")["Summary"].values)
    report = unescape(driven.report())
    for text in (driven.summary, report, account["Found"]):
        assert "No incident in the 670 readings that were checked" in text
        assert "without a readable time (1); cells that are not numbers (1 in 'heat')" in text
    assert "'z'" in account["Left out"] and "'z'" in report


def test_the_row_order_must_be_chosen(drive, opened):
    driven = drive(OWIncidentTimeline, opened(week().query("pump == 'B'")[["heat"]]))
    assert "choose the row order" in driven.messages("Error")
    assert set(driven.outputs().values()) == {None}
    assert found(driven.pick("time", "Row order"), ["Start"]) == [("251",)]


def test_each_guess_can_be_changed(drive, opened):
    frame = week().assign(noise=np.random.default_rng(0).uniform(size=2 * STEPS).round(3))
    frame = frame.assign(day=frame.when.dt.date, at=frame.when.dt.time).drop(columns="when")
    driven = drive(OWIncidentTimeline, opened(frame))
    assert found(driven) == PLANTED
    assert found(driven.pick("time", "day").pick("time_of_day", "at")) == PLANTED
    assert found(driven.set(readings=["noise"])) == []
    assert "Machines: one" in driven.pick("split", "Nothing").summary


def test_the_sensitivity_moves_the_threshold_without_a_refit(driven):
    first, width = driven["Model"], np.ptp(driven.widget.plot.curves[0].band[:, 0])
    keen = driven.set(sensitivity=100)["Model"]
    assert keen.pipeline is first.pipeline
    assert keen.threshold < first.threshold
    assert np.ptp(driven.widget.plot.curves[0].band[:, 0]) < width
    flagged = driven["Data"].get_column("Outlier") == 1
    np.testing.assert_array_equal(flagged, scores_of(driven["Data"]) > keen.threshold)


def test_an_incident_is_marked_as_normal_saved_and_unmarked(driven, drive):
    select(driven, "A")
    driven.widget.panel.mark_button.click()
    assert found(driven) == PLANTED[1:]
    settings = ast.literal_eval(repr(driven.settings()))
    assert "'a'" not in repr(settings).lower()
    marked = with_names(settings["normal_stretches"], "AB")
    assert marked == [("A", 1741140000.0, 1741140000.0 + 39 * 1800)]
    assert found(drive(OWIncidentTimeline, driven.widget.data, **settings)) == PLANTED[1:]
    driven.widget.controls.normal_stretches.unmark_button.click()
    assert found(driven) == PLANTED


def test_a_dragged_stretch_is_marked(driven, qtbot):
    select(driven, "B")
    widget = driven.wait()
    widget.show()
    qtbot.wait(50)
    widget.panel.drag_button.click()
    box, x = widget.plot.panels[0].getViewBox(), widget.plot.curves[0].x
    start, middle, end = (
        widget.plot.mapFromScene(box.mapViewToScene(QPointF(x[at], 90))) for at in (260, 250, 240)
    )
    qtbot.mousePress(widget.plot.viewport(), Qt.LeftButton, pos=start)
    for place in (middle, end):
        qtbot.wait(20)
        mouseMove(widget.plot.viewport(), Qt.LeftButton, pos=place)
    qtbot.mouseRelease(widget.plot.viewport(), Qt.LeftButton, pos=end)
    ((pump, *ends),) = with_names(widget.normal_stretches, "AB")
    assert (pump, ends) == ("B", pytest.approx(x[[240, 260]], abs=1800))
    assert found(driven) == PLANTED[:1]


def test_known_normal_rows_are_no_incidents(driven):
    driven.send("Known Normal", driven.wait().data[faulty_rows()[:-1]])
    assert found(driven) == PLANTED[1:]


def test_a_saved_model_watches_the_next_week(driven, drive, opened):
    model = pickle.loads(pickle.dumps(driven["Model"]))
    later = drive(OWIncidentTimeline, opened(week("2025-03-10"))).send("Model", model)
    assert found(later, ["Start"]) == [("2025-03-12 02:00:00",), ("2025-03-15 05:00:00",)]
    assert later["Model"].pipeline == model.pipeline
    select(later, "A")
    later.widget.panel.mark_button.click()
    assert found(later, ["Kind"]) == [("Spike",)]
    assert len(later["Model"].incidents(later.widget.data)) == 1
    assert len(model.incidents(later.widget.data)) == 2
    assert "'heat'" in later.send("Data", opened(week()[["when", "pump"]])).messages("Error")


def test_other_models(driven):
    table = driven.wait().data
    model = KNNLearner(contamination=0.01)(table)
    flagged = driven.send("Model", model)["Incidents"].get_column("Flagged rows").sum()
    assert flagged == np.count_nonzero(model.score(table) > model.threshold) > 0
    np.testing.assert_allclose(scores_of(driven["Data"]), model.score(table))
    driven.send("Model", MajorityLearner()(Table("iris")))
    assert "does not give outlier scores" in driven.messages("Error")


def test_one_timeline_feeds_another(driven, drive):
    data = driven.set(sensitivity=40)["Data"]
    second = drive(OWIncidentTimeline, data)
    assert found(second) == PLANTED
    assert second["Model"].threshold == driven["Model"].threshold
    assert len(second["Data"].domain.metas) == len(data.domain.metas)
    second.send("Data", data[[0, 1, *faulty_rows()]])
    assert "filtered" in second.messages("Information")
    assert found(second, ["pump", "Flagged rows"]) == [("A", "40"), ("B", "1")]
    assert found(second.send("Data", data).pick("column", "None: judge the readings")) == PLANTED


def test_a_long_reason_is_shown_whole(drive, opened, qtbot):
    widget = drive(OWIncidentTimeline, opened(week().rename(columns={"heat": "hot " * 40}))).wait()
    widget.show()
    widget.resize(widget.sizeHint())
    view = widget.panel.view
    qtbot.waitUntil(lambda: view.horizontalHeader().length() == view.viewport().width())
    assert view.rowHeight(0) >= view.sizeHintForRow(0) > 2 * view.fontMetrics().height()


def test_the_workbook_keeps_zones_and_text(drive, opened, tmp_path, qtbot):
    frame = week(zone="Asia/Tokyo").replace({"pump": {"A": "=1+1"}})
    widget = drive(OWIncidentTimeline, opened(frame)).wait()
    with qtbot.waitSignal(widget.workbook.saved):
        widget.workbook.save(tmp_path / "incidents.xlsx")
    book = openpyxl.load_workbook(tmp_path / "incidents.xlsx")
    titles, *rows = book["Incidents"].rows
    lines = [{title.value: cell for title, cell in zip(titles, row, strict=True)} for row in rows]
    (shift,) = (line for line in lines if line["Kind"].value == "Shift")
    assert shift["Start"].value == datetime(2025, 3, 5, 2)
    assert "+09:00" in shift["Start"].number_format
    assert shift["pump"].data_type == "s" and shift["pump"].value.endswith("=1+1")
    assert "by 'pump'" in dict(book["Summary"].values)["How it was read"]


@pytest.mark.parametrize("with_model", [False, True])
def test_outlier_score_explains_a_log_but_not_a_part_of_it(drive, opened, with_model, qtbot):
    table, rows = opened(week()), faulty_rows()
    model = LogLearner()(table)
    data, reasons = model.annotate(table), model.explain(table)
    driven = drive(OWOutlierScore, data).send("Model", model if with_model else None)
    assert list(driven["Data"].get_column("Reason")[rows]) == [sentence(reasons[r]) for r in rows]
    with qtbot.waitSignal(driven.widget.reasons.worded, check_params_cb=bool) as said:
        driven.widget.reasons.explain(driven.widget.ranked.ranking, rows[0])
    assert said.args[0].endswith(sentence(reasons[rows[0]]))

    assert not driven.send("Data", data[::-1]).messages("Information")
    part = driven.send("Data", data[::3])["Data"]
    np.testing.assert_array_equal(scores_of(part), scores_of(data)[::3])
    np.testing.assert_array_equal(part.get_column("Outlier"), data.get_column("Outlier")[::3])
    assert "Reason" not in part.domain
    assert "filtered" in driven.messages("Information")


def test_review_takes_a_logs_scores_as_a_plain_column(driven, drive):
    review = drive(OWReview, driven["Data"])
    assert not review.messages("Error")
    row = review.widget.review.row
    assert row in faulty_rows()
    review.widget.review.mark(NORMAL)
    assert review["Data"].get_column("Outlier")[row] == 0
    assert "the column of scores" in review.summary
