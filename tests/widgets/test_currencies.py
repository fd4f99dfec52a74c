"""Amounts in different currencies are never added, compared or held to one limit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from Orange.preprocess import Normalize

from orangecontrib.anomaly.learners import (
    AutoDetectorLearner,
    HBOSLearner,
    KNNLearner,
    UnexpectedValuesLearner,
)
from tests.tables import to_table
from tests.widgets.kinds import OWOutlierScore
from tests.widgets.test_kinds import set_aside, workbook_of

USUAL = {"Taxi": 25, "Meal": 70, "Hotel": 160}
IN_EUR, IN_SEK = 0, 4


def claims(rate=11.0, currency="SEK"):
    """Every fifth is in another currency. Two taxi fares are 30 times their like."""
    rng, rows = np.random.default_rng(0), np.arange(300)
    kinds = np.array(list(USUAL))[rows % 3]
    kinds[[IN_EUR, IN_SEK]] = "Taxi"
    amounts = pd.Series(kinds).map(USUAL) * rng.lognormal(0, 0.2, len(rows))
    amounts[[IN_EUR, IN_SEK]] = 750, 800
    is_foreign = rows % 5 == IN_SEK
    amounts = amounts.round(2) * np.where(is_foreign, rate, 1)
    currencies = np.where(is_foreign, currency, "EUR")
    return pd.DataFrame({"Kind": kinds, "Amount": amounts.round(2), "Unit": currencies})


@pytest.fixture(scope="module")
def model():
    return UnexpectedValuesLearner(use_columns={"Amount": "money"})(to_table(claims()))


@pytest.mark.parametrize(
    "learner",
    [
        AutoDetectorLearner(),
        KNNLearner(),
        HBOSLearner(),
        UnexpectedValuesLearner(check=["Amount"], given=["Kind"]),
    ],
    ids=lambda learner: learner.name,
)
def test_what_a_currency_is_worth_changes_no_score(learner):
    tables = to_table(claims(8)), to_table(claims(1024), metas=["Unit"])
    weak, weaker = (learner(table).score(table) for table in tables)
    np.testing.assert_allclose(weak, weaker, rtol=1e-6)
    assert set(np.argsort(-weak)[:2]) == {IN_EUR, IN_SEK}


def test_reasons_and_peers_are_in_the_row_s_currency(model):
    frame = claims()
    saved = pickle.loads(pickle.dumps(model))
    for row, rate in ((IN_EUR, 1), (IN_SEK, 11)):
        ((reason, *_),) = saved.explain(to_table(frame)[[row]])
        assert reason.expected == pytest.approx(25 * rate, rel=0.25)
        peers = frame[(frame.Kind == "Taxi") & (frame.Unit == frame.Unit[row])]
        assert reason.peers.rows == len(peers)
        assert frame.Unit[row] in str(reason)


@pytest.mark.parametrize("trained_on", [claims(), claims(1, "EUR")], ids=["two", "one"])
def test_amounts_in_a_new_currency_are_not_judged_and_that_is_said(trained_on):
    model = AutoDetectorLearner(use_columns={"Amount": "money"})(to_table(trained_on))
    table, other = to_table(claims(160, "JPY")), to_table(claims(3, "JPY"))
    scores = model.score(table)
    np.testing.assert_array_equal(scores, model.score(other))
    assert np.isnan(model.money_at_stake(table[[9]])).all()
    assert not any(r.word for r in model.explain(table[[9]])[0] if r.column == "Amount")
    assert (
        "currency is new, rare or blank in 'Amount' (60)"
        in model.omissions(table, scores).sentence()
    )


def test_a_model_without_the_currencies_says_so():
    table = to_table(claims())
    for learner in (KNNLearner(use_columns={"Unit": False}), KNNLearner(preprocessors=Normalize())):
        assert "cannot tell the currencies" in learner.train(table).omissions.sentence()


def test_a_file_in_one_of_the_currencies_has_no_other_amounts(model):
    table = to_table(claims().query("Unit == 'SEK'"))
    assert "Amount" not in (model.drift(model.profile_of(table), 0, 60) or "")


@pytest.fixture
def driven(drive, model):
    return drive(OWOutlierScore, model.annotate(to_table(claims())), threshold_from="top", top=2)


def test_no_total_spans_two_currencies(driven, qtbot, tmp_path):
    kinds = driven["Kinds"]
    assert np.nansum(kinds.get_column("Total Amount (EUR)")) == 750
    assert np.nansum(kinds.get_column("Total Amount (SEK)")) == 8800
    assert np.nansum(kinds.get_column("Money at stake (SEK)")) == pytest.approx(8525, abs=80)
    assert " EUR and " in driven.summary
    book = workbook_of(driven, qtbot, tmp_path)
    assert "Total Amount (SEK)" in next(book["Kinds"].values)
    for text in (driven.report(), str(list(book["Summary"].values))):
        assert "750.00 EUR and 8,800.00 SEK" in text


def test_the_order_and_the_smallest_amount_keep_to_one_currency(driven):
    driven.set(order_by="money")
    assert driven["Outliers"].get_column("Amount").tolist() == [750, 8800]
    driven.set(smallest_amount=10_000.0)
    assert driven["Outliers"].get_column("Amount")[0] == 8800
    assert 750 not in driven["Outliers"].get_column("Amount")
    assert "smaller than 10,000 EUR" in driven.summary


def test_what_is_set_aside_has_a_limit_in_each_currency(driven, model):
    driven.wait().set_options(threshold_from="value")
    (kind,) = driven.wait().ranked.findings.kinds
    set_aside(driven, kind.name)
    limits = driven.summary.partition("This covers ")[2].partition(";")[0]
    assert limits == "Amount (EUR) up to 1,500, Amount (SEK) up to 17,000"
    assert "SEK" not in str(driven.settings())
    frame = claims()
    frame.loc[IN_EUR, "Amount"] = 2000
    driven.send("Data", model.annotate(to_table(frame)))
    assert driven["Outliers"].get_column("Amount").tolist() == [2000]


def test_added_numbers_keep_every_digit_in_a_file(drive, tmp_path):
    frame = claims(1, "EUR").assign(Amount=lambda f: (f.Amount * 12345.678).round(3))
    table = to_table(frame)
    model = KNNLearner(use_columns={"Amount": "money"})(table)
    driven = drive(OWOutlierScore, model.annotate(table), threshold_from="top", top=2)
    for output, names in (
        ("Data", ["Outlier score", "Money at stake"]),
        ("Kinds", ["Highest score", "Total Amount", "Money at stake"]),
    ):
        driven[output].save(str(tmp_path / "saved.tab"))
        saved = Table(str(tmp_path / "saved.tab"))
        for name in names:
            np.testing.assert_array_equal(
                *(part.get_column(name).astype(float) for part in (saved, driven[output]))
            )
    assert driven["Kinds"].get_column("Total Amount").sum() == pytest.approx(
        frame.Amount[[0, 4]].sum(), abs=1e-6
    )
