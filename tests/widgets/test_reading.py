"""The line that says how the columns were read, and choices that travel down the wire."""

import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import Qt
from Orange.data import Table

from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.columns.added import carried_choices
from orangecontrib.anomaly.columns.roles.choice import CATEGORY, DAY_FIRST, MONEY, ColumnUse
from orangecontrib.anomaly.findings.roles import reading_line
from orangecontrib.anomaly.widgets.owincidenttimeline import OWIncidentTimeline
from tests.tables import readings, to_table
from tests.widgets.kinds import (
    FITTING,
    OWClassPrior,
    OWOutlierScore,
    OWReview,
    OWRobustOCSVM,
    OWUnexpectedValues,
)

CHOICES = {"noise": False, "load": MONEY}


@pytest.fixture
def chosen(drive):
    return drive(OWRobustOCSVM, to_table(readings()), use_columns=CHOICES)["Data"]


def test_the_line_is_short_on_a_wide_table():
    uses = [ColumnUse(f"x{at}", True, "") for at in range(500)]
    uses += [ColumnUse("paid", True, "", role=MONEY), ColumnUse("on", True, "", role=DAY_FIRST)]
    uses += [ColumnUse("v" * 99, True, "", role=CATEGORY), ColumnUse("no", False, "")]
    assert reading_line(uses) == (
        f"Amount: paid. Date: on. Groups: {'v' * 24}…. Numbers: x0, x1, x2 and 497 more."
    )


@pytest.mark.parametrize("kind", FITTING)
def test_every_widget_takes_choices_from_upstream_and_hands_them_on(kind, drive, chosen):
    driven = drive(kind, chosen)
    assert driven.wait().reading.text() == "Amount: load. Numbers: heat."
    assert "Amount: load." in driven.report()
    assert carried_choices(driven["Data"]).items() >= CHOICES.items()
    assert driven.settings()["use_columns"] == {}
    assert not driven.send("Data", None).wait().reading.text()


def test_the_later_choice_wins_and_leaves_the_input_alone(drive, chosen):
    driven = drive(OWRobustOCSVM, chosen, use_columns={"noise": MONEY})
    assert driven.wait().reading.text() == "Amount: noise. Numbers: heat, load."
    assert carried_choices(chosen) == CHOICES
    ticked = drive(OWUnexpectedValues, chosen, check=["noise"])
    assert "noise" in [variable.name for variable in ticked["Model"].columns]


def test_choices_pass_outlier_score_a_prior_and_a_saved_file(drive, chosen, tmp_path):
    table = drive(OWClassPrior, drive(OWOutlierScore, chosen)["Data"])["Data"]
    table.save(str(tmp_path / "saved.tab"))
    assert carried_choices(Table(str(tmp_path / "saved.tab"))).items() >= CHOICES.items()


def test_the_timeline_hands_on_its_time_and_order(drive):
    frame = readings()[:60].assign(
        opened=[f"{1 + row % 12:02}/{1 + row // 12:02}/2025" for row in range(60)],
        closed=pd.date_range("2025-07-01", periods=60).strftime("%Y-%m-%d"),
    )
    table = drive(OWIncidentTimeline, to_table(frame), time="opened", date_order="month first")
    payments = AuditTests().run(table["Data"]).payments
    assert payments.fields["date"].name == "opened"
    assert payments.frame["date"][1] == pd.Timestamp("2025-02-01").timestamp() / 86_400


def test_one_column_is_the_money_and_only_text_has_date_orders(drive):
    driven = drive(OWRobustOCSVM, to_table(readings()), use_columns={"heat": MONEY})
    model = driven.wait().columns.model
    assert [DAY_FIRST in model.roles(row) for row in range(4)] == [False, False, False, True]
    model.setData(model.index(1, 1), MONEY)
    assert driven.settings()["use_columns"] == {"heat": "amount", "load": MONEY}


def test_review_offers_choices_only_where_they_count(drive, chosen):
    panel = drive(OWReview, chosen).wait().columns
    rows = range(panel.model.rowCount())
    assert not any(panel.model.index(row, 1).flags() & Qt.ItemIsEditable for row in rows)
    assert "the widget that fits it" in panel.hint.text()
    assert panel.reset_button.isHidden()

    table = to_table(readings().assign(risk=np.linspace(0, 1, 120) ** 9), metas=["risk"])
    plain = drive(OWOutlierScore, table, column="risk")["Data"]
    driven = drive(OWReview, plain, use_columns={"noise": False})
    assert "noise" not in [variable.name for variable in driven["Model"].columns]
