"""A table read as payments: the population, what is left out of it, and what was reversed."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.digests import stands_for
from ..columns.formatting.wording import rows_text
from ..columns.parsing.canonical import canonical
from ..columns.roles.date_columns import idle_order_cautions, read_days
from ..columns.roles.reading import TableReading
from ..columns.roles.totals import totals_rows
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from ..findings.currencies import sums_text
from .cells import named_codes, number_codes, party_labels, read_amounts
from .fields import AMOUNT, CURRENCY, DATE, LINE, NUMBER, PARTY, PAYER, ROUNDED, Fields
from .invoices import are_rounded, line_column
from .money import DECIMALS, decimals_for
from .signs import signed

LARGEST_AMOUNT = 1e18
# Among more equal payments, nothing tells which one a credit under another number is for.
MOST_CREDITED = 3
NO_CURRENCY = "(no currency)"


@dataclass(frozen=True)
class Payments:
    """A table's rows as payments, with a party, payer, date, number, amount and currency."""

    reading: TableReading
    fields: Fields
    # A line for each row of the table. Party, payer, number and line are codes, and −1 if blank.
    # The date is in days since 1970. The currency is a code too, and 0 for the commonest.
    frame: pd.DataFrame
    # By field, the text of each code. The only currency of a file has no name.
    texts: dict[str, np.ndarray]
    is_total: np.ndarray
    # A mask of the payments that a credit has cancelled.
    is_reversed: np.ndarray
    cautions: list[str]
    # The column that marks the credits, if any.
    marker: Variable | None
    # As `currencies`, but a file's only currency has its name if the file gives it.
    currency_names: list[str]
    # The parties that are not tested, by name or as a workflow conceals it.
    left_out: Collection[str] = ()

    @property
    def table(self) -> Table:
        return self.reading.table

    @property
    def population(self) -> pd.DataFrame:
        return self.frame[self.frame[AMOUNT].notna()]

    @cached_property
    def tested(self) -> pd.DataFrame:
        """The payments that are tested, the earliest first."""
        paid = self.frame[(self.frame[AMOUNT] > 0) & ~self.is_reversed & ~self.is_left_out]
        return paid.sort_values(DATE, kind="stable")

    def party_codes(self, names: Collection[str]) -> list[int]:
        """Each party's code, by its name or that name's digest; −1 if the table lacks it."""
        for name in (name for name in names if name not in self._party_codes):
            stored = canonical(name)
            found = (at for at, own in enumerate(self._party_labels) if stands_for(stored, own))
            self._party_codes[name] = next(found, -1)
        return [self._party_codes[name] for name in names]

    @cached_property
    def _party_codes(self) -> dict[str, int]:
        return {}

    @cached_property
    def _party_labels(self) -> list[str]:
        return self.labels(PARTY).tolist()

    @cached_property
    def is_left_out(self) -> np.ndarray:
        """A mask of the payments that would be tested but for their party."""
        codes = [code for code in self.party_codes(self.left_out) if code >= 0]
        is_paid = (self.frame[AMOUNT] > 0) & ~self.is_reversed
        return (is_paid & self.frame[PARTY].isin(codes)).to_numpy()

    def labels(self, field: str) -> pd.Index:
        """By code, the spelling by which a party, payer or number is known in another table."""
        variable = self.fields[field]
        if variable is None or field == NUMBER:
            return pd.Index(self.texts[field], dtype=object)
        return party_labels(variable, self.table.get_column(variable)).categories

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

    def sums(self, amounts: pd.Series) -> dict[str, float]:
        """The sum in each currency. `amounts` is indexed by row."""
        sums = amounts.groupby(self.currency_of(amounts.index)).sum()
        return {self.currencies[code]: round(float(v), DECIMALS) for code, v in sums.items()}

    def sum_text(self, amounts: pd.Series) -> str:
        return sums_text(self.sums(amounts), self.decimals)


def read_payments(
    reading: TableReading,
    fields: Fields,
    date_order: str | None,
    marker: Variable | None = None,
    left_out: Collection[str] = (),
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
    amounts, cautions = signed(amounts, reading, marker)
    days = np.full(len(table), np.nan)
    if date := fields[DATE]:
        order = date_order or reading.order(date)
        days[~is_total], dates = read_days(date, table.get_column(date)[~is_total], order)
        cautions += dates.cautions(order, "under Order of dates") if dates else []
        cautions += idle_order_cautions(date, order)
    frame, texts = pd.DataFrame({AMOUNT: amounts.round(DECIMALS), DATE: days}), {}
    frame[CURRENCY], named = _currency_codes(currencies, ~np.isnan(amounts))
    texts[CURRENCY] = np.array(named if len(named) > 1 else [""], object)
    for done, (field, read) in enumerate(
        ((PARTY, named_codes), (PAYER, named_codes), (NUMBER, number_codes))
    ):
        checkpoint(done / 4)
        frame[field], texts[field] = -1, np.empty(0, object)
        if variable := fields[field]:
            frame[field], texts[field] = read(variable, table.get_column(variable))
    frame[LINE], frame[ROUNDED] = -1, False
    if number := fields[NUMBER]:
        is_rounded = np.append(are_rounded(texts[NUMBER], number), False)[frame[NUMBER]]
        frame[ROUNDED] = is_rounded
        if is_rounded.any():
            cautions.append(
                f"In {rows_text(int(is_rounded.sum()))}, '{number.name}' has been rounded, as "
                "Excel does with long numbers, and proves no duplicate. Export it again as text."
            )
        if line := line_column(reading):
            frame[LINE] = named_codes(line, table.get_column(line))[0]
    is_reversed = _reversed(frame)
    return Payments(
        reading, fields, frame, texts, is_total, is_reversed, cautions, marker, named, left_out
    )


def _currency_codes(names: np.ndarray, has_amount: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The commonest comes first. Rows that name none are kept apart from all others, and last."""
    counts = pd.Series(names[has_amount]).value_counts().to_dict()
    ordered = sorted(counts, key=lambda name: (not name, -counts[name], name))
    if sum(map(bool, ordered)) < 2:
        return np.zeros(len(names), int), ordered[:1]
    codes = np.maximum(pd.Index(ordered).get_indexer(names), 0)
    return codes, [name or NO_CURRENCY for name in ordered]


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
