"""An answer marks its own row, whatever happens to the table, and no other."""

import ast

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import Table

from orangecontrib.anomaly.answers.finder import RowFinder
from orangecontrib.anomaly.answers.ledger import Ledger
from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL, make_answers
from orangecontrib.anomaly.answers.sheet import from_sheet, to_sheet
from orangecontrib.anomaly.answers.upkeep import renewed_answers
from orangecontrib.anomaly.columns.digests import digest, spelling
from orangecontrib.anomaly.storage.workflows import upgrade_settings
from tests.tables import to_table

TEACHING = ["Vendor", "Amount"]


def invoices(month=1):
    """Rows 0 to 2 differ only in their number, 3 and 4 only in their amount; 6 repeats 5."""
    numbers = [f"{month}-{n}" for n in (1, 2, 3, 4, 4, 5, 5, 6)]
    amounts = [1.5e6, 1.5e6, 1.5e6, 20.5, 31.25, 7, 7, 1_500_000.01]
    return pd.DataFrame({"Vendor": list("AAABBCCA"), "Amount": amounts, "Number": numbers})


def table_of(frame):
    return to_table(frame, metas=[name for name in frame if name in ("Number", "No.")])


def answer(row, frame=None, **details):
    table = table_of(invoices() if frame is None else frame)
    return ast.literal_eval(repr(make_answers(table, [row], TEACHING, NORMAL, **details)[0]))


def found(said, frame):
    return RowFinder(table_of(frame)).match(said).rows.tolist()


def test_only_true_copies_share_an_answer():
    assert [found(answer(row), invoices()) for row in (0, 3, 5)] == [[0], [3], [5, 6]]
    assert found(answer(0), invoices(month=2)) == []


def test_a_cent_or_a_leading_zero_makes_another_row():
    frame = invoices().assign(Number=["7", "007", *"abcdef"])
    assert found(answer(0, frame), frame) == [0]
    bare = invoices().drop(columns="Number")
    assert found(answer(7, bare), bare[:7]) == []


@given(st.permutations(range(8)), st.sampled_from([0, 3, 7]), st.sampled_from(["Amount", "Number"]))
def test_an_answer_survives_sorting_and_a_new_and_a_renamed_column(order, row, name):
    names = {"Amount": "Sum", "Number": "No."}
    frame = invoices().rename(columns={name: names[name]}).assign(extra=np.arange(8) + 0.5)
    assert found(answer(row), frame.iloc[list(order)]) == [order.index(row)]


def test_without_the_column_that_tells_rows_apart_none_is_marked():
    frame = invoices().drop(columns="Number")
    assert found(answer(3), frame) == [3]
    assert found(answer(5, copies=2), frame) == [5, 6]
    (case,) = Ledger.of(RowFinder(table_of(frame)), [answer(0)]).cases
    assert case.is_unclear and not len(case.rows)


def test_a_renamed_number_still_tells_next_months_row_apart():
    assert found(answer(3), invoices(month=2)[:7].rename(columns={"Number": "No."})) == []


def test_an_answer_holds_only_the_values_that_teach():
    said = answer(0)
    assert said["values"] == {"Amount": 1.5e6} and "1-1" not in repr(said)
    for frame in (invoices(), invoices(month=2)):
        (kept,) = renewed_answers([said], RowFinder(table_of(frame)), ["Vendor"])
        assert kept["values"] == {}
        assert RowFinder(table_of(frame)).values_of(kept) == {"Vendor": "A"}
        assert found(kept, invoices()) == [0]
    (again,) = renewed_answers([kept], RowFinder(table_of(invoices())), TEACHING)
    assert again["values"] == said["values"]


def test_an_earlier_workflows_answers_lose_their_other_values_and_keep_their_rows():
    old = {"row": {"Vendor": "A", "Amount": 1.5e6}, "about": {"Number": "1-2"}, "answer": "normal"}
    settings = {"answers": [old], "use_columns": {"Amount": False}}
    upgrade_settings(settings)
    (said,) = settings["answers"]
    assert said["values"] == {} and "1-2" not in repr(said)
    assert RowFinder(table_of(invoices())).values_of(said) == {"Vendor": "A"}
    assert found(said, invoices()) == [1]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("text", ["{=A1}", "a\x01b", "=B2", "007", "two\nlines", "_x0041_"])
def test_any_text_keeps_its_answer_through_a_file(text, suffix, tmp_path):
    table = table_of(invoices().assign(Vendor=[text, *"AABBCCA"], Number=[text, *"abcdefg"]))
    said = make_answers(table, [0], TEACHING, ANOMALY, note=f"{text} was odd")
    path = str(tmp_path / f"answers.{suffix}")
    to_sheet(Ledger.of(RowFinder(table), said), table, [table.domain["Number"]]).save(path)
    (again,) = from_sheet(Table(path), TEACHING, table.domain)
    assert RowFinder(table).match(again).rows.tolist() == [0]
    assert again["note"].endswith("was odd")


def test_digests_are_the_same_in_every_release():
    cells = [
        spelling(value) for value in (7.0, 0.1 + 0.2, 1 / 3, 4111111111111111.0, " a  b", None)
    ]
    assert cells == ["7", "0.3", "0.333333", "4111111111111111", "a b", ""]
    assert digest("salt", "7") == "b7bfd509ae71d0b4"
