import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.estimators import AutoDetector
from orangecontrib.anomaly.estimators.threshold import threshold_at_break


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
