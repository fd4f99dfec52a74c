import ast
import shutil
import threading
from datetime import UTC, datetime
from html import escape
from importlib.metadata import entry_points
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFileDialog, QLabel, QMenu
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.estimators.progress import checkpoint
from orangecontrib.anomaly.files import read_table
from orangecontrib.anomaly.widgets.importing import job
from orangecontrib.anomaly.widgets.importing.paths import located, stored_path
from orangecontrib.anomaly.widgets.owimportspreadsheet import OWImportSpreadsheet
from support.canvas import Canvas

NAME = OWImportSpreadsheet.name
DROP_HANDLERS = "orange.canvas.drophandler"
LEDGER = """Payments of March
Vendor;Account;Paid;Amount
Acme;00420;13.03.2025;1.234,50
Bolt;00421;14.03.2025;12,00
Cord;00422;15.03.2025;7,25
"""
DOUBTFUL = "Vendor,Paid,Due\nAcme,03/04/2025,05/06/2025\nBolt,04/05/2025,06/07/2025\n"


@pytest.fixture
def opened(drive, tmp_path):
    def open_text(text, encoding="utf-8", **settings):
        (tmp_path / "table.csv").write_text(text, encoding)
        return drive(OWImportSpreadsheet, path=(tmp_path / "table.csv").as_posix(), **settings)

    return open_text


def headings(driven):
    model = driven.wait().preview.cells
    return [model.headerData(at, Qt.Horizontal) for at in range(model.columnCount())]


def pick(driven, column, text, submenu=None):
    """Click a column's heading, and then an item of its menu."""
    preview = driven.wait().preview
    preview.horizontalHeader().sectionClicked.emit(column)
    (menu,) = (menu for menu in preview.findChildren(QMenu) if menu.isVisible())
    items = {action.text(): action for action in menu.actions()}
    if submenu:
        (inner,) = (inner for inner in menu.findChildren(QMenu) if inner.title() == submenu)
        items = {action.text(): action for action in inner.actions()}
    items[text].trigger()
    menu.close()


def day(*date):
    return datetime(*date, tzinfo=UTC).timestamp()


def test_it_shows_the_rows_as_written_and_sends_what_a_script_gets(drive, tmp_path, monkeypatch):
    (path := tmp_path / "march.csv").write_text(LEDGER)
    driven = drive(OWImportSpreadsheet)
    assert "Browse" in driven.summary and driven["Data"] is None
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    driven.widget.browse_button.click()
    table, model = driven["Data"], driven.widget.preview.cells
    assert table.get_column("Account").tolist() == ["00420", "00421", "00422"]
    assert table.get_column("Amount").tolist() == [1234.5, 12, 7.25]
    assert table.domain == read_table(path).domain
    np.testing.assert_array_equal(table.X, read_table(path).X)
    assert [model.index(2, at).data() for at in range(4)] == LEDGER.splitlines()[2].split(";")
    assert headings(driven)[1:3] == ["Account\nCode ▾", "Paid\nDate, day first ▾"]
    assert driven.widget.controls.header_row.text() == "Automatic: 2"
    assert driven.widget.controls.separator.currentText() == "Automatic: Semicolon"
    assert "Skipped 1 row" in driven.messages("Information")


def test_it_asks_with_both_readings_and_sends_nothing_meanwhile(opened):
    driven = opened(DOUBTFUL)
    assert driven["Data"] is None and "'Paid'" in driven.messages("Warning")
    panel = driven.widget.questions
    shown = {label.text() for label in panel.findChildren(QLabel)}
    assert {"03/04/2025", "3 April 2025", "4 March 2025"} <= shown
    panel.buttons["month first"].click()
    assert driven["Data"] is None and "'Due'" in driven.messages("Warning")
    panel.buttons["day first"].click()
    assert driven["Data"].X[0, -2:].tolist() == [day(2025, 3, 4), day(2025, 6, 5)]
    assert panel.isHidden() and not driven.messages("Warning")

    driven.widget.reset_button.click()
    assert driven["Data"] is None
    panel.for_all.click()
    panel.buttons["day first"].click()
    assert driven["Data"].X[0, -2:].tolist() == [day(2025, 4, 3), day(2025, 6, 5)]


def test_a_choice_that_fails_names_its_control_and_can_be_taken_back(opened):
    driven = opened(LEDGER)
    pick(driven, 1, "Number")
    assert driven["Data"].get_column("Account")[0] == 420
    pick(driven, 3, "The point is the decimal mark", "Decimal Mark")
    assert "the decimal mark in the menu" in driven.messages("Error") and driven["Data"] is None
    pick(driven, 3, "Automatic", "Decimal Mark")
    assert driven["Data"].get_column("Amount")[0] == 1234.5
    assert (driven.settings()["types"], driven.settings()["decimal"]) == ({"Account": "number"}, {})


def test_encoding_separator_and_header_row(opened):
    driven = opened("Müller~1\nGroß~2\nWeiß~4\n", "cp1252")
    assert "Set Encoding" in driven.messages("Error") and driven["Data"] is None
    driven.pick("encoding", "Western European, Windows (cp1252)").pick("separator", "Tilde ~")
    assert "Set Header row" in driven.messages("Error")
    driven.widget.controls.header_row.setValue(0)
    assert [str(row["Feature 1"]) for row in driven["Data"]] == ["Müller", "Groß", "Weiß"]


def test_a_workbook_with_two_tables_asks_for_the_sheet(drive, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for sheet, amount in (("March", 3), ("R&D", 4)):
            frame = pd.DataFrame({"Vendor": ["a", "b"], "Amount": amount})
            frame.to_excel(book, sheet_name=sheet, index=False)
    driven = drive(OWImportSpreadsheet, path=path.as_posix())
    assert driven["Data"] is None and driven.widget.controls.encoding.isHidden()
    driven.widget.questions.buttons["R&D"].click()
    assert driven["Data"].get_column("Amount")[0] == 4
    assert driven.pick("sheet", "March")["Data"].get_column("Amount")[0] == 3
    assert "Set Sheet" in driven.set(sheet="April").messages("Error")


def test_next_months_file_keeps_the_answers_and_names_the_changes(opened):
    first = opened(DOUBTFUL, date_order={"Paid": "month first", "Due": "month first"})
    assert not first.messages("Warning")
    settings = first.settings()
    del settings["path"]
    driven = opened("Vendor,Paid,Site\n1.5,05/04/2025,x\n2.5,06/05/2025,y\n", **settings)
    assert driven["Data"].get_column("Paid")[0] == day(2025, 5, 4)
    pick(driven, 2, "Text")
    warning = driven.messages("Warning")
    assert "New columns: 'Site'." in warning and "gone: 'Due'." in warning
    assert "'Vendor' as number" in warning

    driven.widget.file.write_text(DOUBTFUL)
    driven.widget.reload_button.click()
    assert driven["Data"].get_column("Due")[0] == day(2025, 5, 6)
    assert "New columns: 'Due'." in driven.messages("Warning")
    driven.widget.file.unlink()
    driven.widget.reload_button.click()
    assert "no such file" in driven.messages("Error") and driven["Data"] is None
    assert headings(driven) == []


def test_a_workflow_moves_with_its_file_and_opens_with_no_prompt(qtbot, tmp_path):
    for folder in ("data", "flows"):
        (tmp_path / "audit" / folder).mkdir(parents=True)
    (path := tmp_path / "audit/data/march.csv").write_text(LEDGER)
    canvas = Canvas()
    canvas.add(NAME).open_file(path)
    canvas.settle()
    # Save, and then Save As, as the canvas does them.
    for folder, stored in (("audit", "data/march.csv"), ("audit/flows", "../data/march.csv")):
        canvas.scheme.set_runtime_env("basedir", str(tmp_path / folder))
        with (tmp_path / folder / "flow.ows").open("wb") as file:
            canvas.scheme.save_to(file)
        text = (tmp_path / folder / "flow.ows").read_text("utf-8")
        assert f"'path': '{stored}'" in text and 'format="literal"' in text
        assert tmp_path.name not in text and "Acme" not in text and "00420" not in text
    canvas.close()
    shutil.move(tmp_path / "audit", tmp_path / "moved")
    for folder in ("moved", "moved/flows"):
        canvas = Canvas(tmp_path / folder / "flow.ows")
        assert len(canvas.output(NAME, "Data")) == 3
        canvas.close()


folders = st.lists(st.sampled_from(["a", "b c", "ä.d"]), max_size=3)


@given(folders, folders)
def test_a_stored_path_leads_back_to_its_file(to_file, to_workflow):
    file, folder = Path(gettempdir(), *to_file, "x.csv"), str(Path(gettempdir(), *to_workflow))
    stored = stored_path(file, folder)
    assert "\\" not in stored and not Path(stored).is_absolute()
    assert located(stored, folder) == file == located(stored_path(file, None), folder)


def test_text_stays_text_and_settings_are_literals(opened):
    driven = opened("<b>x</b>,Amount\n<i>y</i>,1.5\n<i>z</i>,2.5\n")
    widget, report = driven.wait(), driven.report()
    model = widget.preview.cells
    assert escape("<b>x</b>") in report and "<b>x</b>" not in report and "SHA-256" in report
    assert escape("<b>x</b>") in model.headerData(0, Qt.Horizontal, Qt.ToolTipRole)
    assert escape("<i>y</i>") in model.index(1, 0).data(Qt.ToolTipRole)
    assert ast.literal_eval(repr(driven.settings())) == driven.settings()
    assert all(getattr(widget.controls, option.name).toolTip() for option in widget.form.options)
    assert widget.minimumSizeHint().width() <= widget.width() <= 1366 and widget.height() <= 700
    assert widget.get_signals("inputs") == []


def test_cancel_stops_the_reading_and_restart_finishes_it(opened, qtbot, monkeypatch):
    driven = opened(LEDGER)
    started, stopped = threading.Event(), threading.Event()

    def endless(*_):
        started.set()
        try:
            while not stopped.wait(0.001):
                checkpoint(0.5)
        finally:
            stopped.set()

    assert len(driven["Data"]) == 3
    with monkeypatch.context() as patched:
        patched.setattr(job, "read_file", endless)
        driven.widget.reload_button.click()
        qtbot.waitUntil(lambda: started.is_set() and driven.widget.progressBarValue == 50)
        driven.widget.cancel_button.click()
        qtbot.waitUntil(stopped.is_set)
    assert driven["Data"] is None and "Cancelled" in driven.messages("Warning")
    driven.widget.cancel_button.click()
    assert len(driven["Data"]) == 3


def test_a_file_dropped_on_the_canvas_is_left_to_orange():
    modules = {point.module for point in entry_points(group=DROP_HANDLERS)}
    assert "Orange.widgets.data.owfile" in modules
    assert not [module for module in modules if module.startswith("orangecontrib.anomaly")]
