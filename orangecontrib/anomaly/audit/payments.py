"""A table read as payments: the population, what is left out of it, and what was reversed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.dates import Dates
from ..columns.identifiers import identifier_text
from ..columns.reading import as_labels, as_numbers
from ..columns.times import DAY
from ..columns.totals import totals_rows
from ..columns.zones import utc_offset
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from .fields import AMOUNT, DATE, NUMBER, PARTY, PAYER, Fields

# What clerks type when an invoice has no number.
NO_NUMBER = ["", "?", ".", "~", "-", "--", "0", "na", "n/a", "nan", "none", "null", "unknown"]
# Sums of floats are compared at this many decimals.
DECIMALS = 6
LARGEST_AMOUNT = 1e18
# Among more equal payments, nothing tells which one a credit under another number is for.
MOST_CREDITED = 3


@dataclass(frozen=True)
class Payments:
    table: Table
    fields: Fields
    # A line for each row of the table. Party, payer and number are codes, and −1 if blank. The
    # date is in days since 1970.
    frame: pd.DataFrame
    # By field, the text of each code.
    texts: dict[str, np.ndarray]
    is_total: np.ndarray
    # A mask of the payments that a credit has cancelled.
    is_reversed: np.ndarray
    cautions: list[str]

    @property
    def population(self) -> pd.DataFrame:
        return self.frame[self.frame[AMOUNT].notna()]

    @property
    def standing(self) -> pd.DataFrame:
        """The payments that are tested, the earliest first."""
        paid = self.frame[(self.frame[AMOUNT] > 0) & ~self.is_reversed]
        return paid.sort_values(DATE, kind="stable")

    def name(self, field: str, row: int) -> str:
        code = self.frame[field].to_numpy()[row]
        return str(self.texts[field][code]) if code >= 0 else ""

    def left_out(self) -> list[tuple[str, int, float]]:
        """Why rows of the population are not tested, how many, and their total."""
        amounts = self.frame[AMOUNT]
        masks = {
            "Credits and zero amounts": amounts <= 0,
            "Payments that a credit reversed": self.is_reversed,
        }
        return [(why, int(m.sum()), float(amounts[m].sum())) for why, m in masks.items() if m.any()]


def read_payments(table: Table, fields: Fields, date_order: str | None) -> Payments:
    if (amount := fields[AMOUNT]) is None:
        raise DataError("No column of amounts was found. Choose one under Amount.")
    is_total = totals_rows(table)
    amounts = np.full(len(table), np.nan)
    amounts[~is_total] = as_numbers(amount, table.get_column(amount)[~is_total])
    amounts[~(np.abs(amounts) < LARGEST_AMOUNT)] = np.nan
    if np.isnan(amounts).all():
        raise DataError(f"'{amount.name}' has no amounts. Choose another column under Amount.")
    days, cautions = _days(table, fields[DATE], date_order, ~is_total)
    frame, texts = pd.DataFrame({AMOUNT: amounts.round(DECIMALS), DATE: days}), {}
    for done, (field, read) in enumerate(
        ((PARTY, named_codes), (PAYER, named_codes), (NUMBER, _numbers))
    ):
        checkpoint(done / 4)
        frame[field], texts[field] = -1, np.empty(0, object)
        if variable := fields[field]:
            frame[field], texts[field] = read(variable, table.get_column(variable))
    if count := np.count_nonzero(np.isnan(amounts) & ~is_total):
        cautions.append(f"Rows without a usable amount, which no test sees: {count:,}.")
    for field in (PARTY, PAYER, DATE, NUMBER):
        is_blank = frame[field].isna() if field == DATE else frame[field] < 0
        if (variable := fields[field]) and (count := (is_blank & (amounts > 0)).sum()):
            fate = "count as one payer's" if field == PAYER else "tests that need it skip"
            cautions.append(f"Payments with no '{variable.name}', which {fate}: {count:,}.")
    if np.count_nonzero(amounts < 0) > np.count_nonzero(amounts > 0):
        cautions.append(
            "Most amounts are negative, and count as credits. If they are the payments, turn "
            "their sign with the Formula widget."
        )
    return Payments(table, fields, frame, texts, is_total, _reversed(frame), cautions)


def _days(
    table: Table, variable: Variable | None, order: str | None, is_record: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    days = np.full(len(table), np.nan)
    if variable is None:
        return days, []
    values, cautions = table.get_column(variable)[is_record], []
    if variable.is_time:
        seconds = values.astype(float) + utc_offset(variable)
    else:
        dates = Dates.of(variable, values)
        cautions = dates.cautions(order, "under Order of dates")
        order = order or dates.likeliest_order()
        dates.refuse_unless_few(order)
        seconds = dates.clock(order)
    days[is_record] = np.floor(np.where(np.abs(seconds) < 1e12, seconds, np.nan) / DAY)
    return days, cautions


def cell_as_text(variable: Variable, value: object) -> str:
    """Whole numbers keep every digit, and get no decimals."""
    is_plain = variable.is_continuous and not variable.is_time and value % 1 == 0  # type: ignore[operator]
    return identifier_text(value) if is_plain else variable.str_val(value).strip()  # type: ignore[arg-type]


def named_codes(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Spellings that differ in case or spacing are one party, named as it first appears."""
    codes = as_labels(variable, values).codes.astype(int)
    distinct, first = np.unique(codes, return_index=True)
    return codes, np.array(
        [cell_as_text(variable, v) for v in values[first[distinct >= 0]]], object
    )


def _numbers(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unlike names, 007 and 7 stay apart."""
    places, distinct = pd.factorize(values)
    if variable.is_continuous:
        spelt = [f"{value:.17g}" for value in distinct.tolist()]
    else:
        spelt = [str(text).strip().casefold() for text in _texts(variable, distinct)]
    texts = pd.Series(spelt, dtype=object)
    codes, numbers = pd.factorize(texts.mask(texts.isin(NO_NUMBER)).to_numpy())
    return np.append(codes, -1)[places], numbers


def _texts(variable: Variable, values: np.ndarray) -> list[str]:
    return values.tolist() if variable.is_string else list(map(variable.str_val, values))


def _reversed(frame: pd.DataFrame) -> np.ndarray:
    """A credit cancels one equal payment to its party: under its own number, or else any."""
    is_reversed = np.zeros(len(frame), bool)
    if not (frame[AMOUNT] < 0).any():
        return is_reversed
    known = frame[frame[PARTY] >= 0].sort_values(DATE, kind="stable")[::-1]
    credits = known[known[AMOUNT] < 0].assign(**{AMOUNT: lambda part: -part[AMOUNT]})
    paid = known[known[AMOUNT].isin(credits[AMOUNT])]
    for keys in ([PARTY, PAYER, AMOUNT, NUMBER], [PARTY, PAYER, AMOUNT]):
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
