"""Equal numbers that are no strong duplicates, the limit, and the earlier period."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.audit.account import found
from orangecontrib.anomaly.estimators.checks import DataError
from tests.purchases import frame_of, ordinary, table_of

USUAL = ordinary(40)
TWICE = [("Twice", 0, "A-17", 80.5), ("Twice", 9, "A-17", 80.5)]
EARLIER = "paid in an earlier period"


def run(frame, earlier=None, **settings):
    return AuditTests(**settings).run(
        table_of(frame), None if earlier is None else table_of(earlier)
    )


def listed(audit, word="duplicate"):
    groups = (group for group in audit.groups() if word in group.kind)
    return sorted((group.rows.tolist(), group.evidence, group.money) for group in groups)


ONLY_TWICE = [([0, 1], "strong", 80.5)]


@pytest.mark.parametrize(
    ("paid", "back"), [("Debit", "Credit"), ("H", "S"), ("Invoice", "Credit note")]
)
@pytest.mark.parametrize("sign", [1, -1])
def test_marked_refunds_are_credits_whatever_the_sign(paid, back, sign):
    frame = frame_of([*TWICE, *USUAL, *((who, day + 3, *rest) for who, day, *rest in USUAL[:4])])
    net = frame.Amount[:-4].sum() - frame.Amount[-4:].sum()
    frame = frame.assign(Entry=[paid] * 42 + [back] * 4, Amount=sign * frame.Amount)
    audit = run(frame)
    assert listed(audit) == ONLY_TWICE
    assert audit.payments.population["amount"].sum() == pytest.approx(net)
    assert "'Entry' marks 4 rows" in " ".join(audit.cautions)
    assert len(listed(run(frame, debit_credit=False))) == 5


def test_a_credit_card_is_no_refund():
    frame = frame_of([*TWICE, *USUAL])
    for title, others in (("Payment method", ["Debit"]), ("Type", ["Debit", "Cash"])):
        marked = frame.assign(**{title: ["Credit"] * 2 + others * (40 // len(others))})
        assert listed(run(marked)) == ONLY_TWICE
    with pytest.raises(DataError, match="does not tell debits from credits"):
        run(frame, debit_credit="Vendor")


def test_a_negative_statement_gives_the_same_findings():
    frame = frame_of([*TWICE, *USUAL, ("B", 0, "7", 50), ("B", 1, "7", -50), ("B", 2, "7", 50)])
    assert listed(run(frame.assign(Amount=-frame.Amount))) == listed(run(frame)) == ONLY_TWICE


def test_equal_lines_are_duplicates_only_if_the_invoice_is_paid_again():
    lines = [("L", 0, "5001", paid) for paid in (20.5, 20.5, 31.0)]
    again = [("M", day, "6002", 40.5) for day in (0, 0, 9, 9)]
    frame = frame_of([*lines, *again, *USUAL]).assign(Line=[1, 2, 3, 1, 2, 1, 2] + [1] * 40)
    assert listed(run(frame)) == [([3, 5], "strong", 40.5), ([4, 6], "strong", 40.5)]
    assert listed(run(frame.drop(columns="Line")))[0] == ([0, 1], "medium", 20.5)
    counted = frame_of([TWICE[0], TWICE[0], *USUAL]).assign(Line=np.arange(42) + 1)
    assert listed(run(counted)) == ONLY_TWICE


def test_numbers_that_restart_hide_no_copy_within_a_year():
    fees = [("Fee", 365 * year + 30 * m, f"{m + 1}", 99.5) for year in (0, 1) for m in range(12)]
    late = [("Late", 0, "8123", 10.5), ("Late", 400, "8123", 10.5)]
    frame = frame_of([*fees, ("Fee", 370, "1", 99.5), *late, *USUAL])
    assert listed(run(frame)) == [([12, 24], "strong", 99.5), ([25, 26], "medium", 10.5)]
    assert not listed(run(frame[12:24], frame[:12]), EARLIER)


@pytest.mark.parametrize("number", ["2.15489E+13", "21548900000000", "2154891234567890000"])
def test_rounded_numbers_prove_nothing(number):
    rows = [("R", 0, number, 7.5), ("R", 9, number, 7.5), ("Other", 9, number, 7.5)]
    audit = run(frame_of([*TWICE, *rows, *USUAL]))
    assert listed(audit) == [*ONLY_TWICE, ([2, 3], "weak", 7.5)]
    assert "In 3 rows, 'Invoice' has been rounded" in " ".join(audit.cautions)


def test_the_limit_itself_is_over_it_or_a_piece():
    rows = [*(("Cut", 0, f"{at + 1}", 2500) for at in range(4)), (None, 0, "9", 2500.01), *USUAL]
    frame = frame_of(rows)
    strict = run(frame, limit=2500)
    assert [rows for rows, *_ in listed(strict, "over")] == [[0], [1], [2], [3], [4]]
    assert not listed(strict, "split")
    for audit in (run(frame, limit=2500, allows_limit=True), run(frame, limit=2500.01)):
        assert listed(audit, "over") == [([4], "strong", 2500.01)]
        assert listed(audit, "split") == [([0, 1, 2, 3], "medium", 10_000)]
    assert {evidence for _, evidence, _ in listed(run(frame, limit=100), "over")} == {"weak"}


def test_payments_of_an_earlier_period_are_found_and_rent_is_not():
    july = [
        ("Oak", 1, "48213", 700.5),
        ("Elm", 2, "5120", 30.5),
        ("Rent", 0, "901", 900),
        ("Flat", 0, "RENT", 800),
        *[("Lease", day, "77", 60) for day in (-30, 0)],
    ]
    august = [
        *[("OAK ", day, "48213", 700.5) for day in (32, 40)],
        ("Elm", 40, "005120", 30.5),
        ("Rent", 31, "902", 900),
        ("Flat", 31, "RENT", 800),
        ("Lease", 31, "77", 60),
    ]
    before, now = frame_of([*USUAL[:20], *july]), frame_of([*august, *USUAL[20:]])
    audit = run(now, before)
    assert listed(audit, EARLIER) == [([0, 1], "strong", 1401), ([2], "strong", 30.5)]
    assert audit.groups()[0].reason.endswith("row 21 of Earlier Data, of 2025-01-07")
    assert audit.by_evidence["strong"].money == {"": 1431.5}
    assert audit.payments.population["amount"].sum() == pytest.approx(now.Amount.sum())
    overlapping = run(now, pd.concat([before, now]))
    assert listed(overlapping, EARLIER) == listed(audit, EARLIER)
    assert "overlaps" in " ".join(overlapping.cautions)
    assert "column 'Invoice' in Earlier Data" in found(run(now, before.drop(columns="Invoice")))
    assert "usable" in found(run(now, before.assign(Amount="none")))


def test_without_numbers_a_rare_amount_is_a_repeat_unless_it_is_all_that_recurs():
    july = [("Shop", 1, "", 71.35), ("Rent", 0, "", 900.5), *[("Post", d, "", 4.5) for d in (1, 5)]]
    august = [("Shop", 32, "", 71.35), ("Shop", 35, "", 9.5), ("Rent", 31, "", 900.5)]
    now, before = frame_of([*august, ("Post", 40, "", 4.5)]), frame_of(july)
    audit = run(now.drop(columns="Invoice"), before.drop(columns="Invoice"))
    assert listed(audit, EARLIER) == [([0], "medium", 71.35)]
