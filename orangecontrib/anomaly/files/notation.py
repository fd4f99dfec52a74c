"""Writing a value as its column writes the others."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from Orange.data import Variable

from ..columns.formatting.cell_text import cell_text, exact_number
from ..columns.parsing import number_grammar as grammar
from ..columns.parsing.date_formats import DATE_FORMATS, unpadded
from ..columns.parsing.date_spellings import DATE_AND_TIME, DAY, DAY_FIRST, MONTH_FIRST
from ..columns.parsing.dates import SERIAL_OF_1970, Dates
from ..columns.parsing.zones import utc_offset
from .number_columns import read_numbers
from .time_columns import SERIAL

_AMOUNT = re.compile(rf"(\D*?)(\d(?:[\d.,{grammar.SPACES}{grammar.APOSTROPHES}]*\d)?)(\D*)")
_FORMATS = (*DATE_FORMATS, *(form.replace("%Y", "%y") for form in DATE_FORMATS), "%Y%m%d", "%Y-%m")


@dataclass(frozen=True)
class Notation:
    """Where a column stands in its file, and how its values are written there."""

    # Counted from 0. A time that was joined from several columns has several.
    fields: list[int]
    type: str
    decimal: str | None = None
    date_order: str | None = None

    def text(self, variable: Variable, value: float | str, like: str = "") -> str:
        """A value of the table, in the form of the cell `like`: its currency, groups or order."""
        if isinstance(value, str) or not variable.is_continuous or np.isnan(value):
            return cell_text(variable, value)
        if variable.is_time:
            return self._time(variable, value, like.strip())
        return self._number(value, like.strip())

    def _number(self, value: float, like: str) -> str:
        mark = self.decimal or "."
        plain = exact_number(value).replace(".", mark)
        if not (parts := _AMOUNT.fullmatch(like)) or "e" in plain:
            return plain
        before, digits, after = parts.groups()
        whole, _, fraction = plain.lstrip("-").partition(mark)
        old_whole, _, old_fraction = digits.partition(mark)
        if group := re.search(r"\D", old_whole):
            whole = f"{int(whole):,}".replace(",", group[0])
        fraction = fraction.ljust(len(old_fraction), "0")
        text = before + whole + mark * bool(fraction) + fraction + after
        unsigned = re.sub(r"[-−+()]", "", text)
        # The old cell's sign, or a unit that made it unreadable, may not suit the new value.
        forms = np.array([text, unsigned, f"-{unsigned}"], object)
        return next(iter(forms[read_numbers(forms, mark) == value]), plain)

    def _time(self, variable: Variable, value: float, like: str) -> str:
        iso, local = cell_text(variable, value), value + float(utc_offset(variable, value))
        if SERIAL.fullmatch(like):
            serial = exact_number(round(local / DAY + SERIAL_OF_1970, 8))
            return serial.replace(".", "," if "," in like else ".")
        parts = DATE_AND_TIME.fullmatch(re.sub(r"\d", "0", like))
        if not (parts and parts["date"]):
            return iso
        start, end = parts.span("date")
        order = self.date_order or DAY_FIRST
        old, new = (self._clock(like[start:end], order), local)
        if np.isnan(old):
            return iso
        was, now = (datetime(1970, 1, 1) + timedelta(seconds=at) for at in (old, new))
        forms = [form for form in _FORMATS if form.startswith("%m") == (order == MONTH_FIRST)]
        for form in (*forms, *_FORMATS):
            if unpadded(was.strftime(form)) == unpadded(like[start:end]):
                date = now.strftime(form)
                # With the old clock, with the new one in the old layout, or in full.
                clock = re.sub(r"\d\d?:\d\d(:\d\d)?", _clock_like(now), like[end:], count=1)
                for text in (date + like[end:], date + clock, f"{date} {iso.partition(' ')[2]}"):
                    if Dates.of_texts("", np.array([text], object)).instants(order)[0] == value:
                        return text.strip()
        return iso

    @staticmethod
    def _clock(text: str, order: str) -> float:
        return float(Dates.of_texts("", np.array([text], object)).clock(order)[0])


def _clock_like(moment: datetime) -> Callable[[re.Match[str]], str]:
    return lambda old: moment.strftime("%H:%M:%S" if old[1] or moment.second else "%H:%M")
