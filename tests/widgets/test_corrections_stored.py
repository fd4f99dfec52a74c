"""A workflow holds no text of the corrected table, whatever was decided."""

import ast
from pathlib import Path
from xml.etree import ElementTree

from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.data import Table

from scripts import stored_jobs
from tests.tables import to_table
from tests.widgets.kinds import OWUnexpectedValues

STORED = Path(__file__).parents[1] / "stored" / "format-4"
PLANTED = "Salzb", "Hamburg", "Antwerp", " oz", "INV-", "596-", "70448", ".2025"


def leaks(driven):
    stored = repr(driven.settings())
    return [text for text in PLANTED if text in stored]


def test_no_action_stores_a_cell(drive):
    frame = stored_jobs.ledger()[:150]
    frame = frame.assign(SSN=[f"596-{row % 90 + 10}-{1000 + row}" for row in range(150)])
    driven = drive(OWUnexpectedValues, to_table(frame, metas=["SSN", "Invoice"]))
    panel = driven.wait().panel

    def edit(cell, text=None):
        panel.go_to(cell)
        panel.cell_buttons["edit"].click()
        if text is not None:
            panel.editor.line.setText(text)
        QTest.keyClick(panel.editor.line, Qt.Key_Return)

    def press(cell, key):
        panel.go_to(cell)
        QTest.keyClick(panel.view, key)

    def press_on_group(key):
        panel.group_list.selectRow(0)
        QTest.keyClick(panel.group_list, key)

    steps = [
        lambda: press((1, "Town"), "a"),
        lambda: edit((3, "SSN"), ""),
        lambda: edit((4, "SSN")),
        lambda: edit((5, "Amount"), "1234567.89"),
        lambda: press((1, "Vendor no"), "k"),
        lambda: press_on_group("k"),
        lambda: (panel.rule.click(), press_on_group("a")),
    ]
    for count, step in enumerate(steps, 1):
        step()
        assert (len(driven.settings()["decisions"]), leaks(driven)) == (count, [])
    assert "596-13-1003 → blank" in driven.report()
    panel.go_to((5, "Amount"))
    assert panel.grid.data(panel.grid.index_of((5, "Amount"))) == "✓ 1234567.89"
    panel.undo_button.click()
    assert not leaks(driven)
    assert not leaks(driven.set(use_columns={"SSN": False}))


def test_an_earlier_workflow_loses_its_clear_values_and_no_correction(drive):
    nodes = ElementTree.parse(STORED / "jobs.ows").iter("properties")
    (settings,) = (ast.literal_eval(node.text) for node in nodes if "'decisions'" in node.text)
    table = Table(str(STORED / "ledger.csv"))
    driven = drive(OWUnexpectedValues, table, **settings)
    assert not leaks(driven)
    again = drive(OWUnexpectedValues, table, **ast.literal_eval(repr(driven.settings())))
    assert len(again["Changes"]) == 62
    assert "Salzbrug → Salzburg" in again.report()
