"""What cells mean, however a spreadsheet has written them: 01/03/2025 is a date, 12.50 is 12.5.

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

from ...columns.digests import spelling
from ...columns.formatting.cell_text import EPOCH, exact_number
from ...columns.parsing import amounts
from ...columns.parsing.date_spellings import DAY, DAY_FIRST, MONTH_FIRST, ParsedDates
from ...columns.parsing.dates import Dates

# A code with a leading zero, or with more digits than a number keeps, is no number.
NUMBER = r"[-+]?(?!0\d)(?!(?:\D*\d){16})[\d.,' \u00a0\u202f]*\d(?:[eE][-+]\d\d)?"
# Of the years 1 to 9999.
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_800
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d\d){1,2}\b")


@dataclass(frozen=True)
class Meanings:
    """The distinct texts of a column, as dates and numbers."""

    dates: Dates
    # For each text; unknown where it is no number.
    numbers: np.ndarray
    decimal_mark: str

    @classmethod
    def of(cls, variable: Variable, values: np.ndarray) -> Self:
        dates = Dates.of(variable, values, epoch=False)
        texts = pd.Series(dates.texts, dtype=object)
        numbers, mark = np.full(len(texts), np.nan), "."
        if len(texts := texts[[bool(re.fullmatch(NUMBER, text, re.ASCII)) for text in texts]]):
            unreadable = {mark: amounts.unreadable(texts, mark).index for mark in ".,"}
            mark = min(unreadable, key=lambda mark: len(unreadable[mark]))
            if len(texts := texts.drop(unreadable[mark])):
                numbers[texts.index] = amounts.parsed(texts, mark)
        return cls(dates, numbers, mark)

    @cached_property
    def orders(self) -> list[str]:
        """Of day and month: several if the column does not tell."""
        return self.dates.possible_orders() or [DAY_FIRST]

    @cached_property
    def holds_dates(self) -> bool:
        are_dates = ~np.isnan(self.seconds(self.orders[0]))
        return bool(2 * are_dates.sum() > len(are_dates))

    def seconds(self, order: str) -> np.ndarray:
        """For each text; unknown where it is no time."""
        return np.where(np.isnan(self.numbers), _instants(self.dates.spelt, order), np.nan)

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
        """As the column writes its values. A date whose order is unknown begins with the year."""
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
        if np.nanmax(np.abs(self.dates.spelt.days)) == 0:
            return clock
        return f"{date} {clock}" if number % DAY or colons else date


def _instants(spelt: ParsedDates, order: str) -> np.ndarray:
    return spelt.clock(order) - np.nan_to_num(spelt.offsets)
