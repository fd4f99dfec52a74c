import hashlib
from datetime import datetime

import numpy as np
import pytest
from AnyQt.QtTest import QTest
from openpyxl import load_workbook
from Orange.data import Domain

from orangecontrib.anomaly.files import read_table
from tests import faults
from tests.tables import read, to_table
from tests.widgets.kinds import OWAuditTests, OWIncidentTimeline, OWUnexpectedValues

SETTINGS = {"check": ["amount"], "given": ["vendor"]}


def test_an_accepted_cell_reaches_its_line_after_sorting_and_selecting(drive, qtbot, tmp_path):
    frame = faults.payments(np.random.default_rng(0))
    frame.to_csv(source := tmp_path / "paid.csv", sep=";", decimal=",", index=False)
    whole, rows = read_table(source), np.arange(len(frame))[:5:-1]
    table = whole[rows].transform(Domain([whole.domain["vendor"], whole.domain["amount"]]))
    driven = drive(OWUnexpectedValues, table, **SETTINGS)
    panel, button = driven.wait().panel, driven.widget.corrected_file
    row = panel.cell[0]
    QTest.keyClicks(panel.view, "a")
    value = driven["Corrected Data"].get_column("amount")[row]
    out = button.content.suggested_path()
    assert out == tmp_path / "paid corrected.csv"
    with qtbot.waitSignal(button.saved):
        button.save(out)
    assert "Changed: 1 cell." in driven.messages("Information")
    pairs = zip(source.read_bytes().split(b"\n"), out.read_bytes().split(b"\n"), strict=True)
    assert [line for line, (old, new) in enumerate(pairs) if old != new] == [rows[row] + 1]
    assert read_table(out).get_column("amount")[rows[row]] == value

    with qtbot.waitSignal(button.failed):
        button.save(source)
    assert "never overwritten" in driven.messages("Error")
    assert "Saved" not in driven.messages("Information")
    driven.send("Data", to_table(frame)).wait()
    button.click()
    assert "came another way" in driven.messages("Error")
    assert not driven.send("Data", None).wait().corrected_file.isEnabled()


@pytest.mark.parametrize("is_imported", [True, False])
def test_the_working_paper_names_its_source_and_has_dates(drive, qtbot, tmp_path, is_imported):
    lines = [f"V{n % 4},{n % 9 + 1:02}/03/2025,I{n},{100 + 7 * n}.50" for n in [*range(30), 0]]
    text = "\n".join(["vendor,date,invoice,amount", *lines])
    (source := tmp_path / "paid.csv").write_bytes(text.encode())
    table = read_table(source, date_order="month first") if is_imported else read(tmp_path, text)
    driven = drive(OWAuditTests, table, date_order="month first")
    assert not driven.messages("Error")
    button = driven.widget.workbook
    with qtbot.waitSignal(button.saved):
        button.save(tmp_path / "book.xlsx")
    book = load_workbook(tmp_path / "book.xlsx")
    summary, (titles, first, *_) = dict(book["Summary"].values), book["Audit findings"].values
    assert first[titles.index("date")] == datetime(2025, 1, 3)
    assert isinstance(summary["Saved"], datetime)
    if is_imported:
        assert summary["Source file"] == str(source)
        assert summary["Checksum (SHA-256)"] == hashlib.sha256(text.encode()).hexdigest()
    else:
        assert summary["Source file"].startswith("Unknown, since")


def test_the_incidents_workbook_names_its_source(drive, qtbot, tmp_path):
    heat = np.random.default_rng(0).normal(size=96) + 30 * (np.arange(96) == 50)
    lines = (f"{13 + n // 24}.03.2025 {n % 24:02}:00,{heat[n]:.2f}" for n in range(96))
    (source := tmp_path / "log.csv").write_text("\n".join(["time,heat", *lines]))
    button = drive(OWIncidentTimeline, read_table(source)).wait().workbook
    with qtbot.waitSignal(button.saved):
        button.save(tmp_path / "book.xlsx")
    book = load_workbook(tmp_path / "book.xlsx")
    assert dict(book["Summary"].values)["Source file"] == str(source)
    assert datetime(2025, 3, 15, 2) in list(book["Incidents"].values)[1]
