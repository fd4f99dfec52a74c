import ast

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable

from orangecontrib.anomaly.cleaning.corrections.addresses import CellFinder
from orangecontrib.anomaly.cleaning.corrections.decisions import (
    ACCEPT,
    EDIT,
    KEEP,
    decide,
    for_group,
)
from orangecontrib.anomaly.cleaning.corrections.patterns import pattern_of, rewritten
from orangecontrib.anomaly.cleaning.corrections.resolution import DecisionResolver
from orangecontrib.anomaly.cleaning.corrections.suggestions import Suggestions
from orangecontrib.anomaly.cleaning.corrections.tables import (
    changes_table,
    corrected_table,
    corrections,
)
from orangecontrib.anomaly.cleaning.corrections.values import typed_value
from orangecontrib.anomaly.cleaning.corrections.wording import cautions, decision_lines
from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.model.reasons import Basis, Reason
from tests.tables import to_table

SALT = "0123456789abcdef"
# A few cells are stored as answers are, and many in a packed form.
few_and_many = pytest.mark.parametrize("size", [12, 300])


def cans(size, first=0):
    """Every third row has a full stop too many."""
    at = np.arange(first, first + size)
    return pd.DataFrame(
        {
            "invoice": at + 7_000_000.0,
            "buyer": [f"Buyer-{n % 17}" for n in at],
            "price": np.random.default_rng(first).uniform(10, 99, size),
            "volume": [f"{12 + n % 5}.0 oz" + "." * int(n % 3 == 0) for n in at],
            "town": np.where(at % 2, "Bend", "Gary"),
        }
    )


def table_of(frame):
    return to_table(frame, metas=[name for name in ("buyer", "size") if name in frame])


def odd(frame, column, fix, basis=Basis.FORMAT):
    """`fix` gives the suggestion, or the value itself if the cell is not odd."""
    values = enumerate(frame[column])
    found = {r: Reason(column, v, fix(v), basis=basis, correction=fix(v)) for r, v in values}
    return {r: [reason] for r, reason in found.items() if reason.expected != reason.value}


def settled(table, decisions, cells=None):
    stored = ast.literal_eval(repr(decisions))
    return DecisionResolver(CellFinder(table), Suggestions.of(table, cells or {})).resolve(stored)


def texts(resolution, column):
    table = corrected_table(resolution.suggestions.table, corrections(resolution), True)
    return [table.domain[column].str_val(value) for value in table.get_column(column)]


def accepted(frame, is_rule=False):
    table = table_of(frame)
    (group,) = Suggestions.of(table, odd(frame, "volume", lambda v: v.rstrip("."))).groups
    return [for_group(decide(CellFinder(table), group, ACCEPT, SALT), group, is_rule)]


def edited(table, row, column, value):
    cell = Suggestions.of(table, {}).single(row, column)
    return decide(CellFinder(table), cell, EDIT, SALT, value)


def test_cells_that_differ_in_the_same_way_are_a_group():
    fixes = {"12 oz.": "12 oz", "16 oz.": "16 oz", "0.5%": "0.5", "N/A": "", "x": None}
    typos = {"Bxnd": "Bend", "Gxry": "Gary"}
    frame = pd.DataFrame({"a": [*fixes, "N/A", "8 oz.", *typos]})
    fixes["8 oz."] = "8 oz"
    cells = odd(frame, "a", lambda v: fixes.get(v, v))
    cells |= odd(frame, "a", lambda v: typos.get(v, v), Basis.SPELLING)
    groups = Suggestions.of(to_table(frame), cells).groups
    assert {group.title: group.rows.tolist() for group in groups} == {
        "oz. → oz": [0, 1, 6],
        "N/A → blank": [3, 5],
        "Mend typos": [7, 8],
        "Remove “%”": [2],
        "x (no suggestion)": [4],
    }
    assert [group.title for group in groups if not group.has_suggestions] == ["x (no suggestion)"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(*[st.text("12.,a% ", max_size=6)] * 2)
def test_a_pattern_gives_back_the_correction_that_it_came_from(old, new):
    pattern = pattern_of(old, new)
    assert pattern is None or rewritten(pattern, old) == new


VARIANTS = {
    "sorted": lambda frame: frame.sort_values("price"),
    "added": lambda frame: frame.assign(extra=np.arange(len(frame))),
    "dropped": lambda frame: frame.drop(columns="buyer"),
    "renamed": lambda frame: frame.rename(columns={"price": "cost", "volume": "size"}),
    "rounded by a file": lambda frame: frame.assign(price=[float(f"{p:g}") for p in frame.price]),
    "numbers as text": lambda frame: frame.assign(invoice=frame.invoice.astype(int).astype(str)),
}


@few_and_many
@pytest.mark.parametrize("variant", VARIANTS)
def test_decisions_find_their_cells_again(size, variant):
    frame = cans(size)
    # The later rows were never decided on.
    decisions = accepted(frame)
    later = pd.concat([frame, cans(6, size)], ignore_index=True)
    wanted = later.volume.where(later.index >= size, later.volume.str.rstrip("."))
    later = VARIANTS[variant](later)
    resolution = settled(table_of(later), decisions)
    assert texts(resolution, "size" if "size" in later else "volume") == list(wanted[later.index])
    assert not cautions(resolution)


@few_and_many
def test_a_cell_that_has_changed_is_shown_and_not_applied(size):
    frame = cans(size)
    decisions = accepted(frame)
    frame.loc[3, "volume"] = "99.0 oz."
    resolution = settled(table_of(frame), decisions)
    assert [text for text in texts(resolution, "volume") if text.endswith(".")] == ["99.0 oz."]
    assert list(resolution.changed) == [(3, "volume")]
    assert "1 cell whose value has changed" in cautions(resolution)[0]
    assert "1 cell changed since" in decision_lines(resolution)[0][-1]


@few_and_many
def test_look_alikes_are_left_alone_and_no_other_column_is_stored(size):
    frame = cans(size)
    decisions = accepted(frame)
    assert not corrections(settled(table_of(frame.assign(invoice=frame.invoice + 1e6)), decisions))
    assert not [word for word in ("Buyer-", "Gary", "7000003") if word in repr(decisions)]
    assert "lacks" in cautions(settled(table_of(frame.drop(columns="volume")), decisions))[0]


def test_where_two_rows_fit_neither_is_changed():
    frame = pd.DataFrame({"no": [1.0, 2.0], "town": "Gary", "state": "IN", "n": 5.0})
    decisions = [edited(to_table(frame), 0, "n", 6.0)]
    resolution = settled(to_table(frame.drop(columns="no")), decisions)
    assert not corrections(resolution)
    assert "several rows fit" in cautions(resolution)[0]


def test_a_large_group_is_stored_compactly():
    assert len(repr(accepted(cans(9_000)))) < 20 * 3_000


def test_a_rule_corrects_next_months_file():
    later = cans(30, 500).replace("12.0 oz.", "750 oz.")
    assert not corrections(settled(table_of(later), accepted(cans(30))))
    resolution = settled(table_of(later), accepted(cans(30), is_rule=True))
    assert texts(resolution, "volume") == list(later.volume.str.rstrip("."))
    changes = changes_table(resolution, corrections(resolution))
    assert list(changes.get_column("Row") - 1) == list(later.index[later.volume.str[-1] == "."])
    assert set(changes.get_column("Reason")) == {"Rule: oz. → oz"}


def test_a_rule_from_context_leaves_the_value_where_it_is_not_odd():
    def wrong(*rows):
        reason = Reason("town", "Gary", "Bend", basis=Basis.SOURCES, correction="Bend")
        return {row: [reason] for row in rows}

    table = table_of(cans(10))
    (group,) = Suggestions.of(table, wrong(0, 2)).groups
    rule = for_group(decide(CellFinder(table), group, ACCEPT, SALT), group, True)
    assert list(corrections(settled(table_of(cans(10, 50)), [rule], wrong(4)))["town"].index) == [4]


def test_a_kept_cell_is_spared_by_a_rule():
    frame = cans(9)
    table = table_of(frame)
    keep = decide(CellFinder(table), Suggestions.of(table, {}).single(3, "volume"), KEEP, SALT)
    resolution = settled(table, [keep, *accepted(cans(9, 90), is_rule=True)])
    assert list(corrections(resolution)["volume"].index) == [0, 6]


@pytest.mark.parametrize(("other", "is_numeric"), [("0.07", True), ("007", False), ("x", False)])
def test_a_column_that_is_all_numbers_comes_out_numeric(other, is_numeric):
    table = to_table(pd.DataFrame({"no": [1.0, 2, 3], "abv": ["0.09%", other, None]}))
    changes = corrections(settled(table, [edited(table, 0, "abv", "0.09")]))
    assert corrected_table(table, changes, False).domain["abv"].values == (other, "0.09")
    corrected = corrected_table(table, changes, True)
    assert corrected.domain["abv"].is_continuous == is_numeric
    assert [str(row["abv"]) for row in corrected] == ["0.09", other, "?"]
    assert list(corrected.ids) == list(table.ids)
    assert str(table[0]["abv"]) == "0.09%"


def test_a_class_and_a_date_can_be_corrected():
    day = TimeVariable("day", have_date=True)
    table = Table("iris")[:3].add_column(day, np.arange(3) * 86_400.0, to_metas=True)
    decisions = [edited(table, 1, "iris", "Iris-virginica"), edited(table, 2, "day", 0.0)]
    resolution = settled(table, decisions)
    corrected = corrected_table(table, corrections(resolution), True)
    assert (corrected.Y.tolist(), str(corrected[2]["day"])) == ([0, 2, 0], "1970-01-01")
    assert changes_table(resolution, corrections(resolution)).metas[:, :3].tolist() == [
        ["iris", "Iris-setosa", "Iris-virginica"],
        ["day", "1970-01-03", "1970-01-01"],
    ]


def test_a_sparse_table_stays_sparse():
    domain = Domain([ContinuousVariable(name) for name in "abc"])
    table = Table.from_numpy(domain, sp.csr_matrix(np.eye(3)))
    changes = corrections(settled(table, [edited(table, 0, "b", 5.0)]))
    assert corrected_table(table, changes, True).X.toarray()[0].tolist() == [1, 5, 0]


def test_changes_hold_no_formula(tmp_path):
    table = to_table(pd.DataFrame({"no": [1.0, 2.0], "=a": ["=1+1", "b"]}))
    resolution = settled(table, [edited(table, 0, "=a", "=A1")])
    changes_table(resolution, corrections(resolution)).save(str(tmp_path / "a.xlsx"))
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert {"=a", "=1+1", "=A1"} <= {str(cell.value).strip() for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_typed_values_must_suit_the_column():
    number, day = ContinuousVariable("n"), TimeVariable("day", have_date=True)
    typed = [typed_value(number, text) for text in ("1,234.5", "2,5", "1.250", " ")]
    assert typed == [1234.5, 2.5, 1.25, ""]
    assert typed_value(day, "1970-01-02") == 86_400
    for variable, text in [(number, "abc"), (number, "1,250"), (number, "1e999"), (day, "3/4/24")]:
        with pytest.raises(DataError, match="Type"):
            typed_value(variable, text)
