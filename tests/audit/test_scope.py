"""The scope and the totals, against a recount in pandas."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.audit.findings import AuditFindings
from orangecontrib.anomaly.audit.groups import KINDS
from orangecontrib.anomaly.audit.marks import with_marks
from orangecontrib.anomaly.audit.scope import scope_of
from orangecontrib.anomaly.estimators.checks import DataError
from tests.purchases import frame_of, table_of

LIMIT = 2500


@cache
def months():
    """Two months with few prices, so that findings overlap. Some invoices are paid again."""
    rng = np.random.default_rng(2)
    prices = np.r_[rng.uniform(20, 2499, 150).round(2), 2500, 2600.5, 300]
    rows = [
        (f"V{rng.integers(15)}", at // 10, f"{100_003 + 1_117 * at}", paid)
        for at, paid in enumerate(rng.choice(prices, 600).tolist())
    ]
    again = [(who, 59, number, paid) for who, _, number, paid in rows[5:500:20]]
    return frame_of(rows[:300]), frame_of([*rows[300:], *again])


def run(**scope):
    before, now = map(table_of, months())
    before.name = "July"
    return AuditTests(LIMIT, allows_limit=True, **scope).run(now, before)


def test_counts_and_sums_agree_with_a_recount():
    (before, now), audit = months(), run()
    keys = ["Vendor", "Invoice", "Amount"]
    repeats = now.reset_index().merge(before[keys])["index"]
    copies, over = now.index[now.duplicated(keys)], now.index[now.Amount > LIMIT]
    for kind, rows in (
        ("paid in an earlier period", repeats),
        ("duplicate", copies),
        ("over the limit", over),
    ):
        groups = [g for g in audit.groups() if g.kind == kind and g.evidence == "strong"]
        assert sorted(group.rows[-1] for group in groups) == sorted(rows) and len(rows)
        assert sum(group.money for group in groups) == pytest.approx(now.Amount[rows].sum())
    originals = now.index[now.duplicated(keys, keep="last")]
    staked = list({*repeats, *copies, *over} - {*originals})
    strong = audit.by_evidence["strong"]
    assert strong.findings == len(repeats) + len(copies) + len(over)
    assert audit.strength_text().startswith(
        f"Strong: {strong.findings}, with {now.Amount[staked].sum():,.2f} at stake. Apart"
    )
    for kind, is_counted in {
        "weekends": pd.to_datetime(now.Date).dt.dayofweek >= 5,
        "round amounts": now.Amount % 100 == 0,
        "just under the limit": now.Amount.between(2375, 2500),
    }.items():
        assert f": {is_counted.sum()}. " in audit.notes[kind]


@cache
def unscoped():
    return run(left_out=["v3 "])


@settings(max_examples=2, derandomize=True)
@given(st.sets(st.sampled_from(KINDS), max_size=3), st.sampled_from([400, 2000, 1e6]))
@example({"split", "duplicate"}, 1500)
def test_what_stays_and_what_is_left_out_make_the_whole(skipped, smallest):
    now, whole = months()[1], unscoped().groups()
    audit = run(left_out=["V3"], skipped=skipped, smallest=smallest)
    kept = [g for g in whole if g.kind not in skipped and g.money >= smallest]
    assert sorted((g.kind, *g.rows) for g in audit.groups()) == sorted(
        (g.kind, *g.rows) for g in kept
    )
    record = AuditFindings.read(with_marks(audit)).record
    party, *others = scope_of(record)
    own = now.Amount[now.Vendor == "V3"]
    assert (party.name, party.rows, party.money[""]) == ("V3", len(own), pytest.approx(own.sum()))
    all_rows, kept_rows = ({row for g in groups for row in g.rows} for groups in (whole, kept))
    assert not all_rows & set(own.index)
    for one in others[:-1]:
        assert one.findings == sum(group.kind == one.name for group in whole)
    assert sum(one.findings for one in others) == len(whole) - len(kept)
    assert sum(one.rows for one in others) == len(all_rows - kept_rows)
    stakes = with_marks(unscoped()).get_column("Audit at stake")
    assert sum(sum(one.money.values()) for one in others) == pytest.approx(
        stakes[list(all_rows - kept_rows)].sum()
    )
    assert (record["earlier"]["name"], record["earlier"]["last"]) == ("July", "2025-02-04")


@pytest.mark.parametrize(
    ("scope", "message"),
    [({"smallest": -1}, "0 or more"), ({"skipped": ["x"]}, "skip"), ({"left_out": "V1"}, "list")],
)
def test_a_bad_scope_gets_a_message(scope, message):
    with pytest.raises(DataError, match=message):
        AuditTests(**scope)
