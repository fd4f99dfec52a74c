"""The quick ways give what the plain ones do."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import t

from orangecontrib.anomaly.estimators import heaps
from orangecontrib.anomaly.estimators.sampling import canonical_order, evenly_spaced, spread_sample
from orangecontrib.anomaly.estimators.unexpected import linear
from orangecontrib.anomaly.estimators.unexpected.cells import CellModel

seeded = settings(max_examples=40, deadline=None, derandomize=True)


@seeded
@given(st.integers(0, 999), st.integers(1, 400), st.integers(1, 60), st.sampled_from([0, 1, 1e12]))
def test_a_spread_sample_is_that_of_a_whole_sort(seed, rows, size, wild):
    X = np.random.default_rng(seed).normal(size=(rows, 2)).round(seed % 3) * (seed % 7 > 0)
    X[0] *= wild
    np.testing.assert_array_equal(spread_sample(X, size), evenly_spaced(canonical_order(X), size))


@seeded
@given(st.integers(0, 999), st.integers(1, 6), st.integers(2, 30))
def test_passing_over_crowded_rows_misses_no_heap(seed, columns, size):
    rng, most = np.random.default_rng(seed), 20
    X = np.r_[rng.normal(size=(400, columns)), rng.normal(seed % 9, 0.1, (size, columns))]
    distances = np.sort(cdist(X, X), axis=1)[:, heaps.HEAP : most + 1]
    is_gap = distances[:, 1:] > heaps.APART * np.maximum(distances[:, :-1], 1)
    wanted = (distances[:, 1:] * is_gap).max(axis=1) / heaps.APART
    np.testing.assert_allclose(heaps._heap_radii(X, most, X), wanted, atol=1e-6)


def test_the_effects_of_many_categories_are_solved_beyond_what_trees_can_see():
    rng = np.random.default_rng(0)
    codes = np.minimum(rng.zipf(1.3, (3_000, 2)), 200) + np.array([0, 200]) - 1
    design = sp.csr_matrix((np.ones(6_000), codes.ravel(), np.arange(0, 6_001, 2)), (3_000, 400))
    matrix, vector = design.T @ design, design.T @ rng.normal(size=3_000)
    exact = np.linalg.solve(matrix.toarray() + 0.01 * np.eye(400), vector)
    found = linear._solve(matrix, vector, np.full(400, 0.01), np.zeros(400))
    np.testing.assert_allclose(design @ found, design @ exact, atol=1e-9, rtol=0)


def second_column_check(curve, unevenness):
    """The model of a column that follows another, and 4,000 rows that it has not seen."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=10_000)
    noise = t.rvs(4, size=len(x), random_state=rng) * np.exp(unevenness * x) / 5
    cells = np.column_stack([x, x + curve * np.cos(2 * x) + noise])
    masks = np.array([False, True]), np.ones(2, bool)
    return CellModel.fitted(cells[:6_000], np.zeros(2, int), *masks), cells[6_000:]


@pytest.mark.parametrize(
    "curve, unevenness, trees", [(0, 0, [0, 0]), (0.11, 0, [4, 0]), (1, 0.5, [14, 14])]
)
def test_a_large_table_gets_only_the_trees_that_help_and_fair_ranges(curve, unevenness, trees):
    model, new = second_column_check(curve, unevenness)
    (check,) = model.checks
    assert [len(forest.trees) if forest else 0 for forest in (check.trend, check.size)] == trees
    judged = model.judge(new)
    inside = np.abs(new[:, 1] - judged.expected[:, 0]) < judged.margin[:, 0]
    for part in (new[:, 0] < 0, new[:, 0] > 0):
        # Sizes are capped against wrong cells, so the noisiest rows get too narrow a range.
        assert (0.82 if unevenness else 0.87) < inside[part].mean() < 0.96
    np.testing.assert_array_equal(model(new)[:7], model(new[:7]))
