"""Values that are of another kind than the rest of their column, however often they occur."""

import re
from collections.abc import Sequence

import numpy as np

WORDS, NO_LETTERS, ADDRESS = range(3)
E_MAIL_OR_LINK = re.compile(r"\S*@\S+\.\w+|(https?://|www\.)\S+")
# A column is of one kind if this share of its rows are. One with half the rest is no junk either.
NEARLY_ALL = 0.9


def are_of_another_kind(texts: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """Marks words, texts without letters, or addresses, in a column of one of the other two.

    A code such as 12A is at home among numbers.
    """
    kinds = np.array([*map(text_kind, texts)], int)
    shares = np.bincount(kinds, counts, minlength=3) / max(counts.sum(), 1)
    is_code = (kinds == WORDS) & np.array([any(map(str.isdigit, text)) for text in texts], bool)
    return (shares.max() >= NEARLY_ALL) & (shares[kinds] < (1 - NEARLY_ALL) / 2) & ~is_code


def text_kind(text: str) -> int:
    if E_MAIL_OR_LINK.fullmatch(text):
        return ADDRESS
    return WORDS if any(map(str.isalpha, text)) else NO_LETTERS
