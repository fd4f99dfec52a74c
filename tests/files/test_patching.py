import bz2
import csv
import gzip
import io
import lzma
import os
import re
from datetime import UTC, datetime
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from Orange.data import Domain, Table
from xlsxwriter import Workbook

from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.files import read_table
from orangecontrib.anomaly.files.patching import save_copy
from orangecontrib.anomaly.files.patching_xlsx import CellEdit, patched_xlsx

PAYMENTS = "name;amount;zip\r\nAda;1,50;01234\r\nBo;22,00;04321\r\nCy;3,25;09999"


def written(folder, content, name="in.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def copied(table, path, **changes):
    save_copy(table, {name: pd.Series(news, dtype=object) for name, news in changes.items()}, path)
    return path.read_bytes()


def at(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


TEXTS = st.text('aé ;,"\n\r', max_size=5).map("x{}y".format)


@given(
    cells=st.lists(st.tuples(TEXTS, st.booleans()), min_size=9, max_size=9),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"]),
    separator=st.sampled_from(",;\t"),
    ends=st.lists(st.sampled_from(["\n", "\r\n", "\r", "\n\n"]), min_size=4, max_size=4),
    last=st.sampled_from(["", "\n", "\r\n\r\n"]),
    place=st.integers(0, 8),
    new=TEXTS,
)
def test_no_change_gives_the_same_bytes_and_one_touches_one_field(
    tmp_path_factory, cells, encoding, separator, ends, last, place, new
):
    def field(text, is_quoted):
        is_quoted = is_quoted or bool(set(text) & {separator, '"', "\n", "\r"})
        return '"' + text.replace('"', '""') + '"' if is_quoted else text

    def content(fields):
        rows = ["abc", fields[:3], fields[3:6], fields[6:]]
        lines = (end + separator.join(row) for end, row in zip(ends, rows, strict=True))
        return ("\ufeff" * (encoding == "utf-16-be") + "Title" + "".join(lines) + last).encode(
            encoding
        )

    folder, fields = tmp_path_factory.mktemp("csv"), [field(*cell) for cell in cells]
    source = written(folder, content(fields))
    codec = encoding.removesuffix("-be").removesuffix("-sig")
    table = read_table(source, encoding=codec, separator=separator)[::-1]
    assert copied(table, folder / "out.csv") == content(fields)
    fields[place] = field(new, fields[place].startswith('"'))
    change = {"abc"[place % 3]: {2 - place // 3: new}}
    assert copied(table, folder / "out.csv", **change) == content(fields)


@pytest.mark.parametrize(
    ("cells", "value", "wanted"),
    [
        (["1,50", "22,00", "3,25"], 1234.5, "1234,50"),
        (["1,50", "2.200,00", "3,25"], 1234.125, "1.234,125"),
        (["", "CHF 1'200.00", "CHF 3.25"], 5000.0, "CHF 5'000.00"),
        (["$1.50", "($2.00)", "$3.25"], -7.0, "($7.00)"),
        (["1,50-", "2,00", "3,25"], 7.0, "7,00"),
        (["12%", "7.5%", "3%"], 4.25, "4.25%"),
        (["1.5", "2.25", "3.0"], "", ""),
        (["01/03/2025", "13/03/2025", "14/03/2025"], at(2025, 4, 2), "02/04/2025"),
        (["3/1/25", "3/13/25", "3/14/25"], at(2025, 4, 2), "4/2/25"),
        (["3/1/25", "3/13/25", "3/14/25"], at(1950, 4, 2), "4/2/1950"),
        (["", "13.03.2025 08:00", "14.03.2025 09:30"], at(2025, 4, 2, 7), "02.04.2025 07:00"),
        (["13.03.2025 08:00"] * 3, at(2025, 4, 2, 7, 0, 9), "02.04.2025 07:00:09"),
        (["Mar 13, 2025 8:00 AM"] * 3, at(2025, 4, 2, 19, 5), "Apr 02, 2025 7:05 PM"),
        (["1 März 2025", "3 Mai 2025", "4 Mai 2025"], at(2025, 5, 9), "9 Mai 2025"),
        (["2025-03-01T08:00:00+02:00"] * 3, at(2025, 4, 2, 5), "2025-04-02T07:00:00+02:00"),
        (["45718", "45719", "45730"], at(2025, 3, 9), "45725"),
        (["20250301", "20250305", "20250301"], at(2025, 4, 2), "20250402"),
        (["2024Q1", "2024Q2", "2024Q3"], at(2025, 10, 1), "2025Q4"),
        (["08:00", "09:30", "10:00"], at(1970, 1, 1, 14, 5), "14:05"),
    ],
)
def test_a_value_is_written_in_its_columns_notation(tmp_path, cells, value, wanted):
    name = "date" if abs(value or 0) > 1e4 else "x"
    lines = [f"who;{name}", *(f"{who};{cell}" for who, cell in zip("ABC", cells, strict=True))]
    table = read_table(written(tmp_path, "\n".join(lines)))
    lines[1] = f"A;{wanted}"
    assert copied(table, tmp_path / "out.csv", **{name: {0: value}}).decode() == "\n".join(lines)


def test_the_first_fraction_in_a_column_gets_the_files_decimal_mark(tmp_path):
    table = read_table(written(tmp_path, text := "length;depth\n365;1,5\n37;2,25\n"))
    copy = copied(table, tmp_path / "out.csv", length={0: 36.5})
    assert copy.decode() == text.replace("365", "36,5")


def test_a_time_from_several_columns_goes_back_to_them(tmp_path):
    text = "Date;Time;x\n13.3.2025;08:00;1\n14.3.2025;09:30;2\n15.3.2025;10:30;3\n"
    news = {0: at(2025, 3, 13, 8, 15), 1: at(2025, 4, 1, 9, 30)}
    copy = copied(read_table(written(tmp_path, text)), tmp_path / "out.csv", Date=news)
    assert copy.decode() == text.replace("08:00", "08:15").replace("14.3.", "1.4.")
    text = "Year,Month,x\n2024,Jan,1\n2024,Feb,2\n2024,Mar,3\n"
    table = read_table(written(tmp_path, text))
    copy = copied(table, tmp_path / "out.csv", Month={1: at(2023, 12, 1)})
    assert copy.decode() == text.replace("2024,Feb", "2023,Dec")
    with pytest.raises(DataError, match="cannot hold 2023-12-05"):
        copied(table, tmp_path / "out.csv", Month={1: at(2023, 12, 5)})


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_packed_file_is_packed_again(tmp_path, suffix, packer):
    source = written(tmp_path, packer.compress(PAYMENTS.encode()), f"in.csv.{suffix}")
    table, out = read_table(source), tmp_path / f"out.csv.{suffix}"
    assert copied(table, out) == source.read_bytes()
    copy = packer.decompress(copied(table, out, zip={2: "00007"}))
    assert copy.decode() == PAYMENTS.replace("09999", "00007")
    with pytest.raises(DataError, match="has the format of"):
        copied(table, tmp_path / "out.csv")


def test_what_was_typed_is_no_formula(tmp_path):
    table = read_table(written(tmp_path, PAYMENTS))
    names, zips = {0: "=1+1", 1: "@SUM(A1)", 2: "-A1"}, {0: "+41 44 668", 1: "-5 kg", 2: "-"}
    copy = copied(table, tmp_path / "out.csv", name=names, zip=zips).decode()
    _, *rows = csv.reader(io.StringIO(copy), delimiter=";")
    assert [row[0] for row in rows] == [f" {text}" for text in names.values()]
    assert [row[2] for row in rows] == list(zips.values())


def test_the_source_is_never_overwritten(tmp_path, monkeypatch):
    table = read_table(source := written(tmp_path, PAYMENTS))
    os.link(source, tmp_path / "hard.csv")
    monkeypatch.chdir(tmp_path)
    for path in (source, tmp_path / "hard.csv", source.relative_to(tmp_path)):
        with pytest.raises(DataError, match="never overwritten"):
            copied(table, path, amount={0: 2.0})
    assert source.read_bytes() == PAYMENTS.encode()


def test_what_cannot_be_exact_is_refused_and_leaves_no_file(tmp_path):
    table = read_table(source := written(tmp_path, PAYMENTS), encoding="cp1252")
    scaled, out = table.copy(), tmp_path / "out.csv"
    with scaled.unlocked():
        scaled[:, "amount"] = 1.0
    renamed = table.transform(Domain([table.domain["amount"].renamed("sum")]))
    for other, changes, cause in [
        (Table.from_numpy(table.domain, table.X, metas=table.metas), {}, "came another way"),
        (Table.concatenate([table, read_table(source)]), {}, "not from|came another way"),
        (scaled, {"amount": {0: 2.0}}, "made or changed 'amount'"),
        (renamed, {"sum": {0: 2.0}}, "made or changed 'sum'"),
        (table[[0, 0]], {"amount": {0: 2.0, 1: 3.0}}, "different new values"),
        (table, {"name": {1: "Łukasz"}}, "line 3 has 'Ł'"),
    ]:
        with pytest.raises(DataError, match=cause):
            copied(other, out, **changes)
    source.write_text(PAYMENTS.replace("Bo", "Bi"))
    with pytest.raises(DataError, match="has changed since"):
        copied(table, out)
    source.unlink()
    with pytest.raises(DataError, match="cannot be read"):
        copied(table, out)
    assert not list(tmp_path.iterdir())


def test_a_column_changed_upstream_is_copied_as_in_the_source(tmp_path):
    table = read_table(written(tmp_path, PAYMENTS))[[2, 0, 2]].copy()
    with table.unlocked():
        table[:, "amount"] = 1.0
    saved = save_copy(table, {"name": pd.Series({0: "Di", 2: "Di"})}, tmp_path / "out.csv")
    assert (saved.changed_cells, saved.altered_columns) == (1, ["amount"])
    assert (tmp_path / "out.csv").read_bytes().decode() == PAYMENTS.replace("Cy", "Di")


def ledger(path, **options):
    with Workbook(path, options) as book:
        book.add_worksheet("Notes").write_formula("A1", "=SUM(Paid!B4:B9)", None, 75)
        sheet = book.add_worksheet("Paid")
        forms = (book.add_format({"num_format": form}) for form in ("0.00", "dd.mm.yyyy", "00000"))
        money, date, code = forms
        sheet.write("A1", "Payments")
        sheet.write_row("A3", ["name", "amount", "day", "zip", "weight", "double"])
        for row in range(3, 9):
            sheet.write(row, 0, f"N{row}")
            sheet.write(row, 1, row + 7.0, money)
            if row != 4:
                sheet.write(row, 2, datetime(2025, 3, row), date)
            sheet.write(row, 3, 1000 + row, code)
            sheet.write(row, 4, "40 g" if row == 5 else row)
            sheet.write_formula(row, 5, f"=2*B{row + 1}", None, 2 * row + 14)
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Paid!$B$4:$B$9"})
        sheet.insert_chart("H2", chart)
    return path


@pytest.mark.parametrize("is_1904", [False, True])
def test_in_a_workbook_only_the_cells_differ(tmp_path, is_1904):
    source, out = ledger(tmp_path / "in.xlsx", date_1904=is_1904), tmp_path / "out.xlsx"
    table = read_table(source)
    assert copied(table, out) == source.read_bytes()
    copied(
        table,
        out,
        name={0: "=1+1 <é>", 1: ""},
        amount={0: 0.1},
        day={0: at(2024, 2, 29), 1: at(2025, 1, 2)},
        zip={0: "12345", 1: "77"},
        weight={2: "40"},
    )
    wanted = {"A4": "=1+1 <é>", "A5": None, "B4": 0.1, "D4": 12345, "D5": "77", "E6": 40}
    wanted |= {"C4": datetime(2024, 2, 29), "C5": datetime(2025, 1, 2)}
    sheet = load_workbook(out)["Paid"]
    assert {name: sheet[name].value for name in wanted} == wanted
    assert sheet["A4"].data_type == "s"
    assert [sheet[name].number_format for name in ("B4", "C5")] == ["0.00", "dd.mm.yyyy"]

    def parts(path):
        cell = rf'<c r="(?:{"|".join(wanted)})".*?</c>| fullCalcOnLoad="1"'.encode()
        with ZipFile(path) as archive:
            return {name: re.sub(cell, b"", archive.read(name)) for name in archive.namelist()}

    assert parts(out) == parts(source) and any("chart" in name for name in parts(out))
    with pytest.raises(DataError, match="F5 holds a formula"):
        copied(table, out, double={1: 5.0})


def test_a_sheet_with_a_prefix_and_no_references_and_stale_totals(tmp_path):
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    rows = '<x:row><x:c><x:v>1</x:v></x:c><x:c s="1"/><x:c><x:v>3</x:v></x:c></x:row>' * 2
    merged = '<x:mergeCells><x:mergeCell ref="A1:B1"/></x:mergeCells>'
    xml = f'<x:worksheet xmlns:x="{space}"><x:sheetData>{rows}</x:sheetData>{merged}</x:worksheet>'
    with ZipFile(ledger(tmp_path / "in.xlsx")) as old, ZipFile(content := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b' fullCalcOnLoad="1"', b"")
            new.writestr(name, xml if name.endswith("sheet2.xml") else part)
    edits = {(2, 1): CellEdit("", "b", "b"), (2, 3): CellEdit("", "d", "d")}
    copy = io.BytesIO(patched_xlsx(content.getvalue(), "Paid", edits))
    assert list(load_workbook(copy)["Paid"].values)[1] == (1, "b", 3, "d")
    assert b'fullCalcOnLoad="1"' in ZipFile(copy).read("xl/workbook.xml")
    with pytest.raises(DataError, match="B1 is merged"):
        patched_xlsx(content.getvalue(), "Paid", {(1, 1): CellEdit("", "b", "b")})


@given(number=st.floats(-1e12, 1e12), moment=st.integers(-(10**9), 4 * 10**9))
def test_any_number_and_time_is_read_back_as_it_was_given(tmp_path_factory, number, moment):
    folder = tmp_path_factory.mktemp("values")
    text = "when;sum\n13.03.25 08:00;1.200,50 €\n14.03.25 09:00;-3,00 €\n"
    changes = {"when": {0: float(moment)}, "sum": {0: number}}
    copied(read_table(written(folder, text)), folder / "out.csv", **changes)
    read = read_table(folder / "out.csv", date_order="day first")
    np.testing.assert_array_equal(read.X, [[moment, number], [at(2025, 3, 14, 9), -3]])
