"""The one reading of a table, the reader's notes, and harm done by Orange's readers."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Domain, StringVariable, Table
from Orange.widgets.data.owcsvimport import pandas_to_table

from orangecontrib.anomaly.answers.finder import RowFinder
from orangecontrib.anomaly.answers.records import NORMAL, make_answers
from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.audit.marks import with_marks
from orangecontrib.anomaly.columns.roles import date_columns, read_as
from orangecontrib.anomaly.columns.roles.damage import damage_warnings
from orangecontrib.anomaly.columns.roles.reading import Kind, TableReading
from orangecontrib.anomaly.learners import HBOSLearner, LogLearner
from tests.tables import read

ROWS = 120


def payments(seed=0):
    rng = np.random.default_rng(seed)
    days = pd.Timestamp("2025-03-01") + pd.to_timedelta(np.arange(ROWS) // 2, "D")
    return pd.DataFrame(
        {
            "Due date": (days + pd.Timedelta(days=30)).strftime("%d/%m/%Y"),
            "Invoice date": days.strftime("%d/%m/%Y"),
            "Time": [f"{8 + row % 9:02}:{row % 60:02}:00" for row in range(ROWS)],
            "Invoice no": np.arange(ROWS) + 5000,
            "Vendor": rng.choice(["Oak", "Elm", "Ash"], ROWS),
            "Cost code": rng.choice([4100, 4200, 6300], ROWS),
            "Tax amount": rng.lognormal(3, 1.2, ROWS).round(2),
            "Amount": rng.lognormal(6, 1.2, ROWS).round(2),
            "Note": [f"Order placed by desk {row}" for row in range(ROWS)],
            "checked": ["ok", None] * (ROWS // 2),
        }
    )


def loaded(folder, frame):
    return read(folder, frame.to_csv(index=False, sep="\t"))


def noted(table, name, kind, by_user=False):
    table.domain[name].attributes[read_as.READ_AS] = kind
    if by_user:
        table.domain[name].attributes[read_as.READ_AS_BY] = read_as.USER
    return table


def audited_column(table, field, **settings):
    return AuditTests(**settings).run(table).payments.fields[field].name


def test_each_column_has_a_kind(tmp_path):
    reading = TableReading(loaded(tmp_path, payments()))
    assert {variable.name: reading.kind(variable) for variable in reading.variables} == {
        "Due date": Kind.DATE,
        "Invoice date": Kind.DATE,
        "Time": Kind.TIME_OF_DAY,
        "Invoice no": Kind.ID,
        "Vendor": Kind.CATEGORY,
        "Cost code": Kind.CODE,
        "Tax amount": Kind.NUMBER,
        "Amount": Kind.MONEY,
        "Note": Kind.TEXT,
        "checked": Kind.LABEL,
    }


def test_the_features_agree_on_the_money_and_the_date(tmp_path):
    table = loaded(tmp_path, payments())
    uses = HBOSLearner().train(table).training.uses
    assert [use.name for use in uses if use.role == "money"] == [audited_column(table, "amount")]
    time = [variable.name for variable in LogLearner()(table).reader.time]
    assert time == [audited_column(table, "date"), "Time"] == ["Invoice date", "Time"]


def test_choices_hold_downstream_until_their_column_is_gone(tmp_path):
    chosen = AuditTests(amount="Tax amount", date="Due date").run(loaded(tmp_path, payments()))
    table = with_marks(chosen)
    assert audited_column(table, "amount") == "Tax amount"
    assert audited_column(table, "date") == LogLearner()(table).reader.time[0].name == "Due date"
    assert audited_column(table, "amount", amount="Amount") == "Amount"
    kept = [
        [variable for variable in part if variable.name not in ("Tax amount", "Due date")]
        for part in (table.domain.attributes, table.domain.metas)
    ]
    table = table.transform(Domain(kept[0], metas=kept[1]))
    assert audited_column(table, "amount") == "Amount"
    assert audited_column(table, "date") == "Invoice date"


def test_an_evident_order_holds_for_rows_that_leave_it_in_doubt_but_not_for_new_cells(tmp_path):
    frame = payments()[["Invoice date", "Vendor", "Amount"]].rename(
        columns={"Invoice date": "Date"}
    )
    frame["Date"] = [f"{1 + row % 3:02}/{1 + row // 10:02}/2025" for row in range(ROWS)]
    frame.loc[ROWS - 1, "Date"] = "25/12/2025"
    table = loaded(tmp_path, frame)
    assert "month first" in " ".join(AuditTests().run(table[:-1]).cautions)
    marked = with_marks(AuditTests().run(table))
    assert not any("month first" in text for text in AuditTests().run(marked[:-1]).cautions)
    assert TableReading(marked[:-1]).order(marked.domain["Date"]) == "day first"
    changed = marked.transform(Domain([], metas=marked.domain.metas[-1:]))
    changed = changed.add_column(StringVariable("Date"), np.full(ROWS, "12/25/2025", object))
    assert TableReading(changed).order(changed.domain["Date"]) is None


def test_an_order_for_dates_that_are_already_read_is_a_warning(tmp_path):
    frame = payments().assign(**{"Invoice date": pd.date_range("2025-03-01", periods=ROWS)})
    table, order = loaded(tmp_path, frame), "day first"
    for cautions in (
        AuditTests(date_order=order).run(table).cautions,
        LogLearner(date_order=order).train(table).cautions,
        HBOSLearner(use_columns={"Invoice date": order}).train(table).cautions,
    ):
        assert "'day first' has no effect on 'Invoice date'" in " ".join(cautions)


def test_the_readers_notes_are_honoured(tmp_path):
    frame = payments()[["Cost code", "Amount", "Tax amount"]].assign(
        **{
            "S#Lot": [f"202503{1 + row % 28:02}" for row in range(ROWS)],
            "S#Part": [f"{1 + row % 7}.{row % 5}0" for row in range(ROWS)],
            "S#Slip": [f"{row:05}" for row in range(ROWS)],
        }
    )
    table = loaded(tmp_path, frame)
    for name in ("Lot", "Part", "Slip"):
        noted(table, name, read_as.CODE)
    noted(table, "Cost code", read_as.NUMBER, by_user=True)
    noted(table, "Tax amount", read_as.MONEY, by_user=True)
    # A note that no longer fits its column counts for nothing.
    noted(table, "Amount", read_as.CODE)
    reading = TableReading(table)
    assert {variable.name: reading.kind(variable) for variable in reading.variables} == {
        "Lot": Kind.CODE,
        "Part": Kind.CODE,
        "Slip": Kind.ID,
        "Cost code": Kind.NUMBER,
        "Tax amount": Kind.MONEY,
        "Amount": Kind.NUMBER,
    }
    assert audited_column(table, "amount") == "Tax amount"


def swapped(days):
    return [day.replace(day=day.month, month=day.day) if day.day <= 12 else day for day in days]


WORKDAYS = pd.bdate_range("2025-01-01", "2025-12-31")
SHUFFLED = WORKDAYS[np.random.default_rng(0).permutation(len(WORKDAYS))]
SUMS = np.random.default_rng(0).lognormal(6.5, 1, ROWS).round()


@pytest.mark.parametrize(
    ("name", "clean", "harmed", "words"),
    [
        ("Card", 4e14 + np.arange(20), 4e18 + 1e5 * np.arange(20), "rounded"),
        ("Zip", [10001, 94110] * 9, [10001, 94110, 2139] * 6, "leading zeros"),
        ("Paid", SUMS, np.where(SUMS < 1000, SUMS, SUMS / 1000), "thousands"),
        ("Day", WORKDAYS[40:90], swapped(WORKDAYS[40:90]), "swapped"),
        ("Day", SHUFFLED, swapped(SHUFFLED), "swapped"),
    ],
)
def test_visible_harm_is_named(name, clean, harmed, words):
    assert damage_warnings(pandas_to_table(pd.DataFrame({name: clean}))) == []
    (warning,) = damage_warnings(pandas_to_table(pd.DataFrame({name: harmed})))
    assert f"'{name}'" in warning
    assert words in warning
    assert "Import Spreadsheet" in warning


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 999), st.integers(20, 900), st.integers(0, 4), st.booleans())
def test_clean_dates_and_measurements_raise_no_alarm(seed, span, decimals, is_sorted):
    rng = np.random.default_rng(seed)
    days = rng.integers(0, span, 300) + rng.integers(0, 365)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(days) if is_sorted else days, "D")
    sizes = (1 + rng.lognormal(2, 1, 300)).round(decimals)
    assert damage_warnings(pandas_to_table(pd.DataFrame({"Day": dates, "Size": sizes}))) == []


def hourly(loaded_on: date) -> Table:
    """Five days of readings, as Orange's CSV import leaves them on that day."""
    hours = np.arange(ROWS)
    columns = {
        "Date": pd.Timestamp("2025-03-01") + pd.to_timedelta(hours // 24, "D"),
        "Time": pd.Timestamp(loaded_on) + pd.to_timedelta(hours % 24, "h"),
        "Heat": np.random.default_rng(0).normal(50, 1, ROWS).round(2),
    }
    return pandas_to_table(pd.DataFrame(columns))


@pytest.mark.parametrize("days_ago", [0, 9])
def test_times_that_were_given_a_date_do_not_fold_into_it(days_ago):
    fit = LogLearner().train(hourly(date.today() - timedelta(days_ago)))
    start = pd.Timestamp("2025-03-01").timestamp()
    assert fit.training.read.log.times.tolist() == (start + 3600 * np.arange(ROWS)).tolist()
    assert "The times of day in 'Time'" in " ".join(fit.cautions)


@pytest.mark.parametrize("teaching", [["Heat"], ["Heat", "Time"]])
def test_answers_find_such_rows_on_a_later_day(teaching, monkeypatch):
    answers = make_answers(hourly(date.today()), [3, 70], teaching, NORMAL)
    later = date_columns.today() + 5
    monkeypatch.setattr(date_columns, "today", lambda: later)
    finder = RowFinder(hourly(date.today() + timedelta(5)))
    assert [finder.match(answer).rows.tolist() for answer in answers] == [[3], [70]]
