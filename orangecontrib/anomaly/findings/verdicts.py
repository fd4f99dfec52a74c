"""The answers of an earlier review, as the table's column of answers holds them."""

import numpy as np
from Orange.data import Table

from ..answers.records import ANSWERS, NORMAL
from ..columns import added
from ..columns.parsing.texts import as_labels


def answer_codes(table: Table) -> np.ndarray:
    """Each row's place in `ANSWERS`, or NaN if it has no answer."""
    if (variable := added.added_column(table, added.ANSWER)) is None:
        return np.full(len(table), np.nan)
    codes = as_labels(variable, table.get_column(variable)).set_categories(ANSWERS).codes
    return np.where(codes < 0, np.nan, codes)


def is_dismissed(codes: np.ndarray) -> np.ndarray:
    """A mask of the answers that take a row off the list."""
    return codes == NORMAL
