"""How a file writes its times: as Excel's numbers, over several columns, or in a doubtful order."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from Orange.data import StringVariable, TimeVariable

from ..columns.formatting.wording import quoted
from ..columns.parsing.amounts import plain_numbers
from ..columns.parsing.date_spellings import DAY, MONTHS, ORDERS
from ..columns.parsing.dates import SERIAL_OF_1970, USUAL_SERIALS, Dates
from ..columns.parsing.placeholders import PLACEHOLDERS
from ..columns.parsing.texts import factorize_texts
from ..columns.parsing.zones import zone_of, zoned
from ..columns.roles import read_as
from ..columns.roles.date_columns import holds_dates
from ..columns.roles.names import (
    CLOCK_WORDS,
    DATE_WORDS,
    DAY_NAMES,
    MONTH_NAMES,
    TIME_WORDS,
    YEAR_NAMES,
    name_words,
)
from .messages import Choice, Note, Question
from .number_columns import MISSING
from .sheet import Sheet

TIME_TYPES = read_as.DATE, read_as.TIME_OF_DAY, read_as.DATE_AND_TIME
SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_COUNT_WITH_COMMA = re.compile(r"\d{9,},\d+")
_MIDNIGHT = re.compile(r"[ T]00?:00(?::00)?$")


def time_texts(cells: np.ndarray) -> np.ndarray:
    """The cells of a column of times, as `Dates` reads them. Excel's numbers become ISO dates."""
    places, texts = factorize_texts(cells)
    written = texts.to_numpy().copy()
    # Most times have a dash, a colon or a slash, and are spared the patterns.
    for at, text in enumerate(written):
        if len(text) > 4 and (text[4] in "-/" or text[2] in "-/:"):
            continue
        if text in MISSING or text.casefold() in PLACEHOLDERS:
            written[at] = ""
        elif _COUNT_WITH_COMMA.fullmatch(text):
            written[at] = text.replace(",", ".")
        elif is_serial(text):
            # Five decimals of a day are good to a second, and nobody writes more for less.
            seconds = round((float(text.replace(",", ".")) - SERIAL_OF_1970) * DAY)
            written[at] = str(np.datetime64(seconds, "s")).removesuffix("T00:00:00")
    return np.append(written, "")[places]


def is_serial(text: str) -> bool:
    return bool(SERIAL.fullmatch(text)) and USUAL_SERIALS[0] <= int(text[:5]) <= USUAL_SERIALS[1]


def holds_times(name: str, sample: np.ndarray) -> bool | None:
    """Whether a column holds times. None if it may hold either Excel's dates or quantities."""
    texts = factorize_texts(sample)[1]
    texts = texts[~texts.isin(MISSING)]
    variable = StringVariable(name)
    if not any(map(is_serial, texts)):
        return len(texts) > 0 and holds_dates(variable, sample)
    if not holds_dates(variable, time_texts(sample)):
        return False
    words = name_words(variable)
    # Dates as text among them, or the name, tell serials from salaries.
    if words & DATE_WORDS or np.isnan(plain_numbers(texts.str.replace(",", "."))).mean() > 0.5:
        return True
    if not words & (TIME_WORDS | CLOCK_WORDS | MONTH_NAMES):
        return False
    # An hour is 0.041666… of a day, and no measured time of this size has such digits.
    return True if (texts.str.len() > 10).any() else None


def serial_question(name: str, sample: np.ndarray) -> Question:
    examples = tuple(filter(is_serial, factorize_texts(sample)[1]))[:3]
    dates = tuple(text.replace("T", " ") for text in time_texts(np.array(examples, object)))
    choices = (
        Choice(read_as.DATE_AND_TIME, "Excel's numbers for dates", dates),
        Choice(read_as.NUMBER, "Numbers", examples),
    )
    text = f"Column '{name}' may hold numbers, or dates that have lost their format in Excel."
    return Question("types", name, text, examples, choices)


def order_question(dates: Dates) -> Question | None:
    """None if all the orders that fit give the same dates."""
    orders = dates.possible_orders()
    days = dates.parsed.days[:, [ORDERS.index(order) for order in orders]]
    differs = (days != days[:, :1]).any(axis=1) & ~np.isnan(days).any(axis=1)
    if not differs.any():
        return None
    shown = np.flatnonzero(differs)[:3]
    choices = (
        Choice(order, order.capitalize(), tuple(map(_spelt_out, days[shown, at])))
        for at, order in enumerate(orders)
    )
    text = f"The dates in '{dates.name}' may have the day or the month first."
    return Question("date_order", dates.name, text, tuple(dates.texts[shown]), tuple(choices))


def _spelt_out(day: float) -> str:
    date = np.datetime64(int(day), "D").item()
    return f"{date.day} {date:%B} {date.year}"


def time_type(dates: Dates) -> str:
    parsed = dates.parsed
    if len(dates.texts) and not np.nan_to_num(parsed.days).any() and ":" in dates.texts[0][:3]:
        return read_as.TIME_OF_DAY
    has_clock = np.nan_to_num(parsed.seconds_of_day).any() or np.isfinite(parsed.offsets).any()
    return read_as.DATE_AND_TIME if has_clock else read_as.DATE


def time_column(dates: Dates, order: str | None, kind: str) -> tuple[TimeVariable, np.ndarray]:
    """The instants, in a variable whose zone shows them on the file's own clock."""
    variable = TimeVariable(
        dates.name, have_date=int(kind != read_as.TIME_OF_DAY), have_time=int(kind != read_as.DATE)
    )
    if kind == read_as.DATE:
        return variable, dates.clock(order) // DAY * DAY
    if kind == read_as.TIME_OF_DAY:
        return variable, dates.clock(order) % DAY
    instants = dates.instants(order)
    return zoned(variable, zone_of(instants, dates.by_row(dates.parsed.offsets))), instants


@dataclass(frozen=True)
class Join:
    """Columns that make one time: a date and a clock, or a year, a month and perhaps a day."""

    parts: tuple[str, ...]
    has_clock: bool

    @property
    def name(self) -> str:
        return self.parts[0 if self.has_clock else -1]

    @property
    def type(self) -> str:
        return read_as.DATE_AND_TIME if self.has_clock else read_as.DATE

    @property
    def note(self) -> Note:
        return Note(f"{quoted(self.parts)} are read as one column, '{self.name}'.")

    def texts(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        first, second, *rest = (columns[name] for name in self.parts)
        if self.has_clock:
            dates = _each(time_texts(first), lambda text: _MIDNIGHT.sub("", text))
            clocks = _each(time_texts(second), lambda text: f" {text}")
            return np.where(dates == "", "", dates + clocks)
        years, months = _each(first, str), _each(second, _month_number)
        days = _each(rest[0], str) if rest else "1"
        is_blank = (years == "") | (months == "") | (days == "")
        return np.where(is_blank, "", years + "-" + months + "-" + days)


def _each(cells: np.ndarray, change: Callable[[str], str]) -> np.ndarray:
    places, texts = factorize_texts(cells)
    return np.array([*map(change, texts), ""], object)[places]


def _month_number(text: str) -> str:
    names = (str(at) for at, start in enumerate(MONTHS, 1) if re.match(start, text.casefold()))
    return next(names, text)


def joins_of(sheet: Sheet) -> list[Join]:
    """Judged by the names and the first rows. A type that the user has set keeps a column apart."""
    sample = dict(zip(sheet.names, sheet.sample, strict=True))
    words = {
        h.name: name_words(StringVariable(h.name)) for h in sheet.layout.headings if not h.type
    }
    kinds = {
        name: time_type(Dates.of_texts(name, time_texts(sample[name])))
        for name in words
        if holds_times(name, sample[name])
    }
    found: list[Join] = []
    dates = [name for name, kind in kinds.items() if kind == read_as.DATE]
    for clock in (name for name, kind in kinds.items() if kind == read_as.TIME_OF_DAY):
        # "Start time" goes with "Start date", and "Cycle time" with no date.
        subject = words[clock] - CLOCK_WORDS
        fitting = [name for name in dates if subject <= words[name]]
        before = sheet.names[max(sheet.names.index(clock) - 1, 0)]
        if words[clock] & CLOCK_WORDS and (before in fitting or len(fitting) == 1):
            dates.remove(date := before if before in fitting else fitting[0])
            found.append(Join((date, clock), has_clock=True))
    year, month, day = (
        [name for name in words if words[name] <= names][:1]
        for names in (YEAR_NAMES, MONTH_NAMES, DAY_NAMES)
    )
    # Beside a full date, a year and a month are only there to group by.
    if year and month and not set(kinds.values()) - {read_as.TIME_OF_DAY}:
        for parts in (year + month + day, year + month):
            join = Join(tuple(parts), has_clock=False)
            joined = Dates.of_texts(join.name, join.texts(sample), epoch=False)
            if len(joined.texts) and not joined.unreadable(None).any():
                found.append(join)
                break
    types = sheet.chosen.types
    return [
        join
        for join in found
        if all(
            name not in types or (name == join.name and types[name] == join.type)
            for name in join.parts
        )
    ]
