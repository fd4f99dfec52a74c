"""The sentence, the card, the cell and the workbook say the same of a value."""

import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.classification import TreeLearner
from Orange.data import Domain

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.answers.ledger import Ledger
from orangecontrib.anomaly.cleaning.odd_cells import cells_table, odd_cells
from orangecontrib.anomaly.findings.card import card_of
from orangecontrib.anomaly.findings.flagged import Findings
from orangecontrib.anomaly.findings.kinds import kinds_of
from orangecontrib.anomaly.findings.score_sources import by_model
from orangecontrib.anomaly.findings.workbook import save_workbook
from orangecontrib.anomaly.model.reasons import counting, sentence, shown_value
from tests.tables import make, readings, to_table

KINDS = learners.UnexpectedValuesLearner, learners.AutoDetectorLearner, learners.KNNLearner


def orders(seed):
    rng = np.random.default_rng(seed)
    vendor, weight = rng.integers(4, size=200), rng.normal(50, 15, 200)
    region = np.where(rng.random(200) < 0.04, rng.integers(4, size=200), vendor)
    price = 10.0 ** (vendor - 1) * rng.lognormal(0, 0.2, 200) * rng.choice([1] * 30 + [10], 200)
    frame = pd.DataFrame({"price": price, "weight": weight, "fee": weight + rng.standard_t(2, 200)})
    names = np.array(["Acme (UK)", "Bolt; Sons", "C to D", "E"])
    return to_table(frame.round(3).assign(vendor=names[vendor], region=np.array([*"NSEW"])[region]))


def numbers_in(text):
    return tuple(float(part.replace(",", "")) for part in text.split(" to "))


@settings(max_examples=9, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(0, 2))
def test_all_views_agree_and_a_value_lies_outside_its_range(tmp_path_factory, seed, method):
    table = orders(seed)
    model = KINDS[method](contamination=0.08)(table)
    ranking = by_model(table, model)
    findings = Findings(ranking, model.threshold, "", ranking.kinds(model.threshold))
    path = tmp_path_factory.mktemp("agreement") / "findings.xlsx"
    save_workbook(findings, path)
    titles, *lines = openpyxl.load_workbook(path)["Ranked rows"].values
    cells = cells_table(odd_cells(model, table, findings.rows))
    listed = {
        (int(n) - 1, line[0]): line for n, line in zip(cells.X[:, 0], cells.metas, strict=True)
    }
    for row, line in zip(findings.rows.tolist(), lines, strict=True):
        (reasons,) = model.explain(table[[row]])
        shown = card_of(ranking, row, Ledger([], 200), ())
        assert shown.why == line[titles.index("Reason")] == sentence(reasons)
        on_card = {value.column: value.expected for value in shown.values if value.is_odd}
        assert list(on_card) == [reason.column for reason in counting(reasons)]
        first, (_, _, expected, span, text) = reasons[0], listed[row, reasons[0].column]
        assert text == str(first)
        if first.range:
            low, high = first.range
            assert low <= float(expected) <= high and float(expected) == pytest.approx(
                first.expected, 1e-4
            )
            assert not low <= numbers_in(shown_value(first))[0] <= high
            assert numbers_in(span) == first.range and on_card[first.column] in text
            assert {*numbers_in(on_card[first.column])} == {low, high}
        elif first.expected:
            assert expected == first.expected != first.value
            assert on_card[first.column].startswith(expected)
        else:
            assert expected == span == ""


def test_no_value_is_read_back_out_of_a_sentence():
    frame = readings().assign(Vendor=np.resize(["Acme (UK)", "Bolt (US)"], 120))
    model = learners.AutoDetectorLearner()(to_table(frame))
    (reasons,) = model.explain(to_table(frame[:1].assign(Vendor="Zed")))
    assert (reasons[0].value, reasons[0].expected) == ("Zed", "Acme (UK)")
    assert [kind.name for kind in kinds_of({0: reasons})] == ["New Vendor = Zed"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("as_categories", [False, True])
def test_a_saved_model_conceals_names_and_cards_and_still_explains(kind, as_categories):
    rng = np.random.default_rng(0)
    staff = np.arange(900) % 110
    frame = pd.DataFrame({"amount": (10 + staff) * rng.normal(1, 0.02, 900)})
    frame["name"], frame["card"] = [f"Person {n}" for n in staff], 4111000000.0 + 37 * (staff // 2)
    frame.loc[0, "amount"] = 90
    table, roles = to_table(frame, metas=["name"]), {"name": "category", "card": "category"}
    if as_categories:
        plain = to_table(frame)
        table = plain.transform(Domain(plain.domain[::2], metas=[plain.domain["name"]]))
    model = kind(use_columns=roles)(table)
    stored = pickle.dumps(model)
    assert b"erson" not in stored and b"411100" not in stored
    again = pickle.loads(pickle.dumps(pickle.loads(stored)))
    np.testing.assert_array_equal(again.score(table), model.score(table))
    np.testing.assert_array_equal(again(again.data_to_model_domain(table).X), model(table))
    assert again.explain(table)[:3] == model.explain(table)[:3]


def test_a_connected_tree_leaves_its_training_table_behind():
    learner = make(learners.SelfLearningPULearner, classifier=TreeLearner())
    stored = pickle.dumps(learner(to_table(readings())))
    assert b"Orange.data.table" not in stored
    assert pickle.loads(stored)(to_table(readings()))[-6:].all()
