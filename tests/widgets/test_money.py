"""Outlier Score's money at stake, order and filters."""

import threading

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.estimators.progress import checkpoint
from orangecontrib.anomaly.findings.ranking import Ranking
from orangecontrib.anomaly.learners import AutoDetectorLearner
from orangecontrib.anomaly.widgets.ranking.ranked_list import REASON, RankedList
from tests.tables import readings, to_table
from tests.widgets.kinds import OWOutlierScore, OWRobustOCSVM
from tests.widgets.test_kinds import listed, set_aside, workbook_of
from tests.widgets.test_standing_out import first_reason

STAKE = "Money at stake"
# By row: the vendor's usual amount, and what was paid.
ODD = {0: (5, 400), 1: (200, 9000), 2: (3000, 20), 3: (5, 0.05), 5: (3000, 40_000)}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    vendors = np.arange(300) % 3
    paid = np.array([5, 200, 3000])[vendors] * rng.lognormal(0, 0.1, 300)
    paid[list(ODD)] = [amount for _, amount in ODD.values()]
    return to_table(pd.DataFrame({"Vendor": np.array(list("abc"))[vendors], "Paid": paid.round(2)}))


@pytest.fixture(scope="module")
def model(table):
    return AutoDetectorLearner(use_columns={"Paid": "money"})(table)


@pytest.fixture
def driven(drive, table, model):
    return drive(OWOutlierScore, model.annotate(table), threshold_from="top", top=5)


def outliers(driven):
    ids = driven["Data"].ids.tolist()
    return [ids.index(row) for row in driven["Outliers"].ids]


def test_the_same_money_is_at_stake_everywhere(driven, qtbot, tmp_path):
    stakes = driven["Data"].get_column(STAKE).astype(float)
    assert np.flatnonzero(~np.isnan(stakes)).tolist() == list(ODD)
    for row, (usual, paid) in ODD.items():
        assert stakes[row] == pytest.approx(paid - usual, abs=0.3 * usual)
    assert driven["Kinds"].get_column(STAKE).sum() == pytest.approx(np.nansum(stakes), abs=0.05)
    assert "Total Paid" in driven["Kinds"].domain
    first = stakes[outliers(driven)[0]]
    assert driven.widget.rows.index(0, 3).data() == f"{first:,.2f}"
    assert f"{first:,.2f}" in driven.report()
    book = workbook_of(driven, qtbot, tmp_path)
    titles, line, *_ = book["Ranked rows"].values
    assert line[titles.index(STAKE)] == round(first, 2)
    assert STAKE in next(book["Kinds"].values)
    assert f"{stakes[stakes > 0].sum():,.2f} above" in driven.summary


def test_the_order_changes_the_list_and_no_flag(driven, table, model):
    driven.pick("order_by", "Order by money at stake")
    assert outliers(driven) == listed(driven)[:5] == [5, 1, 2, 0, 3]
    driven.pick("order_by", "Order by surprise alone")
    assert listed(driven) == np.argsort(-model.surprise(table), kind="stable").tolist()
    assert outliers(driven) == [row for row in listed(driven) if row in ODD]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"high_only": True}, {0, 1, 5}),
        ({"smallest_amount": 10.0}, {0, 1, 2, 5}),
        ({"high_only": True, "smallest_amount": 500.0}, {1, 5}),
        ({"smallest_amount": 1e9}, set()),
    ],
)
def test_filtered_rows_go_to_inliers_and_are_counted(driven, qtbot, tmp_path, options, kept):
    driven.wait()
    driven.set(threshold_from="value", **options)
    assert set(outliers(driven)) == kept == set(listed(driven)) & set(ODD)
    assert len(driven["Inliers"]) == 300 - len(kept)
    assert driven["Kinds"].get_column("Rows").sum() == len(kept)
    found = dict(workbook_of(driven, qtbot, tmp_path)["Summary"].values)["What was found"]
    for text in (driven.summary, driven.report(), found):
        assert f"Filtered out: {5 - len(kept)} row" in text


@pytest.mark.parametrize("explain", [True, False])
@pytest.mark.parametrize("top", [1, 3, 25])
def test_the_top_rows_are_counted_after_the_filters(driven, top, explain):
    driven.set(top=top, high_only=True, smallest_amount=100.0, explain=explain)
    assert len(driven["Outliers"]) == top
    assert driven["Outliers"].get_column(STAKE).min() > 0
    assert driven["Outliers"].get_column("Paid").min() >= 100


def test_the_top_rows_are_counted_after_both_filter_and_set_aside(driven):
    set_aside(driven, driven.set(high_only=True)["Kinds"].get_column("Kind")[0])
    assert "Set aside" in driven.summary
    assert len(driven["Outliers"]) == 5
    assert driven["Outliers"].get_column(STAKE).min() > 0


def test_without_money_its_settings_rest_and_its_column_goes(driven, drive):
    again = drive(OWRobustOCSVM, driven["Data"])["Data"]
    assert STAKE not in again.domain
    plain = drive(OWRobustOCSVM, to_table(readings()))["Data"]
    driven.set(high_only=True, smallest_amount=1e9, order_by="money").send("Data", plain)
    assert len(driven["Outliers"]) == 5
    assert STAKE not in driven["Data"].domain
    assert driven.widget.controls.high_only.isHidden()


def test_the_first_reasons_show_before_the_rest(drive, table, model, qtbot, monkeypatch):
    def endless(*_):
        while not threading.Event().wait(0.001):
            checkpoint()

    monkeypatch.setattr(Ranking, "kinds_among", endless)
    widget = drive(OWOutlierScore, model.annotate(table)).widget
    widget.show()
    qtbot.waitUntil(lambda: widget.rows.rowCount() > 0 and "Paid" in first_reason(widget.rows))
    assert widget.rows.index(0, 3).data()
    assert widget.task is not None
    assert "The higher the score" in widget.summary.text()


def test_a_single_reason_is_no_chart(drive, table, qtbot):
    amounts = table[:, "Paid"]
    widget = drive(OWOutlierScore, AutoDetectorLearner()(amounts).annotate(amounts)).wait()
    qtbot.waitUntil(lambda: "Paid" in widget.list.reason.text())
    assert not widget.reasons.is_drawn


def test_the_reasons_leave_the_amount_in_view(driven):
    listed = driven.wait().findChild(RankedList)
    listed.setFixedSize(860, 300)
    listed.grab()
    view, amount = listed.view, REASON + 1
    assert listed.rows.variables[0].name == "Paid"
    assert view.columnViewportPosition(amount) + view.columnWidth(amount) <= view.viewport().width()
