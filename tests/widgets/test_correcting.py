import ast

import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest

from orangecontrib.anomaly.learners import UnexpectedValuesLearner
from tests.tables import to_table
from tests.widgets.kinds import OWUnexpectedValues

SETTINGS = {"check": ["weight"], "given": ["vendor"]}


def parcels(seed):
    """The last five weights have lost their decimal point."""
    rng = np.random.default_rng(seed)
    vendors = rng.integers(0, 4, 300)
    weights = (40 + 5 * vendors + rng.uniform(-2, 2, 300)).round(1)
    weights[-5:] = 10 * weights[-5:].round() + np.arange(1, 6)
    return to_table(pd.DataFrame({"vendor": [f"V{seed}{n}" for n in vendors], "weight": weights}))


@pytest.fixture
def table():
    return parcels(0)


def changed_rows(driven):
    return (driven["Changes"].get_column("Row") - 1).tolist()


def test_keys_decide_undo_and_redo_without_a_new_fit(drive, table, monkeypatch):
    driven = drive(OWUnexpectedValues, table, **SETTINGS)
    panel, data = driven.wait().panel, driven["Data"]
    assert driven["Corrected Data"].domain == table.domain
    np.testing.assert_array_equal(driven["Corrected Data"].X, table.X)
    monkeypatch.setattr(UnexpectedValuesLearner, "train", None)
    first, second, third = (driven["Cells"].get_column("Row")[:3] - 1).astype(int)
    assert panel.cell == (first, "weight")

    QTest.keyClicks(panel.view, "ake")
    QTest.keyClicks(panel.editor.line, "lots")
    QTest.keyClick(panel.editor.line, Qt.Key_Return)
    assert "holds numbers" in panel.editor.prompt.text()
    panel.editor.line.setText("12.5")
    QTest.keyClick(panel.editor.line, Qt.Key_Return)
    wanted = table.get_column("weight").copy()
    wanted[[first, third]] = float(driven["Cells"].get_column("Expected value")[0]), 12.5
    np.testing.assert_allclose(driven["Corrected Data"].get_column("weight"), wanted, rtol=1e-4)
    assert changed_rows(driven) == sorted([first, third])
    assert driven["Data"] is data
    assert all(word in driven.report() for word in ("Accepted", "Kept", "Edited"))

    QTest.keyClicks(panel.view, "uu")
    assert (changed_rows(driven), panel.cell) == ([first], (second, "weight"))
    QTest.keyClicks(panel.view, "rr")
    assert changed_rows(driven) == sorted([first, third])


def test_a_group_is_saved_and_undo_spares_other_tables(drive, table):
    driven = drive(OWUnexpectedValues, table, **SETTINGS)
    panel = driven.wait().panel
    rows = sorted(panel.group.rows)
    QTest.keyClick(panel.group_list, "a")
    assert changed_rows(driven) == rows and len(rows) > 1

    stored = ast.literal_eval(repr(driven.settings()))
    again = drive(OWUnexpectedValues, table[::-1], **stored)
    assert changed_rows(again) == sorted(len(table) - 1 - row for row in rows)
    assert again.widget.panel.undo_button.isEnabled()
    again.send("Data", parcels(1))
    assert not changed_rows(again)
    assert not again.widget.panel.undo_button.isEnabled()

    listed = again.widget.decisions_list
    listed.fill()
    listed.table.selectRow(0)
    listed.rule_button.click()
    assert again.settings()["decisions"][0]["is_rule"]
    listed.fill()
    listed.table.selectRow(0)
    listed.forget_button.click()
    assert again.settings()["decisions"] == []


def test_the_grid_can_show_only_what_is_odd_and_a_new_category_is_asked_about(drive, table):
    driven = drive(OWUnexpectedValues, table, only_rows=True, only_columns=True, **SETTINGS)
    panel = driven.wait().panel
    assert sorted(panel.grid.rows + 1) == sorted(driven["Cells"].get_column("Row"))
    assert [variable.name for variable in panel.grid.variables] == ["weight"]
    panel.only_columns.click()
    row = panel.cell[0]
    panel.go_to((row, "vendor"))
    assert not panel.cell_buttons["accept"].isEnabled()
    panel.cell_buttons["edit"].click()
    panel.editor.line.setText("Newcomer")
    QTest.keyClick(panel.editor.line, Qt.Key_Return)
    assert not changed_rows(driven)
    QTest.keyClick(panel.editor.line, Qt.Key_Return)
    assert str(driven["Corrected Data"][row]["vendor"]) == "Newcomer"
