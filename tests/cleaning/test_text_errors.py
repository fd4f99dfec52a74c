"""Cells that are misspelt, in another form, or contradicted by other rows."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.cleaning.estimators import typos
from orangecontrib.anomaly.cleaning.forms import fit_form, mended
from orangecontrib.anomaly.cleaning.scorer import TextErrors
from orangecontrib.anomaly.cleaning.text_fit import text_error_scorer
from orangecontrib.anomaly.learners import UnexpectedValuesLearner
from tests.tables import to_table

TOWNS = {
    "Zürich": "8001",
    "Salzburg": "5020",
    "Hamburg": "2009",
    "Homburg": "6642",
    "New York": "1000",
}


def customers(rows=300):
    rng = np.random.default_rng(0)
    towns = rng.choice(list(TOWNS), rows, p=[0.3, 0.2, 0.3, 0.02, 0.18])
    return pd.DataFrame(
        {
            "town": towns.astype(object),
            "postcode": [f"P-{TOWNS[town]}" for town in towns],
            "age": rng.integers(20, 70, rows),
        }
    )


def text_errors(frame):
    """By row and column: the suggestion."""
    table = to_table(frame, metas=frame.select_dtypes(exclude="number").columns)
    names = list(frame)
    scorer = text_error_scorer(
        [table], [table.domain[name] for name in names], (), names, names, 1.0
    )
    found = TextErrors(scorer, table)
    return {(row, r.column): r.expected for row in range(len(frame)) for r in found.reasons(row)}


def with_cells(frame, column, values):
    """In the first rows that hold the value which each stands for."""
    frame, expected = frame.copy(), {}
    for wrong, right in values.items():
        row = frame.index[frame[column] == right][0]
        frame.loc[row, column], expected[row, column] = wrong, right
    return frame, expected


def test_rare_spellings_are_found_and_a_real_similar_name_stays():
    wrong = {"ZÜRICH": "Zürich", "Zurich": "Zürich", "ZÃ¼rich": "Zürich", "NewYork": "New York"}
    wrong |= {"Salzbrug": "Salzburg", "Hambur": "Hamburg"}
    frame, expected = with_cells(customers(), "town", wrong)
    assert text_errors(customers()) == {}
    assert text_errors(frame) == text_errors(frame.drop(columns="postcode")) == expected


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("<50 years", ">50 years"),
        ("-18 degrees", "18 degrees"),
        ("dose 50 mg", "dose 50 mcg"),
        ("size 1.5 inch", "size 15 inch"),
        ("pill 50", "pill .50"),
    ],
)
def test_another_amount_is_no_misspelling(common, rare):
    assert (
        text_errors(pd.DataFrame({"label": [common] * 30 + ["other", "plain"] * 30 + [rare]})) == {}
    )


def test_long_prose_is_not_searched_for_typos():
    prose = "some words " * 900
    assert text_errors(pd.DataFrame({"note": [prose] * 20 + [prose + "x"]})) == {}


def test_a_lone_similar_name_is_told_apart_by_its_row():
    frame = customers().query("town != 'Homburg'").reset_index(drop=True)
    frame.loc[len(frame)] = "Hamberg", "P-7000", 40
    assert text_errors(frame) == {}


def test_a_value_that_breaks_what_another_column_determines():
    frame = customers().assign(area=lambda rows: rows.postcode.str[::-1].str.replace("-P", "x"))
    frame, expected = with_cells(frame, "town", {"Hamburg": "Salzburg"})
    assert text_errors(frame) == expected
    # With nothing to break the tie, either cell may be the wrong one.
    ((row, _),) = expected
    assert text_errors(frame.drop(columns="area")) == {(row, "town"): None, (row, "postcode"): None}


def test_a_second_value_is_no_error_where_many_groups_have_one():
    sellers = np.repeat([f"seller {n}" for n in range(100)], 10).astype(object)
    products = np.repeat(np.resize(np.array(["tea", "rice", "soap", "salt"], object), 100), 10)
    frame = pd.DataFrame({"seller": sellers, "product": products})
    frame.loc[999, "product"] = "tea"
    assert text_errors(frame) == {(999, "product"): "salt"}
    frame.loc[(frame.index < 100) & (frame.index % 10 < 3), "product"] = "flour"
    assert text_errors(frame) == {}


def test_thousands_of_values_are_not_compared_in_pairs(monkeypatch):
    rng = np.random.default_rng(0)
    names = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (3000, 9))]
    frame = pd.DataFrame({"name": np.repeat(np.array(names, object), [5] * 1000 + [1] * 2000)})
    frame, expected = with_cells(frame, "name", {names[0][:-1] + "z": names[0]})
    compared, cdist = [], typos.cdist

    def counted(rare, common, **options):
        compared.append(len(rare))
        return cdist(rare, common, **options)

    monkeypatch.setattr(typos, "cdist", counted)
    assert text_errors(frame) == expected
    assert 0 < sum(compared) <= typos.SAMPLE + 1


@pytest.mark.parametrize("size", [10, 1100])
def test_typos_of_two_letters_are_found_among_few_values_or_many(size, monkeypatch):
    monkeypatch.setattr(typos, "BLOCK_PAIRS", 100_000)
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnop"), (size, 12))
    right = ["".join(word) for word in letters]
    texts = right + [f"z{word[1:-1]}z" for word in right]
    codes = np.repeat(np.arange(2 * size), [4] * size + [1] * size)
    assert typos.find_typos(texts, codes, []).sources.tolist() == [*range(size)] * 2


def test_the_more_reliable_sources_outvote_a_majority():
    rng = np.random.default_rng(0)
    errors = {"a": 0.02, "b": 0.02, "c": 0.05, "d": 0.7, "e": 0.7, "f": 0.7, "g": 0.7}
    rows = [
        (source, f"item {item}", 10 * item + rng.integers(1, 9) * (rng.random() < error))
        for item in range(60)
        for source, error in errors.items()
    ]
    frame = pd.DataFrame(rows, columns=["source", "item", "stock"])
    frame.loc[:6, "stock"] = 0, 0, 0, 5, 5, 5, 5
    wrong = frame.index[frame.stock % 10 > 0]
    frame["stock"] = frame.stock.astype(str) + " units"
    assert text_errors(frame) == {(row, "stock"): f"{10 * (row // 7)} units" for row in wrong}


WEIGHTS = [f"{n} oz" for n in (8, 12, 16)] * 20
PLAIN = [f"{n / 4}" for n in range(1, 60)]
DATES = [f"2025-03-{day:02}" for day in range(1, 29)] * 2
TIMES = [f"{hour}:15 {half}.m." for hour in range(1, 12) for half in "ap"]


@pytest.mark.parametrize(
    ("column", "text", "expected"),
    [
        (WEIGHTS, "12 OZ.", "12 oz"),
        (WEIGHTS, "12 ounce", "12 oz"),
        (WEIGHTS, "12", "12 oz"),
        (WEIGHTS, "12 kg", None),
        (WEIGHTS, "N/A", ""),
        (PLAIN, "3.5 kg", "3.5"),
        (PLAIN, "$3.5", "3.5"),
        (PLAIN, "-3.5 kg", "-3.5"),
        (PLAIN, "3,5", "3.5"),
        (PLAIN, "-3.5", "-3.5"),
        (PLAIN, "3500 g", None),
        (PLAIN, "<3", None),
        (PLAIN, "3-5", None),
        *((PLAIN, text, None) for text in ("3k", "3 million", "3½", "3万", "3 CR", "under 3")),
        *((PLAIN, text, None) for text in ("USD -3", "1,250", "#")),
        (PLAIN, "–3.5 kg", "-3.5"),
        ([f"{n} m" for n in range(30)], "12 metres", "12 m"),
        ([f"{n} m" for n in range(30)], "12 miles", None),
        (WEIGHTS, "12 oz/day", None),
        (WEIGHTS, "12 oz or more", None),
        ([f"{n} mW" for n in range(30)], "12 MW", None),
        ([f"#{n}" for n in range(30)], "# 12", "#12"),
        ([f"{hour}:15" for hour in range(24)], "7:10 p.m.", None),
        (DATES, "before 2025-03-04", None),
        (PLAIN, "unknown", ""),
        ([f"0.{n}" for n in range(10, 40)], "25%", "0.25"),
        ([f"${n},200.50" for n in range(1, 30)], "($12.00)", "($12.00)"),
        (DATES, "25/03/2025", "2025-03-25"),
        (DATES, "4 March 2025", "2025-03-04"),
        (DATES, "03/04/2025", None),
        (TIMES, "7:10 a.m. (Estimated)", "7:10 a.m."),
        (["1st", "2nd", "3rd", "4th"] * 9, "2nd", "2nd"),
        (["mild", "severe"] * 9, "none", "none"),
        ([*map(str, range(70000, 70050)), *(f"INV{n}" for n in range(9))], "70051A", "70051A"),
    ],
)
def test_a_value_in_another_form_than_its_column(column, text, expected):
    assert mended(text, fit_form(Counter([*column, text]), False)) == expected


@given(st.lists(st.text("019.,-%$ ozN/A(#٣", min_size=1, max_size=6), max_size=8))
def test_a_mended_text_needs_no_more_mending(texts):
    form = fit_form(Counter(WEIGHTS * 3 + texts), False)
    for new in filter(None, (mended(text, form) for text in texts)):
        assert mended(new, form) == new


def dirty():
    frame, expected = with_cells(customers(), "town", {"Salzbrug": "Salzburg"})
    units = np.random.default_rng(1).choice(
        ["oz", "oz.", "OZ", "ounce"], len(frame), p=[0.25, 0.4, 0.1, 0.25]
    )
    frame["size"] = [f"{8 + 4 * (row % 3)} {unit}" for row, unit in enumerate(units)]
    expected |= {(row, "size"): f"{8 + 4 * (row % 3)} oz" for row in np.flatnonzero(units != "oz")}
    return frame, expected


def test_every_row_with_a_text_error_is_flagged_even_if_most_have_one():
    frame, expected = dirty()
    table = to_table(frame, metas=["town"])
    model = UnexpectedValuesLearner()(table)
    rows = np.flatnonzero(model.score(table) > model.threshold)
    reasons = zip(rows, model.explain(table[rows]), strict=True)
    found = {(row, reason.column): reason.expected for row, some in reasons for reason in some}
    assert found.items() >= expected.items()
    assert len(found) <= len(expected) + 6

    stored = pickle.dumps(model)
    assert b"Salzb" not in stored
    np.testing.assert_array_equal(pickle.loads(stored).score(table), model.score(table))
    assert pickle.loads(stored).cell_errors(table) == model.cell_errors(table)
    np.testing.assert_array_equal(model.score(table[:9]), model.score(table)[:9])


def test_in_an_audit_spellings_are_listed_and_do_not_crowd_out_the_money():
    frame, expected = dirty()
    frame["amount"] = np.random.default_rng(0).lognormal(4, 1, len(frame)).round(2)
    table = to_table(frame)
    model = UnexpectedValuesLearner()(table)
    assert (model.score(table) > model.threshold).mean() < 0.05
    assert {(row, r.column) for row, some in model.cell_errors(table).items() for r in some} == {
        *expected
    }


def test_a_column_that_is_ignored_or_not_checked_has_no_text_errors():
    table = to_table(dirty()[0])
    for settings in ({"check": ["town"]}, {"use_columns": {"size": False}}):
        found = UnexpectedValuesLearner(**settings)(table).cell_errors(table)
        assert [reason.column for some in found.values() for reason in some] == ["town"]


def test_a_table_whose_only_numbers_have_strays_is_mended_and_not_refused():
    frame = pd.DataFrame(
        {"weight": np.random.default_rng(0).normal(70, 9, 200).round(1).astype(str)}
    )
    frame.loc[[5, 9], "weight"] = "71.5 kg", "N/A"
    table = to_table(frame, metas=["weight"])
    found = UnexpectedValuesLearner().train(table).model.cell_errors(table)
    assert {row: some[0].expected for row, some in found.items()} == {5: "71.5", 9: ""}


def test_columns_beyond_the_limit_are_named(monkeypatch):
    table = to_table(customers())
    assert "not in 'town'" not in str(UnexpectedValuesLearner().train(table).notes)
    monkeypatch.setattr("orangecontrib.anomaly.cleaning.text_fit.MOST_COLUMNS", 1)
    assert "not in 'town'" in " ".join(UnexpectedValuesLearner().train(table).notes)


def test_an_expected_count_is_whole_and_not_negative():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"rooms": rng.poisson(1.2, 400), "area": rng.normal(80, 9, 400).round(1)})
    frame.loc[0, "rooms"] = 30
    table = to_table(frame)
    reason = UnexpectedValuesLearner()(table).explain(table[:1])[0][0]
    assert reason.column == "rooms"
    assert all(number >= 0 and number.is_integer() for number in (reason.expected, *reason.range))
