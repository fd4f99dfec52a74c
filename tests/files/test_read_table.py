import csv
import gzip
import pickle
import zipfile
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.anomaly.columns.formatting.cell_text import cell_text
from orangecontrib.anomaly.estimators.progress import listening
from orangecontrib.anomaly.files import (
    ReadError,
    ReadSettings,
    Source,
    limits,
    read_file,
    read_table,
)
from orangecontrib.anomaly.files.number_columns import read_numbers
from orangecontrib.anomaly.learners import HBOSLearner
from tests.files.forms import FORMS, SWAPPED, cells, payments, saved, text, workbook


@pytest.fixture
def file(tmp_path):
    return lambda content, name="in.csv": saved(tmp_path / name, content)


def shown(table, name):
    return [cell_text(table.domain[name], value) for value in table.get_column(name)]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_table(file, name):
    frame = payments()
    table = read_table(file(FORMS[name](frame), name))
    assert [var.name for var in (*table.domain.attributes, *table.domain.metas)] == list(frame)
    for column in ("Vendor", "Site", "Card"):
        assert shown(table, column) == list(frame[column])
    for column in ("Amount", "Weight"):
        np.testing.assert_array_equal(table.get_column(column), frame[column])
    assert shown(table, "Date") == list(map(str, frame.Date))
    assert table.domain["Card"].attributes["read as"] == "code"


@pytest.mark.parametrize(
    ("content", "name", "kind", "expected"),
    [
        ("Q,x\n2024Q1,5\n2024-Q4,6", "Q", "date", ["2024-01-01", "2024-10-01"]),
        ("Year,Month,x\n2024,1,5\n2024,Dec,6", "Month", "date", ["2024-01-01", "2024-12-01"]),
        ("At,x\n09:30,5\n23:00,6", "At", "time of day", ["09:30:00", "23:00:00"]),
        ("Date,Cycle time\n2024-01-01,01:30", "Cycle time", "time of day", ["01:30:00"]),
        ("Region,x\nNA,5\nEU,6\nNA,7\n,8", "Region", "category", ["NA", "EU", "NA", ""]),
        ("x,y\nNA,5\n1.5,6\nn/a,7", "x", "number", ["", "1.5", ""]),
        ("x,y\n12E345,5\n+41791234567,6", "x", "code", ["12E345", "+41791234567"]),
        ("x,y\n1.5,5\nBad,6\n2.5,7", "x", "text", ["1.5", "Bad", "2.5"]),
        ("x,y\n$1,5\n€2,6", "x", "text", ["$1", "€2"]),
        ("Region,2023,2024\nEast,5,6", "2024", "number", ["6"]),
        ("x\n1.5\n\n2.5\n", "x", "number", ["1.5", "2.5"]),
        ('x,y\n"a, b",1\n"c; d; e",2', "y", "number", ["1", "2"]),
    ],
)
def test_types(file, content, name, kind, expected):
    table = read_table(file(content))
    assert (table.domain[name].attributes["read as"], shown(table, name)) == (kind, expected)


def test_offsets_keep_their_instants_and_clocks(file):
    moments = pd.date_range("2025-03-29", periods=60, freq="60min", tz="Europe/Zurich")
    table = read_table(file(text(pd.DataFrame({"At": moments, "x": 1.5}))))
    assert list(table.get_column("At")) == [moment.timestamp() for moment in moments]
    assert shown(table, "At") == list(moments.strftime("%Y-%m-%d %H:%M:%S%z"))


@pytest.mark.parametrize(
    ("cell", "setting", "readings"),
    [
        ("1.626", "decimal", {".": "1.626", ",": "1626"}),
        ("01/02/2024", "date_order", {"day first": "2024-02-01", "month first": "2024-01-02"}),
        ("45718", "types", {"date and time": "2025-03-02 00:00:00", "number": "45718"}),
    ],
)
def test_two_readings_are_a_question(file, cell, setting, readings):
    path = file(f"time;site\n{cell};a\n")
    reading = read_file(path)
    (question,) = reading.questions
    assert reading.table is None and question.examples == (cell,)
    assert len({choice.readings for choice in question.choices}) == 2
    for value, expected in readings.items():
        answered = ReadSettings().answered(question, value)
        assert shown(read_table(path, **answered.literals()), "time") == [expected]
    with pytest.raises(ReadError, match=f"{setting}="):
        read_table(path)


def test_two_sheets_with_tables_are_a_question(file):
    path = file(workbook(March=cells(payments(9)), April=cells(payments(8))), "in.xlsx")
    with pytest.raises(ReadError, match="sheet= to 'March' or 'April'"):
        read_table(path)
    assert len(read_table(path, sheet="April")) == 8


def test_excels_numbers_are_in_no_doubt_and_keep_their_zeros(file):
    book = workbook(Rows=[["x", "Place", "Took"], [1.626, 120, timedelta(minutes=90)]])
    book.active["B2"].number_format = "00000"
    table = read_table(file(book, "in.xlsx"))
    assert [shown(table, n)[0] for n in ("x", "Place", "Took")] == ["1.626", "00120", "01:30:00"]


def test_the_users_settings_win(file):
    path = file("007:é\nBad:b\n9:b\n".encode("cp1252"))
    chosen = ReadSettings(None, 0, ":", "cp1252", {"Feature 1": "money", "Gone": "code"})
    reading = read_file(path, chosen)
    assert shown(reading.table, "Feature 1") == ["7", "", "9"]
    assert reading.table.domain[0].attributes == {"read as": "money", "read as by": "user"}
    assert "row 2 has 'Bad'" in reading.notes[0].text
    with pytest.raises(ReadError, match="no column 'Gone'"):
        read_table(path, **chosen.literals())


def test_oranges_own_header(tmp_path):
    zoo = Table("zoo")
    zoo.save(str(tmp_path / "zoo.tab"))
    table = read_table(tmp_path / "zoo.tab")
    assert table.domain == zoo.domain
    for name in ("legs", "type", "name"):
        assert shown(table, name) == shown(zoo, name)


@pytest.mark.parametrize(
    ("content", "chosen", "message"),
    [
        ("a,b\n" + "1,2\n" * 40 + "3", {}, "line 42: the header has 2 cells"),
        ('a,b\n"x\ny",2\n1,2,3\n' + "1,2\n" * 40, {}, "line 4: the header has 2 cells"),
        ('a,b\n1,2\n3,"x', {}, "line 3: a quotation mark"),
        ("a,b\né,2".encode("cp1252"), {}, "encoding="),
        ("a,b\n1,2".encode("utf-16-le"), {}, "encoding="),
        ("1.5,2\n2.5,3\n", {}, "header_row="),
        ("a\n1,5\n2,5\n3,5\n", {}, "header_row=|separator="),
        ("\n\n", {}, "is empty"),
        ("a;b\n01/13/2024;1", {"date_order": "day first"}, "row 2 has '01/13/2024'"),
        ("a;b\n1.5;1", {"decimal": ","}, "row 2 has '1.5'"),
        ("a;b\n1;1", {"types": {"a": "float"}}, "'float' does not suit"),
    ],
)
def test_faults_are_named(file, content, chosen, message):
    with pytest.raises(ReadError, match=message):
        read_table(file(content), **chosen)


def test_cut_off_and_missing_files(file, tmp_path):
    with pytest.raises(ReadError, match="cut off"):
        read_table(file(gzip.compress(text(payments()).encode())[:-30], "in.csv.gz"))
    with pytest.raises(ReadError, match="cut off"):
        read_table(file(file(workbook(a=[[1]]), "a.xlsx").read_bytes()[:-99], "b.xlsx"))
    with pytest.raises(ReadError, match="no such file"):
        read_table(tmp_path / "gone.csv")


def test_files_that_unpack_past_the_limit(file, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 2**16)
    book = file(workbook(Rows=cells(payments())), "in.xlsx")
    with zipfile.ZipFile(book, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 2**17)
    for path in (book, file(gzip.compress(b"a,b\n" + b"1,2\n" * 2**15), "in.csv.gz")):
        with pytest.raises(ReadError, match="too large"):
            read_table(path)


def test_progress_rises(file):
    shares = []
    with listening(shares.append):
        read_table(file(text(payments())))
    shares = [share for share in shares if share is not None]
    assert shares == sorted(shares) and shares[-1] > 0.8


def test_rows_lead_back_to_their_records_and_skipped_ones_are_named(file):
    path = file("Title\n" + FORMS["pages and notes.csv"](payments()))
    reading = read_file(path)
    part = reading.table[::-3, ["Amount", "Card"]]
    source, records = Source.of(part), list(csv.reader(path.read_text("utf-8").splitlines()))
    (field,) = source.columns["Card"].fields
    assert [records[at][field] for at in source.records(part.ids)] == shown(part, "Card")
    said = " ".join(note.text for note in reading.notes)
    assert all(f"row {number}" in said for number in (2, "12, 45", 13, 46))
    assert source.is_unchanged()
    file("other")
    assert not source.is_unchanged() and Source.of(Table("iris")) is None


def test_formulas_without_saved_values_are_not_blank_in_silence(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Net", "Tax", "Gross"], [10, 2, "=A2+B2"], [20, 4, "=A3+B3"]):
        book.active.append(row)
    book.save(tmp_path / "made.xlsx")
    (note,) = read_file(tmp_path / "made.xlsx").notes
    assert note.is_warning and "'Gross'" in note.text and "formulas" in note.text


@settings(max_examples=25, deadline=None)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    st.sampled_from(["{:.2f}", "{:,.2f}", "EUR {:,.2f}", "{:,.2f} $"]),
    st.sampled_from(".,"),
)
def test_any_amount_is_read_back(cents, form, mark):
    texts = [form.format(n / 100).translate(SWAPPED if mark == "," else {}) for n in cents]
    assert list(read_numbers(np.array(texts, object), mark)) == [n / 100 for n in cents]


def test_a_saved_model_does_not_name_the_file(file):
    table = read_table(file(text(payments()), "confidential.csv"))
    stored = pickle.dumps(HBOSLearner()(table))
    assert Source.of(table).sha256.encode() not in stored and b"confidential" not in stored
