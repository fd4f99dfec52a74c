import doctest
from collections import Counter, defaultdict
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from Orange.data.io import CSVReader

from orangecontrib.anomaly.audit import AuditTests, run
from orangecontrib.anomaly.audit.account import account
from orangecontrib.anomaly.audit.digits import FirstDigits
from orangecontrib.anomaly.audit.findings import AuditFindings
from orangecontrib.anomaly.audit.marks import with_marks
from orangecontrib.anomaly.audit.parties import ranked_parties
from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.estimators.progress import listening
from orangecontrib.anomaly.findings.comparison import compared
from tests.purchases import LIMIT, frame_of, ledger, ordinary, table_of
from tests.tables import read, to_table

NAMED = {"party": "Vendor", "payer": False, "date": "Date", "number": "Invoice", "amount": "Amount"}
BETWEEN_ROWS = "duplicate", "near duplicate", "split"
RENT = [("A", 30 * month, f"{1001 + month}", 900) for month in range(6)]


def found(rows, **settings):
    groups = AuditTests(**NAMED, **settings).groups(table_of(frame_of(rows)))
    return sorted((g.kind, sorted(g.rows), g.money) for g in groups if g.kind in BETWEEN_ROWS)


@pytest.fixture(scope="module")
def audit():
    return AuditTests(LIMIT).run(table_of(ledger()[0]))


def test_each_case_is_found_and_nothing_else(audit):
    assert sorted((g.kind, sorted(g.rows)) for g in audit.groups()) == sorted(ledger()[1].items())
    # By money alone, the split would be second and the duplicate fifth.
    assert [group.kind for group in audit.groups()[:2]] == ["just under the limit", "duplicate"]


def test_the_example_runs():
    assert doctest.testmod(run) == (0, 5)


def test_a_retyped_number_is_listed_beside_its_twin():
    pairs = [("48213", again) for again in ("0048213", "48213a", "48-213", "84213", "48213-1")]
    pairs += [("48213", "INV 48213"), ("10234", "01234"), ("A87435", "A87435a")]
    unlike = [("48213A", "48213B"), ("48213", "48214"), ("0496J10", "0496K10"), ("n/a", "N/A")]
    rows = [
        (f"V{at}", 20 * turn, number, 100.5 + at)
        for at, numbers in enumerate(pairs + unlike)
        for turn, number in enumerate(numbers)
    ]
    expected = [("near duplicate", [2 * at, 2 * at + 1], 100.5 + at) for at in range(len(pairs))]
    assert found(rows) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("A", 0, "7", 50), ("A", 1, "7", -50), ("A", 2, "7", 50)], []),
        ([("A", 0, "7", 50), ("A", 1, "CN1", -50), ("A", 2, "7", 50)], []),
        (
            [("A", 0, "7", 50), ("a ", 1, "7", 50), ("A", 2, "7", 50), ("A", 3, "7", -50)],
            [("duplicate", [0, 1], 50)],
        ),
        (RENT + [("B", 30 * m, f"R100{f'-{m}' * bool(m)}", 800) for m in range(4)], []),
        ([*RENT, ("A", 60, "5555", 900), *ordinary(100)], [("near duplicate", [2, 6], 900)]),
        ([("A", 0, "48213", 50), ("B", 9, "48213", 50)], [("near duplicate", [0, 1], 50)]),
        ([(party, 0, "010125", 50) for party in "ABC"], []),
    ],
)
def test_reversals_rent_and_other_parties(rows, expected):
    assert found(rows) == expected


def test_splits_are_close_in_time_and_each_under_the_limit():
    cases = {
        "A": [(0, 3000), (0, 2000.01)],
        "B": [(0, 100), (1, 3000), (2, 3001)],
        "at the limit together": [(0, 4999.7), (0, 0.1), (0, 0.2)],
        "apart": [(0, 3000), (2, 3001)],
        "one is approved": [(0, 5000), (0, 3000)],
    }
    cells = [(party, *cell) for party, case in cases.items() for cell in case]
    rows = [(party, day, f"{at}", paid) for at, (party, day, paid) in enumerate(cells, 1)]
    assert found(rows, limit=LIMIT) == [("split", [0, 1], 5000.01), ("split", [3, 4], 6001)]
    assert found(rows, limit=LIMIT, days=0) == [("split", [0, 1], 5000.01)]


def test_counts_and_sums_agree_with_a_recount():
    """Few values, so that findings overlap in many ways."""
    rng = np.random.default_rng(1)
    prices = (rng.uniform(50, 4999, 40).round(2)).tolist()
    rows = [
        (f"V{rng.integers(25)}", int(rng.integers(60)), f"{1000 + rng.integers(25)}", price)
        for price in rng.choice(prices, 1500).tolist()
    ]
    audit = AuditTests(LIMIT, **NAMED).run(table_of(frame_of(rows)))
    groups, cents = audit.groups(), [Decimal(str(row[3])) for row in rows]
    copies = Counter((party, number, paid) for party, _, number, paid in rows)
    repeats = {key: count for key, count in copies.items() if count > 1}
    surplus = sum(key[2] * (count - 1) for key, count in repeats.items())
    assert audit.by_test.loc["duplicate"].tolist() == pytest.approx(
        [len(repeats), sum(repeats.values()), surplus]
    )
    counted, seen = defaultdict(Decimal), set()
    strength = {"strong": 0, "medium": 1, "weak": 2}
    for group in sorted(
        groups, key=lambda g: (g.kind != "duplicate", strength[g.evidence], _turn(g))
    ):
        members = group.rows.tolist()
        staked = members[1:] if "duplicate" in group.kind else members
        assert group.money == pytest.approx(float(sum(cents[row] for row in staked)))
        counted[group.kind] += sum(cents[row] for row in staked if row not in seen)
        seen.update(members)
        if group.kind == "split":
            parties, days, _, amounts = zip(*(rows[row] for row in members), strict=True)
            assert len(set(parties)) == 1 and max(days) - min(days) <= 1
            assert max(amounts) < LIMIT < sum(amounts)
    assert sum(len(group.rows) for group in groups) > len(seen)
    for kind, (findings, listed, money) in audit.by_test.iterrows():
        of_kind = [set(group.rows) for group in groups if group.kind == kind]
        assert (findings, listed) == (len(of_kind), len(set().union(*of_kind)))
        assert money == pytest.approx(float(counted[kind]), abs=1e-6)
    total = float(sum(counted.values()))
    parties = ranked_parties(audit, "party", None)
    assert parties[["rows", "total", "stake"]].sum().tolist() == pytest.approx(
        [len(rows), float(sum(cents)), total]
    )
    marks = AuditFindings.read(with_marks(audit))
    assert marks.money_at_stake(marks.rows).sum() == pytest.approx(total)
    for row in marks.rows[::25]:
        assert set(marks.related(row)) == set(groups[marks.lines.finding[row] - 1].rows)


def _turn(group):
    """Among findings with equal evidence, the order in which the tests claim rows."""
    words = ["the number with", "another party", "Each under", "party, date"]
    return next((at for at, word in enumerate(words) if word in group.reason), len(words))


def test_many_equal_payments_take_no_comparison_of_pairs():
    rows = [("A", at % 300, f"{at // 2 + 1}", 25) for at in range(10_000)]
    groups = AuditTests(LIMIT, **NAMED).groups(table_of(frame_of(rows)))
    assert Counter(group.kind for group in groups) == {"duplicate": 5000}


def test_relative_size_and_parties_that_the_earlier_data_lacks():
    rows = [*ordinary(), ("V1", 3, "1", 90_000.5), ("New", 3, "2", 8000.5), ("New", 9, "3", 7000)]
    table = table_of(frame_of([*rows, ("Old", 3, "4", 9000.5)]))
    earlier = table_of(frame_of([*ordinary(), ("OLD", 0, "5", 1)]))
    next_largest = max((row[3], at) for at, row in enumerate(rows[:400]) if row[0] == "V1")[1]
    assert [(g.kind, list(g.rows), g.money) for g in AuditTests().groups(table, earlier)] == [
        ("relative size", [400, next_largest], 90_000.5),
        ("new or one-off party", [401, 402], 15_000.5),
    ]
    with pytest.raises(DataError, match="the column 'Vendor'"):
        AuditTests().groups(table, earlier[:, "Amount"])


def test_a_card_export_is_read_as_it_comes(tmp_path):
    rng = np.random.default_rng(0)
    amounts = np.r_[rng.lognormal(5, 1, 500), rng.uniform(2400, 2499, 30), 1500, 1400]
    frame = pd.DataFrame(
        {
            "CARDNUM": np.r_[5142110000 + rng.integers(200, size=530), 5142119999, 5142119999],
            "DATE": [f"{day:02}/07/2010" for day in (*rng.integers(1, 29, 530), 5, 5)],
            "MERCHSTATE": rng.choice(["TX", "CA"], 532),
            "MERCHNAME": [f"Shop {at}" for at in (*rng.integers(40, size=530), 1, 1)],
            "AMOUNT": [f"${paid:,.2f}".translate(str.maketrans(",.", ".,")) for paid in amounts],
        }
    )
    table = read(tmp_path, frame.to_csv(index=False))
    unset, audit = AuditTests().run(table), AuditTests(2500).run(table)
    assert unset.suggested_limit == 2500
    assert unset.lacking["split"] == "Needs the approval limit"
    assert audit.lacking == {
        "duplicate": "Needs the number",
        "paid in an earlier period": "Needs the earlier data",
    }
    assert [list(g.rows) for g in audit.groups() if g.kind == "split"] == [[530, 531]]
    assert "Party: 'MERCHNAME'. Payer: 'CARDNUM'. Date: 'DATE'." in account(audit)["Settings"]
    assert "from 2010-07-01 to 2010-07-28" in account(audit)["Population"]


def test_paid_twice(tmp_path):
    frame = frame_of(ordinary()).set_axis(["vendor", "date", "invoice", "amount"], axis=1)
    frame["invoice"] = "A" + frame.invoice
    again = frame[:5].assign(invoice=frame.invoice + "a")
    groups = AuditTests().groups(read(tmp_path, pd.concat([frame, again]).to_csv(index=False)))
    assert sorted(list(group.rows) for group in groups) == [[at, 400 + at] for at in range(5)]


def test_what_is_left_out_is_counted(tmp_path):
    rows = [*ordinary(50), ("A", 0, "7", 50), ("A", 1, "7", -50), ("B", 1, "8", np.nan)]
    frame = frame_of([*rows, (None, 2, "9", 20)])
    total = frame.Amount.sum()
    audit = AuditTests().run(read(tmp_path, frame.to_csv(index=False) + f"Total,,,{total:.2f}\n"))
    told = account(audit)
    assert told["Population"].startswith(f"53 rows of 'readings', totalling {total:,.2f}")
    for part in (
        "1 row, totalling -50.00",
        "reversed: 1 row",
        "amount: 1 row",
        "Row 55 is a total",
    ):
        assert part in told["Left out"]
    assert "no 'Vendor', which tests that need it skip: 1." in " ".join(audit.cautions)


@pytest.mark.parametrize("kept", [["Amount"], ["Vendor", "Amount"], ["Date", "Invoice", "Amount"]])
def test_a_test_that_lacks_a_column_says_which(kept):
    audit = AuditTests(LIMIT).run(table_of(ledger()[0][kept]))
    assert audit.lacking["split"].endswith("party" if "Date" in kept else "date")
    assert not set(audit.findings["kind"]) & set(audit.lacking)
    assert len(AuditFindings.read(with_marks(audit)).rows) == audit.members["row"].nunique()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"limit": -1}, "above 0"),
        ({"days": 0.5}, "0 to 31"),
        ({"party": "Nobody"}, "no column 'Nobody'"),
        ({"party": "Vendor", "payer": "Vendor"}, "chosen twice"),
        ({"amount": "Vendor"}, "should hold numbers"),
        ({"date": "Vendor"}, "should hold times"),
    ],
)
def test_bad_settings_get_a_message(settings, message):
    with pytest.raises(DataError, match=message):
        AuditTests(**settings).run(table_of(frame_of(ordinary(20))))


def test_first_digits():
    amounts = (10 ** np.random.default_rng(0).uniform(1, 5, 20_000)).round(2)
    amounts[:4] = 1000, 99.99, 10, 290
    digits = FirstDigits.of(np.r_[amounts, 9.99, -50, np.nan])
    recount = Counter(int(str(amount)[:2]) for amount in amounts.tolist())
    assert digits.counts.tolist() == [recount[pair] for pair in range(10, 100)]
    gaps = [abs(recount[pair] / 20_000 - np.log10(1 + 1 / pair)) for pair in range(10, 100)]
    assert digits.deviation == pytest.approx(np.mean(gaps))
    assert "close to Benford" in digits.sentence()
    assert "not in line" in FirstDigits.of(np.r_[amounts, [4950] * 3000]).sentence()
    for unsuited in (amounts[:500], 100 + amounts % 50, np.resize([10, 99, 5000], 2000), [1]):
        assert "does not suit" in FirstDigits.of(np.array(unsuited, float)).sentence()


def test_parties_are_ranked_allowing_for_how_busy_they_are():
    rows = [("Busy", at, f"{at + 1}", 10.5 - at / 100) for at in range(300)]
    rows += [*rows[:3], *[("Quiet", 1, "1", 15.5), ("Quiet", 9, "2", 16.5)] * 2]
    rows += [("Odd", day, f"{day}", 9.25) for day in (1, 2)]
    audit = AuditTests(**NAMED | {"date": False}).run(table_of(frame_of(rows)))
    ranked = ranked_parties(audit, "party", np.arange(len(rows)) >= len(rows) - 2)
    assert audit.payments.texts["party"][ranked.index].tolist() == ["Quiet", "Odd", "Busy"]
    assert ranked[["findings", "flagged"]].to_numpy().tolist() == [[2, 0], [0, 2], [3, 0]]


def test_differences_are_marked(audit):
    beside = compared(audit.payments.table, np.array(ledger()[1]["near duplicate"]))
    assert {beside.lines[at][column] for at, column in beside.differences} == {
        "0048213",
        "2025-02-05",
    }


@pytest.mark.parametrize("with_types", [True, False])
def test_findings_survive_a_file_and_a_second_audit(audit, with_types, tmp_path):
    marked, path = with_marks(audit), str(tmp_path / "marked.csv")
    CSVReader.write(path, marked, with_types)
    loaded = Table(path)
    pd.testing.assert_frame_equal(
        AuditFindings.read(loaded).lines, AuditFindings.read(marked).lines
    )
    assert AuditFindings.read(loaded).record == (
        AuditFindings.read(marked).record if with_types else {}
    )
    again = with_marks(AuditTests(LIMIT).run(loaded))
    assert len(again.domain) == len(marked.domain)
    pd.testing.assert_frame_equal(AuditFindings.read(again).lines, AuditFindings.read(marked).lines)
    assert AuditFindings.read(to_table(ledger()[0])) is None


def test_progress_rises(audit):
    shares = []
    with listening(shares.append):
        AuditTests(LIMIT).run(audit.payments.table)
    known = [round(share, 9) for share in shares if share is not None]
    assert known == sorted(known) and len(set(known)) > 8
