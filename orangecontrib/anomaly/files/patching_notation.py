"""Writing a number or a time in the way that the other cells of its column are written."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self, TypeVar

from ..columns.formatting.cell_text import exact_number
from ..columns.parsing.date_spellings import (
    DATE_AND_TIME,
    MONTH_FIRST,
    MONTHS,
    YEAR_FIRST,
)
from ..columns.parsing.number_grammar import DECIMAL_MARK, DIGITS_AND_MARKS, MINUS_SIGNS

T = TypeVar("T")
AMOUNT = re.compile(
    rf"(?P<before>\D*?)(?P<digits>(?:(?<!\w){DECIMAL_MARK})?{DIGITS_AND_MARKS}(?<=\d))(?P<after>\D*)"
)
NEGATIVE = re.compile(f"[{MINUS_SIGNS}()]")
QUARTER = re.compile(r"(?<=[Qq])[1-4](?!\d)")
WORD = re.compile(r"[^\W\d_]{3,}")
# Python's own names follow the computer's language.
MONTH_NAMES = ["January", "February", "March", "April", "May", "June", "July", "August"]
MONTH_NAMES += ["September", "October", "November", "December"]
DAY_NAMES = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"


def _commonest(values: Iterable[T], default: T) -> T:
    return next((value for value, _ in Counter(values).most_common(1)), default)


@dataclass(frozen=True)
class NumberNotation:
    """How a column writes its numbers."""

    decimal_mark: str
    group_mark: str
    # Shorter decimals are filled with zeros, as in 12.50.
    decimals: int
    # What stands before and after the digits of a positive number, and of a negative one.
    positive: tuple[str, str]
    negative: tuple[str, str]

    @classmethod
    def of(cls, texts: Sequence[str], decimal_mark: str) -> Self:
        amounts = [match for text in texts if (match := AMOUNT.fullmatch(text))]
        parts = [match["digits"].partition(decimal_mark) for match in amounts]
        groups = (re.sub(r"\d", "", whole)[:1] for whole, _, _ in parts if len(whole) > 3)
        decimals = (len(fraction) for _, _, fraction in parts if fraction.endswith("0"))
        around = [_around(match) for match in amounts]
        before, after = _commonest((_unsigned(pair) for pair in around), ("", ""))
        negative = _commonest(filter(_is_negative, around), (f"{before}-", after))
        group_mark, width = _commonest(groups, ""), _commonest(decimals, 0)
        return cls(decimal_mark, group_mark, width, (before, after), negative)

    def written(self, number: float, old: str) -> str:
        """With the currency, and any spaces, of the cell's `old` number."""
        before, after = self.negative if number < 0 else self.positive
        if match := AMOUNT.fullmatch(old):
            own = _around(match)
            if number >= 0:
                before, after = _unsigned(own)
            elif _is_negative(own):
                before, after = own
            elif own != self.positive:
                before, after = f"{own[0]}-", own[1]
        whole, _, fraction = (digits := exact_number(abs(number))).partition(".")
        if "e" in digits:
            return before + digits.replace(".", self.decimal_mark) + after
        whole = f"{int(whole):,}".replace(",", self.group_mark)
        fraction = fraction.ljust(self.decimals, "0")
        return before + whole + self.decimal_mark * bool(fraction) + fraction + after


def _around(amount: re.Match[str]) -> tuple[str, str]:
    return amount["before"], amount["after"]


def _is_negative(around: tuple[str, str]) -> bool:
    return bool(NEGATIVE.search("".join(around)))


def _unsigned(around: tuple[str, str]) -> tuple[str, str]:
    return NEGATIVE.sub("", around[0]), NEGATIVE.sub("", around[1])


def _parts(text: str) -> re.Match[str] | None:
    """Where the date, the clock and the zone stand in a text."""
    return DATE_AND_TIME.fullmatch(re.sub("[0-9]", "0", text)) if text else None


@dataclass(frozen=True)
class TimeNotation:
    """How a column writes its dates and times."""

    order: str | None
    # A cell of the commonest shape, or "" if none is a date or a time.
    usual: str
    # Whether days and months, and whether hours, are written without a leading zero.
    has_short_days: bool
    has_short_hours: bool
    # The names that the column has for months, by their numbers.
    months: dict[int, str]

    @classmethod
    def of(cls, texts: Sequence[str], order: str | None) -> Self:
        found = [(text, match) for text in map(str.strip, texts) if (match := _parts(text))]
        shape = _commonest((match[0] for _, match in found), "")
        dates = [text[slice(*match.span("date"))] for text, match in found]
        return cls(
            order,
            next((text for text, match in found if match[0] == shape), ""),
            any(re.search(r"(?<!\d)\d(?!\d)", date) for date in dates),
            any(re.match(r"0(?!0)", match["clock"] or "") for _, match in found),
            _month_names(dates),
        )

    def written(self, moment: datetime, old: str, is_full: bool = False) -> str:
        """In the shape of the `old` text. `is_full` adds the century and seconds that it lacks."""
        if QUARTER.search(old):
            text = QUARTER.sub(str((moment.month + 2) // 3), old)
            return re.sub(r"\d{4}", f"{moment.year:04}", text)
        model = old.strip() if _parts(old.strip()) else self.usual
        if not (match := _parts(model)):
            return ""
        old_part = {name: model[slice(*match.span(name))] for name in match.groupdict()}
        fraction = f"{moment.microsecond:06}".rstrip("0")
        new_part = {
            "date": self._date(moment, old_part["date"], is_full) if match["date"] else "",
            "clock": self._clock(moment, old_part["clock"], bool(match["half"]), is_full),
            "fraction": fraction.ljust(len(old_part["fraction"]), "0"),
            "half": _cased("ap"[moment.hour >= 12], old_part["half"]),
            "zone": _zone(moment, old_part["zone"]),
        }
        text = model
        for name in reversed(new_part):
            if match[name]:
                text = text[: match.start(name)] + new_part[name] + text[match.end(name) :]
        if match["date"] and (weekday := WORD.match(model, 0, match.start("date"))):
            text = _named(DAY_NAMES[moment.weekday()], weekday[0]) + text[weekday.end() :]
        return old.replace(model, text) if model in old else text

    def _date(self, moment: datetime, model: str, is_full: bool) -> str:
        if model.isdigit():
            return f"{moment.year:04}{moment:%m%d}"
        numbers, name = re.findall(r"\d+", model), WORD.search(model)
        if len(numbers[0]) == 4 or (self.order == YEAR_FIRST and not name):
            fields = "yd" if name else "ymd"
        else:
            fields = "dy" if name else "mdy" if self.order == MONTH_FIRST else "dmy"
        width = 1 if self.has_short_days else 2
        is_short = not is_full and all(len(number) < 4 for number in numbers)
        texts = {"d": f"{moment.day:0{width}}", "m": f"{moment.month:0{width}}"}
        texts["y"] = f"{moment.year:04}"[-2 if is_short else 0 :]
        values = iter([texts[field] for field in fields])
        text = re.sub(r"\d+", lambda _: next(values), model)
        if name:
            text = text.replace(name[0], _month_name(moment, name[0], self.months))
        ending = {1: "st", 2: "nd", 3: "rd"}.get(moment.day % (20 if moment.day < 30 else 30), "th")
        return re.sub(r"(?<=\d)(?:st|nd|rd|th)", ending, text)

    def _clock(self, moment: datetime, model: str, has_half: bool, is_full: bool) -> str:
        hour = (moment.hour % 12 or 12) if has_half else moment.hour
        mark = re.sub(r"\d", "", model)[:1]
        count = model.count(mark) + 1 if mark else max(len(model) // 2, 1)
        if is_full and ((count < 3 and moment.second) or (count < 2 and moment.minute)):
            count, mark = 3, mark or ":" * (count == 1)
        fields = f"{hour:0{1 if self.has_short_hours else 2}}", f"{moment:%M}", f"{moment:%S}"
        return mark.join(fields[:count])


def month_like(moment: datetime, old: str, texts: Sequence[str]) -> str:
    """The month as a column of months with these `texts` writes it: 3, 03 or March."""
    if WORD.search(old):
        return _month_name(moment, old, _month_names(texts))
    return f"{moment.month:0{1 + any(text.startswith('0') for text in texts)}}"


def _month_names(texts: Iterable[str]) -> dict[int, str]:
    names = dict.fromkeys(WORD.findall(" ".join(texts)))
    starts = list(enumerate(MONTHS, 1))
    return {at: name for name in names for at, start in starts if re.match(start, name.casefold())}


def _month_name(moment: datetime, old: str, names: dict[int, str]) -> str:
    """The column's own name for the month or, if it has none, the English one."""
    model = max([old, *names.values()], key=len)
    return names.get(moment.month, _named(MONTH_NAMES[moment.month - 1], model))


def _cased(word: str, model: str) -> str:
    return word.upper() if model.isupper() else word.lower() if model.islower() else word


def _named(name: str, model: str) -> str:
    """The name in full or in three letters, like the model."""
    return _cased(name[:3] if len(model) == 3 else name, model)


def _zone(moment: datetime, model: str) -> str:
    """The moment's offset in place of a written one. A zone's name stays."""

    def offset(written: re.Match[str]) -> str:
        text = f"{moment:%z}"
        hours, minutes = text[:3], text[3:5]
        return hours + ":" * (":" in written[0]) + minutes * (len(written[0]) > 3)

    return re.sub(r"[-+][\d:]+", offset, model)
