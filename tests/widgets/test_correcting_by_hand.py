"""Finishing by hand in Unexpected Values."""

import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest

from orangecontrib.anomaly.files import read_table
from tests.tables import to_table
from tests.widgets.kinds import OWUnexpectedValues


def firms(first=0):
    rng = np.random.default_rng(first)
    kinds = ["aquired", "inherited", "founded"] * 40
    kinds[0] = "acquired"
    fees = [f"{fee:.2f}" for fee in rng.uniform(1_000, 9_000, 120)]
    fees[5:8] = [f"£{float(fee):,.2f}" for fee in fees[5:8]]
    return pd.DataFrame({"size": rng.normal(50, 5, 120).round(2), "kind": kinds, "fee": fees})


def changes(driven):
    return [tuple(row[:3]) for row in driven["Changes"].metas]


def enter(editor, text):
    editor.line.setText(text)
    QTest.keyClick(editor.line, Qt.Key_Return)


def test_a_reversal_and_a_replacement_are_undone_and_reach_the_file(drive, qtbot, tmp_path):
    firms().to_csv(source := tmp_path / "firms.csv", index=False)
    driven = drive(OWUnexpectedValues, read_table(source))
    widget = driven.wait()
    widget.panel.go_to((0, "kind"))
    QTest.keyClick(widget.panel.view, "v")
    assert changes(driven) == [("kind", "aquired", "acquired")] * 39

    values = widget.values_list
    values.fill()
    values.sought.setText("FOUND")
    assert [values.model.index(0, at).data() for at in (0, 1)] == ["founded", "40"]
    values.view.selectRow(0)
    QTest.keyClick(values.view, "e")
    enter(values.editor, "inherited")
    assert changes(driven).count(("kind", "founded", "inherited")) == 40
    assert not [word for word in ("quired", "founded") if word in repr(driven.settings())]
    with qtbot.waitSignal(widget.corrected_file.saved):
        widget.corrected_file.save(tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv")["kind"]
    assert saved.value_counts().to_dict() == {"inherited": 80, "acquired": 40}

    QTest.keyClick(values.view, "u")
    assert len(changes(driven)) == 39
    QTest.keyClick(values.view, "u")
    assert driven.settings()["decisions"] == []


def test_a_format_typed_once_mends_next_months_amounts(drive):
    frame, later = firms(), firms(1)
    driven = drive(OWUnexpectedValues, to_table(frame, metas=["fee"]))
    panel = driven.wait().panel
    panel.go_to((5, "fee"))
    panel.rule.click()
    panel.group_buttons["edit"].click()
    panel.editor.line.setText(frame.fee[5][1:].replace(",", ""))
    assert "drops “£”" in panel.editor.example.text()
    QTest.keyClick(panel.editor.line, Qt.Key_Return)
    assert len(changes(driven)) == 3
    driven.send("Data", to_table(later, metas=["fee"]))
    wanted = later.fee.str.replace("[£,]", "", regex=True).astype(float)
    assert driven["Corrected Data"].get_column("fee").tolist() == pytest.approx(wanted.tolist())
    assert "drops “£” from 3 cells" in driven.messages("Warning")


def test_no_column_that_is_called_ignored_has_suggestions(drive):
    frame = firms().assign(code=[f"AB-{1000 + 7 * row}" for row in range(120)])
    frame.loc[9, "code"] = "N/A"
    driven = drive(OWUnexpectedValues, to_table(frame, metas=["fee", "code"]))

    def ignored():
        return {name for name, role, _ in driven.wait().columns.report_rows() if role == "Ignore"}

    assert not ignored() and "code" in driven.widget.resolution.suggestions.cells
    columns = driven.widget.columns.model
    place = [use.name for use in columns.uses].index("code")
    columns.setData(columns.index(place, 0), Qt.Unchecked, Qt.CheckStateRole)
    assert ignored() == {"code"} and "code" not in driven.widget.resolution.suggestions.cells
