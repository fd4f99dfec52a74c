"""Groups of rows or of values that would hide the anomalies, or pass for them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.estimators.heaps import near_copy_groups, surplus_rows
from tests.faults import machine
from tests.tables import CHECKED, to_table

WHOLE_ROWS = "AutoDetector", "RobustOCSVM", "EtaOCSVM"


def trained(name, frame, **arguments):
    return getattr(learners, f"{name}Learner")(**arguments).train(to_table(frame))


def check_flags(fit, planted, others=5):
    flagged = fit.scores > fit.model.threshold
    assert flagged[-planted:].all()
    assert flagged[:-planted].sum() <= others


def with_burst(centre, scatter):
    rng = np.random.default_rng(0)
    values = np.r_[rng.normal(size=(600, 4)), rng.normal(centre, scatter, (25, 4))]
    return pd.DataFrame(values.round(3), columns=list("abcd"))


@pytest.mark.parametrize("name", [*WHOLE_ROWS, "UnexpectedValues"])
def test_near_copies_do_not_hide_each_other(name):
    check_flags(trained(name, with_burst([8, 0, 0, 0], 0.03)), 25)


@pytest.mark.parametrize("name", WHOLE_ROWS)
@pytest.mark.parametrize(("centre", "scatter"), [([4, 4, -4, 4], 0.1), ([10, 0, 0, 0], 0.4)])
def test_nor_do_those_that_are_far_in_many_columns_or_scatter_more(name, centre, scatter):
    check_flags(trained(name, with_burst(centre, scatter)), 25)


@given(st.integers(0, 1000), st.integers(1, 8), st.sampled_from(["normal", "uniform"]))
def test_a_table_without_groups_has_no_heap(seed, columns, law):
    X = getattr(np.random.default_rng(seed), law)(size=(300, columns))
    assert not surplus_rows(near_copy_groups(X / X.std(axis=0))).any()


def test_a_table_of_many_tight_groups_has_no_heap():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 20)).repeat(10, axis=0) + rng.normal(0, 0.01, (300, 20))
    assert not surplus_rows(near_copy_groups(X)).any()


def test_numbered_states_score_as_words_do():
    rng = np.random.default_rng(0)
    frame = machine(rng, 500).assign(state=rng.choice([0, 80, 100], 500, p=[0.04, 0.07, 0.89]))
    frame.loc[496:, "heat"] = 100, 102, 20, 18
    fit = trained("AutoDetector", frame)
    check_flags(fit, 4)
    in_words = frame.assign(state=frame.state.map({0: "off", 80: "idle", 100: "on"}))
    np.testing.assert_allclose(fit.scores, trained("AutoDetector", in_words).scores)


def test_a_rating_and_a_rare_slip_stay_numbers():
    rng = np.random.default_rng(0)
    frame = machine(rng, 500).assign(stars=rng.binomial(4, 0.5, 500), fee=[9.5] * 498 + [95] * 2)
    assert {use.role for use in trained("RobustOCSVM", frame).training.uses} == {"amount"}


@pytest.fixture
def unmeasured():
    frame = machine(np.random.default_rng(0), 500)
    frame.loc[:59, "heat"], frame.loc[496:, "heat"] = 0, [90, 92, 94, 96]
    return frame


def takes_zeros_as_blank(fit):
    return "0 in 'heat'" in " ".join(fit.notes)


def test_zeros_for_unknown_score_as_blanks_and_are_named(unmeasured):
    fit = trained("AutoDetector", unmeasured)
    check_flags(fit, 4)
    assert takes_zeros_as_blank(fit)
    blank = trained("AutoDetector", unmeasured.replace(0, np.nan))
    np.testing.assert_allclose(fit.scores, blank.scores)


def test_zeros_stay_if_the_user_or_the_other_columns_say_so(unmeasured):
    assert not takes_zeros_as_blank(trained("EtaOCSVM", unmeasured, use_columns={"heat": "amount"}))
    switched_off = unmeasured.assign(mode=np.where(unmeasured.heat == 0, "off", "on"))
    assert not takes_zeros_as_blank(trained("EtaOCSVM", switched_off))


@pytest.mark.parametrize("name", ["EtaOCSVM", "ConvexPU"])
def test_zeros_that_no_known_normal_row_has_are_anomalies(unmeasured, name):
    frame = unmeasured.assign(checked=np.where(unmeasured.index.isin(range(100, 250)), "ok", None))
    fit = trained(name, frame, known_normal=CHECKED)
    assert (fit.scores[:60] > fit.model.threshold).all()
