"""Raw exports, with nothing set."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.columns.roles.choice import choose_columns
from orangecontrib.anomaly.columns.roles.whole_table import with_table_roles
from orangecontrib.anomaly.learners import AutoDetectorLearner, UnexpectedValuesLearner
from orangecontrib.anomaly.model.reasons import sentence
from tests import exports
from tests.tables import read, to_table, top

both = pytest.mark.parametrize("kind", [AutoDetectorLearner, UnexpectedValuesLearner])


@pytest.fixture
def opened(tmp_path):
    def open_(frame):
        frame = frame(np.random.default_rng(0)) if callable(frame) else frame
        return read(tmp_path, frame.to_csv(index=False))

    return open_


def roles(table):
    return {
        use.name: use.role for use in with_table_roles(table, choose_columns(table)) if use.used
    }


def check_flags(model, table, planted, others):
    flagged = model.score(table) > model.threshold
    assert flagged[-planted:].all()
    assert flagged[:-planted].sum() <= others


def test_codes_and_money_are_known_by_their_values(opened):
    found = roles(opened(exports.charges))
    assert found == {"a": "category", "b": "category", "c": "category", "d": "money"}


def test_counts_years_and_list_prices_stay_numbers(opened):
    rng = np.random.default_rng(0)
    count, year, product = (
        rng.integers(100, 160, 2000),
        rng.integers(1990, 2020, 2000),
        rng.integers(30, size=2000),
    )
    frame = pd.DataFrame({"a": count, "b": year, "c": 50 * rng.integers(2, 20, 30)[product] - 1})
    frame = frame.assign(d=count * rng.normal(3, 0.1, 2000), e=[f"item {n}" for n in product])
    assert [name for name, role in roles(opened(frame)).items() if role != "amount"] == ["e"]


def test_a_column_to_compare_within_is_a_group(opened):
    table = opened(exports.charges(np.random.default_rng(0)).assign(a=lambda rows: rows.a * 100))
    (reasons,) = UnexpectedValuesLearner(["d"], ["a"])(table).explain(table[-1:])
    assert reasons[0].peers.group == f"a = {table.get_column('a')[-1]:.0f}"


def test_an_identifier_is_never_taken_for_spoilt_numbers(opened):
    frame = exports.charges(np.random.default_rng(0))
    frame["e"] = [f"{n}J10" if n % 9 == 0 else f"{n:06}" for n in range(len(frame))]
    assert not AutoDetectorLearner().train(opened(frame)).cautions


@both
def test_a_large_excess_comes_before_a_tiny_payment(opened, kind):
    table = opened(exports.charges)
    model = pickle.loads(pickle.dumps(kind()(table)))
    scores, rows = model.score(table), table[-4:]
    assert top(scores, 4) == list(range(1496, 1500))
    assert min(model.surprise(table)[:3]) > np.quantile(model.surprise(table), 0.98)
    reasons = [found[0] for found in model.explain(rows)]
    assert {(reason.column, reason.word) for reason in reasons} == {("d", "High")}
    np.testing.assert_allclose(model.money_at_stake(rows), [r.value - r.expected for r in reasons])
    np.testing.assert_allclose(
        model.money_at_stake(rows), rows.get_column("d") * 29 / 30, rtol=0.05
    )


@pytest.mark.parametrize("name", ["AutoDetector", "UnexpectedValues", "RobustOCSVM", "EtaOCSVM"])
def test_copies_do_not_hide_each_other(opened, name):
    table = opened(exports.identical)
    check_flags(getattr(learners, f"{name}Learner")()(table), table, 35, 10)


@both
def test_signed_amounts_are_compared_by_size(opened, kind):
    table = opened(exports.ledger)
    model = kind()(table)
    check_flags(model, table, 5, 10)
    (reasons,) = model.explain(table[-1:])
    assert reasons[0].word == "Large" and reasons[0].expected == pytest.approx(-2.5, rel=0.1)


@both
def test_credit_notes_do_not_fill_the_list(opened, kind):
    frame = exports.charges(np.random.default_rng(0))
    frame.loc[100:129, "d"] *= -1
    table = opened(frame)
    model = kind()(table)
    assert (model.score(table)[100:130] > model.threshold).sum() <= 4


@both
def test_a_wrong_sign_is_a_finding(opened, kind):
    table = opened(exports.wrong_signs)
    model = kind()(table)
    check_flags(model, table, 6, 15)
    for reasons in model.explain(table[-6:]):
        assert sentence(reasons).startswith(("Wrong sign of amount", "Unexpected type"))


def test_a_wrong_date_is_flagged_and_named(opened):
    table = opened(exports.wrong_dates)
    model = pickle.loads(pickle.dumps(UnexpectedValuesLearner()(table)))
    check_flags(model, table, 6, 8)
    reasons = [found[0] for found in model.explain(table[-6:])]
    assert [(r.column, r.word) for r in reasons] == [
        ("paid", w) for w in ["Early", "Early", "Late", "Late", "Early", "Early"]
    ]
    assert all(not r.range[0] <= r.value <= r.range[1] for r in reasons)


def test_a_lone_date_with_a_mistyped_year_is_flagged_and_next_years_file_is_not(opened):
    frame = exports.wrong_dates(np.random.default_rng(0)).drop(columns="invoiced").drop([494, 495])
    model = UnexpectedValuesLearner()(table := opened(frame))
    check_flags(model, table, 4, 8)
    later = opened(frame[:-4].assign(paid=frame.paid + pd.Timedelta(days=364)))
    assert (model.score(later) > model.threshold).sum() <= 10


@pytest.mark.parametrize(
    ("frame", "planted"), [(exports.local_hours, 5), (exports.monthly_peak, 3)]
)
def test_the_local_hour_and_the_day_of_the_month_are_evidence(opened, frame, planted):
    table = opened(frame)
    model = UnexpectedValuesLearner()(table)
    check_flags(model, table, planted, 10)
    assert top(model.score(table), planted) == list(range(len(table) - planted, len(table)))


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.permutations(list("abcde")), st.booleans())
def test_the_order_of_the_columns_changes_nothing(order, automatic):
    rng = np.random.default_rng(1)
    frame = exports.charges(rng, 300).assign(e=rng.normal(size=300))
    learner = (AutoDetectorLearner if automatic else UnexpectedValuesLearner)()
    one, other = to_table(frame), to_table(frame[order])
    np.testing.assert_array_equal(learner(other).score(other), learner(one).score(one))


@pytest.mark.parametrize(
    "spelt",
    [
        lambda codes: [f"{code:,}" for code in codes],
        lambda codes: [f"{code},0" for code in codes],
        lambda codes: ["#REF!", *map(str, codes[1:])],
    ],
    ids=["thousands", "decimal comma", "stray cell"],
)
def test_codes_that_arrive_as_text_are_still_codes(opened, spelt):
    rng = np.random.default_rng(0)
    codes = 5_142_000_000 + rng.choice(rng.integers(10**6, size=200), 300)
    frame = pd.DataFrame({"card": codes, "x": rng.normal(size=300)})
    assert roles(opened(frame.assign(card=spelt(codes)))) == roles(opened(frame))
    assert roles(opened(frame))["card"] == "category"


def test_a_closing_full_stop_is_named(opened):
    frame = pd.DataFrame({"state": ["TX.", *["TX", "N.Y."] * 20], "x": np.sin(np.arange(41))})
    notes = learners.KNNLearner().train(opened(frame)).notes
    assert "In 'state', 'TX.' and 'TX' count as two values" in " ".join(notes)


def test_a_day_is_cited_only_where_it_explains_the_amount(opened):
    def cited(table, row):
        return sentence(UnexpectedValuesLearner()(table).explain(table[[row]])[0])

    assert "day 1 of the month" in cited(opened(exports.monthly_peak), -1)

    # Each vendor is mostly paid on its own day. The last has too few rows to be compared within.
    rng = np.random.default_rng(0)
    vendors = np.r_[np.arange(600) % 6, 6, 6]
    days = np.where(rng.random(602) < 0.8, vendors % 6, rng.integers(6, size=602)) + 1
    amounts = 20 * 2.0 ** (vendors % 6) * rng.lognormal(0, 0.1, 602)
    amounts[-1] = 90_000
    dates = [f"2025-{1 + row // 6 % 12:02}-{day:02}" for row, day in enumerate(days)]
    frame = pd.DataFrame(
        {"vendor": np.array([*"abcdefg"])[vendors], "date": dates, "amount": amounts.round(2)}
    )
    reason = cited(opened(frame), -1)
    assert reason.startswith("High amount") and "for date" not in reason


def test_an_amount_of_two_levels_is_still_money(opened):
    amounts = np.random.default_rng(0).normal(np.repeat([20.0, 100.0], [600, 400]), 3).round(2)
    frame = pd.DataFrame({"Amount": amounts, "branch": list("abcd") * 250})
    assert roles(opened(frame))["Amount"] == "money"
