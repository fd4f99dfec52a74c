"""A column's texts: the form that they take, and how each value is usually spelt.

Models store digests of what `folded` returns, so that is fixed for good.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from Orange.data import Variable

from ..columns.digests import digest
from ..columns.parsing.texts import Column, distinct_texts
from .forms import CodeFormat, Quantity, is_safe_mending, mended
from .meaning import is_garbled, loses_meaning

# Spaces, stops and hyphens that leave a text's meaning as it is. Between digits they would not.
NO_DIFFERENCE = re.compile(r"(?<!\d)[\s.,'’]+|[\s.,'’]+(?!\d)|(?<=[^\W\d])[-_](?=[^\W\d])")
BARE_POINT = re.compile(r"(?<![\w.])\.(?=\d)")


def plain(text: str) -> str:
    """In small letters without accents, and with single spaces."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
    return " ".join(text.casefold().split())


def folded(text: str) -> str:
    """The same for spellings that differ in case, accents, spaces or stops. m and M stay apart."""
    key = NO_DIFFERENCE.sub("", BARE_POINT.sub("0.", plain(text)))
    return key if len(key) > 1 else text


def written(column: Column) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the texts, which is −1 for a blank; and the texts."""
    variable, values = column
    if variable.is_continuous:
        places, numbers = pd.factorize(values.astype(float))
        return places, [f"{number:.15g}" for number in numbers.tolist()]
    places, texts = distinct_texts(variable, values)
    return places, texts.tolist()


class VocabularyLookup(NamedTuple):
    """A column looked up in its vocabulary. All but `places` have an entry for each text."""

    places: np.ndarray
    texts: list[str]
    # The text in the column's form: "" for a placeholder, and None where that is not evident.
    reformatted: list[str | None]
    # The value that it stands for: −1 for none, and the number of values for an unknown one.
    values: np.ndarray
    is_misspelt: np.ndarray
    # Its own entry in the vocabulary, or −1.
    entries: np.ndarray

    def by_row(self, entries: np.ndarray, blank: object) -> np.ndarray:
        return np.append(entries, np.array([blank], entries.dtype))[self.places]


@dataclass(frozen=True)
class Vocabulary:
    """The values of a column, with their usual spellings and the typos that stand for them.

    It knows texts by their digests, so a saved model scores alike without holding them.
    """

    variable: Variable
    form: Quantity | CodeFormat | None
    salt: str
    # For each value: the digests of its folded text, and of its spelling if it has just one.
    keys: tuple[str, ...]
    exact: tuple[str, ...]
    spellings: tuple[str, ...]
    counts: np.ndarray
    # The value that each stands for: itself, unless it is a typo. For junk, the number of values.
    sources: np.ndarray
    # For a typo: whether it is one beyond doubt. For another value: whether its spelling is.
    is_sure: np.ndarray | None = None

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.keys, dtype=object)

    def look_up(self, column: Column) -> VocabularyLookup:
        places, texts = written(column)
        is_text = not (column[0].is_continuous or self.variable.is_continuous)
        reformatted = [mended(text, self.form) if is_text else text for text in texts]
        cleaned = [
            text if new is None else new for text, new in zip(texts, reformatted, strict=True)
        ]
        found = np.full(len(texts), -1)
        if self.keys:
            found = self._index.get_indexer([digest(self.salt, folded(t)) for t in cleaned])
        values = np.append(self.sources, len(self.keys))[found]
        is_misspelt = (found >= 0) & (values != found)
        for at in np.flatnonzero((found >= 0) & is_text).tolist():
            is_misspelt[at] |= self.exact[found[at]] not in ("", digest(self.salt, cleaned[at]))
        values[[not text for text in cleaned]] = -1
        return VocabularyLookup(places, texts, reformatted, values, is_misspelt, found)

    def is_safe_respelling(self, entry: int, text: str, is_confirmed: bool) -> bool:
        """Whether a misspelt text can be given its usual spelling beyond doubt.

        It `is_confirmed` if the other rows with its key have that value too.
        """
        source = self.sources[entry]
        usual, is_sure = self.spellings[source], self.is_sure is not None and self.is_sure[entry]
        if source != entry:
            is_alike = len(text) != len(usual) or is_garbled(plain(text), plain(usual), 1.0)
            return bool(is_sure or (is_confirmed and is_alike)) and not loses_meaning(text, usual)
        if (formed := mended(text, self.form) or text) != text:
            if not is_safe_mending(text, formed, self.form, self.variable.name):
                return False
            text = formed
        loses_accents = usual.isascii() and any(c.isalpha() and not c.isascii() for c in text)
        return not loses_accents and bool(is_sure or text.split() == usual.split())

    def concealed(self) -> Self:
        """The vocabulary without its spellings, for saving."""
        return replace(self, spellings=("",) * len(self.keys))

    def revealed_by(self, column: Column) -> Self:
        """With the spellings of those concealed values that the column has."""
        if all(self.spellings):
            return self
        # A derived column still lists the values that were typed.
        listed = self.variable, np.arange(len(getattr(self.variable, "values", ())))
        spellings = [*self.spellings, ""]
        for lookup in map(self.look_up, [column, listed] if len(listed[1]) else [column]):
            for at in np.flatnonzero(~lookup.is_misspelt & (lookup.values >= 0)).tolist():
                value = lookup.values[at]
                spellings[value] = spellings[value] or lookup.reformatted[at] or ""
        return replace(self, spellings=tuple(spellings[:-1]))
