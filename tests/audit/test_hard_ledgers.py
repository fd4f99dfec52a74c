"""Ledgers as systems export them: rival columns, strays, currencies, placeholders and zones."""

from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from Orange.data import Table, TimeVariable

from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.audit.account import account, found
from orangecontrib.anomaly.audit.findings import AuditFindings, audit_findings
from orangecontrib.anomaly.audit.marks import with_marks
from orangecontrib.anomaly.audit.sheets import by_field, by_test
from orangecontrib.anomaly.audit.tables import findings_table, summary_table
from orangecontrib.anomaly.columns.parsing.zones import zoned
from orangecontrib.anomaly.estimators.checks import DataError
from orangecontrib.anomaly.findings.comparison import compared
from orangecontrib.anomaly.findings.summary import summary_of
from tests.purchases import frame_of, ordinary, table_of
from tests.tables import read, to_table

ROWS = 120
PAIRS = [[at, ROWS + at] for at in range(3)]


def paid_twice():
    """The first three invoices are paid again three weeks later."""
    rows = ordinary(ROWS)
    return frame_of([*rows, *((who, day + 21, *rest) for who, day, *rest in rows[:3])])


def duplicates(audit):
    return sorted(sorted(group.rows) for group in audit.groups() if "duplicate" in group.kind)


def names(audit):
    return {field: variable and variable.name for field, variable in audit.payments.fields.items()}


COUNTED = np.arange(ROWS + 3)
RIVALS = {
    "Invoice ID": 51_000 + COUNTED,
    "Invoice Batch": 900 + COUNTED // 15,
    "Supplier Site": [f"S{at % 7}" for at in COUNTED],
    "Supplier": [f"Site {at % 37}" for at in COUNTED],
}


@pytest.mark.parametrize("rival", RIVALS)
def test_values_decide_between_rival_columns(rival):
    frame = paid_twice().assign(**{rival: RIVALS[rival]})
    for columns in (frame.columns, frame.columns[::-1]):
        audit = AuditTests().run(to_table(frame[columns]))
        assert duplicates(audit) == PAIRS
        if rival != "Invoice Batch":  # It does not fit at all.
            assert [(one.other, one.lost >= 3) for one in audit.rivals] == [(rival, True)]
            assert rival in found(audit) and rival in " ".join(audit.cautions)


def test_a_rival_with_the_same_findings_is_not_mentioned():
    frame = paid_twice().assign(**{"Vendor Name": lambda frame: "The " + frame.Vendor})
    audit = AuditTests().run(table_of(frame))
    assert duplicates(audit) == PAIRS and not audit.cautions


@pytest.mark.parametrize("title", ["Invoice", "Nummer"])
def test_a_stray_number_and_excel_serials_switch_no_test_off(title):
    frame = paid_twice()
    serials = (pd.to_datetime(frame.Date) - pd.Timestamp("1899-12-30")).dt.days
    numbers = frame.Invoice.astype(float)
    numbers[50] += 0.1
    frame = frame.assign(Date=serials, Invoice=numbers)
    audit = AuditTests(5000).run(
        to_table(frame.rename(columns={"Date": "PaymentDate", "Invoice": title}))
    )
    assert duplicates(audit) == PAIRS and not audit.omissions
    assert f"from {paid_twice().Date.min()} to" in account(audit)["Population"]


@pytest.mark.parametrize("title", ["Valid to", "Bis"])
def test_an_open_end_is_not_the_date(title, tmp_path):
    frame = paid_twice().rename(columns={"Date": "When"})
    frame.insert(0, title, "9999-12-31")
    frame.loc[:9, "When"] = None
    table = read(tmp_path, frame.to_csv(index=False))
    assert names(AuditTests().run(table))["date"] == "When"
    assert names(AuditTests().run(table[:, [title, "Vendor", "Amount"]]))["date"] is None
    assert "9999-12-31" in compared(table, np.array([0])).lines[0]


def test_placeholders_are_no_numbers_and_no_parties():
    blanks = ["#N/A", "(blank)", "N.A.", "n.a", "NULL", "tbd", "---", "000", "#REF!"]
    rows = [(f"V{at}", day, text, 70 + at) for at, text in enumerate(blanks) for day in (0, 9)]
    rows += [("#N/A", 0, "5", 12), ("#N/A", 0, "6", 12)]
    audit = AuditTests().run(table_of(frame_of([*rows, *ordinary(30)])))
    assert not duplicates(audit)
    assert {one.name: one.rows for one in audit.omissions if one.rows} == {
        "Invoice": 18,
        "Vendor": 2,
    }


def test_a_named_zone_has_each_date_s_offset():
    zone = ZoneInfo("Europe/Berlin")
    mondays = [pd.Timestamp(day, tz=zone).timestamp() for day in ("2025-01-06", "2025-07-07")]
    table = to_table(pd.DataFrame({"Amount": [5.5, 6.5]}))
    table = table.add_column(zoned(TimeVariable("Date", have_date=True), zone), np.array(mondays))
    assert "from 2025-01-06 to 2025-07-07" in account(AuditTests().run(table))["Population"]


def in_two_currencies():
    rows = [
        *(("EUR", *row) for row in ordinary(40)),
        *(("SEK", who, day, f"9{n}", round(11 * paid, 2)) for who, day, n, paid in ordinary(20)),
        *[("EUR", "Twice", 0, "1", 100.25), ("EUR", "Twice", 9, "1", 100.25)],
        *[("SEK", "Twice", 0, "2", 900.5), ("SEK", "Twice", 9, "2", 900.5)],
        # No duplicate, no split, and no reversal of the first pair.
        *[("EUR", "Apart", 0, "3", 3000), ("SEK", "Apart", 0, "3", 3000)],
        *[("SEK", "Small", 0, "4", 3000.5), ("SEK", "Small", 0, "5", 3100)],
        ("SEK", "Twice", 9, "1", -100.25),
    ]
    return frame_of([row[1:] for row in rows]).assign(Unit=[row[0] for row in rows])


@pytest.mark.parametrize("written", [None, {"EUR": "€{}", "SEK": "{} SEK"}])
def test_currencies_are_kept_apart(written):
    frame = in_two_currencies()
    sums = frame.groupby("Unit").Amount.sum()
    if written:
        cells = [
            written[unit].format(paid) for unit, paid in zip(frame.Unit, frame.Amount, strict=True)
        ]
        frame = frame.assign(Amount=cells).drop(columns="Unit")
    audit = AuditTests(5000).run(table_of(frame))
    between = [g for g in audit.groups() if "duplicate" in g.kind or g.kind == "split"]
    assert {(g.money, g.currency) for g in between} == {(100.25, "EUR"), (900.5, "SEK")}
    told = account(audit)
    assert f"{sums.EUR:,.2f} EUR and {sums.SEK:,.2f} SEK" in told["Population"]
    assert "5,000.00 EUR" in told["Settings"] and "not in EUR" in found(audit)
    summary = summary_table(audit)
    keys = zip(summary.get_column("Test"), summary.get_column("Currency"), strict=True)
    stakes = dict(zip(keys, summary.get_column("At stake"), strict=True))
    assert (stakes["Duplicate", "EUR"], stakes["Duplicate", "SEK"]) == (100.25, 900.5)
    assert stakes["Split", "EUR"] == 0 and np.isnan(stakes["Split", "SEK"])
    marks = AuditFindings.read(with_marks(audit))
    assert marks.stake_text(np.arange(60, 64)) == "100.25 EUR and 900.50 SEK"
    sheet = by_test(marks)
    euros, crowns = (sheet.titles.index(f"At stake ({name})") for name in ("EUR", "SEK"))
    assert (sheet.lines[0][euros][0], sheet.lines[0][crowns][0]) == (100.25, 900.5)
    assert sheet.lines[2][crowns][0] == "Not run"
    party = by_field(marks, "party")
    (twice,) = (line for line in party.lines if line[0][0] == "Twice")
    assert dict(zip(party.titles, twice, strict=True))["At stake (SEK)"][0] == 900.5


def test_no_rank_depends_on_a_currency_s_unit():
    frame = in_two_currencies()
    scaled = frame.assign(Amount=frame.Amount * np.where(frame.Unit == "SEK", 1024, 1))
    first, second = (AuditTests().groups(table_of(one)) for one in (frame, scaled))
    assert [list(g.rows) for g in first] == [list(g.rows) for g in second]


def test_every_digit_is_kept(tmp_path):
    rows = [("A", 0, "1", 1234567.891), ("A", 9, "1", 1234567.891), ("A", 0, "2", 1234571.12)]
    table = table_of(frame_of(rows))
    beside = compared(table, np.array([0, 2]), ["Amount"])
    assert [line[1] for line in beside.lines] == ["1234567.891", "1234571.12"]
    audit = AuditTests().run(table)
    assert "1,234,567.891 at stake" in found(audit)
    for output in (with_marks(audit), findings_table(audit), summary_table(audit)):
        name = "At stake" if "At stake" in output.domain else "Audit at stake"
        assert "1234567.891" in [str(row[name]) for row in output]
    with_marks(audit).save(path := str(tmp_path / "marked.csv"))
    assert Table(path).get_column("Amount").tolist() == [row[3] for row in rows]
    assert table.domain["Amount"].format_str == "%g"


def test_no_warning_is_said_only_of_what_was_checked():
    def told(table, limit):
        return summary_of(audit_findings(with_marks(AuditTests(limit).run(table))))

    frame = frame_of([("A", 0, "1", 5.5), ("A", 1, "2", 6.5), ("A", 2, "3", 7.5)])
    whole, part = told(table_of(frame), 100), told(table_of(frame), None)
    assert (whole["What the tests found"], whole["Warnings"]) == (
        "The tests found nothing.",
        "None.",
    )
    for heading in ("What the tests found", "Warnings"):
        assert "Not checked: split, just under the limit, over the limit (needs" in part[heading]


@settings(max_examples=10, derandomize=True)
@given(
    st.sampled_from(["Vendor", "Date", "Invoice", "Amount"]),
    st.sampled_from([None, "#N/A", "N.A.", "9999-12-31", "31/02/2025", "(blank)"]),
    st.sampled_from([slice(0, 0), slice(-1, None), slice(0, 60), slice(None)]),
    st.booleans(),
)
@example("Invoice", "#N/A", slice(None), True)
@example("Date", "9999-12-31", slice(-1, None), False)
def test_a_finding_stays_or_the_headline_names_what_was_lost(column, text, rows, has_rivals):
    split = frame_of([("Cut", 3, "11", 3000.5), ("Cut", 3, "12", 3100.5)])
    frame = pd.concat([paid_twice(), split], ignore_index=True)
    if has_rivals:
        frame["Invoice ID"], frame["Pieces"] = frame.index + 500, frame.index % 7 + 1
    # Elsewhere, these would be a name or a number like any other.
    text = None if column in ("Vendor", "Invoice") and text and text[0].isdigit() else text
    if text:
        frame[column] = frame[column].astype(str)
    frame.loc[frame.index[rows], column] = text
    try:
        audit = AuditTests(5000).run(table_of(frame))
    except DataError as error:
        assert column.lower() in str(error).lower()
        return
    listed = [sorted(group.rows) for group in audit.groups()]
    if not all(rows in listed for rows in [*PAIRS, [ROWS + 3, ROWS + 4]]):
        assert f"'{column}'" in found(audit)
        assert column in [omission.name for omission in audit.omissions]
