"""What a workflow keeps of Outlier Score's kinds, and what an earlier one gets back."""

import ast

import pytest

from orangecontrib.anomaly.learners import AutoDetectorLearner
from tests.tables import payments, to_table
from tests.widgets.kinds import OWOutlierScore
from tests.widgets.test_kinds import choose, set_aside, workbook_of

RARE = "Rare Employee = Ann Smith"
TOP = {"threshold_from": "top", "top": 16}


@pytest.fixture(scope="module")
def scored():
    frame = payments().rename(columns={"Type": "Employee"})
    table = to_table(frame.replace({"A": "Ann Smith", "B": "Bo Smith"}), metas=["Ref"])
    return AutoDetectorLearner()(table).annotate(table)


def stored(driven):
    text = repr(driven.settings())
    assert "smith" not in text.lower() and "P-3" not in text
    return ast.literal_eval(text)


def test_no_action_stores_a_value_of_the_rows(drive, scored):
    driven = drive(OWOutlierScore, scored, **TOP)
    choose(driven, RARE)
    assert len(drive(OWOutlierScore, scored, **stored(driven))["Selected Data"]) == 12
    driven.widget.view.selectRow(0)
    stored(driven)
    driven.widget.kinds.aside_button.click()
    # It stays aside while another kind is set aside on a table that lacks it.
    driven = drive(OWOutlierScore, scored[:388], **stored(driven))
    set_aside(driven, "High Amount")
    driven = drive(OWOutlierScore, scored, **stored(driven))
    assert f"'{RARE}'" in driven.summary and "Set aside: 16 rows" in driven.summary
    choose(driven, RARE)
    assert driven.widget.kinds.aside_button.text() == "Bring Back"
    driven.widget.kinds.aside_button.click()
    assert stored(driven)["kinds_aside"] == ["High Amount"]


@pytest.mark.parametrize("reaches", [{}, {RARE: {"height": 1e3, "money": {}, "ranges": {}}}])
def test_an_earlier_workflow_keeps_its_kinds_and_loses_their_values(drive, scored, reaches):
    earlier = {"kinds_aside": [RARE], "chosen_kinds": [RARE], "aside_reaches": reaches}
    driven = drive(OWOutlierScore, scored, __version__=2, **TOP, **earlier)
    for opened in (driven, drive(OWOutlierScore, scored, **stored(driven))):
        assert f"Set aside: 12 rows ('{RARE}')" in opened.summary
        assert "earlier release" not in opened.summary
        assert len(opened["Selected Data"]) == 12


@pytest.mark.parametrize("name", ["Rare Employee", "Unexpected Employee = Ann Smith"])
def test_rows_that_are_now_grouped_otherwise_are_counted(drive, scored, qtbot, tmp_path, name):
    driven = drive(OWOutlierScore, scored, __version__=1, kinds_aside=[name], **TOP)
    driven = drive(OWOutlierScore, scored, **stored(driven))
    summary = dict(workbook_of(driven, qtbot, tmp_path)["Summary"].values)
    for text in (driven.summary, driven.report(), summary["What was found"]):
        assert "Came back: 12 rows that an earlier release may have set aside" in text
    assert f"as '{name}'" in driven.summary and f"now grouped as '{RARE}'" in driven.summary
    set_aside(driven, RARE)
    assert "earlier release" not in driven.summary


def test_a_kind_that_is_not_found_again_is_named(drive, scored):
    driven = drive(OWOutlierScore, scored, __version__=1, kinds_aside=["New Shop = Smith"], **TOP)
    assert "set aside 'New Shop = …', which was not found again" in driven.summary
