import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.findings.kinds import kinds_of, varied
from orangecontrib.anomaly.model.reasons import Reason


def odd(column, weight=1.0, word="High", value=1.0):
    return Reason(column, value, word=word, weight=weight)


def named(rows):
    return {kind.name: kind.rows.tolist() for kind in kinds_of(dict(enumerate(rows)))}


def test_rows_that_are_odd_in_two_columns_at_once_stay_together():
    rows = [
        [odd("a"), odd("b", 0.9)],
        [odd("c")],
        [odd("b"), odd("a", 0.8)],
        [odd("c"), odd("a", 0.1)],
    ]
    assert named(rows) == {"High b and High a": [0, 2], "High c": [1, 3]}


def test_only_a_common_value_gets_a_kind_of_its_own():
    rows = [[odd("Type", word="Rare", value=value)] for value in "AAAXYZ"]
    assert named(rows) == {"Rare Type = A": [0, 1, 2], "Rare Type": [3, 4, 5]}


def test_combinations_and_rows_without_reasons():
    rows = [[odd("b", word=None), odd("a")], [], [odd("a", word=None), odd("b", word=None)]]
    assert list(named(rows).items()) == [
        ("Unusual combination of a and b", [0, 2]),
        ("No single column stands out", [1]),
    ]


reasons = st.builds(odd, st.sampled_from("abc"), st.floats(0, 1), st.sampled_from(["High", None]))


@given(st.lists(st.lists(reasons, max_size=3, unique_by=lambda r: r.column), max_size=30))
def test_every_row_has_one_kind_and_every_kind_leads_the_varied_list(rows):
    kinds = kinds_of(dict(enumerate(rows)))
    assert len({kind.name for kind in kinds}) == len(kinds)
    listed = varied(kinds, -np.arange(len(rows))).tolist()
    assert sorted(listed) == list(range(len(rows)))
    assert listed[: len(kinds)] == [kind.rows[0] for kind in kinds]
