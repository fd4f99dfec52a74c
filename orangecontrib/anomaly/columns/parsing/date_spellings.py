"""Dates and times as people write them. Each text is read by itself, whatever its neighbours.

Left to guess, pandas swaps day and month from one cell to the next and turns offsets into UTC. So
a text is cut into its parts here, and pandas parses each distinct part once.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

DAY = 86_400
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = "day first", "month first", "year first"
# How the names begin in English and in the larger languages of western Europe.
MONTHS = ["jan|ene|gen", "f[eé][bv]", "m[aä]r|mrz|mrt|maa", "a[pbv]r", "ma[yigj]|mei"]
MONTHS += ["jun|juin|giu", "jul|juil|lug", "aug|ago|ao[uû]", "se[pt]", "o[ckut]t"]
MONTHS += ["nov", "d[eéi][cz]"]
# Offsets from UTC, in hours. Any other name leaves the clock as it is.
ZONE_NAMES = {"bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "aest": 10, "aedt": 11}
ZONE_NAMES |= {
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}
# A year of two digits from this one on is of the 1900s, as in C and Python.
PIVOT = 69
# A text with more characters is no date.
LONGEST = 64

_NAME, _DAY, _YEAR = r"[^\W\d_]{3,10}\.?", r"00?(?:st|nd|rd|th|\.)?", "(?:0000|00)"
_DATES = (
    "0000[-/.]00?[-/.]00?",
    rf"00?(?P<mark>[-/.]|\. )00?(?P=mark){_YEAR}",
    "0000年00?月00?日",
    f"{_DAY}[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
    f"{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
    f"0000[-/ ]{_NAME}[-/ ]00?",
    "00000000",
    "0000-00",
    f"{_NAME}[- ]0000",
    "0000[-/ ]?q0",
    "q0[-/ ]0000",
)
_CLOCKS = (
    "00?:00(?::00)?",
    r"(?<=[ t])00?\.00\.00",
    "(?:(?<=0{8})|(?<=0{8}[ t_]))0000(?:00)?",
    r"(?<= )00?(?=\s?[ap]\.?m)",
)
# Matches a text in which every digit has been made 0.
DATE_AND_TIME = re.compile(
    r"(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<date>{'|'.join(_DATES)})(?:,? +| at |[t:_]|$|(?<=00000000)))?"
    rf"(?:(?P<clock>{'|'.join(_CLOCKS)})"
    r"(?:(?<=00[:.]00|00000)[.,](?P<fraction>0{1,6})0*)?\s?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<zone>(?:utc|gmt)?[-+]00?(?::?00)?|z|utc|[a-z]{1,3}t)?"
    r"(?: ?[\[(]?(?:[a-z]+/[\w/]+|[a-z]{3,4})[\])]?)??)?",
    re.IGNORECASE,
)
_ZEROED = str.maketrans("123456789", "0" * 9)


@dataclass(frozen=True)
class ParsedDates:
    """The day, the time of day and the zone's offset of each text; NaN for an unreadable one."""

    # Days since 1970, in a column for each of `ORDERS`. A time of day alone is on day 0.
    days: np.ndarray
    seconds_of_day: np.ndarray
    # In seconds; unknown where no zone is written.
    offsets: np.ndarray
    # Marks the dates in which nothing but the order tells the day from the month.
    needs_order: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str] | np.ndarray) -> Self:
        size = len(texts)
        days, seconds = np.full((size, len(ORDERS)), np.nan), np.zeros(size)
        offsets, needs_order = np.full(size, np.nan), np.zeros(size, bool)
        cells = np.asarray(texts, object)
        codes, shapes = pd.factorize(_shapes(cells))
        by_shape = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
        for shape, places in zip(shapes, by_shape, strict=False):
            match = DATE_AND_TIME.fullmatch(shape) if 0 < len(shape) <= LONGEST else None
            if match is None:
                continue
            alike = cells[places].tolist()
            days[places] = _part(alike, match, "date", _days, 0.0)
            needs_order[places] = bool(match["mark"])
            seconds[places] = _seconds_of_day(alike, match)
            offsets[places] = _part(alike, match, "zone", _offsets, np.nan)
        days[np.isnan(seconds)] = np.nan
        return cls(days, seconds, offsets, needs_order)

    def clock(self, order: str) -> np.ndarray:
        """Seconds since 1970 on the writer's clock."""
        return self.days[:, ORDERS.index(order)] * DAY + self.seconds_of_day


def _shapes(texts: np.ndarray) -> np.ndarray:
    """The texts with 0 for every digit. Texts of one shape have their parts in the same places."""
    # One long text is translated many times faster than its pieces.
    shapes = "\0".join(texts).translate(_ZEROED).split("\0")
    if len(shapes) != len(texts):
        shapes = [text.translate(_ZEROED) for text in texts]
    return np.array(shapes, object)


def _part(
    texts: list[str],
    match: re.Match[str],
    name: str,
    parse: Callable[[np.ndarray], np.ndarray],
    absent: float,
) -> np.ndarray | float:
    """Parse the group `name` of texts that share a shape, or return `absent` if they lack it."""
    if not match[name]:
        return absent
    start, end = match.span(name)
    codes, distinct = pd.factorize(np.array([text[start:end] for text in texts], object))
    return parse(distinct)[codes]


def _days(dates: np.ndarray) -> np.ndarray:
    return np.array([_day_in_each_order(date) for date in dates])


@lru_cache(maxsize=2**14)
def _day_in_each_order(date: str) -> tuple[float, ...]:
    if quarter := re.fullmatch(r"(\d{4})?\W?q(\d)\W?(\d{4})?", date.casefold()):
        return (_day(quarter[1] or quarter[3], str(3 * int(quarter[2]) - 2), "1"),) * len(ORDERS)
    digits = [date[:4], date[4:6], date[6:]]
    numbers: list[str] = digits if date.isdigit() else re.findall("[0-9]+", date)
    if name := re.search(r"[^\W\d_]{3,}", date.casefold()):
        month = next((at for at, start in enumerate(MONTHS, 1) if re.match(start, name[0])), 0)
        year, day = [*(numbers if len(numbers[0]) == 4 else reversed(numbers)), "1"][:2]
        return (_day(year, str(month), day),) * len(ORDERS)
    first, second, third = [*numbers, "1"][:3]
    if len(first) == 4:
        return (_day(first, second, third),) * len(ORDERS)
    year_first = _day(first, second, third) if len(first) == len(third) == 2 else np.nan
    return _day(third, second, first), _day(third, first, second), year_first


def _day(year: str, month: str, day: str) -> float:
    if len(year) == 2:
        year = ("19" if int(year) >= PIVOT else "20") + year
    if not (int(year) and 1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return np.nan
    # Unlike a timestamp, a period holds a mistyped year such as 3025.
    first = pd.Period(year=int(year), month=int(month), day=1, freq="D")
    return first.ordinal + int(day) - 1 if int(day) <= first.days_in_month else np.nan


def _seconds_of_day(texts: list[str], match: re.Match[str]) -> np.ndarray | float:
    clock = match["clock"] or ""
    mark = clock.strip("0")[:1]
    fields = clock.count(mark) + 1 if mark else max(len(clock) // 2, 1)
    form = mark.join(["%H", "%M", "%S"][:fields])

    def parse(clocks: np.ndarray) -> np.ndarray:
        moments = pd.to_datetime(clocks, format=form, errors="coerce")
        # A clock without a date is put on the first day of 1900.
        return (moments - pd.Timestamp("1900")).total_seconds().to_numpy()

    seconds = _part(texts, match, "clock", parse, 0.0)
    if half := (match["half"] or "").lower():
        seconds = seconds % (DAY / 2) + DAY / 2 * ((half == "p") | (seconds >= 13 * 3600))
    scale = 10 ** len(match["fraction"] or "")
    return seconds + _part(texts, match, "fraction", lambda part: part.astype(float) / scale, 0.0)


def _offsets(zones: np.ndarray) -> np.ndarray:
    def seconds(zone: str) -> float:
        if written := re.search(r"([-+])(\d\d?):?(\d\d)?$", zone):
            sign, hours, minutes = written.groups("0")
            return (
                int(f"{sign}1") * (3600 * int(hours) + 60 * int(minutes)) if int(hours) < 24 else 0
            )
        return 3600 * ZONE_NAMES.get(zone.lower(), 0)

    return np.array([seconds(zone) for zone in zones], float)
