"""Totals that are not the sum of their parts."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.anomaly.cleaning.estimators.sums import find_sums
from orangecontrib.anomaly.learners import UnexpectedValuesLearner
from tests.tables import to_table


def invoices(rows, discounted=0.2):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"subtotal": rng.lognormal(4, 0.7, rows).round(2)})
    frame["tax"] = (0.2 * frame.subtotal).round(2)
    frame["discount"] = rng.uniform(1, 5, rows).round(2) * (rng.random(rows) < discounted)
    return frame.assign(total=(frame.subtotal + frame.tax - frame.discount).round(2))


def test_a_total_that_is_slightly_off_is_flagged_with_the_sum_as_its_reason():
    frame = invoices(200)
    right = frame.total.copy()
    frame.loc[[3, 50], "total"] += 0.27
    table = to_table(frame)
    model = UnexpectedValuesLearner()(table)
    scores = model.score(table)
    assert (scores[[3, 50]] > model.threshold).all()
    reason = model.explain(table[[3]])[0][0]
    assert (reason.column, reason.expected, reason.correction) == ("total", right[3], None)
    assert str(reason).endswith(f"; subtotal + tax − discount is {right[3]:g}")
    assert list(model.cell_errors(table)) == [3, 50]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).score(table[:5]), scores[:5])


@pytest.mark.parametrize(
    ("rows", "discounted", "blank"), [(40, 0.3, 0), (2000, 0.002, 0), (99, 0.3, np.nan)]
)
def test_few_rows_and_a_rare_or_blank_discount_mislead_no_sum(rows, discounted, blank):
    frame = invoices(rows, discounted)
    frame.loc[frame.discount == 0, "discount"] = blank
    frame.loc[7, "total"] += 1
    (found,) = find_sums(frame.to_numpy())
    assert np.flatnonzero(found.misses(frame.to_numpy())).tolist() == [7]


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.permutations(range(6)))
def test_a_sum_is_found_wherever_its_columns_stand_and_only_if_it_is_there(seed, order):
    values = np.random.default_rng(seed).integers(0, 50, (80, 6)).astype(float)
    assert not list(find_sums(values))
    values[:, order[0]] = values[:, order[1:4]].sum(axis=1)
    (found,) = find_sums(values)
    assert (found.total, {*found.terms}, {*found.signs}) == (order[0], {*order[1:4]}, {1})


def test_figures_that_were_rounded_to_whole_numbers_still_add_up():
    parts = np.random.default_rng(0).uniform(0, 500, (200, 2))
    values = np.column_stack([parts, parts.sum(axis=1)]).round()
    values[7, 2] += 10
    (found,) = find_sums(values)
    assert np.flatnonzero(found.misses(values)).tolist() == [7]
