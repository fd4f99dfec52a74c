"""Columns of categories: which value a row has, and how rare that value is."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import Variable
from pandas.api.types import union_categoricals

from .encoded import Encoded
from .reading import Column, as_labels, canonical

# A value's own column fades out between these shares, so that no value stands at a cliff.
FADED, FULL = 0.025, 0.125
# In SD, for each factor of e by which a value is rarer than the usual one.
RARITY = 0.75
# Past this many rows with a value, an almost blank column no longer lifts them above all others.
FEW_FILLED = 10
SAME = {"true": "1", "false": "0", "1": "true", "0": "false"}


@dataclass(frozen=True)
class Categories:
    variable: Variable
    # Canonical spellings, the most frequent first; and each as the table spelt it.
    levels: tuple[str, ...]
    spellings: tuple[str, ...]
    counts: np.ndarray
    # The heights of the first levels' own columns.
    heights: np.ndarray
    # For each level, and last for a value that training did not see. Empty if none is rare.
    rarities: np.ndarray
    unseen_novelty: float
    # The rarity and the novelty of having a value at all.
    presence: tuple[float, float]

    @classmethod
    def fitted(cls, variable: Variable, columns: list[Column], identity: bool) -> Self:
        """Without `identity`, a value is known by its rarity alone."""
        labels = union_categoricals([as_labels(*column) for column in columns])
        counts = np.bincount(labels.codes + 1, minlength=len(labels.categories) + 1)[1:]
        order = np.argsort(-counts, kind="stable")
        levels, counts = tuple(labels.categories[order]), counts[order]
        heights = np.minimum((counts / len(labels) - FADED) / (FULL - FADED), 1) * identity
        heights = heights[heights > 0]
        # Where most rows have no column, the common values would be the ones that stand apart.
        heights = heights * (heights @ counts[: len(heights)] / max(counts.sum(), 1)) ** 2
        if len(levels) <= 2:
            # √2 apart, like any two values with a column each.
            heights = np.sqrt(2) * heights[: max(len(levels) - 1, 0)]
        # The count of the median row's value, less what chance alone explains.
        usual = counts[np.searchsorted(np.cumsum(counts), counts.sum() / 2)] if len(levels) else 0
        usual = max(usual - 3 * np.sqrt(usual), 0.5)
        rarities = RARITY * np.maximum(np.log(usual / np.append(counts, 0.5)), 0)
        # Good–Turing: where many values occur once, one more new value is little surprise.
        once = np.count_nonzero(counts == 1) / max(counts.sum(), 1)
        return cls(
            variable,
            levels,
            _spellings(levels, columns[0]),
            counts,
            heights,
            rarities if rarities[:-1].any() else rarities[:0],
            0.02 / (0.02 + once),
            presence(labels.codes >= 0),
        )

    @property
    def width(self) -> int:
        return len(self.heights) + bool(len(self.rarities) or self.presence[0])

    def encode(self, column: Column) -> Encoded:
        codes = level_codes(self.levels, column)
        blank, rows = np.isnan(codes), np.nan_to_num(codes).astype(int)
        # Where a blank is the ordinary case, it is none of the values.
        filled = ~blank if self.presence[0] else np.ones(len(rows), bool)
        matrix = np.zeros((len(rows), self.width))
        own = np.flatnonzero(filled & (rows < len(self.heights)))
        matrix[own, rows[own]] = self.heights[rows[own]]
        if self.width > len(self.heights):
            rarity = self.rarities[rows] if len(self.rarities) else 0
            matrix[:, -1] = filled * (rarity + self.presence[0])
        novelty = np.maximum((rows == len(self.levels)) * self.unseen_novelty, self.presence[1])
        return Encoded(matrix, novelty * ~blank, blank, codes)

    @property
    def typical(self) -> tuple[str, ...]:
        return self.spellings[: int((self.counts[:3] >= self.counts.max(initial=0) / 3).sum())]

    def describe(self, column: Column) -> tuple[str | None, str]:
        word, comparison = described_category(column, self.levels, self.typical)
        code = level_codes(self.levels, column)[0]
        if word == "New" or np.isnan(code):
            return word, comparison
        count, text = self.counts[int(code)], self.spellings[int(code)]
        rows = f"{count:,} row{'s' * int(count != 1)}"
        if self.presence[0]:
            return "Rare", f"{text} ({rows}; typical blank)"
        if len(self.rarities) and self.rarities[int(code)] > RARITY:
            return "Rare", f"{text} ({rows} of {self.counts.sum():,})"
        return None, text


def presence(filled: np.ndarray) -> tuple[float, float]:
    """The rarity and the novelty of a value in a column that is mostly blank; else zeros."""
    count = int(filled.sum())
    odds = (len(filled) - count) / max(count, 1)
    if odds <= np.e:
        return 0.0, 0.0
    almost_always = float(np.clip(odds / 50, 0, 1)) ** 2
    return RARITY * float(np.log(odds)), almost_always / (1 + (count / FEW_FILLED) ** 4)


def level_codes(levels: tuple[str, ...], column: Column) -> np.ndarray:
    """Each row's place among `levels`: their number for a new value, and unknown for a blank."""
    labels, index = as_labels(*column), pd.Index(levels, dtype=object)
    places = index.get_indexer(labels.categories)
    if set(levels) <= set(SAME):
        places = np.where(places < 0, index.get_indexer(labels.categories.map(SAME.get)), places)
    return np.append(np.where(places < 0, len(levels), places), np.nan)[labels.codes]


def value_spelling(variable: Variable, value: object) -> str:
    plain_number = variable.is_continuous and not variable.is_time
    return f"{value:.15g}".replace("nan", "?") if plain_number else variable.str_val(value).strip()


def _spellings(levels: tuple[str, ...], column: Column) -> tuple[str, ...]:
    """The commonest spelling of each."""
    variable, values = column
    tally = pd.Series(values).value_counts().sort_index().sort_values(kind="stable")
    spelt = {canonical(text): text for text in (value_spelling(variable, v) for v in tally.index)}
    return tuple(spelt.get(level, level) for level in levels)


def described_category(
    column: Column, levels: tuple[str, ...], typical: tuple[str, ...]
) -> tuple[str | None, str]:
    text, code = value_spelling(column[0], column[1][0]), level_codes(levels, column)[0]
    usual = np.isnan(code) or canonical(text) in map(canonical, typical)
    word = None if usual else "Rare" if code < len(levels) else "New"
    return word, f"{'missing' if np.isnan(code) else text} (typical {', '.join(typical)})"
