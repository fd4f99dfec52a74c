"""The texts that give a column's cells their new values. Each is read back before it is used."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, time, timedelta
from functools import partial
from typing import NamedTuple

import numpy as np
from Orange.data import Variable

from ..columns.formatting.cell_text import EPOCH, cell_text, exact_number
from ..columns.parsing.date_spellings import DAY
from ..columns.parsing.dates import SERIAL_OF_1970, Dates
from ..columns.parsing.number_grammar import ZERO_PADDED
from ..columns.roles import read_as
from ..estimators.checks import DataError
from ..estimators.progress import checkpoint
from .notation import Notation
from .number_columns import read_numbers
from .patching_notation import NumberNotation, TimeNotation, month_like
from .time_columns import SERIAL, Join, time_column, time_texts

UNIX_TIME = re.compile(r"\d{9,11}(?:[.,]\d+)?|(?P<milliseconds>\d{13})")
DIGITS = re.compile(r"\d+(?:[.,]\d+)?")


class NewCell(NamedTuple):
    """A new value as its column writes text, and as Excel would hold it: 1234.5, 2025-03-01."""

    text: str
    plain: str


class OldValue(NamedTuple):
    """A value that is to be replaced, with its text in each field of the column."""

    value: float | str
    texts: Sequence[str]


# From an old and a new value, a cell for each field of the column.
Way = Callable[[OldValue, float], list[NewCell]]


def new_cells(
    variable: Variable,
    notation: Notation,
    samples: Sequence[Sequence[str]],
    olds: Sequence[OldValue],
    news: Sequence[float | str],
) -> list[list[NewCell]]:
    """For each new value, a cell for each field. `samples` has some of each field's texts."""
    # As a number, a short code would be given the zeros with which Excel pads its column.
    padded = max((len(text) for text in samples[0] if re.fullmatch(ZERO_PADDED, text)), default=0)
    cells = [
        [NewCell(text, text if len(text) >= padded else "")] * len(notation.fields)
        for text in map(str, news)
    ]
    left = [at for at, new in enumerate(news) if not isinstance(new, str)]
    for way in (_time_ways if variable.is_time else _number_ways)(variable, notation, samples):
        if left:
            checkpoint()
            for at in left:
                cells[at] = way(olds[at], float(news[at]))
            texts = np.array([[cell.text for cell in cells[at]] for at in left], object)
            read = _values(variable, notation, texts)
            left = [at for at, value in zip(left, read, strict=True) if value != news[at]]
    if left:
        raise DataError(
            f"'{variable.name}' is written in a way that cannot hold "
            f"{cell_text(variable, news[left[0]])}. Edit the value."
        )
    return cells


def _values(variable: Variable, notation: Notation, texts: np.ndarray) -> np.ndarray:
    """What the reader makes of these texts, which have a column for each field."""
    if not variable.is_time:
        return read_numbers(texts[:, 0], notation.decimal or ".")
    cells = texts[:, 0]
    if len(parts := {str(at): part for at, part in enumerate(texts.T)}) > 1:
        cells = Join(tuple(parts), notation.type == read_as.DATE_AND_TIME).texts(parts)
    dates = Dates.of_texts(variable.name, time_texts(cells))
    return time_column(dates, notation.date_order, notation.type)[1]


def _number_ways(
    variable: Variable, notation: Notation, samples: Sequence[Sequence[str]]
) -> list[Way]:
    """The column's own way first."""
    mark = notation.decimal or "."

    def way(written: NumberNotation, is_like_old: bool, old: OldValue, new: float) -> list[NewCell]:
        # A cell that was read as blank is no model.
        like = old.texts[0] if is_like_old and not isinstance(old.value, str) else ""
        return [NewCell(written.written(new, like), exact_number(new))]

    own, bare = NumberNotation.of(samples[0], mark), NumberNotation.of([], mark)
    return [partial(way, own, True), partial(way, bare, False)]


def _time_ways(
    variable: Variable, notation: Notation, samples: Sequence[Sequence[str]]
) -> list[Way]:
    """The cell's own shape first, then one with room for more, and at last the ISO form."""
    written = [TimeNotation.of(sample, notation.date_order) for sample in samples]
    has_clock = notation.type == read_as.DATE_AND_TIME

    def parts(seconds: float) -> list[datetime]:
        moment = (EPOCH + timedelta(seconds=seconds)).astimezone(variable.timezone)
        if len(samples) == 2 and has_clock:
            day = datetime.combine(moment.date(), time.min)
            return [day, datetime.combine(EPOCH.date(), moment.timetz())]
        return [moment] * len(samples)

    def way(detail: int, old: OldValue, new: float) -> list[NewCell]:
        likes = [
            text if text.strip() and not isinstance(old.value, str) else next(iter(sample), "")
            for text, sample in zip(old.texts, samples, strict=True)
        ]
        moments = parts(new)
        if len(samples) > 1 and not has_clock:
            moment = moments[0]
            day = f"{moment.day:0{1 + any(text[:1] == '0' for text in samples[-1])}}"
            texts = [str(moment.year), month_like(moment, likes[1], samples[1]), day]
            return [NewCell(text, text.lstrip("0")) for text in texts[: len(samples)]]
        cells = [_time_cell(*part, detail) for part in zip(moments, likes, written, strict=True)]
        if len(samples) > 1 and not detail and not isinstance(old.value, str):
            # Of a date and a time in two columns, one may stay as it is.
            for at, earlier in enumerate(parts(old.value)):
                if earlier == moments[at]:
                    cells[at] = NewCell(old.texts[at], old.texts[at])
        return cells

    return [partial(way, detail) for detail in range(4)]


def _time_cell(moment: datetime, like: str, written: TimeNotation, detail: int) -> NewCell:
    local = moment.replace(tzinfo=None)
    is_clock = local.date() == EPOCH.date() and ":" in like.strip()[:3]
    clock = local.time().isoformat()
    plain = clock if is_clock else local.isoformat(" ").removesuffix(" 00:00:00")
    if detail == 3:
        return NewCell(clock if is_clock else moment.isoformat(" "), plain)
    mark, unix = "," if "," in like else ".", UNIX_TIME.fullmatch(like.strip())
    if SERIAL.fullmatch(like.strip()):
        days = (local - EPOCH.replace(tzinfo=None)).total_seconds() / DAY
        text = exact_number(round(days + SERIAL_OF_1970, 8)).replace(".", mark)
    elif unix and moment.tzinfo:
        seconds = (moment - EPOCH).total_seconds()
        text = exact_number(round(seconds * 1000) if unix["milliseconds"] else seconds)
        text = text.replace(".", mark)
    else:
        text = written.written(moment, like, is_full=detail > 0)
        text += f" {clock}" * (detail == 2)
    return NewCell(text, text.replace(",", ".") if DIGITS.fullmatch(text) else plain)
