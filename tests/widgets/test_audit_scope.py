"""Setting the scope in Audit Tests, and storing it."""

from AnyQt.QtCore import Qt

from tests.purchases import LIMIT, ledger, table_of
from tests.widgets.kinds import OWAuditTests

FRAME = ledger()[0].replace({"Sunday": "Tax Office", 4999.75: 9000.5})


def kinds(driven):
    return {str(row["Test"]) for row in driven["Findings"]}


def test_the_scope_is_set_stored_without_names_and_undone(drive, qtbot):
    table = table_of(FRAME)
    driven = drive(OWAuditTests, table, limit=LIMIT)
    widget, everything = driven.wait(), kinds(driven)
    picker = widget.controls.left_out
    picker.combo.activated.emit(picker.combo.findText("Tax Office"))
    driven.wait().controls.skipped.menu().actions()[2].trigger()
    driven.wait()
    assert everything - kinds(driven) == {"Weekends", "Split"}
    assert "tax office" not in repr(driven.settings()).lower()

    again = drive(OWAuditTests, table, **driven.settings())
    item = again.wait().controls.left_out.chosen.item(0)
    assert item.text() == "Tax Office" and kinds(again) == kinds(driven)
    item.setCheckState(Qt.Unchecked)
    qtbot.waitUntil(lambda: not again.widget.left_out)
    again.wait()
    assert "Weekends" in kinds(again)


def test_a_workflow_from_before_the_switches_keeps_its_findings(drive):
    stored = {"limit": 5000.01, "chosen_tests": [], "__version__": 2}
    driven = drive(OWAuditTests, table_of(FRAME), **stored)
    assert "Over the limit" not in kinds(driven) and "Split" in kinds(driven)
    assert "over the limit (switched off)" in driven.summary
