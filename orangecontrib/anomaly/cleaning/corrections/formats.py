"""A change of format, learnt from examples, which rewrites other values of the same form.

Workflows store the forms and ways of these classes, so what they mean is fixed for good.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, Protocol

import numpy as np

from ...columns.parsing import number_grammar as grammar
from ...columns.parsing.date_formats import DATE_FORMATS, date_text
from ...columns.parsing.date_spellings import DAY_FIRST, MONTH_FIRST, ORDERS, ParsedDates
from .patterns import form_of, pattern_of, rewritten

# What the texts of one format have in common.
Form = tuple[str, ...]
# How a text is read, such as "day first", followed by how it is then written.
Way = Sequence[Any]
# A format must fit this many of its examples, taken evenly.
MOST_EXAMPLES = 200
CLOCK = re.compile(r"([ T]\d\d?:\d\d.*)?$")
AMOUNT = re.compile(
    rf"(?P<sign>[{grammar.MINUS_SIGNS}]?)(?P<before>\D*?)(?P<inner_sign>(?<!\w)[-−])?"
    rf"(?P<digits>\d+(?:{grammar.FRACTION}|{grammar.GROUP_SPACE}{grammar.THREE_DIGITS})*)"
    r"(?P<after>\D*)"
)


class Notation(Protocol):
    """A kind of value whose format can be changed."""

    readings: tuple[str, ...]

    def form(self, text: str) -> Form | None: ...

    def ways(self, old: str, new: str) -> Iterator[Iterable[Way]]:
        """The meanings that an example may have, each with its styles, the plainest first."""

    def written(self, way: Way, text: str) -> str | None:
        """None if the text cannot be read in this way."""

    def is_done(self, way: Way, text: str) -> bool:
        """Whether the text may have the new format already."""


class DateNotation:
    """A date in another order or with other marks. A time of day after it stays as it is."""

    readings: tuple[str, ...] = DAY_FIRST, MONTH_FIRST

    def form(self, text: str) -> Form | None:
        date = re.sub(r"(?<!\d)\d(?!\d)", "00", CLOCK.split(text)[0])
        return (re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "0", date)),)

    def ways(self, old: str, new: str) -> Iterator[Iterable[Way]]:
        for meaning in product(self.readings, DATE_FORMATS):
            yield [(*meaning, is_padded) for is_padded in (True, False)]

    def written(self, way: Way, text: str) -> str | None:
        (order, date_format, is_padded), (date, clock, *_) = way, CLOCK.split(text)
        if np.isnan(day := _days(date)[ORDERS.index(order)]):
            return None
        new = date_text(day, date_format)
        return (new if is_padded else re.sub(r"(?<!\d)0", "", new)) + (clock or "")

    def is_done(self, way: Way, text: str) -> bool:
        order = MONTH_FIRST if way[1].startswith("%m") else DAY_FIRST
        return self.written((order, *way[1:]), text) == text


@lru_cache(maxsize=2**14)
def _days(date: str) -> np.ndarray:
    parsed = ParsedDates.of([date])
    # A time of day would be lost, and one that stands alone is no date.
    is_date = parsed.seconds_of_day[0] == 0 and ":" not in date
    return parsed.days[0] if is_date else np.full(len(ORDERS), np.nan)


class NumberNotation:
    """One number with other marks, or other text around it. Its digits and its sign stay."""

    readings: tuple[str, ...] = tuple(grammar.DECIMAL_MARKS)

    def form(self, text: str) -> Form | None:
        parts = AMOUNT.fullmatch(text)
        return (parts["before"], parts["after"]) if parts else None

    def ways(self, old: str, new: str) -> Iterator[Iterable[Way]]:
        for mark in self.readings if (around := self.form(new)) else ():
            styles = product((False, True), ("", *",. '"), self.readings)
            yield [(mark, point, gap, trim, around) for trim, gap, point in styles if gap != point]

    def written(self, way: Way, text: str) -> str | None:
        (mark, point, gap, trim, (before, after)), parts = way, AMOUNT.fullmatch(text)
        digits = re.sub(grammar.GROUP_SPACE, "", parts["digits"]) if parts else ""
        if not (parts and re.fullmatch(grammar.number(mark), digits)):
            return None
        whole, _, decimals = digits.replace(grammar.GROUP_MARK_FOR[mark], "").partition(mark)
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", gap, whole)
        decimals = decimals.rstrip("0") if trim else decimals
        sign = "-" * bool(parts["sign"] or parts["inner_sign"])
        return sign + before + whole + (point + decimals) * bool(decimals) + after

    def is_done(self, way: Way, text: str) -> bool:
        return self.written((way[1], way[1], way[2], False, way[4]), text) == text


class CodeNotation:
    """Other text before, between and after several numbers, which stay as they are."""

    readings: tuple[str, ...] = ("",)

    def form(self, text: str) -> Form | None:
        return form_of(text)

    def ways(self, old: str, new: str) -> Iterator[Iterable[Way]]:
        if pattern := pattern_of(old, new):
            yield [("", pattern[1])]

    def written(self, way: Way, text: str) -> str | None:
        return rewritten((form_of(text), way[1]), text)

    def is_done(self, way: Way, text: str) -> bool:
        return False


NOTATIONS: dict[str, Notation] = {
    "date": DateNotation(),
    "number": NumberNotation(),
    "code": CodeNotation(),
}


@dataclass(frozen=True)
class Format:
    """How the texts of one form are rewritten."""

    notation: str
    form: Form
    # There are several if the examples do not tell, say, the day from the month.
    ways: Sequence[Way]

    def rewrite(self, texts: Iterable[str]) -> dict[str, str | None]:
        """The new text for each that changes; None where it can be read in two ways.

        A text that only another reading fits, such as 03/25/2025 among day-first dates, makes that
        reading possible for the others too.
        """
        notation = NOTATIONS[self.notation]
        fitting = [text for text in texts if notation.form(text) == self.form]
        fitting = [t for t in fitting if not any(notation.is_done(way, t) for way in self.ways)]

        def results(way: Way) -> dict[str, str]:
            return {text: new for text in fitting if (new := notation.written(way, text))}

        tried = list(map(results, self.ways))
        tried = [found for found in tried if len(found) == max(map(len, tried))]
        read = {text for found in tried for text in found}
        if len(read) < len(fitting):
            rivals = (results((reading, *self.ways[0][1:])) for reading in notation.readings)
            tried += [found for found in rivals if found.keys() - read]
        news = {text: {found[text] for found in tried if text in found} for text in fitting}
        return {
            text: next(iter(new)) if len(new) == 1 and text in read else None
            for text, new in news.items()
            if new - {text}
        }


def formats_of(pairs: Iterable[tuple[str, str]]) -> list[Format]:
    """The formats that turn these old texts into the new ones. A form with exceptions has none."""
    left, formats = [pair for pair in pairs if all(re.search(r"\d", text) for text in pair)], []
    for name, notation in NOTATIONS.items():
        by_form: dict[Form | None, list[tuple[str, str]]] = defaultdict(list)
        for pair in left:
            by_form[notation.form(pair[0])].append(pair)
        left = []
        for form, alike in by_form.items():
            examples = alike[:: len(alike) // MOST_EXAMPLES + 1]
            if form and (ways := _fitting_ways(notation, examples)):
                formats.append(Format(name, form, ways))
            else:
                left += alike
    return formats


def _fitting_ways(notation: Notation, examples: list[tuple[str, str]]) -> list[Way]:
    def fits(way: Way) -> bool:
        return all(notation.written(way, old) == new for old, new in examples)

    plainest = (next(filter(fits, styles), None) for styles in notation.ways(*examples[0]))
    return [way for way in plainest if way]
