"""A column's distinct texts. Parsers read each of them once, and spread the results over rows."""

import numpy as np
import pandas as pd
from Orange.data import Variable
from Orange.data.variable import MISSING_VALUES

from ..formatting.cell_text import label_text
from .canonical import canonical
from .placeholders import BLANKS, are_placeholders

Column = tuple[Variable, np.ndarray]
# Each row's place among the distinct texts, which is −1 for a blank; and the texts, trimmed.
DistinctTexts = tuple[np.ndarray, pd.Series]
# The share of unreadable cells up to which a column still counts as one of dates or numbers.
MOST_UNREADABLE = 0.1


def factorize_texts(cells: np.ndarray) -> DistinctTexts:
    """The distinct texts of a plain array of strings."""
    codes, distinct = pd.factorize(cells)
    return _trimmed(codes, list(distinct))


def distinct_texts(variable: Variable, values: np.ndarray) -> DistinctTexts:
    """The distinct texts of a column of any type."""
    codes, distinct = pd.factorize(values)
    return _trimmed(codes, [label_text(variable, value) for value in distinct])


def number_texts(variable: Variable, values: np.ndarray) -> DistinctTexts:
    """As `distinct_texts`, for a column of numbers, in which a placeholder is a blank."""
    return without_placeholders(*distinct_texts(variable, values))


def without_placeholders(places: np.ndarray, texts: pd.Series) -> DistinctTexts:
    return _without(places, texts, are_placeholders(texts))


def _trimmed(codes: np.ndarray, distinct: list[str]) -> DistinctTexts:
    texts = pd.Series([text.strip() for text in distinct], dtype=object)
    return _without(codes, texts, texts.isin(BLANKS))


def _without(codes: np.ndarray, texts: pd.Series, blank: pd.Series) -> DistinctTexts:
    filled = ~blank.to_numpy()
    places = np.where(filled, np.cumsum(filled) - 1, -1)
    return np.append(places, -1)[codes], texts[filled].reset_index(drop=True)


def are_few(marked: np.ndarray, places: np.ndarray) -> bool:
    """Whether the marked texts are a small share of the distinct texts, or else of the rows."""
    rows = marked[places[places >= 0]]
    return not marked.any() or min(marked.mean(), rows.mean()) <= MOST_UNREADABLE


def as_labels(variable: Variable, values: np.ndarray) -> pd.Categorical:
    """The values in their canonical spelling; blanks are missing."""
    codes, distinct = pd.factorize(values)
    texts = [
        label_text(variable, value) if variable.is_discrete or variable.is_time else value
        for value in distinct
    ]
    spellings = [None if str(text).strip() in MISSING_VALUES else canonical(text) for text in texts]
    merged, labels = pd.factorize(np.array(spellings, dtype=object), sort=True)
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], labels.astype(object))
