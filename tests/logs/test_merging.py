import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.logs.estimators.incident import merged_runs


def test_a_pause_is_bridged_only_by_two_parts_that_are_as_long():
    runs = np.array([[0, 30], [50, 60], [65, 80], [110, 112]])
    assert merged_runs(runs, 5).tolist() == [[0, 30], [50, 80], [110, 112]]
    assert merged_runs(runs, 5, bridges_pauses=True).tolist() == [[0, 80], [110, 112]]


@given(
    st.lists(st.tuples(st.integers(1, 40), st.integers(0, 30))), st.integers(0, 10), st.booleans()
)
def test_merging_agrees_with_joining_one_pair_at_a_time(steps, gap, bridges_pauses):
    runs, expected = np.cumsum(steps, dtype=int).reshape(-1, 2), []
    for start, end in runs.tolist():
        while expected:
            first, last = expected[-1]
            if start - last > max(gap, bridges_pauses * min(end - start, last - first)):
                break
            start = expected.pop()[0]
        expected.append([start, end])
    assert merged_runs(runs, gap, bridges_pauses).tolist() == expected
