"""Dates in a column of text, categories or numbers: whether it has them, and in which order."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import StringVariable, Variable

from ...estimators.checks import DataError
from ..reading import Column, distinct_texts, quoted
from ..roles import guesses
from .date_spellings import DAY, DAY_FIRST, ORDERS, YEAR_FIRST, ParsedDates

# Numbers between these are seconds since 1970. Smaller ones are dates or Excel's serials.
FEWEST_SECONDS, MOST_SECONDS = 1e8, 1e11
# The years 1900 to 2100, as days since 1970 and as the start of a date in digits.
USUAL_DAYS, USUAL_DIGITS = (-25_567, 47_847), (1900, 2101)
# Of the rows, or else of the distinct values.
MOST_UNREADABLE = 0.1
SAMPLE = 1_000
FEWEST_FOR_YEAR_FIRST = 5
NUMBERING_WORDS = {"id", "no", "nr", "num", "number", "code", "ref", "invoice", "order", "batch"}
DATE_WORDS = {"date", "timestamp", "datetime", "datum", "fecha"}
TIME_WORDS = DATE_WORDS | {"day", "time", "dt", "data"}
# Excel's numbers for the days of 1982 to 2064.
USUAL_SERIALS = 30_000, 60_000


@dataclass(frozen=True)
class Dates:
    """The distinct values of a column, parsed."""

    name: str
    # Each row's place among the texts, which is −1 for a blank.
    places: np.ndarray
    texts: np.ndarray
    spelt: ParsedDates

    @classmethod
    def of(cls, variable: Variable, values: np.ndarray, epoch: bool = True) -> Self:
        """With `epoch`, a large number counts seconds, or milliseconds, since 1970."""
        if variable.is_continuous:
            places, numbers = pd.factorize(values.astype(float))
            texts = np.array([f"{number:.17g}" for number in numbers.tolist()], object)
        else:
            places, distinct = distinct_texts(variable, values)
            texts = distinct.to_numpy()
        spelt = ParsedDates.of(texts)
        if len(rest := np.flatnonzero(np.isnan(spelt.days).all(axis=1))) and epoch:
            _read_numbers(
                spelt, rest, np.asarray(pd.to_numeric(texts[rest], errors="coerce"), float)
            )
        return cls(variable.name, places, texts, spelt)

    @classmethod
    def of_all(cls, columns: list[Column]) -> Self:
        """Of the same column in several tables."""
        parts = [cls.of(*column) for column in columns]
        if len(parts) == 1:
            return parts[0]
        texts = np.concatenate([part.by_row(part.texts, "") for part in parts])
        return cls.of(StringVariable(parts[0].name), texts)

    def by_row(self, entries: np.ndarray, blank: object = np.nan) -> np.ndarray:
        return np.append(entries, np.array([blank], entries.dtype))[self.places]

    def unreadable(self, order: str | None) -> np.ndarray:
        """Marks texts. Without an order, those too that would need one."""
        days = self.spelt.days
        if order:
            return np.isnan(days[:, ORDERS.index(order)])
        return np.isnan(days[:, 0]) | (self.spelt.needs_order & (days[:, 0] != days[:, 1]))

    def are_few(self, marked: np.ndarray) -> bool:
        rows = marked[self.places[self.places >= 0]]
        return not marked.any() or min(marked.mean(), rows.mean()) <= MOST_UNREADABLE

    def possible_orders(self) -> list[str]:
        """Those that read the most dates, the likeliest first. None if no date needs an order."""
        days = self.spelt.days[self.spelt.needs_order]
        counts = np.array([len(np.unique(day[~np.isnan(day)])) for day in days.T])
        if not counts.any():
            return []
        gaps = {o: _longest_gap(day) for o, day in zip(ORDERS, days.T, strict=True)}
        orders = [
            order for order, count in zip(ORDERS, counts, strict=True) if count == max(counts)
        ]
        # Where dots part a date, the day comes first. Elsewhere, exports leave few days out.
        if "." not in self.texts[self.spelt.needs_order.argmax()][:3]:
            orders.sort(key=gaps.__getitem__)
        # Most dates with a short year could begin with it, and few do.
        if orders[0] != YEAR_FIRST or max(counts) < FEWEST_FOR_YEAR_FIRST:
            orders = [order for order in orders if order != YEAR_FIRST] or orders
        return orders

    def likeliest_order(self) -> str | None:
        return next(iter(self.possible_orders()), None)

    def evident_order(self) -> str | None:
        orders = self.possible_orders()
        return orders[0] if len(orders) == 1 else None

    def clock(self, order: str | None) -> np.ndarray:
        """For each row, seconds since 1970 on the clock in the file."""
        return self.by_row(
            np.where(self.unreadable(order), np.nan, self.spelt.clock(order or DAY_FIRST))
        )

    def instants(self, order: str | None) -> np.ndarray:
        return self.clock(order) - self.by_row(np.nan_to_num(self.spelt.offsets))

    def fault(self, place: int, order: str | None) -> str:
        """Why a text cannot be read, and the remedy."""
        if np.isnan(self.spelt.days[place]).all():
            return (
                "is not a time such as 2025-03-01 14:30. Correct or empty the cell or, in Excel, "
                "give the column a date format"
            )
        if order is None:
            return (
                "is not clear: it may have the day or the month first. Write the dates as in "
                "2025-03-01"
            )
        return (
            f"is no date with the {order}, which is how this column is read. Write the dates in "
            "that order or as in 2025-03-01, or fit again with the other order"
        )

    def refuse(self, marked: np.ndarray, order: str | None) -> None:
        if marked.any():
            place = int(marked.argmax())
            raise DataError(
                f"Column '{self.name}' should hold times, but '{self.texts[place][:60]}' "
                f"{self.fault(place, order)}."
            )

    def refuse_unless_few(self, order: str | None) -> None:
        if not self.are_few(unreadable := self.unreadable(order)):
            self.refuse(unreadable, order)

    def cautions(self, chosen_order: str | None, where: str) -> list[str]:
        """`where` is the place at which the user can choose the order."""
        orders = [chosen_order] if chosen_order else self.possible_orders()
        order, cautions = next(iter(orders), None), []
        if len(orders) > 1:
            days = self.spelt.days[:, ORDERS.index(orders[0])]
            first, last = (np.datetime64(int(end(days)), "D") for end in (np.nanmin, np.nanmax))
            cautions.append(
                f"The dates in '{self.name}' may have the day or the month first. They are read "
                f"with the {order}, from {first} to {last}. If that is wrong, choose the order "
                f"{where}."
            )
        if (unreadable := self.unreadable(order)).any():
            examples = quoted((text[:30] for text in self.texts[unreadable]), most=3)
            manner = f" with the {order}" if order else ""
            cautions.append(
                f"Cells of '{self.name}' that are no dates{manner}, and count as blank: "
                f"{self.by_row(unreadable, False).sum():,} ({examples}). Correct them in the file."
            )
        return cautions


def _read_numbers(spelt: ParsedDates, places: np.ndarray, numbers: np.ndarray) -> None:
    in_digits = _may_be_digits(numbers)
    written = ParsedDates.of([f"{number:.0f}" for number in numbers[in_digits]])
    spelt.days[places[in_digits]] = written.days
    spelt.seconds_of_day[places[in_digits]] = written.seconds_of_day
    seconds = np.where((numbers >= 1e12) & (numbers < 1e13), numbers / 1000, numbers)
    counted = (seconds >= FEWEST_SECONDS) & (seconds < MOST_SECONDS)
    days, spelt.seconds_of_day[places[counted]] = np.divmod(seconds[counted], DAY)
    spelt.days[places[counted]] = days[:, None]


def _may_be_digits(numbers: np.ndarray) -> np.ndarray:
    """Such as 20250301, 202503011430 and 20250301143000."""
    low, high = USUAL_DIGITS
    fits = [(low * unit <= numbers) & (numbers < high * unit) for unit in (1e4, 1e8, 1e10)]
    return np.any(fits, axis=0) & (numbers == np.floor(numbers))


def _longest_gap(days: np.ndarray) -> float:
    return float(np.diff(np.unique(days[~np.isnan(days)])).max(initial=0))


def holds_dates(variable: Variable, values: np.ndarray) -> bool:
    """Whether a column that Orange did not take for times has them, judged from a sample."""
    filled = values[values != ""] if variable.is_string else values[~np.isnan(values.astype(float))]
    sample = filled[:: len(filled) // SAMPLE + 1]
    if variable.is_continuous and not _may_be_digits(sample.astype(float)).any():
        return False
    dates = Dates.of(variable, sample, epoch=False)
    days, (low, high) = dates.spelt.days, USUAL_DAYS
    unusual = np.count_nonzero((low <= days) & (days <= high), axis=1) == 0
    if unusual.all() or not dates.are_few(unusual):
        return False
    if not all(text.isdigit() for text in dates.texts[~unusual]):
        return True
    return unusual.mean() <= MOST_UNREADABLE and not _is_numbering(variable, dates, filled)


def holds_serials(variable: Variable, values: np.ndarray) -> bool:
    """Whether Excel's dates lost their format. By the values alone, they might be salaries."""
    if not (variable.is_continuous and guesses.name_words(variable) & DATE_WORDS):
        return False
    filled, (low, high) = values[pd.notna(values)], USUAL_SERIALS
    return len(filled) > 0 and bool(np.mean((filled < low) | (filled > high)) <= MOST_UNREADABLE)


def serials_caution(name: str) -> str:
    return (
        f"'{name}' is left out, since it seems to hold Excel's numbers for dates, such as 45718. "
        "Give the column a date format in Excel, and reload the file."
    )


def _is_numbering(variable: Variable, dates: Dates, filled: np.ndarray) -> bool:
    """Invoices 20250101 to 20250128 all read as dates, so here the name has a say."""
    words = guesses.name_words(variable)
    if words & TIME_WORDS:
        return False
    steps = np.diff(np.sort(pd.to_numeric(dates.texts, errors="coerce")))
    counts_rows = len(dates.texts) == len(filled) and (steps == 1).all()
    return bool(counts_rows or words & NUMBERING_WORDS or len(dates.texts) == 1)
