"""Values that do not belong in a column of words, however often they occur."""

import re
from collections.abc import Sequence

import numpy as np

WORDS, NO_LETTERS, ADDRESS = range(3)
E_MAIL_OR_LINK = re.compile(r"\S*@\S+\.\w+|(https?://|www\.)\S+")
# A column holds words if this share of its rows do. A kind with half of the rest is its own too.
NEARLY_ALL = 0.9


def are_of_another_kind(texts: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """Marks numbers, bare signs, e-mail addresses and links among words."""
    kinds = np.array([*map(text_kind, texts)], int)
    shares = np.bincount(kinds, counts, minlength=3) / max(counts.sum(), 1)
    return (shares[WORDS] >= NEARLY_ALL) & (shares[kinds] < (1 - NEARLY_ALL) / 2)


def text_kind(text: str) -> int:
    if E_MAIL_OR_LINK.fullmatch(text):
        return ADDRESS
    return WORDS if any(map(str.isalpha, text)) else NO_LETTERS
