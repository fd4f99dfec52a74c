"""Which columns are compared by ratio."""

import numpy as np
import pytest

from orangecontrib.anomaly.columns.encoding.numbers import ratio_floor


@pytest.mark.parametrize("seed", range(5))
def test_two_levels_are_compared_by_ratio_only_if_the_higher_scatters_more(seed):
    rng = np.random.default_rng(seed)
    levels = np.repeat([20.0, 100.0], [600, 400])
    assert ratio_floor(rng.normal(levels, 3)) == 0
    assert ratio_floor(rng.normal(levels, 0.15 * levels)) > 0


@pytest.mark.parametrize("cap", [np.inf, 250])
def test_a_long_tail_is_compared_by_ratio_even_when_capped(cap):
    amounts = np.random.default_rng(0).lognormal(4.5, 1, 1000)
    assert ratio_floor(np.minimum(amounts, cap)) > 0
