import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.estimators import AutoDetector, EtaOCSVM, RobustOCSVM
from orangecontrib.anomaly.estimators.threshold import (
    conformal_rate,
    conformal_threshold,
    threshold_at_break,
)


@pytest.mark.parametrize("law", ["normal", "uniform", "exponential"])
@pytest.mark.parametrize("rows", [40, 1000])
def test_a_table_without_anomalies_gets_almost_no_flags(law, rows):
    tables = getattr(np.random.default_rng(0), law)(size=(4, rows, 4))
    flags = [AutoDetector("break").fit(X).predict(X) == -1 for X in tables]
    assert np.mean(flags) < 0.015


@pytest.mark.parametrize("count", [1, 5, 50, 75])
def test_it_counts_a_group_that_stands_clear(count):
    rng = np.random.default_rng(0)
    scores = np.r_[rng.chisquare(6, 500), rng.uniform(150, 300, count)]
    assert (scores > threshold_at_break(scores)).sum() == count


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=60), st.sampled_from([0.25, 64.0]))
def test_it_flags_a_minority_whatever_the_scale(values, factor):
    scores = np.array(values, float)
    flags = scores > threshold_at_break(scores)
    assert flags.mean() <= 0.5
    if len(set(values)) == len(values) > 3:
        moved = factor * scores - 8
        np.testing.assert_array_equal(moved > threshold_at_break(moved), flags)


@pytest.mark.parametrize("detector", [AutoDetector, RobustOCSVM, EtaOCSVM])
@pytest.mark.parametrize(("near", "far"), [(5, 5), (20, 2), (3, 20)])
def test_two_tiers_are_both_flagged(detector, near, far):
    X = np.random.default_rng(0).normal(size=(600, 4))
    X[:near, :2] += 7
    X[near : near + far, 2:] -= 60
    flags = detector().fit(X).predict(X) == -1
    assert flags[: near + far].all()
    assert flags[near + far :].sum() <= 3


@pytest.mark.parametrize("rate", [0.001, 0.02, 0.1])
@pytest.mark.parametrize("law", ["normal", "uniform", "exponential", "gumbel"])
def test_normal_scores_are_flagged_at_the_stated_rate_at_most(law, rate):
    scores = getattr(np.random.default_rng(0), law)(size=20_000)
    assert np.mean(scores > threshold_at_break(scores, rate=rate)) <= 1.2 * rate


@pytest.mark.parametrize(("count", "rate", "met"), [(40, 0.02, 1 / 41), (99, 0.05, 0.05)])
def test_the_conformal_cut_meets_its_rate_whatever_the_distribution(count, rate, met):
    draws = np.random.default_rng(0).standard_cauchy((8000, count + 1))
    flags = [last > conformal_threshold(np.array(seen), rate) for *seen, last in draws]
    assert conformal_rate(count, rate) == pytest.approx(met)
    assert np.mean(flags) == pytest.approx(met, rel=0.2)
