"""Respelling the plain dates and numbers among a column's texts: 12.50 becomes 12.5.

This is stricter than `answers.meanings`, and goes cell by cell. There "$12" means 12, but here it
must stay apart from "12", since the $ may be the very fault. And a column with many faulty cells
may not count as dates or numbers at all, although Excel rewrites those of its cells that are.

Workflows store digests of the texts that `respelt` gives, so they are fixed for good.
"""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import Variable

from ...answers.meanings import best_marks, date_orders, parsed_numbers
from ...columns.digests import spelling
from ...columns.formatting.cell_text import EPOCH, exact_number
from ...columns.parsing.date_spellings import DAY, DAY_FIRST, MONTH_FIRST, ParsedDates
from ...columns.parsing.dates import Dates
from ...columns.parsing.number_grammar import DECIMAL_MARKS, NOT_A_CODE, SIGN, SPACES

# A code with a leading zero, or with more digits than a number keeps, is no number.
NUMBER = rf"{SIGN}?{NOT_A_CODE}[\d{DECIMAL_MARKS}'{SPACES}]*\d(?:[eE]{SIGN}\d\d)?"
# Of the years 1 to 9999.
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_800
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d\d){1,2}\b")


@dataclass(frozen=True)
class Respelling:
    """The distinct texts of a column, as dates and numbers."""

    dates: Dates
    # The number of each text, or NaN where it is none.
    numbers: np.ndarray
    decimal_mark: str

    @classmethod
    def of(cls, variable: Variable, values: np.ndarray) -> Self:
        dates = Dates.of(variable, values, epoch=False)
        texts = pd.Series(dates.texts, dtype=object)
        numbers, mark = np.full(len(texts), np.nan), "."
        if len(texts := texts[[bool(re.fullmatch(NUMBER, text, re.ASCII)) for text in texts]]):
            mark = best_marks(texts)[0][0]
            numbers[texts.index] = parsed_numbers(texts, mark)
        return cls(dates, numbers, mark)

    @cached_property
    def orders(self) -> list[str]:
        """The orders of day and month that fit: several if the column does not tell."""
        return date_orders(self.dates)

    @cached_property
    def holds_dates(self) -> bool:
        are_dates = ~np.isnan(self.seconds(self.orders[0]))
        return bool(2 * are_dates.sum() > len(are_dates))

    def seconds(self, order: str) -> np.ndarray:
        """Each text as seconds since 1970, or NaN where it is no time."""
        return np.where(np.isnan(self.numbers), _instants(self.dates.parsed, order), np.nan)

    def respelt(self, order: str, to_minutes: bool) -> np.ndarray:
        """For each text, the spelling of the number or time that it stands for, or else None."""
        seconds = self.seconds(order) // 60 * 60 if to_minutes else self.seconds(order)
        texts = np.full(len(seconds), None, object)
        for numbers, is_time in ((self.numbers, False), (seconds, True)):
            known = ~np.isnan(numbers)
            texts[known] = [spelling(number, is_time) for number in numbers[known].tolist()]
        texts[texts == self.dates.texts] = None
        return texts

    def meant(self, texts: list[str], order: str) -> list[float | str]:
        """New values for the column, with its dates as seconds."""
        if not self.holds_dates:
            return list(texts)
        pairs = zip(texts, _instants(ParsedDates.of(texts), order).tolist(), strict=True)
        return [text if np.isnan(seconds) else seconds for text, seconds in pairs]

    def written(self, number: float, order: str | None) -> str:
        """A number or time as the column writes them. Without an order, the year comes first."""
        if not (self.holds_dates and FIRST_SECOND <= number < LAST_SECOND):
            return exact_number(number).replace(".", self.decimal_mark)
        date, clock = (EPOCH + timedelta(seconds=number)).isoformat(" ")[:-6].split()
        texts = self.dates.texts[:: len(self.dates.texts) // 200 + 1]
        forms = [form for text in texts if (form := YEAR_LAST.match(text))]
        if 2 * len(forms) > len(texts) and order in (DAY_FIRST, MONTH_FIRST):
            year, month, day = date.split("-")
            parts = [day, month] if order == DAY_FIRST else [month, day]
            if any(len(form[1] + form[3]) < 4 for form in forms):
                parts = [part.lstrip("0") for part in parts]
            date = forms[0][2].join([*parts, year])
        colons = max(text.count(":") for text in texts)
        clock = clock if number % 60 or colons > 1 else clock[:5]
        if np.nanmax(np.abs(self.dates.parsed.days)) == 0:
            return clock
        return f"{date} {clock}" if number % DAY or colons else date


def _instants(dates: ParsedDates, order: str) -> np.ndarray:
    return dates.clock(order) - np.nan_to_num(dates.offsets)
