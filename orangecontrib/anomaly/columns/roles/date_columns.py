"""Whether a column that Orange took for text, categories or numbers holds dates."""

import numpy as np
import pandas as pd
from Orange.data import Variable

from ..parsing.amounts import plain_numbers
from ..parsing.dates import USUAL_DAYS, USUAL_SERIALS, Dates, may_be_date_digits
from ..parsing.texts import MOST_UNREADABLE
from .guesses import name_words

SAMPLE = 1_000
NUMBERING_WORDS = {"id", "no", "nr", "num", "number", "code", "ref", "invoice", "order", "batch"}
DATE_WORDS = {"date", "timestamp", "datetime", "datum", "fecha"}
TIME_WORDS = DATE_WORDS | {"day", "time", "dt", "data"}


def holds_dates(variable: Variable, values: np.ndarray) -> bool:
    """Whether a column that Orange did not take for times has them, judged from a sample."""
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
    if not (variable.is_continuous and name_words(variable) & DATE_WORDS):
        return False
    filled, (low, high) = values[pd.notna(values)], USUAL_SERIALS
    return len(filled) > 0 and bool(np.mean((filled < low) | (filled > high)) <= MOST_UNREADABLE)


def serials_caution(name: str) -> str:
    return (
        f"'{name}' is left out, since it seems to hold Excel's numbers for dates, such as 45718. "
        "Give the column a date format in Excel, and reload the file."
    )


def _is_numbering(variable: Variable, dates: Dates, filled: np.ndarray) -> bool:
    """Invoices 20250101 to 20250128 all read as dates, so here the name has a say."""
    words = name_words(variable)
    if words & TIME_WORDS:
        return False
    steps = np.diff(np.sort(plain_numbers(dates.texts)))
    counts_rows = len(dates.texts) == len(filled) and (steps == 1).all()
    return bool(counts_rows or words & NUMBERING_WORDS or len(dates.texts) == 1)
