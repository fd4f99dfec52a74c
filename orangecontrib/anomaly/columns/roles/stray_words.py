"""Numbers that came as text, since a word such as "Bad" or "-" stands where there was none."""

import numpy as np
import pandas as pd
from Orange.data import Variable

from ..parsing import amounts
from ..parsing.number_grammar import DECIMAL_MARKS
from ..parsing.texts import Column, are_few, number_texts
from .date_columns import SAMPLE, holds_dates
from .guesses import are_zero_padded, is_named_code
from .read_as import is_settled


def read_readings(column: Column, mark: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and a mask of the cells that are none. Those are missing readings.

    Many such cells with digits in them are numbers in another notation, and are refused.
    """
    variable, values = column
    if variable.is_continuous:
        return values.astype(float), np.zeros(len(values), bool)
    places, texts = number_texts(variable, values)
    is_word, is_garbled = _strays(texts, mark)
    is_stray = is_word | (is_garbled & are_few(is_garbled, places))
    numbers = np.full(len(texts) + 1, np.nan)
    readable = texts[~is_stray].to_numpy()
    numbers[:-1][~is_stray] = amounts.parse_numbers(variable.name, readable, mark)
    return numbers[places], np.append(is_stray, False)[places]


def _strays(texts: pd.Series, mark: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Marks the texts without a digit, and the others that the best notation does not read."""
    if not len(texts):
        return np.zeros(0, bool), np.zeros(0, bool)
    is_plain = amounts.are_plain(texts)
    is_word = ~(texts.str.contains(r"\d") | is_plain)
    doubtful = texts[~is_word]
    if doubtful.empty or (mark != "," and (is_word | is_plain).all()):
        return is_word.to_numpy(), np.zeros(len(texts), bool)
    garbled = amounts.best_mark(doubtful, mark or DECIMAL_MARKS)[1]
    return is_word.to_numpy(), texts.index.isin(garbled.index)


def has_stray_words(variable: Variable, values: np.ndarray) -> bool:
    """Whether this is a column of numbers but for a few cells, or a few different words."""
    if variable.is_continuous or is_named_code(variable) or is_settled(variable):
        return False
    # A sample spares a long column of free text the full reading.
    for part in (values[:: len(values) // SAMPLE + 1], values):
        places, texts = number_texts(variable, part)
        is_stray = np.logical_or(*_strays(texts, None))
        if not are_few(is_stray, places):
            return False
    numbers = texts[~is_stray]
    if not is_stray.any() or set(numbers) <= {"0", "1"} or holds_dates(variable, values):
        return False
    return not are_zero_padded(numbers)
