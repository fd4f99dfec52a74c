import pickle
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, TimeVariable

from orangecontrib.anomaly.answers.ledger import Ledger
from orangecontrib.anomaly.answers.records import make_answers
from orangecontrib.anomaly.answers.sheet import to_sheet
from orangecontrib.anomaly.columns.encoding.times import Times, as_seconds
from orangecontrib.anomaly.columns.roles.choice import (
    DAY_FIRST,
    MONTH_FIRST,
    TIME,
    choose_columns,
    guessed_role,
    misread_message,
)
from orangecontrib.anomaly.columns.roles.date_columns import holds_dates
from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.learners import KNNLearner, UnexpectedValuesLearner
from tests.tables import read

TEXT = StringVariable("when")
MOMENTS = pd.date_range("2025-03-01 00:30", periods=150, freq="7h")
DATES = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y-%m-%d", "%Y/%m/%d", "%Y%m%d"]
DATES += ["%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y"]
CLOCKS = ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S+09:00", "%Y-%m-%d %H:%M:%S-0330"]
CLOCKS += ["%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%Y%m%d%H%M%S", "%Y%m%dT%H%M%SZ"]
CLOCKS += ["%d/%b/%Y:%H:%M:%S +0100", "%Y-%m-%d %H:%M:%S.000 CET"]


def text(*cells):
    return TEXT, np.array(cells, object)


def seconds(*moments):
    return [pd.Timestamp(moment).timestamp() for moment in moments]


def exported(tmp_path, when):
    load = np.random.default_rng(0).normal(size=len(when)).round(2)
    return read(tmp_path, pd.DataFrame({"when": when, "load": load}).to_csv(index=False))


def use_of(table, with_times=True, **overrides):
    uses = choose_columns(table, overrides=overrides, with_times=with_times)
    return next(use for use in uses if use.name == "when")


def clock_of(table, role=TIME):
    column = table.domain["when"], table.get_column("when")
    return Times.fitted(column[0], role, [column]).encode(column).cells.tolist()


@pytest.mark.parametrize("form", DATES + CLOCKS)
def test_a_spelling_is_a_time_on_the_clock_in_the_file(tmp_path, form):
    table = exported(tmp_path, MOMENTS.strftime(form))
    assert guessed_role(table, table.domain["when"]) == TIME
    assert use_of(table).used
    left_out = use_of(table, with_times=False)
    assert (left_out.used, left_out.why, left_out.role) == (False, "a date or time", TIME)
    assert clock_of(table) == seconds(*(MOMENTS if form in CLOCKS else MOMENTS.normalize()))


@given(st.datetimes(datetime(1000, 1, 1), datetime(9000, 1, 1)))
def test_any_moment_without_leading_zeros(moment):
    clock = f"{moment.hour % 12 or 12}:{moment:%M:%S.%f} {'AM' if moment.hour < 12 else 'pm'}"
    column = text(f"{moment.month}/{moment.day}/{moment.year} {clock}")
    expected = (moment - datetime(1970, 1, 1)).total_seconds()
    assert Times(TEXT, MONTH_FIRST, True).read(column)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("variable", "values"),
    [
        (ContinuousVariable("beleg"), np.arange(20250001, 20251300)),
        (ContinuousVariable("beleg"), np.arange(20250101, 20250129)),
        (ContinuousVariable("InvNum"), [20250101, 20250207, 20250311] * 5),
        (ContinuousVariable("bytes"), np.random.default_rng(0).integers(19e6, 21e6, 300)),
        (ContinuousVariable("year"), np.arange(1990, 2030)),
        (TEXT, [f"2025-{number:02}" for number in range(1, 90)]),
        (TEXT, [f"{number}-{number + 7}-{number + 3}" for number in range(10, 90)]),
        (TEXT, [f"{number:02}ABC25" for number in range(1, 29)]),
        (TEXT, ["", ""]),
    ],
)
def test_codes_and_numbers_are_no_dates(variable, values):
    assert not holds_dates(variable, np.array(values, object if variable.is_string else float))


@pytest.mark.parametrize(("form", "order"), [("%d/%m/%Y", DAY_FIRST), ("%m/%d/%Y", MONTH_FIRST)])
def test_the_likelier_order_is_taken_and_said(tmp_path, form, order):
    days = pd.date_range("2010-07-01", "2010-07-12").repeat(3)
    table = exported(tmp_path, days.strftime(form))
    assert clock_of(table) == seconds(*days)
    assert f"the {order}, from 2010-07-01 to 2010-07-12" in misread_message([use_of(table)])
    other = MONTH_FIRST if order == DAY_FIRST else DAY_FIRST
    assert clock_of(table, other)[0] == seconds("2010-01-07")[0]
    assert misread_message([use_of(table, when=other), use_of(table, with_times=False)]) is None


def test_a_saved_model_keeps_its_order(tmp_path):
    table = exported(tmp_path, MOMENTS.strftime("%m/%d/%Y %H:%M"))
    model = pickle.loads(pickle.dumps(KNNLearner(use_columns={"when": True})(table)))
    assert model.score(table[:1])[0] == model.score(table)[0]
    with pytest.raises(DataError, match=r"'13/03/2025' is no date with the month first.*Write"):
        model.score(exported(tmp_path, MOMENTS.strftime("%d/%m/%Y")))


def test_a_model_without_an_order_does_not_guess_one():
    times = Times.fitted(TEXT, TIME, [text("2025-03-01")])
    assert times.read(text("01/04/2025", "13/04/2025")).tolist() == seconds(
        "2025-04-01", "2025-04-13"
    )
    with pytest.raises(DataError, match="day or the month first"):
        times.read(text("01/04/2025"))


def test_a_few_unreadable_cells_are_named_and_count_as_blank(tmp_path):
    when = ["pending", "31/02/2025", *MOMENTS.strftime("%d/%m/%Y")]
    table = exported(tmp_path, when)
    fit = UnexpectedValuesLearner().train(table)
    assert "2 ('pending', '31/02/2025')" in misread_message(fit.training.uses)
    assert np.flatnonzero(np.isnan(clock_of(table))).tolist() == [0, 1]
    assert np.isfinite(fit.scores).all()


def test_a_column_in_both_orders_is_left_out_with_a_message(tmp_path):
    table = exported(tmp_path, [*MOMENTS.strftime("%d/%m/%Y"), *MOMENTS.strftime("%m/%d/%Y")])
    assert not use_of(table).used
    assert "not in one order" in misread_message([use_of(table)])


def test_a_changing_offset_gives_the_local_clock_and_the_true_instant():
    column = text("2025-03-30T01:30:00+01:00", "2025-03-30T03:30:00+02:00")
    clock = Times.fitted(TEXT, TIME, [column]).read(column)
    assert (np.diff(clock), np.diff(as_seconds(*column))) == (7200, 3600)
    assert Times(TEXT).read(column).tolist() == as_seconds(*column).tolist()


def test_a_named_zone_reaches_the_clock_the_saved_model_and_the_answers():
    when = TimeVariable("when", have_date=True, have_time=True)
    when.timezone = ZoneInfo("Europe/Zurich")
    instants = seconds(*MOMENTS.tz_localize("Europe/Zurich"))
    table = Table.from_numpy(
        Domain([when, ContinuousVariable("n")]), np.c_[instants, np.arange(150) % 7]
    )
    assert clock_of(table) == seconds(*MOMENTS)
    model = pickle.loads(pickle.dumps(KNNLearner(use_columns={"when": TIME})(table)))
    assert {var.timezone for var in model.columns if var.is_time} == {when.timezone}
    assert model.score(model.data_to_model_domain(table)).tolist() == model.score(table).tolist()
    sheet = to_sheet(Ledger.of(None, make_answers(table, [0], ["when", "n"], 1)), table)
    assert str(sheet[0]["when"]) == "2025-03-01 00:30:00+0100"


def test_an_excel_serial_is_no_count_of_seconds():
    with pytest.raises(DataError, match=r"'45718' is not a time.*date format"):
        as_seconds(ContinuousVariable("when"), np.array([45718.0]))


def test_a_column_of_excel_serials_is_named_and_salaries_are_not(tmp_path):
    numbers = np.random.default_rng(0).integers(45_000, 45_700, (60, 2))
    table = read(tmp_path, pd.DataFrame(numbers, columns=["Date", "Pay"]).to_csv(index=False))
    uses = choose_columns(table)
    assert [use.used for use in uses] == [False, True]
    assert "'Date' is left out" in misread_message(uses)


def test_a_totals_row_does_not_stop_the_fit(tmp_path):
    loads = np.random.default_rng(0).integers(100, 900, 150)
    frame = pd.DataFrame({"when": [*MOMENTS, "Total"], "load": [*loads, loads.sum()]})
    table = read(tmp_path, frame.to_csv(index=False))
    assert np.isfinite(UnexpectedValuesLearner()(table).score(table)[:150]).all()
