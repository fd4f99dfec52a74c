"""A column's cells as an answer holds them: as literals, and as digests.

Workflows store these digests, so their forms are fixed for good.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import Variable

from ..columns.digests import digest, spelling, spellings, text_keys
from ..columns.encoding.categories import value_spelling
from ..columns.parsing.canonical import canonical
from ..columns.parsing.placeholders import BLANKS
from .earlier_spellings import MOST_RESPELT, usual_spellings
from .meanings import Meanings

Literal = float | str | None
MINUTE = 60


def as_literals(variable: Variable, values: np.ndarray) -> list[Literal]:
    if variable.is_continuous:
        numbers = values.astype(float).tolist()
        return [None if np.isnan(n) else n if np.isfinite(n) else str(n) for n in numbers]
    texts = (str(value_spelling(variable, value)) for value in values)
    return [None if text in BLANKS else text for text in texts]


def label_digest(salt: str, cell: float | str) -> str:
    """A category's digest, which is the same for all spellings that a model takes for one."""
    return digest(salt, canonical(cell))


def meaning_digests(salt: str, readings: Sequence[str], is_time: bool) -> list[str]:
    """The digests of a cell's readings. A time also gets its minute's, as Excel drops seconds."""
    readings = [text for text in readings if text]
    if is_time:
        seconds = [float(text) for text in readings]
        readings += [spelling(time - time % MINUTE, True) for time in seconds]
    return [digest(salt, text) for text in dict.fromkeys(readings)]


class DigestedColumn:
    """A column that is compared with stored digests.

    Only the cells that are in question are digested, and each distinct value only once.
    """

    def __init__(self, meanings: Meanings, salt: str) -> None:
        self.meanings, self.salt = meanings, salt
        self._respelt: dict[int, set[str]] = {}

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        return pd.factorize(self.meanings.values, use_na_sentinel=False)

    @cached_property
    def _written(self) -> np.ndarray:
        return np.zeros(len(self._distinct[1]), np.uint64)

    @cached_property
    def _meant(self) -> np.ndarray:
        readings = self.meanings.spellings(self._distinct[1][:1])
        return np.zeros((len(self._distinct[1]), len(readings)), np.uint64)

    @cached_property
    def by_label(self) -> dict[str, Literal]:
        """The column's values by their label digests, each in its commonest spelling."""
        places, distinct = self._distinct
        cells = as_literals(self.meanings.variable, distinct[np.argsort(np.bincount(places))])
        return {label_digest(self.salt, cell): cell for cell in cells if cell is not None}

    def is_written(self, key: str, rows: np.ndarray) -> np.ndarray:
        """Marks those of the rows whose cell, as it is written, has this digest."""
        places, distinct = self._distinct[0][rows], self._distinct[1]
        if len(new := np.unique(places[self._written[places] == 0])):
            self._written[new] = self._keys(spellings(self.meanings.variable, distinct[new]))
        return self._written[places] == np.uint64(int(key, 16))

    def fit(self, written: str, meant: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """How well each cell fits the digests of a stored cell and of its meanings.

        It is 0 for not at all, and highest where the likeliest readings of the two agree.
        """
        places, keys = self._distinct[0][rows], [*meant, written]
        is_same = self.is_written(written, rows)
        if not self._meant.shape[1]:
            return is_same.astype(int)
        if len(new := np.unique(places[self._meant[places, 0] == 0])):
            for at, texts in enumerate(self.meanings.spellings(self._distinct[1][new])):
                # A text that is no number is no blank either.
                self._meant[new, at] = self._keys([text or "\0" for text in texts])
        wanted, found = np.array([int(key, 16) for key in keys], np.uint64), self._meant[places]
        return np.isin(found, wanted).any(axis=1) + 2 * is_same + 4 * (found[:, 0] == wanted[0])

    def may_have_been(self, written: str, rows: np.ndarray) -> np.ndarray:
        """Marks the cells that a spreadsheet may once have written as the text with this digest."""
        places, meanings = self._distinct[0][rows], self.meanings
        if len(asked := np.unique(places).tolist()) > MOST_RESPELT:
            return np.zeros(len(rows), bool)
        if new := [place for place in asked if place not in self._respelt]:
            self._respelt |= {place: set() for place in new}
            for reading in meanings.spellings(self._distinct[1][new]):
                for place, text in zip(new, reading, strict=True):
                    texts = usual_spellings(float(text or "nan"), meanings.is_time)
                    self._respelt[place].update(digest(self.salt, text) for text in texts)
        return np.isin(places, [place for place in asked if written in self._respelt[place]])

    def _keys(self, texts: Sequence[str]) -> np.ndarray:
        return text_keys(self.salt, texts)
