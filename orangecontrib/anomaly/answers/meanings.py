"""What a column's cells mean, however a spreadsheet has written its dates and numbers."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import StringVariable, Variable

from ..columns.digests import spelling
from ..columns.parsing import amounts
from ..columns.parsing.date_spellings import DAY, DAY_FIRST
from ..columns.parsing.dates import Dates, holds_dates, holds_serials
from ..columns.reading import distinct_texts, number_texts

# Excel's number for the first day of 1970.
EXCEL_1970 = 25_569
SAMPLE = 1_000
# Two codes, such as 007 and 7, may be one number.
CODE = re.compile(r"0\d+|\d{16,}")

# How spreadsheets commonly write a date, and what they put after it.
DATE_FORMS = ["{y}-{m:02}-{d:02}", "{d:02}.{m:02}.{y}", "{d:02}-{m:02}-{y}", "{d}.{m}.{y}"]
DATE_FORMS += ["{d:02}/{m:02}/{y}", "{m:02}/{d:02}/{y}", "{d}/{m}/{y}", "{m}/{d}/{y}"]
CLOCK_FORMS = ["", " {h:02}:{n:02}", " {h}:{n:02}", " {h:02}:{n:02}:{s:02}"]


@dataclass(frozen=True)
class Meanings:
    variable: Variable
    values: np.ndarray

    @cached_property
    def orders(self) -> list[str]:
        """Those in which it can be read as written dates, the likeliest first."""
        if self.variable.is_time or not holds_dates(self.variable, self.values):
            return []
        return Dates.of(self.variable, self.values, epoch=False).possible_orders() or [DAY_FIRST]

    @cached_property
    def are_serials(self) -> bool:
        return not self.variable.is_time and holds_serials(self.variable, self.values)

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks that read the most of its texts as numbers."""
        if self.variable.is_continuous:
            return []
        texts = number_texts(self.variable, self.values[:: len(self.values) // SAMPLE + 1])[1]
        if not len(texts):
            return []
        strays = {mark: len(amounts.unreadable(texts, mark)) for mark in ".,"}
        fewest = [mark for mark, count in strays.items() if count == min(strays.values())]
        return amounts.notations(texts) or fewest * (strays[fewest[0]] < len(texts))

    @property
    def is_time(self) -> bool:
        return self.variable.is_time or bool(self.orders) or self.are_serials

    def numbers(self, cells: np.ndarray) -> list[np.ndarray]:
        """Some of its cells as numbers or seconds, in each reading, the likeliest first."""
        if self.orders:
            dates = Dates.of(self.variable, cells, epoch=False)
            return [dates.instants(order) for order in self.orders]
        if self.variable.is_continuous:
            numbers = cells.astype(float)
            return [np.round((numbers - EXCEL_1970) * DAY) if self.are_serials else numbers]
        if not self.marks:
            return []
        places, texts = distinct_texts(self.variable, cells)
        return [np.append(_parsed(texts, mark), np.nan)[places] for mark in self.marks]

    def spellings(self, cells: np.ndarray) -> list[list[str]]:
        """The same as texts to digest; empty for a cell that means only what it says."""
        if not self.variable.is_continuous and self.marks and not self.orders:
            is_code = [bool(CODE.fullmatch(self.variable.str_val(c).strip())) for c in cells]
        else:
            is_code = [False] * len(cells)
        readings = (np.where(is_code, np.nan, numbers).tolist() for numbers in self.numbers(cells))
        return [[spelling(number, self.is_time) for number in numbers] for numbers in readings]

    def written_like(self, column: "Meanings") -> "Meanings":
        """With the order of dates and the decimal mark that another column shows."""
        alike = Meanings(self.variable, self.values)
        vars(alike).update(orders=column.orders, marks=column.marks)
        return alike


def meanings_of_text(name: str, text: str) -> Meanings:
    """For a cell without its column."""
    return Meanings(StringVariable(name), np.array([text], object))


def usual_spellings(number: float, is_time: bool) -> list[str]:
    """For a digest of a text that came without its meaning, as earlier releases stored them."""
    if not abs(number) < (9e9 if is_time else 1e15):
        return []
    if is_time:
        time = pd.Timestamp(number, unit="s").timetuple()
        parts = dict(zip("ymdhns", time, strict=False))
        clocks = CLOCK_FORMS[bool(number % DAY) :]
        return [(date + clock).format(**parts) for date in DATE_FORMS for clock in clocks]
    texts = [spelling(number), *[f"{number:.2f}", f"{number:,.2f}"] * (round(number, 2) == number)]
    return [*texts, *(text.translate(str.maketrans(".,", ",.")) for text in texts)]


def _parsed(texts: pd.Series, mark: str) -> np.ndarray:
    numbers = np.full(len(texts), np.nan)
    if len(texts) and len(readable := texts.drop(amounts.unreadable(texts, mark).index)):
        numbers[readable.index] = amounts.parsed(readable, mark)
    return numbers
