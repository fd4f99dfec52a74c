"""Odd cells are marked freely, and corrected only beyond doubt."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.cleaning.corrections.suggestions import Suggestions
from orangecontrib.anomaly.cleaning.meaning import loses_meaning
from orangecontrib.anomaly.cleaning.text_fit import text_error_scorer
from orangecontrib.anomaly.learners import UnexpectedValuesLearner
from tests.tables import to_table

NUMBERS = [str(n) for n in range(1, 100)]
ISSNS = [f"{1000 + 37 * n}-{9000 - 41 * n}" for n in range(99)]
KINDS = ["aquired", "privatized", "new"] * 40
TOWNS = ["Hamburg", "Salzburg", "Bern"] * 40
GENDERS = ["male", "female"] * 100


def errors(frame):
    table, names = to_table(frame, metas=list(frame)), list(frame)
    scorer = text_error_scorer([table], [table.domain[n] for n in names], (), names, names, 1.0)
    return table, scorer.cell_errors(table)


def offers(frame):
    """By odd text: its correction."""
    return {r.value: r.correction for some in errors(frame)[1].values() for r in some}


@pytest.mark.parametrize(
    ("column", "wanted"),
    [
        (ISSNS, {"1474-547X": None, "1104-34R": None}),
        (NUMBERS, {"12A": None, "5 kg": None, "7%": None, "none": None, "n/a": ""}),
        (NUMBERS, {"€12": None, "$9": None}),
        (NUMBERS, {f"£{n}": str(n) for n in range(1, 9)}),
        ([f"{n} oz" for n in NUMBERS], {"12 OZ.": "12 oz", "12 oz can": None}),
        (["Grade A", "Grade B"] * 50, {"Grade A+": None, "grade B": "Grade B"}),
        (KINDS, {"acquired": None, "privatizd": "privatized"}),
        (TOWNS, {"Homburg": None, "Salzbrug": "Salzburg", "Bérn": None}),
        (GENDERS, {"Ɵmale": "male", "ann@example.org": None, "-1": None}),
    ],
)
def test_every_odd_text_is_marked_and_few_are_corrected(column, wanted):
    assert offers(pd.DataFrame({"a": [*column, *wanted]})) == wanted


def test_junk_is_found_however_often_it_repeats():
    junk = {"Ɵmale": "male", "ann@example.org": None}
    assert offers(pd.DataFrame({"a": GENDERS + [*junk] * 6})) == junk


def test_a_unit_can_go_if_the_columns_name_has_it():
    frame = pd.DataFrame({"mass (g)": [*NUMBERS, "12 g", "13 kg"]})
    assert offers(frame) == {"12 g": "12", "13 kg": None}


def test_a_real_value_that_is_outvoted_is_only_marked():
    places = {"Canada": "CAN", "Brazil": "BRA", "Norway": "NOR", "Kenya": "KEN"}
    frame = pd.DataFrame([*places.items()] * 30, columns=["country", "code"])
    frame["zone"] = "Zone " + frame.code.str[::-1]
    frame.loc[[1, 5, 9, 2], "country"] = "Canada", "Brxzxl", "-1", "Norwy"
    assert offers(frame) == {"Canada": None, "Brxzxl": "Brazil", "-1": "Brazil", "Norwy": "Norway"}


@given(
    st.text("ab1 ", min_size=1, max_size=6), st.sampled_from(["X", "+", "-", "%", "€", " kg", "α"])
)
def test_dropping_a_suffix_loses_meaning(text, suffix):
    assert loses_meaning(text + suffix, text)
    assert not loses_meaning(text, text + suffix)


def test_a_group_holds_one_kind_of_change_under_a_short_title():
    long = "Department of Agriculture and Fisheries"
    odd = ["hamburg", "BERN", "Salzbrug", "Hambrug", "Homburg", *[long[:-2] + "se"] * 2]
    table, cells = errors(pd.DataFrame({"a": TOWNS + [long] * 40 + odd}))
    groups = Suggestions.of(table, cells).groups
    assert {group.title: (group.rows - 160).tolist() for group in groups} == {
        "Use the usual capitals": [0, 1],
        "Mend typos": [2, 3],
        "Homburg (no suggestion)": [4],
        "…Fisherise → …Fisheries": [5, 6],
    }


@pytest.mark.parametrize(("name", "correction"), [("length", 50.3), ("amount paid $", None)])
def test_an_unlikely_number_is_corrected_only_where_it_is_impossible(name, correction):
    rng = np.random.default_rng(0)
    sizes = np.resize([5, 50, 400], 150) if correction is None else np.full(150, 50)
    frame = pd.DataFrame(
        {"kind": sizes.astype(str), name: (sizes * rng.normal(1, 0.03, 150)).round(1)}
    )
    frame["kind"] = "kind " + frame.kind
    frame.loc[[1, 4], name] = 503, 0
    table = to_table(frame)
    slipped, zero = (some[0] for some in UnexpectedValuesLearner()(table).explain(table[[1, 4]]))
    assert (slipped.expected, slipped.correction, zero.correction) == (50.3, correction, None)


def test_january_among_octobers_has_lost_no_zero():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"month": rng.integers(8, 13, 150), "wind": rng.normal(50, 5, 150)})
    frame.loc[0, "month"] = 1
    table = to_table(frame)
    reason = UnexpectedValuesLearner()(table).explain(table[:1])[0][0]
    assert (reason.column, reason.correction) == ("month", None)
