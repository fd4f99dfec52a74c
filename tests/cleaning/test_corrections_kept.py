"""Corrections keep every digit, outlast Excel, and show no cell in a workflow."""

import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, TimeVariable

from orangecontrib.anomaly.cleaning.corrections.addresses import CellFinder
from orangecontrib.anomaly.cleaning.corrections.decisions import ACCEPT, EDIT, decide, for_group
from orangecontrib.anomaly.cleaning.corrections.suggestions import Group, Suggestions
from orangecontrib.anomaly.cleaning.corrections.tables import (
    changes_table,
    corrected_table,
    corrections,
)
from orangecontrib.anomaly.cleaning.corrections.values import typed_value
from orangecontrib.anomaly.cleaning.corrections.wording import cautions, decision_lines
from orangecontrib.anomaly.cleaning.odd_cells import cells_table
from orangecontrib.anomaly.columns.formatting.all_digits import with_all_digits
from orangecontrib.anomaly.columns.formatting.cell_text import cell_text
from orangecontrib.anomaly.model.reasons import Basis, Reason
from tests.cleaning.test_corrections import (
    SALT,
    accepted,
    cans,
    edited,
    odd,
    settled,
    table_of,
    texts,
)
from tests.tables import to_table


@pytest.mark.parametrize("extension", ["csv", "tab", "xlsx"])
@pytest.mark.parametrize("decimals", [None, 1, 7])
def test_every_digit_comes_through_save_data(tmp_path, extension, decimals):
    domain = Domain([ContinuousVariable(name, decimals) for name in ("amount", "other")])
    table = Table.from_numpy(domain, [[1.0, 1234567.89], [1234567.89, 0.1234567], [3, 1 / 3]])
    resolution = settled(table, [edited(table, 0, "amount", 23456.78)])
    corrected = corrected_table(table, corrections(resolution), True)
    assert corrected.domain == domain and str(corrected[0]["amount"]) == "23456.78"
    corrected.save(path := str(tmp_path / f"corrected.{extension}"))
    assert Table(path).X.tolist() == [[23456.78, 1234567.89], *table.X[1:].tolist()]
    assert changes_table(resolution, corrections(resolution)).metas[0, 2] == "23456.78"


def test_exact_formats_leave_the_input_alone_and_pickle_without_the_add_on():
    table = to_table(pd.DataFrame({"a": [1234567.89]}))
    assert b"orangecontrib" not in pickle.dumps(with_all_digits(table))
    assert type(table.domain["a"].format_str) is str


def test_cells_keep_every_digit():
    cells = cells_table({0: [Reason("a", 1234567.89, 23456.78, variable=ContinuousVariable("a"))]})
    assert cells.metas[0, 1:3].tolist() == ["1234567.89", "23456.78"]


def test_a_cells_text_is_exact():
    for variable in (ContinuousVariable("a"), ContinuousVariable("a", 2)):
        for number in (1234567.89, 1234571.12, 0.1 + 0.2, 1e-12, 1e300, 4111111111111111.0):
            assert float(cell_text(variable, number)) == number
    assert cell_text(ContinuousVariable("a", 2), 12.5) == "12.50"
    for text in ("9999-12-31", "1900-01-01", "2025-03-01 10:00:00+0900"):
        variable = TimeVariable("t")
        assert cell_text(variable, variable.parse(text)) == text


def us_date(moment):
    return f"{moment.month}/{moment.day}/{moment.year}"


FORMS = {
    "time": None,
    "iso": "{:%Y-%m-%d}".format,
    "day first": "{:%d/%m/%Y}".format,
    "month first": us_date,
    "with a clock": "{:%d.%m.%Y %H:%M}".format,
}


def ledger(moments, form, amount="{:.2f}".format):
    """Only the date tells its rows apart."""
    table = to_table(pd.DataFrame({"amount": amount(12.5), "n": np.ones(len(moments))}))
    if form is None:
        day = TimeVariable("day", have_date=True, have_time=True)
        return table.add_column(day, np.array([m.timestamp() for m in moments]), to_metas=True)
    return table.add_column(StringVariable("day"), np.array(list(map(form, moments)), object))


# In twelve days, nothing tells the day from the month.
@pytest.mark.parametrize(("days", "size"), [(12, 1), (40, 1), (40, 20)])
@pytest.mark.parametrize("then", ["time", "day first", "month first"])
def test_corrections_outlast_rewritten_dates_and_numbers(then, days, size):
    moments, rows = pd.date_range("2025-03-01", periods=days), np.arange(size) + 1
    group = Group("n", "", rows, np.full(size, None))
    decisions = [decide(CellFinder(ledger(moments, FORMS[then])), group, EDIT, SALT, 7.0)]
    for form, amount in zip(FORMS.values(), (float, str, float, str, "12,5".format), strict=True):
        resolution = settled(ledger(moments, form, amount), decisions)
        assert corrections(resolution)["n"].index.tolist() == rows.tolist()
        assert not cautions(resolution)


@pytest.mark.parametrize("days", [12, 40])
@pytest.mark.parametrize("then", ["time", "day first"])
def test_a_corrected_date_is_written_as_its_column_now_is(then, days):
    moments, new = pd.date_range("2025-03-01", periods=days), pd.Timestamp("2025-06-05")
    typed = (FORMS[then] or pd.Timestamp.timestamp)(new)
    decisions = [edited(ledger(moments, FORMS[then]), 1, "day", typed)]
    for form in FORMS.values():
        changes = corrections(settled(ledger(moments, form), decisions))
        assert changes["day"]["new"].to_dict() == {1: form(new) if form else new.timestamp()}


@pytest.mark.parametrize("then", ["time", "day first"])
def test_a_rule_knows_a_date_in_another_form(then):
    table = ledger(pd.date_range("2025-03-20", periods=3), FORMS[then])
    group = Group("day", "", np.array([2]), np.array([None]), is_written=True)
    rule = for_group(decide(CellFinder(table), group, EDIT, SALT, ""), group, True)
    later = ledger(pd.date_range("2025-03-21", periods=3), us_date, lambda _: 99.0)
    assert corrections(settled(later, [rule]))["day"]["new"].to_dict() == {1: ""}


def test_a_correction_outlasts_the_loss_of_seconds():
    moments = pd.date_range("2025-03-20 09:00:27", periods=5, freq="61s")
    decisions = [edited(ledger(moments, None), 2, "amount", "13")]
    resolution = settled(ledger(moments, FORMS["with a clock"], float), decisions)
    assert corrections(resolution)["amount"]["new"].to_dict() == {2: 13.0}


def test_a_row_is_never_taken_for_its_twin_with_day_and_month_swapped():
    moments = pd.to_datetime(["2025-03-01", "2025-01-03"])
    written = ledger(moments, us_date)
    assert list(corrections(settled(written, [edited(written, 0, "n", 7.0)]))["n"].index) == [0]
    decisions = [edited(ledger(moments, None), 0, "n", 7.0)]
    assert not corrections(resolution := settled(written, decisions))
    assert "several rows fit" in cautions(resolution)[0]
    assert not corrections(settled(ledger(moments[1:], FORMS["iso"]), decisions))


@pytest.mark.parametrize("size", [12, 300])
def test_a_decision_that_misses_cells_is_a_warning(size):
    decisions = accepted(cans(size))
    for frame, missed in ((cans(9, 500), size // 3), (cans(size)[1:], 1)):
        (warning,) = cautions(settled(table_of(frame), decisions))
        assert warning.startswith(f"Not applied to {missed} cell")
    assert not cautions(settled(table_of(cans(9, 500)), accepted(cans(size), is_rule=True)))


@pytest.mark.parametrize("text", ["NA", "nan", "?", ".", "~"])
@pytest.mark.parametrize("metas", [(), ("country",)])
def test_a_typed_text_is_never_a_blank(text, metas):
    table = to_table(pd.DataFrame({"no": [1.0, 2.0], "country": ["Nambia", "49"]}), metas=metas)
    decision = edited(table, 0, "country", typed_value(table.domain["country"], text))
    assert texts(settled(table, [decision]), "country") == [text, "49"]


def test_a_rule_holds_no_text_and_needs_no_row_with_the_right_one():
    fixes = {"Salzbrug": "Salzburg", "Ward 1 Okafor.": "Ward 1 Okafor"}
    frame = pd.DataFrame({"no": [1.0, 2.0], "a": list(fixes)})
    cells = odd(frame[:1], "a", fixes.get, Basis.SPELLING)
    table = to_table(frame)
    groups = Suggestions.of(table, odd(frame, "a", fixes.get) | cells).groups
    rules = [for_group(decide(CellFinder(table), g, ACCEPT, SALT), g, True) for g in groups]
    assert not [word for word in ("Salz", "Okafor", "Ward") if word in repr(rules)]
    later = settled(to_table(frame.assign(no=[3.0, 4.0], a=["Salzbrug", "Ward 9 Okafor."])), rules)
    assert texts(later, "a") == ["Salzburg", "Ward 9 Okafor"]
    assert decision_lines(later)[0][3] == "Salzbrug → Salzburg"
