import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.columns.roles.totals import totals_note, totals_rows
from tests.tables import read, to_table


def invoices(count=60):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Region": np.sort(random.choice(["East", "North", "South", "West"], count)),
            "Date": pd.date_range("2025-03-01", periods=count).astype(str),
            "Invoice": [f"A{number}" for number in range(count)],
            "Amount": random.lognormal(4, 1, count).round(2),
        }
    )


def total(frame, **cells):
    return pd.DataFrame([{"Amount": round(frame.Amount.sum(), 2), "is total": True} | cells])


def by_region(frame, cells, above=False):
    for region, group in frame.groupby("Region"):
        yield from [group, total(group, **cells(region))][:: -1 if above else 1]


ALL = invoices()
NARROW = ALL[["Region", "Invoice", "Amount"]]
LONE = ALL.assign(Region=["A"] + ["B"] * 30 + ["C"] + ["D"] * 28)
LAYOUTS = {
    "a word": [ALL, total(ALL, Region="Total")],
    "another language": [ALL, total(ALL, Date="Yhteensä")],
    "no label": [ALL, total(ALL)],
    "on top": [total(ALL, Invoice="Yhteensä"), ALL],
    "above a footnote": [ALL, total(ALL), pd.DataFrame([{"Region": "Printed on Monday"}])],
    "no blank": [ALL[["Invoice", "Amount"]], total(ALL, Invoice="Yhteensä")],
    "subtotals": [*by_region(ALL, lambda name: {"Region": name}), total(ALL)],
    "two levels alike": [*by_region(ALL, lambda name: {}), total(ALL)],
    "subtotals on top": [*by_region(ALL, lambda name: {"Region": name}, above=True)],
    "groups of one row": [*by_region(LONE, lambda name: {"Region": f"{name} Total"})],
    "subtotals with no blank": [*by_region(NARROW, lambda name: {"Region": name, "Invoice": "Σ"})],
    "a summary by group": [
        ALL.sample(frac=1, random_state=0),
        *(total(group, Region=name) for name, group in ALL.groupby("Region")),
        total(ALL),
    ],
}


@pytest.mark.parametrize("written", ["{:.2f}", "${:,.2f}"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_totals_are_found_in_any_row_order(layout, written, tmp_path):
    frame = pd.concat(LAYOUTS[layout], ignore_index=True)
    expected = frame.pop("is total").notna().to_numpy()
    frame["Amount"] = frame.Amount.map(written.format, na_action="ignore")
    table = read(tmp_path, frame.to_csv(index=False))
    order = np.random.default_rng(0).permutation(len(table))
    assert totals_rows(table).tolist() == expected.tolist()
    assert totals_rows(table[order]).tolist() == expected[order].tolist()


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        (2, {"Amount": ALL.Amount[:2].sum()}),
        (59, {"Amount": ALL.Amount[:59].sum()}),
        (30, {"Amount": ALL.Amount[28:30].sum(), "Region": None, "Date": None, "Invoice": None}),
        (59, {"Amount": 950_000, "Region": "Total", "Date": None, "Invoice": None}),
    ],
)
def test_a_sum_or_a_word_alone_makes_no_total(row, cells, tmp_path):
    frame = invoices()
    frame.loc[row, list(cells)] = list(cells.values())
    assert not totals_rows(read(tmp_path, frame.to_csv(index=False))).any()


@pytest.mark.parametrize("column", ["Region", "Date", "Invoice"])
def test_a_named_total_is_found_after_its_rows_were_filtered(column, tmp_path):
    frame = pd.concat([ALL, total(ALL, **{column: "Grand total"})]).drop(columns="is total")
    table = read(tmp_path, frame.to_csv(index=False))
    large = table[table.get_column("Amount") > 50]
    assert np.flatnonzero(totals_rows(large)).tolist() == [len(large) - 1]


def test_a_party_called_total_is_no_total_in_a_sample(tmp_path):
    frame = invoices().replace("West", "Total")
    frame.loc[58, ["Date", "Invoice"]] = None
    assert not totals_rows(read(tmp_path, frame.to_csv(index=False))[::2]).any()


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        (2, {}),
        (2, {"Date": None}),
        (2, {"Amount": ALL.Amount[:2].sum(), "Line": None, "Invoice": None}),
        (9, {"Amount": ALL.Amount[:9].sum()}),
    ],
)
def test_a_payment_to_a_party_called_total_stays(row, cells, tmp_path):
    frame = invoices().assign(Line=np.arange(1, 61))
    frame.loc[row, ["Region", *cells]] = ["Total Energies", *cells.values()]
    assert not totals_rows(read(tmp_path, frame.to_csv(index=False))).any()


@pytest.mark.parametrize(
    ("party", "date"), [("Total Energies", "2025-03-09"), ("Total", "9/3/2025"), ("Total SA", None)]
)
def test_its_sparse_payments_stay_after_a_filter(party, date, tmp_path):
    frame = invoices().assign(**{name: ALL.Invoice + name for name in "abcde"})
    frame.loc[[20, 22]] = None
    frame.loc[[20, 22], ["Region", "Date", "Amount"]] = party, date, 812.5
    assert not totals_rows(read(tmp_path, frame.to_csv(index=False))[::2]).any()


def test_daily_totals_are_found_though_dated(tmp_path):
    frame = ALL[["Date", "Invoice", "Amount"]].assign(Date=np.repeat(ALL.Date[:6].to_numpy(), 10))
    days = frame.groupby("Date")
    frame = pd.concat([p for day, g in days for p in (g, total(g, Date=day, Invoice="Total"))])
    expected = frame.pop("is total").notna().tolist()
    assert totals_rows(read(tmp_path, frame.to_csv(index=False))).tolist() == expected


@given(st.integers(0, 10_000), st.integers(20, 200), st.integers(1, 4))
def test_small_counts_with_blanks_are_not_totals(seed, rows, columns):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.poisson(2, (rows, columns))).add_prefix("count ")
    frame["shop"] = random.choice(list("abc"), rows)
    assert not totals_rows(to_table(frame.mask(random.random(frame.shape) < 0.1))).any()


def test_the_note_names_the_rows():
    assert totals_note(np.zeros(3, bool)) is None
    assert totals_note(np.arange(3) == 2).startswith("Row 3 is a total")
    assert "7 rows" in totals_note(np.arange(14) % 2 == 1)
    assert "rows 2, 4, 6, 8, 10, …" in totals_note(np.arange(14) % 2 == 1)
