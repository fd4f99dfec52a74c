import threading

import numpy as np
import pytest
from AnyQt.QtCore import QPointF, Qt
from Orange.classification import MajorityLearner
from Orange.data import Table
from orangecanvas.gui.test import mouseMove

from orangecontrib.anomaly.estimators.progress import checkpoint
from orangecontrib.anomaly.findings import ranking
from orangecontrib.anomaly.learners import AutoDetectorLearner, RobustOCSVMLearner
from orangecontrib.anomaly.model.anomaly_model import AnomalyModel
from orangecontrib.anomaly.model.pipeline import Pipeline
from orangecontrib.anomaly.widgets.ranking import job as job
from tests.tables import PLANTED, clean_fit, flags_of, readings, scores_of, to_table, with_truth
from tests.widgets.kinds import OWOutlierScore


@pytest.fixture
def fit():
    return clean_fit(RobustOCSVMLearner)


@pytest.fixture
def scoring(drive, fit):
    return drive(OWOutlierScore, to_table(with_truth(readings()), "truth")).send("Model", fit.model)


def test_rows_are_split_ranked_and_explained(scoring, fit):
    data = scoring["Data"]
    np.testing.assert_allclose(scores_of(data), fit.scores)
    assert scoring["Outliers"].ids.tolist() == data.ids[np.argsort(-fit.scores)[:6]].tolist()
    assert scoring["Inliers"].ids.tolist() == data.ids[:114].tolist()
    assert scoring.widget.rows.rows.tolist() == np.argsort(-fit.scores).tolist()
    reasons = data.get_column("Reason")
    assert reasons[114].startswith("High heat: ")
    assert np.flatnonzero(reasons != "").tolist() == PLANTED
    assert "precision 1.00, recall 1.00, F1 1.00" in scoring.summary


def test_one_wire_brings_the_model(drive, fit):
    driven = drive(OWOutlierScore, fit.model.annotate(to_table(readings())))
    assert driven["Model"].threshold == fit.model.threshold
    assert driven["Outliers"].get_column("Reason").all()
    assert [var.name for var in driven["Data"].domain.metas].count("Outlier score") == 1


def test_a_share_gives_a_model_with_that_threshold_and_no_rescoring(scoring, fit, monkeypatch):
    earlier = fit.model.threshold
    scoring.wait()
    with monkeypatch.context() as patched:
        patched.setattr(Pipeline, "scores", None)
        scoring.pick("threshold_from", "A share of the rows").set(share=10.0)
        assert len(scoring["Outliers"]) == 12
    assert flags_of(scoring["Model"].annotate(to_table(readings()))).sum() == 12
    assert "precision 0.50, recall 1.00, F1 0.67" in scoring.summary
    assert fit.model.threshold == earlier


def test_dragging_the_line(scoring, fit, qtbot):
    widget, target = scoring.wait(), np.quantile(fit.scores, 0.7)
    widget.show()
    qtbot.wait(50)
    plot = widget.histogram

    def at(score):
        return plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(score, 1)))

    mouseMove(plot.viewport(), Qt.NoButton, pos=at(fit.model.threshold))
    qtbot.mousePress(plot.viewport(), Qt.LeftButton, pos=at(fit.model.threshold))
    for score in np.linspace(fit.model.threshold, target, 4)[1:]:
        qtbot.wait(30)
        mouseMove(plot.viewport(), Qt.LeftButton, pos=at(score))
    assert "precision 0.1" in widget.summary.text()
    qtbot.mouseRelease(plot.viewport(), Qt.LeftButton, pos=at(target))
    assert widget.threshold_from == "value"
    assert scoring["Model"].threshold == pytest.approx(target, abs=0.05)
    np.testing.assert_array_equal(flags_of(scoring["Data"]), fit.scores > widget.threshold)


def test_a_selection_is_sent_explained_saved_and_dropped(scoring, drive, fit, qtbot):
    widget, row = scoring.wait(), np.argsort(-fit.scores)[2]
    assert scoring["Selected Data"] is None
    widget.view.selectRow(2)
    assert scoring["Selected Data"].ids.tolist() == [widget.data.ids[row]]
    qtbot.waitUntil(lambda: bool(widget.reasons.names))
    assert scoring["Data"].get_column("Reason")[row].startswith(widget.reasons.names[0])
    assert len(scoring.set(threshold_from="share")["Selected Data"]) == 1

    reopened = drive(OWOutlierScore, **scoring.settings()).send("Model", fit.model)
    reopened.send("Data", to_table(readings()))
    assert scores_of(reopened["Selected Data"]) == pytest.approx([fit.scores[row]])
    assert reopened.send("Data", to_table(readings()[::-1]))["Selected Data"] is None


def test_a_plain_column_with_ties_blanks_and_inf(drive):
    values = np.r_[np.inf, 9, 9, 9, np.nan, np.arange(115) / 100]
    table = to_table(readings().assign(risk=values))
    driven = drive(OWOutlierScore, table)
    assert "pick a numeric column" in driven.messages("Error")
    driven.pick("column", "risk").set(threshold_from="share", share=2.5)
    assert np.flatnonzero(flags_of(driven["Data"])).tolist() == [0, 1, 2, 3]
    assert driven.summary.startswith("4 of 120")
    assert len(driven["Inliers"]) == 116
    assert "unknown score" in driven.messages("Information")
    assert driven["Model"] is None
    driven.widget.controls.low_is_anomalous.click()
    assert np.flatnonzero(flags_of(driven["Data"])).tolist() == [5, 6, 7]
    assert np.flatnonzero(flags_of(table.transform(driven["Data"].domain))).tolist() == [5, 6, 7]


def test_wrong_models_and_missing_columns_are_named(scoring):
    message = scoring.send("Data", to_table(readings().drop(columns="load"))).messages("Error")
    assert "'load'" in message
    message = scoring.send("Model", MajorityLearner()(Table("iris"))).messages("Error")
    assert "does not give outlier scores" in message


def test_cancelling_the_reasons_keeps_the_scores(drive, fit, qtbot, monkeypatch):
    def endless(*_):
        while not threading.Event().wait(0.001):
            checkpoint()

    monkeypatch.setattr(AnomalyModel, "explainer", endless)
    driven = drive(OWOutlierScore, to_table(readings())).send("Model", fit.model)
    qtbot.waitUntil(lambda: driven.widget.rows.rowCount() == 120)
    driven.widget.cancel_button.click()
    assert len(driven["Outliers"]) == 6
    assert "Reason" not in driven["Data"].domain


def test_past_the_limit_of_reasons_it_says_so(scoring, monkeypatch):
    for module in (ranking, job):
        monkeypatch.setattr(module, "MOST_EXPLAINED", 4)
    assert np.count_nonzero(scoring.set(threshold_from="share")["Data"].get_column("Reason")) == 4
    assert "4 highest of the 6" in scoring.messages("Information")


def test_the_top_rows(scoring):
    scoring.pick("threshold_from", "The top rows")
    for count in (20, 1, 119, 120):
        assert scoring.set(top=count)["Outliers"].get_column("Outlier rank").tolist() == list(
            range(1, count + 1)
        )
    assert len(scoring.set(top=500)["Outliers"]) == 120


def test_where_the_scores_break_off(drive):
    def flagged(frame):
        table = to_table(frame)
        driven = drive(OWOutlierScore, AutoDetectorLearner()(table).annotate(table))
        return driven.pick("threshold_from", "Where the scores break off")

    assert np.flatnonzero(flags_of(flagged(readings())["Data"])).tolist() == PLANTED
    clean = flagged(readings()[:114])
    assert len(clean["Outliers"]) == 0
    assert "there may be no anomaly" in clean.summary
    assert "No row is flagged" in clean.report()


def test_a_month_in_other_units_is_named(scoring):
    assert not scoring.messages("Warning")
    scoring.send("Data", to_table(readings().assign(load=readings().load / 100)))
    assert "load is about 100 times smaller than in training" in scoring.messages("Warning")
    assert "100 times smaller" in scoring.report()
