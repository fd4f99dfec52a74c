"""An answer keeps its row when a spreadsheet rewrites dates and numbers."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.answers.finder import RowFinder
from orangecontrib.anomaly.answers.ledger import Ledger
from orangecontrib.anomaly.answers.records import NORMAL, make_answers, row_record
from orangecontrib.anomaly.answers.sheet import from_sheet, to_sheet
from orangecontrib.anomaly.answers.upkeep import renewed_answers
from orangecontrib.anomaly.storage.workflows import upgrade_settings
from tests.tables import read

# Rows 0 and 1 differ only in the order of day and month.
DAYS = pd.to_datetime(["2025-03-01", "2025-01-03", "2025-03-02", "2025-03-25"])
AMOUNTS = [12.5, 12.5, 1200.0, 7.25]
DATES = {
    "iso": lambda day: f"{day:%Y-%m-%d}",
    "day first": lambda day: f"{day:%d/%m/%Y}",
    "month first": lambda day: f"{day.month}/{day.day}/{day.year}",
    "midnight": lambda day: f"{day:%d.%m.%Y} 00:00",
    "serial": lambda day: (day - pd.Timestamp("1899-12-30")).days,
}
NUMBERS = ["{:.2f}".format, "${:,.2f}".format, lambda number: f"{number:g}".replace(".", ",")]


def written(folder, date, number=NUMBERS[0], days=DAYS):
    columns = {"Date": list(map(date, days)), "Amount": list(map(number, AMOUNTS[: len(days)]))}
    return read(folder, pd.DataFrame(columns).assign(Vendor="Acme").to_csv(index=False, sep="\t"))


def found(answers, table):
    finder = RowFinder(table)
    return [finder.match(answer).rows.tolist() for answer in answers]


@pytest.mark.parametrize("teaching", [["Vendor"], ["Date", "Amount", "Vendor"]])
def test_any_way_of_writing_finds_any_other(teaching, tmp_path):
    numbers = NUMBERS * 2
    tables = [written(tmp_path, date, numbers[at]) for at, date in enumerate(DATES.values())]
    for before in tables:
        answers = make_answers(before, range(4), teaching, NORMAL)
        for after in (table for table in tables if table is not before):
            assert found(answers, after) == [[0], [1], [2], [3]]
            assert found(answers[:1], after[1:]) == [[]]


def test_dates_that_show_no_order_and_times_that_lost_their_seconds(tmp_path):
    days = DAYS[[0, 2]] + pd.Timedelta("09:30:15")
    answers = make_answers(written(tmp_path, str, days=days), [0, 1], ["Amount"], NORMAL)
    for form in ("%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"):
        after = written(tmp_path, lambda day, form=form: day.strftime(form), days=days)
        assert found(answers, after) == [[0], [1]]


def test_an_earlier_releases_answer_finds_its_rewritten_row(tmp_path):
    iso, day_first, month_first = (written(tmp_path, DATES[key]) for key in list(DATES)[:3])
    for date, times, before in (
        (DAYS[0].timestamp(), ["Date"], iso),
        ("01/03/2025", [], day_first),
    ):
        cells = {"Date": date, "Amount": 12.5, "Vendor": "Acme"}
        old = row_record(cells, ["Amount", "Vendor"], times, "salt")
        settings = {"answers": [old | {"answer": "normal", "table_rows": 4}]}
        upgrade_settings(settings)
        assert "Acme" not in repr(settings)
        assert found(settings["answers"], before) == [[0]]
        kept = renewed_answers(settings["answers"], RowFinder(before), ["Amount", "Vendor"])
        assert found(kept, month_first) == found(kept, iso) == [[0]]
        for table in (month_first, iso):
            assert found(settings["answers"], table[[0, 2, 3]]) == [[0]]
        # The bare text may mean either of the first two rows.
        assert RowFinder(iso).match(settings["answers"][0]).is_unclear == (not times)


def test_an_earlier_answer_that_settled_a_finding_teaches_nothing():
    old = [
        row_record({"Amount": n / 2}, ["Amount"], (), "s") | {"answer": "normal"} for n in (1, 3, 5)
    ]
    settings = {"answers": [old[0], old[1] | {"follows": True}, old[2]]}
    upgrade_settings(settings)
    assert [said["values"] for said in Ledger.of(None, settings["answers"]).absent] == [
        {"Amount": 2.5}
    ]


@pytest.mark.parametrize("has_key", [True, False])
def test_a_sheet_of_answers_may_be_rewritten_too(has_key, tmp_path):
    table, teaching = written(tmp_path, DATES["iso"]), ["Date", "Amount", "Vendor"]
    sheet = to_sheet(Ledger.of(None, make_answers(table, [2], teaching, NORMAL)), table)
    line = {"Date": "02/03/2025", "Amount": 1200, "Vendor": "Acme", "Review answer": "Normal"}
    line |= {"Review key": sheet.get_column("Review key")[0]} if has_key else {}
    again = read(tmp_path, pd.DataFrame([line]).to_csv(index=False))
    codes = Ledger.of(RowFinder(table), from_sheet(again, teaching, table.domain)).codes
    assert np.flatnonzero(codes == NORMAL).tolist() == [2]
