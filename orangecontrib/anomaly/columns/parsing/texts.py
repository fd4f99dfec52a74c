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
    return _without(places, texts.to_numpy(), are_placeholders(texts).to_numpy())


def _trimmed(codes: np.ndarray, distinct: list[str]) -> DistinctTexts:
    texts, blanks = [text.strip() for text in distinct], set(BLANKS)
    is_blank = np.array([text in blanks for text in texts], bool)
    return _without(codes, np.array(texts, object), is_blank)


def _without(codes: np.ndarray, texts: np.ndarray, blank: np.ndarray) -> DistinctTexts:
    filled = ~blank
    places = np.where(filled, np.cumsum(filled) - 1, -1)
    return np.append(places, -1)[codes], pd.Series(texts[filled], dtype=object)


def are_few(marked: np.ndarray, places: np.ndarray) -> bool:
    """Whether the marked texts are a small share of the distinct texts, or else of the rows."""
    rows = marked[places[places >= 0]]
    return not marked.any() or min(marked.mean(), rows.mean()) <= MOST_UNREADABLE


def as_labels(variable: Variable, values: np.ndarray) -> pd.Categorical:
    """The values in their canonical spelling; blanks are missing."""
    return pd.Categorical.from_codes(*distinct_labels(variable, values))


def distinct_labels(variable: Variable, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the sorted canonical spellings, −1 for a blank; and the spellings."""
    codes, distinct = pd.factorize(values)
    texts = [
        label_text(variable, value) if variable.is_discrete or variable.is_time else value
        for value in distinct
    ]
    spellings = [None if str(text).strip() in MISSING_VALUES else canonical(text) for text in texts]
    merged, labels = pd.factorize(np.array(spellings, dtype=object), sort=True)
    return np.append(merged, -1)[codes], labels.astype(object)
