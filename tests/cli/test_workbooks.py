from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
from Orange.data import Table
from Orange.data.io import ExcelReader

BLANKED = ["#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"]
NO_VALUE = "#N/A"
KEPT = ["#SPILL!", "#CALC!", "#GETTING_DATA"]


@pytest.fixture
def readings(readings):
    return readings.assign(heat=pd.to_numeric(readings["heat"]).fillna(70).astype(object))


def saved(frame, name="in.xlsx", dated=False, chart=False, **options):
    with xlsxwriter.Workbook(name, options) as book:
        if chart:
            book.add_worksheet("Lookup").hide()
        sheet = book.add_worksheet("Rows")
        if dated:
            sheet.set_column("B:B", 20, book.add_format({"num_format": "yyyy-mm-dd hh:mm"}))
        for row, cells in enumerate([list(frame), *frame.to_numpy().tolist()]):
            for column, cell in enumerate(cells):
                if cell in [*BLANKED, *KEPT, NO_VALUE]:
                    sheet.write_formula(row, column, "=1/0", None, cell)
                else:
                    sheet.write(row, column, cell)
        if chart:
            plot, page = book.add_chart({"type": "line"}), book.add_chartsheet()
            plot.add_series({"values": "=Rows!$C$2:$C$9"})
            page.set_chart(plot)
            page.activate()
    return name


def test_errors_that_orange_takes_as_missing(same_scores, readings):
    for first_row, column in [(10, "heat"), (40, "site"), (70, "time"), (100, "spare")]:
        readings.loc[first_row : first_row + 5, column] = BLANKED
    assert list(same_scores(saved(readings))["heat"][10:16]) == BLANKED


def test_a_failed_lookup_is_a_blank_among_numbers(same_scores, readings):
    readings.loc[99, "heat"], readings.loc[10, "site"] = "", NO_VALUE
    blank = same_scores(saved(readings))
    readings.loc[99, "heat"] = NO_VALUE
    assert same_scores(saved(readings))["Outlier score"].equals(blank["Outlier score"])


@pytest.mark.parametrize("error", KEPT)
def test_errors_that_orange_keeps_as_text(same_scores, same_refusal, readings, error):
    readings.loc[10, "site"] = error
    same_scores(saved(readings))
    readings.loc[99, "heat"] = error
    assert f"row 100, column 'heat': '{error}' is not" in same_refusal(saved(readings))


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("fraction", [0, 0.625])
def test_serials_in_a_date_format(same_scores, clock_model, readings, date_1904, fraction):
    serials = [1, 59, 61, 2025, 9999, 100_000, *range(45_700, 45_814)]
    readings["time"] = [serial + fraction for serial in serials]
    same_scores(saved(readings, dated=True, date_1904=date_1904))
    same_scores("in.xlsx", model=clock_model)


@pytest.mark.parametrize("serial", [2025, 100_001])
@pytest.mark.parametrize("name", ["in.xlsx", "in.csv"])
def test_numbers_that_are_no_likely_dates(same_refusal, clock_model, readings, serial, name):
    readings["time"] = serial
    saved(readings)
    readings.to_csv("in.csv", index=False, encoding="utf-8-sig")
    assert f"'{serial}' is not a time" in same_refusal(name)
    assert f"row 1, column 'time': '{serial}' is not a time" in same_refusal(name, clock_model)


@pytest.mark.parametrize("first_row", [0, 100])
def test_bare_serials_are_dates(same_scores, clock_model, readings, first_row):
    readings.loc[first_row:, "time"] = "2025-03-02 12:00:00"
    clean = Table(saved(readings, "clean.xlsx"))
    readings.loc[first_row:, "time"] = 45718.5
    same_scores(saved(readings), clean)
    same_scores("in.xlsx", clean, model=clock_model)


def test_a_macro_workbook(same_scores, readings):
    same_scores(saved(readings, "in.XLSM"), Table(saved(readings)))


def test_an_open_chart_sheet(same_scores, score, readings):
    reader = ExcelReader(saved(readings, chart=True))
    reader.select_sheet("Rows")
    same_scores("in.xlsx", reader.read())
    assert "Only the sheet 'Rows'" in score(Path("in.xlsx")).err


def test_lock_files_are_passed_over(scored, same_scores, refusal, readings):
    expected, lock = same_scores(saved(readings)), Path("~$in.xlsx")
    lock.write_bytes(b"\x04user".ljust(165))
    assert scored(Path("*.xlsx")).equals(expected)
    assert scored(lock, Path("in.xlsx")).equals(expected)
    assert "lock on an open workbook" in refusal(lock)
    assert scored(Path(saved(readings, lock.name))).equals(expected)
