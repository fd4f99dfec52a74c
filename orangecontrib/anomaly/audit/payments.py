"""A table read as payments: the population, what is left out of it, and what was reversed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import Table

from ..columns.roles.date_columns import idle_order_cautions, read_days
from ..columns.roles.reading import TableReading
from ..columns.roles.totals import totals_rows
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from ..findings.currencies import sums_text
from .cells import named_codes, number_codes, read_amounts
from .fields import AMOUNT, CURRENCY, DATE, NUMBER, PARTY, PAYER, Fields
from .money import DECIMALS, decimals_for

LARGEST_AMOUNT = 1e18
# Among more equal payments, nothing tells which one a credit under another number is for.
MOST_CREDITED = 3
NO_CURRENCY = "(no currency)"


@dataclass(frozen=True)
class Payments:
    """A table's rows as payments, with a party, payer, date, number, amount and currency."""

    reading: TableReading
    fields: Fields
    # A line for each row of the table. Party, payer and number are codes, and −1 if blank. The
    # date is in days since 1970. The currency is a code too, and 0 for the commonest.
    frame: pd.DataFrame
    # By field, the text of each code. The only currency of a file has no name.
    texts: dict[str, np.ndarray]
    is_total: np.ndarray
    # A mask of the payments that a credit has cancelled.
    is_reversed: np.ndarray
    cautions: list[str]

    @property
    def table(self) -> Table:
        return self.reading.table

    @property
    def population(self) -> pd.DataFrame:
        return self.frame[self.frame[AMOUNT].notna()]

    @cached_property
    def tested(self) -> pd.DataFrame:
        """The payments that are tested, the earliest first."""
        paid = self.frame[(self.frame[AMOUNT] > 0) & ~self.is_reversed]
        return paid.sort_values(DATE, kind="stable")

    def name(self, field: str, row: int) -> str:
        code = self.frame[field].to_numpy()[row]
        return str(self.texts[field][code]) if code >= 0 else ""

    @property
    def currencies(self) -> list[str]:
        return self.texts[CURRENCY].tolist()

    @property
    def has_currencies(self) -> bool:
        return len(self.texts[CURRENCY]) > 1

    @cached_property
    def decimals(self) -> int:
        return decimals_for(self.frame[AMOUNT].to_numpy())

    @cached_property
    def usual_amounts(self) -> np.ndarray:
        """The median payment in each currency."""
        medians = self.tested.groupby(CURRENCY)[AMOUNT].median()
        return medians.reindex(range(len(self.currencies))).to_numpy(float)

    def currency_of(self, rows: np.ndarray | pd.Series | pd.Index) -> np.ndarray:
        return self.frame[CURRENCY].to_numpy()[np.asarray(rows, int)]

    def sum_text(self, amounts: pd.Series) -> str:
        """The sum in each currency. `amounts` is indexed by row."""
        sums = amounts.groupby(self.currency_of(amounts.index)).sum()
        return sums_text({self.currencies[code]: v for code, v in sums.items()}, self.decimals)


def read_payments(
    reading: TableReading,
    fields: Fields,
    date_order: str | None,
    is_total: np.ndarray | None = None,
) -> Payments:
    """`is_total` spares a second reading the search for totals rows."""
    table = reading.table
    if (amount := fields[AMOUNT]) is None:
        raise DataError("No column of amounts was found. Choose one under Amount.")
    is_total = totals_rows(table) if is_total is None else is_total
    amounts, currencies = read_amounts(table, amount, ~is_total)
    amounts[~(np.abs(amounts) < LARGEST_AMOUNT)] = np.nan
    if np.isnan(amounts).all():
        raise DataError(f"'{amount.name}' has no amounts. Choose another column under Amount.")
    days, cautions = np.full(len(table), np.nan), list[str]()
    if date := fields[DATE]:
        order = date_order or reading.order(date)
        days[~is_total], dates = read_days(date, table.get_column(date)[~is_total], order)
        cautions = dates.cautions(order, "under Order of dates") if dates else []
        cautions += idle_order_cautions(date, order)
    frame, texts = pd.DataFrame({AMOUNT: amounts.round(DECIMALS), DATE: days}), {}
    frame[CURRENCY], texts[CURRENCY] = _currency_codes(currencies, ~np.isnan(amounts))
    for done, (field, read) in enumerate(
        ((PARTY, named_codes), (PAYER, named_codes), (NUMBER, number_codes))
    ):
        checkpoint(done / 4)
        frame[field], texts[field] = -1, np.empty(0, object)
        if variable := fields[field]:
            frame[field], texts[field] = read(variable, table.get_column(variable))
    if np.count_nonzero(amounts < 0) > np.count_nonzero(amounts > 0):
        cautions.append(
            "Most amounts are negative, and count as credits. If they are the payments, turn "
            "their sign with the Formula widget."
        )
    return Payments(reading, fields, frame, texts, is_total, _reversed(frame), cautions)


def _currency_codes(names: np.ndarray, has_amount: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The commonest comes first. Rows that name none are kept apart from all others, and last."""
    counts = pd.Series(names[has_amount]).value_counts().to_dict()
    ordered = sorted(counts, key=lambda name: (not name, -counts[name], name))
    if sum(map(bool, ordered)) < 2:
        return np.zeros(len(names), int), np.array([""], object)
    codes = np.maximum(pd.Index(ordered).get_indexer(names), 0)
    return codes, np.array([name or NO_CURRENCY for name in ordered], object)


def _reversed(frame: pd.DataFrame) -> np.ndarray:
    """A credit cancels one equal payment to its party: under its own number, or else any."""
    is_reversed = np.zeros(len(frame), bool)
    if not (frame[AMOUNT] < 0).any():
        return is_reversed
    known = frame[frame[PARTY] >= 0].sort_values(DATE, kind="stable")[::-1]
    credits = known[known[AMOUNT] < 0].assign(**{AMOUNT: lambda part: -part[AMOUNT]})
    paid = known[known[AMOUNT].isin(credits[AMOUNT])]
    for keys in ([PARTY, PAYER, CURRENCY, AMOUNT, NUMBER], [PARTY, PAYER, CURRENCY, AMOUNT]):
        if NUMBER not in keys:
            paid = paid[paid.groupby(keys)[AMOUNT].transform("size") <= MOST_CREDITED]
        turns = (
            part[keys].assign(turn=part.groupby(keys).cumcount(), row=part.index)
            for part in (paid, credits)
        )
        pairs = pd.merge(*turns, on=[*keys, "turn"], suffixes=("_paid", "_credit"))
        is_reversed[pairs["row_paid"].to_numpy(int)] = True
        paid, credits = paid.drop(pairs["row_paid"]), credits.drop(pairs["row_credit"])
    return is_reversed
