"""Whether a column holds dates or times, whatever type Orange gave it."""

from datetime import date

import numpy as np
import pandas as pd
from Orange.data import Variable

from ..parsing.amounts import plain_numbers
from ..parsing.date_spellings import DAY
from ..parsing.dates import FEWEST_SECONDS, USUAL_DAYS, USUAL_SERIALS, Dates, may_be_date_digits
from ..parsing.texts import MOST_UNREADABLE
from ..parsing.zones import utc_offset
from . import read_as
from .names import DATE_WORDS, EPOCH_WORDS, NUMBERING_WORDS, TIME_WORDS, name_words

SAMPLE = 1_000


def holds_dates(variable: Variable, values: np.ndarray) -> bool:
    """Whether a column that Orange did not take for times has them, judged from a sample."""
    if read_as.is_settled(variable):
        return False
    filled = values[values != ""] if variable.is_string else values[~np.isnan(values.astype(float))]
    sample = filled[:: len(filled) // SAMPLE + 1]
    if variable.is_continuous and not may_be_date_digits(sample.astype(float)).any():
        return False
    dates = Dates.of(variable, sample, epoch=False)
    days, (low, high) = dates.parsed.days, USUAL_DAYS
    unusual = np.count_nonzero((low <= days) & (days <= high), axis=1) == 0
    if unusual.all() or not dates.are_few(unusual):
        return False
    if not all(text.isdigit() for text in dates.texts[~unusual]):
        return True
    return unusual.mean() <= MOST_UNREADABLE and not _is_numbering(variable, dates, filled)


def holds_serials(variable: Variable, values: np.ndarray) -> bool:
    """Whether Excel's dates lost their format. By the values alone, they might be salaries."""
    if read_as.is_settled(variable) or not (
        variable.is_continuous and name_words(variable) & DATE_WORDS
    ):
        return False
    filled, (low, high) = values[pd.notna(values)], USUAL_SERIALS
    return len(filled) > 0 and bool(np.mean((filled < low) | (filled > high)) <= MOST_UNREADABLE)


def serials_caution(name: str) -> str:
    return (
        f"'{name}' is left out, since it seems to hold Excel's numbers for dates, such as 45718. "
        "Load the file with Import Spreadsheet, or give the column a date format in Excel."
    )


def counts_seconds(variable: Variable, values: np.ndarray) -> bool:
    """Whether a column holds Unix times. Its name must say so, or they might be bytes."""
    if read_as.is_settled(variable) or not name_words(variable) & EPOCH_WORDS:
        return False
    filled = values[pd.notna(values)]
    return variable.is_continuous and len(filled) > 0 and FEWEST_SECONDS < np.median(filled) < 1e13


def only_day(variable: Variable, values: np.ndarray) -> float | None:
    """The one day, since 1970, of a column that may be times of day to which a date was added."""
    if not (variable.is_time and variable.have_date) or read_as.noted_type(variable):
        return None
    seconds = values[pd.notna(values)].astype(float)
    if name_words(variable) & DATE_WORDS or not (len(seconds) and (seconds % DAY).any()):
        return None
    return float(seconds[0] // DAY) if seconds.min() // DAY == seconds.max() // DAY else None


def today() -> int:
    """In days since 1970."""
    return (date.today() - date(1970, 1, 1)).days


def lies_on_today(variable: Variable, values: np.ndarray) -> bool:
    """As a time of day does that pandas has read. The file may have been loaded before midnight."""
    return only_day(variable, values) in (today(), today() - 1)


def read_days(
    variable: Variable, values: np.ndarray, order: str | None = None
) -> tuple[np.ndarray, Dates | None]:
    """Days since 1970 on the file's own clock, and the dates if they were written as text.

    9999-12-31 counts as blank.
    """
    if variable.is_time:
        dates, seconds = None, values.astype(float) + utc_offset(variable, values.astype(float))
    else:
        dates = Dates.of(variable, values).with_serials()
        order = order or dates.likeliest_order()
        dates.refuse_unless_few(order)
        seconds = dates.clock(order)
    days = np.floor(seconds / DAY)
    return np.where((USUAL_DAYS[0] <= days) & (days <= USUAL_DAYS[1]), days, np.nan), dates


def idle_order_cautions(variable: Variable, order: str | None) -> list[str]:
    """A warning if an order of day and month was chosen for dates that are no longer text."""
    if not (order and variable.is_time):
        return []
    return [
        f"Your choice '{order}' has no effect on '{variable.name}', whose dates were read when the "
        "file was loaded. Set the order in Import Spreadsheet, and undo the choice."
    ]


def _is_numbering(variable: Variable, dates: Dates, filled: np.ndarray) -> bool:
    """Invoices 20250101 to 20250128 all read as dates, so here the name has a say."""
    words = name_words(variable)
    if words & TIME_WORDS:
        return False
    steps = np.diff(np.sort(plain_numbers(dates.texts)))
    counts_rows = len(dates.texts) == len(filled) and (steps == 1).all()
    return bool(counts_rows or words & NUMBERING_WORDS or len(dates.texts) == 1)
