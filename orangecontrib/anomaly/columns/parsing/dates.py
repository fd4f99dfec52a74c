"""Dates in a column of text, categories or numbers, and the order of their day and month."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import Variable

from ...estimators.checks import DataError
from ..formatting.wording import quoted
from .amounts import plain_numbers
from .date_spellings import DAY, DAY_FIRST, ORDERS, YEAR_FIRST, ParsedDates
from .texts import Column, are_few, distinct_texts, factorize_texts

# Numbers between these are seconds since 1970. Smaller ones are dates or Excel's serials.
FEWEST_SECONDS, MOST_SECONDS = 1e8, 1e11
# The years 1900 to 2100, as days since 1970 and as the start of a date in digits.
USUAL_DAYS, USUAL_DIGITS = (-25_567, 47_847), (1900, 2101)
FEWEST_FOR_YEAR_FIRST = 5
# Excel's numbers for the days of 1982 to 2064.
USUAL_SERIALS = 30_000, 60_000
# Excel's number for the first day of 1970.
SERIAL_OF_1970 = 25_569


@dataclass(frozen=True)
class Dates:
    """The distinct values of a column, parsed."""

    name: str
    # Each row's place among the texts, which is −1 for a blank.
    places: np.ndarray
    texts: np.ndarray
    parsed: ParsedDates

    @classmethod
    def of(cls, variable: Variable, values: np.ndarray, epoch: bool = True) -> Self:
        """Parse a column. With `epoch`, a large number counts seconds or milliseconds from 1970."""
        if variable.is_continuous:
            places, numbers = pd.factorize(values.astype(float))
            texts = pd.Series([f"{number:.17g}" for number in numbers.tolist()], dtype=object)
        else:
            places, texts = distinct_texts(variable, values)
        return cls._of_distinct(variable.name, places, texts.to_numpy(), epoch)

    @classmethod
    def of_texts(cls, name: str, cells: np.ndarray, epoch: bool = True) -> Self:
        """As `of`, for a plain array of strings. Messages call the column by its `name`."""
        places, texts = factorize_texts(cells)
        return cls._of_distinct(name, places, texts.to_numpy(), epoch)

    @classmethod
    def of_all(cls, columns: list[Column]) -> Self:
        """The dates of the same column in several tables, one table after the other."""
        parts = [cls.of(*column) for column in columns]
        if len(parts) == 1:
            return parts[0]
        texts = np.concatenate([part.by_row(part.texts, "") for part in parts])
        return cls.of_texts(parts[0].name, texts)

    @classmethod
    def _of_distinct(cls, name: str, places: np.ndarray, texts: np.ndarray, epoch: bool) -> Self:
        parsed = ParsedDates.of(texts)
        if len(rest := np.flatnonzero(np.isnan(parsed.days).all(axis=1))) and epoch:
            _read_numbers(parsed, rest, plain_numbers(texts[rest]))
        return cls(name, places, texts, parsed)

    def with_serials(self) -> Self:
        """The same, with numbers such as 45718 read as Excel's dates, without their time of day."""
        numbers, (low, high) = plain_numbers(self.texts), USUAL_SERIALS
        is_serial = (low <= numbers) & (numbers <= high)
        days = np.where(
            is_serial[:, None], np.floor(numbers)[:, None] - SERIAL_OF_1970, self.parsed.days
        )
        seconds = np.where(is_serial, 0, self.parsed.seconds_of_day)
        return replace(self, parsed=replace(self.parsed, days=days, seconds_of_day=seconds))

    def by_row(self, entries: np.ndarray, blank: object = np.nan) -> np.ndarray:
        """Spread an entry for each distinct text over the rows."""
        return np.append(entries, np.array([blank], entries.dtype))[self.places]

    def unreadable(self, order: str | None) -> np.ndarray:
        """Marks the texts that are no dates in this order or, without one, that need an order."""
        days = self.parsed.days
        if order:
            return np.isnan(days[:, ORDERS.index(order)])
        return np.isnan(days[:, 0]) | (self.parsed.needs_order & (days[:, 0] != days[:, 1]))

    def are_few(self, marked: np.ndarray) -> bool:
        return are_few(marked, self.places)

    def possible_orders(self) -> list[str]:
        """The orders that read the most dates, the likeliest first. Empty if no date needs one."""
        days = self.parsed.days[self.parsed.needs_order]
        counts = np.array([len(np.unique(day[~np.isnan(day)])) for day in days.T])
        if not counts.any():
            return []
        gaps = {o: _longest_gap(day) for o, day in zip(ORDERS, days.T, strict=True)}
        orders = [
            order for order, count in zip(ORDERS, counts, strict=True) if count == max(counts)
        ]
        # Where dots part a date, the day comes first. Elsewhere, exports leave few days out.
        if "." not in self.texts[self.parsed.needs_order.argmax()][:3]:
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
            np.where(self.unreadable(order), np.nan, self.parsed.clock(order or DAY_FIRST))
        )

    def instants(self, order: str | None) -> np.ndarray:
        """For each row, seconds since 1970 in UTC."""
        return self.clock(order) - self.by_row(np.nan_to_num(self.parsed.offsets))

    def fault(self, place: int, order: str | None) -> str:
        """Why a text cannot be read, and the remedy."""
        if np.isnan(self.parsed.days[place]).all():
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
        """Warnings of a doubtful order and of unreadable cells. The order is chosen at `where`."""
        orders = [chosen_order] if chosen_order else self.possible_orders()
        order, cautions = next(iter(orders), None), []
        if len(orders) > 1:
            days = self.parsed.days[:, ORDERS.index(orders[0])]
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


def _read_numbers(parsed: ParsedDates, places: np.ndarray, numbers: np.ndarray) -> None:
    """Fill in the entries at `places` whose numbers are dates in digits or Unix times."""
    in_digits = may_be_date_digits(numbers)
    written = ParsedDates.of([f"{number:.0f}" for number in numbers[in_digits]])
    parsed.days[places[in_digits]] = written.days
    parsed.seconds_of_day[places[in_digits]] = written.seconds_of_day
    seconds = np.where((numbers >= 1e12) & (numbers < 1e13), numbers / 1000, numbers)
    counted = (seconds >= FEWEST_SECONDS) & (seconds < MOST_SECONDS)
    days, parsed.seconds_of_day[places[counted]] = np.divmod(seconds[counted], DAY)
    parsed.days[places[counted]] = days[:, None]


def may_be_date_digits(numbers: np.ndarray) -> np.ndarray:
    """Marks numbers such as 20250301, 202503011430 and 20250301143000."""
    low, high = USUAL_DIGITS
    fits = [(low * unit <= numbers) & (numbers < high * unit) for unit in (1e4, 1e8, 1e10)]
    return np.any(fits, axis=0) & (numbers == np.floor(numbers))


def _longest_gap(days: np.ndarray) -> float:
    return float(np.diff(np.unique(days[~np.isnan(days)])).max(initial=0))
