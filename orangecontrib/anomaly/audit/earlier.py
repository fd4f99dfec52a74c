"""Earlier Data: the parties that it knows, and its payments that are made again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table

from ..columns.formatting.wording import rows_text
from ..columns.lookup import find
from ..columns.roles.reading import TableReading
from ..estimators.checks import DataError
from . import duplicates
from .cells import party_labels
from .fields import AMOUNT, CURRENCY, DATE, NUMBER, PARTY, PAYER
from .groups import MEDIUM, PAID_EARLIER, WEAK, date_text, members
from .invoices import with_charges
from .payments import Payments, read_payments

# In days: a month, and how far weekends and short months move a monthly payment.
MONTH, SLACK = 30.44, 4


@dataclass(frozen=True)
class Earlier:
    """An earlier period, in the codes of the period under audit."""

    # Its "name", its number of "rows", and its "first" and "last" date, which may be empty.
    described: dict[str, Any]
    # By code, whether the party occurs in it.
    is_known: np.ndarray
    # Its payments, or None if they cannot be compared. Row 0 has the index −1, and so on down.
    paid: pd.DataFrame | None = None
    # The text of each number's code, in both periods.
    numbers: np.ndarray | None = None
    lacking: str = ""
    cautions: tuple[str, ...] = ()


def read_earlier(payments: Payments, table: Table | None, date_order: str | None) -> Earlier | None:
    if table is None or (party := payments.fields[PARTY]) is None:
        return None
    fields = {f: var and find(table.domain, var.name) for f, var in payments.fields.items()}
    if (variable := fields[PARTY]) is None or not len(table):
        raise DataError(
            f"Earlier Data needs rows, and the column '{party.name}'. Give the column that name "
            "with Edit Domain, or disconnect Earlier Data."
        )
    known = party_labels(variable, table.get_column(variable)).categories
    described = {"name": table.name, "rows": len(table), "first": "", "last": ""}
    earlier = Earlier(described, payments.labels(PARTY).isin(known))
    if absent := [var.name for f, var in payments.fields.items() if var and not fields[f]]:
        return replace(earlier, lacking=f"Needs the column '{absent[0]}' in Earlier Data")
    reading = TableReading(table)
    marker = payments.marker and find(table.domain, payments.marker.name)
    try:
        before = read_payments(reading, fields, date_order, marker)
    except DataError as error:
        lacking = "Needs usable dates and amounts in Earlier Data"
        return replace(earlier, lacking=lacking, cautions=(f"In Earlier Data: {error}",))
    paid, numbers = _recoded(before, payments)
    is_shared = _is_in_both(paid, payments.tested)
    cautions = [f"In Earlier Data: {caution}" for caution in before.cautions]
    if is_shared.any():
        cautions.append(
            f"Earlier Data overlaps the data: {rows_text(int(is_shared.sum()))} are in both, and "
            "count as paid once. Keep only the earlier period with Select Rows."
        )
    paid = paid[~is_shared & (paid[PARTY] >= 0)]
    days = before.population[DATE]
    period = {"first": date_text(days.min()), "last": date_text(days.max())}
    return Earlier(described | period, earlier.is_known, paid, numbers, "", tuple(cautions))


def _recoded(before: Payments, now: Payments) -> tuple[pd.DataFrame, np.ndarray]:
    """What `now` lacks gets further codes."""
    paid, both = before.tested.set_axis(-1 - before.tested.index), {}
    for field in (PARTY, PAYER, NUMBER):
        own, theirs = now.labels(field), before.labels(field)
        both[field] = own.append(theirs[~theirs.isin(own)])
        paid[field] = np.append(both[field].get_indexer(theirs), -1)[paid[field]]
    # A file that names no currency is taken to be in the other's commonest.
    ours, theirs = now.currency_names, before.currency_names
    codes = pd.Index(ours).get_indexer(theirs)
    codes[0] = codes[0] if ours[0] and theirs[0] else 0
    paid[CURRENCY] = codes[paid[CURRENCY]]
    return paid, both[NUMBER].to_numpy(object)


def _is_in_both(before: pd.DataFrame, now: pd.DataFrame) -> np.ndarray:
    """Marks the rows that two exports share: most of those in some span of days are alike."""
    keys = [PARTY, PAYER, NUMBER, AMOUNT, DATE]
    twins = before[keys].merge(now[keys].drop_duplicates(), how="left", indicator=True)
    is_twin = (twins["_merge"] == "both").to_numpy()
    if is_twin.sum() <= duplicates.MOST_COPIES:
        return np.zeros(len(before), bool)
    # From the middle twin on, so that a few late copies of old invoices do not stretch the span.
    days = before[DATE].fillna(0).to_numpy()
    in_span = (days >= np.median(days[is_twin])) & (days <= days[is_twin].max())
    return is_twin & (is_twin[in_span].mean() > 0.5)


def paid_earlier(paid: pd.DataFrame, earlier: Earlier, currency: int) -> Iterator[pd.DataFrame]:
    """The rules for duplicates, across both periods. Only this period's rows are listed."""
    assert earlier.paid is not None and earlier.numbers is not None
    before = earlier.paid[earlier.paid[CURRENCY] == currency]
    everything = pd.concat([before, paid[before.columns]]).sort_values(DATE, kind="stable")
    shared = np.intersect1d(before[AMOUNT], paid[AMOUNT])
    both = with_charges(everything[everything[AMOUNT].isin(shared)])
    for test in (duplicates.duplicates, duplicates.retyped, duplicates.other_party):
        found = test(both, earlier.numbers)
        yield (listed := _across(found[found["evidence"] != WEAK], both))
        # The next rule sees one copy of each invoice, and no row that is matched already.
        is_copy = found.assign(is_now=found["row"] >= 0).duplicated(["group", "is_now"])
        is_settled = (found["row"] >= 0) & found["group"].isin(found["group"][found["row"] < 0])
        both = both.drop(found["row"][is_copy | is_settled].tolist())
        everything = everything.drop(listed["row"].tolist())
    yield (listed := _across(duplicates.same_day(both), both))
    yield _across(_unnumbered(everything.drop(listed["row"].tolist())), everything)


def _across(found: pd.DataFrame, both: pd.DataFrame) -> pd.DataFrame:
    """Of each group that spans the periods, the later rows, with a pointer to the earlier one."""
    first = found[found["row"] < 0].groupby("group")["row"].first()
    found = found[(found["row"] >= 0) & found["group"].isin(first.index)]
    twins = first[found["group"]].to_numpy(int)
    reasons = [
        f"{reason}: see row {-twin:,} of Earlier Data{f', of {date_text(day)}' * (day == day)}"
        for reason, twin, day in zip(found["reason"], twins, both[DATE].loc[twins], strict=True)
    ]
    group, evidence = found["group"].to_numpy(), found["evidence"].to_numpy()
    return members(PAID_EARLIER, both.loc[found["row"]], group, evidence, reasons, True)


def _unnumbered(both: pd.DataFrame) -> pd.DataFrame:
    """With no number to go by, as on cards: an amount that the party got just twice.

    Where most of a payer's payments to a party come again a month later, they are rent.
    """
    both = both[(both[NUMBER] < 0) & both[DATE].notna()]
    account = [both[PARTY], both[PAYER]]
    gap = both[DATE].groupby([*account, both[AMOUNT]]).diff()
    is_monthly = (gap > SLACK) & ((gap + SLACK) % MONTH <= 2 * SLACK)
    is_now = pd.Series(both.index >= 0, both.index)
    monthly, later = (part.groupby(account).transform("sum") for part in (is_monthly, is_now))
    is_rent = is_monthly & (monthly > later / 2)
    is_repeat = is_now & (gap <= duplicates.LONGEST_WAIT) & ~is_rent
    is_twice = both.groupby([PARTY, AMOUNT])[AMOUNT].transform("size") == 2
    rows = both[is_twice & is_repeat.groupby([both[PARTY], both[AMOUNT]]).transform("any")]
    group = rows.groupby([PARTY, AMOUNT]).ngroup()
    # Whole amounts are prices more often than totals.
    evidence = np.where(rows[AMOUNT] % 1 == 0, WEAK, MEDIUM)
    return members(PAID_EARLIER, rows, group, evidence, "The same party and amount", True)
