"""The default threshold, and what is shown when nothing is flagged."""

import re

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.model.anomaly_model import AnomalyModel
from orangecontrib.anomaly.widgets.panels.explainer import WAITING
from orangecontrib.anomaly.widgets.review.panel import KIND_TEXT
from tests.tables import PLANTED, flags_of, readings, to_table
from tests.widgets.kinds import (
    DETECTING,
    OWAnomalyDetector,
    OWOutlierScore,
    OWReview,
    OWRobustOCSVM,
    OWUnexpectedValues,
)

DETECTORS = [*DETECTING, OWUnexpectedValues, OWReview]
FIRST_VERSION = {"__version__": 1}


def clean():
    values = np.random.default_rng(0).uniform(size=(200, 3)).round(4)
    return to_table(pd.DataFrame(values, columns=list("abc")))


def first_reason(rows):
    titles = [rows.title(column) for column in range(rows.columnCount())]
    return rows.index(0, titles.index("Reason")).data()


@pytest.mark.parametrize("kind", DETECTORS)
def test_a_clean_table_gets_no_flags_unless_an_earlier_workflow_asked_for_a_share(kind, drive):
    driven = drive(kind, clean())
    assert not flags_of(driven["Data"]).any()
    assert "Nothing stands out" in driven.summary
    assert flags_of(drive(kind, clean(), **FIRST_VERSION)["Data"]).sum() == 10


def test_a_plain_column_is_cut_at_the_break_unless_the_workflow_is_earlier(drive):
    table = to_table(pd.DataFrame({"score": np.r_[np.linspace(0, 1, 197), 50, 51, 52]}))
    assert len(drive(OWOutlierScore, table)["Outliers"]) == 3
    earlier = drive(OWOutlierScore, table, threshold_from="model", share=10.0, **FIRST_VERSION)
    assert len(earlier["Outliers"]) == 20
    assert len(drive(OWOutlierScore, table, **earlier.settings())["Outliers"]) == 20


@pytest.mark.parametrize(("method", "rule"), [("svm", "break"), ("lof", "boundary")])
def test_a_rule_that_the_method_lacked_stays_a_share(method, rule):
    settings = {"method": method, "threshold_from": rule}
    OWAnomalyDetector.migrate_settings(settings, 1)
    assert settings["threshold_from"] == "share"


def test_the_defaults_that_an_earlier_release_left_do_not_bring_the_share_back():
    defaults = {"controlAreaVisible": True, "savedWidgetGeometry": None}
    OWAnomalyDetector.migrate_settings(defaults, 1)
    assert "threshold_from" not in defaults


def test_a_detector_explains_the_rows_on_show_and_no_others(drive, qtbot, monkeypatch):
    sizes, inspect = [], AnomalyModel.inspect

    def counted(model, table, *most):
        sizes.append(len(table))
        return inspect(model, table, *most)

    monkeypatch.setattr(AnomalyModel, "inspect", counted)
    widget = drive(OWRobustOCSVM, to_table(readings())).wait()
    assert not sizes
    widget.show()
    rows = widget.top_rows.rows
    qtbot.waitUntil(lambda: first_reason(rows).startswith(("High", "Low")))
    assert widget.top_rows.isVisible()
    assert sorted(rows.rows[:6]) == PLANTED
    assert 0 < sum(sizes) <= 50


def test_with_no_flags_the_highest_rows_still_have_reasons(drive, qtbot):
    unexpected = drive(OWUnexpectedValues, clean())
    panel = unexpected.wait().panel
    assert first_reason(panel.grid) in panel.detail.reason.text()
    assert first_reason(panel.grid)
    assert not unexpected["Data"].get_column("Reason").any()
    ranked = drive(OWOutlierScore, unexpected["Data"])
    assert "Nothing stands out" in ranked.summary
    assert first_reason(ranked.widget.rows) not in ("", WAITING)
    assert first_reason(ranked.widget.rows) in ranked.report()


def test_the_kind_of_an_unflagged_row_is_dismissed_without_any_flagged_row(drive, qtbot):
    driven = drive(OWReview, to_table(readings()))
    widget, data = driven.wait(), driven["Data"]
    row = int(np.argsort(data.get_column("Outlier rank"))[flags_of(data).sum()])
    widget.answers_list.picked.emit(row)
    qtbot.waitUntil(widget.review.buttons[KIND_TEXT].isEnabled)
    widget.review.buttons[KIND_TEXT].click()
    answered = ~np.isnan(driven["Data"].get_column("Review answer").astype(float))
    assert answered[row]
    assert not answered[flags_of(data)].any()


@pytest.mark.parametrize("kind", [OWRobustOCSVM, OWUnexpectedValues])
def test_the_rate_of_false_alarms_is_the_users_to_state(kind, drive):
    table = clean()
    driven = drive(kind, table).send("Known Normal", table[:99])
    assert "expect about 2% to be flagged (1 in 50)" in driven.summary
    few = flags_of(driven["Data"]).sum()
    expected = re.search(r"expect about (\d+)%", driven.set(false_alarm_rate=20).summary)
    assert 15 <= int(expected[1]) <= 20
    assert flags_of(driven["Data"]).sum() > few
    assert driven["Learner"](table).threshold == pytest.approx(driven["Model"].threshold)
