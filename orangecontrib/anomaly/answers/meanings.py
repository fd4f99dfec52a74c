"""What a column's cells mean, however a spreadsheet has written its dates and numbers."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import StringVariable, Variable

from ..columns.digests import spelling
from ..columns.parsing import amounts, number_grammar
from ..columns.parsing.date_spellings import DAY, DAY_FIRST
from ..columns.parsing.dates import Dates
from ..columns.parsing.texts import distinct_texts, number_texts
from ..columns.roles.date_columns import holds_dates, holds_serials, lies_on_today

# Excel's number for the first day of 1970.
EXCEL_1970 = 25_569
SAMPLE = 1_000
# Two codes, such as 007 and 7, may be one number.
CODE = re.compile(number_grammar.CODE)


@dataclass(frozen=True)
class Meanings:
    """A column's cells as the dates or numbers that they may stand for."""

    variable: Variable
    values: np.ndarray

    @cached_property
    def orders(self) -> list[str]:
        """The orders of day and month in which it reads as written dates, the likeliest first."""
        if self.variable.is_time or not holds_dates(self.variable, self.values):
            return []
        return date_orders(Dates.of(self.variable, self.values, epoch=False))

    @cached_property
    def are_serials(self) -> bool:
        return not self.variable.is_time and holds_serials(self.variable, self.values)

    @cached_property
    def may_lack_date(self) -> bool:
        """Whether it may be times of day, which will have another date tomorrow."""
        return lies_on_today(self.variable, self.values)

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks that read the most of its texts as numbers."""
        if self.variable.is_continuous:
            return []
        texts = number_texts(self.variable, self.values[:: len(self.values) // SAMPLE + 1])[1]
        if not len(texts):
            return []
        marks, unread = best_marks(texts)
        return amounts.notations(texts) or marks * (unread < len(texts))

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
            if self.may_lack_date:
                return [numbers, numbers % DAY]
            return [np.round((numbers - EXCEL_1970) * DAY) if self.are_serials else numbers]
        if not self.marks:
            return []
        places, texts = distinct_texts(self.variable, cells)
        return [np.append(parsed_numbers(texts, mark), np.nan)[places] for mark in self.marks]

    def spellings(self, cells: np.ndarray) -> list[list[str]]:
        """Those readings as texts to digest; empty for a cell that means only what it says."""
        if not self.variable.is_continuous and self.marks and not self.orders:
            is_code = [bool(CODE.fullmatch(self.variable.str_val(c).strip())) for c in cells]
        else:
            is_code = [False] * len(cells)
        readings = (np.where(is_code, np.nan, numbers).tolist() for numbers in self.numbers(cells))
        return [[spelling(number, self.is_time) for number in numbers] for numbers in readings]

    def written_like(self, column: "Meanings") -> "Meanings":
        """These cells, read with the order of dates and the decimal mark of another column."""
        alike = Meanings(self.variable, self.values)
        vars(alike).update(orders=column.orders, marks=column.marks)
        return alike


def meanings_of_text(name: str, text: str) -> Meanings:
    """The meanings of one text, whose column is not at hand."""
    return Meanings(StringVariable(name), np.array([text], object))


def date_orders(dates: Dates) -> list[str]:
    """The orders of day and month that fit, the likeliest first. Any will do for ISO dates."""
    return dates.possible_orders() or [DAY_FIRST]


def best_marks(texts: pd.Series) -> tuple[list[str], int]:
    """The decimal marks that read the most texts as numbers, and how many they leave unread."""
    unread = {mark: len(amounts.unreadable(texts, mark)) for mark in ".,"}
    fewest = min(unread.values())
    return [mark for mark, count in unread.items() if count == fewest], fewest


def parsed_numbers(texts: pd.Series, mark: str) -> np.ndarray:
    """The number of each text, and NaN for a text that is none."""
    numbers = np.full(len(texts), np.nan)
    if len(texts) and len(readable := texts.drop(amounts.unreadable(texts, mark).index)):
        numbers[texts.index.get_indexer(readable.index)] = amounts.parsed(readable, mark)
    return numbers
