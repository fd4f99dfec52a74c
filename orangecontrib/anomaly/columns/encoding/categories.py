"""Columns of categories: which value a row has, and how rare that value is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import DiscreteVariable, StringVariable, Table, Variable
from Orange.data.variable import MISSING_VALUES
from pandas.api.types import union_categoricals

from ..digests import digest, new_salt
from ..formatting.cell_text import label_text
from ..lookup import fetch, find
from ..parsing.amounts import as_numbers
from ..parsing.canonical import canonical
from ..parsing.texts import Column, as_labels, distinct_labels
from ..roles.choice import CATEGORY, RARITY
from .comparison import NEW, RARE, UNEXPECTED, CellComparison, CellValue
from .encoder import Aspect, EncodedColumn, Encoder, ValueSummary

# A value's own column fades out between these shares, so that no value stands at a cliff.
FADED, FULL = 0.025, 0.125
# Past this many rows with a value, an almost blank column no longer lifts them above all others.
FEW_FILLED = 10
SAME = {"true": "1", "false": "0", "1": "true", "0": "false"}


@dataclass(frozen=True)
class Categories(Encoder):
    """Encodes categories: a column for each common value, and one for how rare a value is."""

    role = CATEGORY

    variable: Variable
    # Canonical spellings, the most frequent first; and each as the table wrote it.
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
    # With a salt, the levels are digests, and a spelling is empty until a table reveals it.
    salt: str = ""
    # Digests of the values that a categorical variable listed, in the order of its codes.
    listed: tuple[str, ...] = ()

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
        once = (np.count_nonzero(counts == 1) + 1) / (counts.sum() + 1)
        return cls(
            variable,
            levels,
            tuple(map(_spellings(columns[0]).get, levels, levels)),
            counts,
            heights,
            rarities if rarities[:-1].any() else rarities[:0],
            0.02 / (0.02 + once),
            presence(labels.codes >= 0),
        )

    @property
    def width(self) -> int:
        return len(self.heights) + bool(len(self.rarities) or self.presence[0])

    @property
    def is_mostly_blank(self) -> bool:
        return self.presence[0] > 0

    @property
    def categories(self) -> tuple[str, ...]:
        return self.levels

    @property
    def matrix_variable(self) -> Variable:
        if not self.variable.is_string:
            return self.variable
        if not self.salt:
            return DiscreteVariable(self.variable.name, self.spellings)
        return ComputeCodes(self.variable, self.salt, self.listed or self.levels).as_variable()

    def read(self, column: Column) -> np.ndarray:
        """Each row's place among the levels: their number for a new value; unknown for a blank."""
        return level_codes(self.levels, column, self.salt)

    def matrix_values(self, column: Column) -> np.ndarray:
        """A text gets its code, and a number that serves as a code stays as it is."""
        if not self.variable.is_string:
            return as_numbers(*column)
        return level_codes(self.listed or self.levels, column, self.salt)

    def concealed(self, steps_salt: str) -> Self:
        """For saving. A derived column shares the salt of its steps, which may give it digests."""
        variable = self.variable
        if self.salt:
            return replace(self, spellings=("",) * len(self.levels))
        is_derived = variable.compute_value is not None
        salt = steps_salt if is_derived else new_salt()
        is_listed = variable.is_discrete and not is_derived
        return replace(
            self,
            salt=salt,
            levels=tuple(hidden_label(salt, level) for level in self.levels),
            spellings=("",) * len(self.levels),
            listed=ComputeCodes.of(variable, salt).digests if is_listed else (),
        )

    def revealed_by(self, table: Table) -> Self:
        if not self.salt:
            return self
        # A derived column still lists its ranges, and the values that were typed.
        texts = {canonical(text): text for text in getattr(self.variable, "values", ())}
        texts |= _spellings(next(fetch(table, [self.variable])))
        by_digest = {hidden_label(self.salt, label): text for label, text in texts.items()}
        return replace(self, spellings=tuple(map(by_digest.get, self.levels, self.spellings)))

    def encode(self, column: Column) -> EncodedColumn:
        codes = self.read(column)
        blank, rows = np.isnan(codes), np.nan_to_num(codes).astype(int)
        # Where a blank is the ordinary case, it is none of the values.
        filled = ~blank if self.presence[0] else np.ones(len(rows), bool)
        matrix = np.zeros((len(rows), self.width))
        common = np.flatnonzero(filled & (rows < len(self.heights)))
        matrix[common, rows[common]] = self.heights[rows[common]]
        if self.width > len(self.heights):
            rarity = self.rarities[rows] if len(self.rarities) else 0
            matrix[:, -1] = filled * (rarity + self.presence[0])
        novelty = np.maximum((rows == len(self.levels)) * self.unseen_novelty, self.presence[1])
        return EncodedColumn(matrix, novelty * ~blank, blank, codes)

    @property
    def typical(self) -> tuple[str, ...]:
        count = int((self.counts[:3] >= self.counts.max(initial=0) / 3).sum())
        return tuple(filter(None, self.spellings[:count]))

    def rare_count(self, code: int) -> int | None:
        """The number of training rows with this value, if they are remarkably few."""
        is_rare = self.is_mostly_blank or (len(self.rarities) and self.rarities[code] > RARITY)
        return int(self.counts[code]) if is_rare else None

    def summary(
        self, column: Column, in_training: bool, currencies: np.ndarray | None
    ) -> ValueSummary:
        """In training, the values that occur once show how often a new one is to be expected."""
        codes = self.read(column)
        new = codes == len(self.levels)
        if in_training:
            new |= np.isin(codes, np.flatnonzero(self.counts == 1))
        return ValueSummary(int(np.isnan(codes).sum()), new=int(new.sum()))

    def pattern(self, cells: np.ndarray, fewest: int) -> np.ndarray | None:
        # Two columns that are all but constant may have their exceptions in the same rows.
        if np.count_nonzero(cells > 0) < fewest:
            return None
        return np.where(np.isnan(cells), np.nan, pd.factorize(cells)[0])

    def group_name(
        self, aspect: Aspect | None, code: int, bounds: np.ndarray | None, unit: float
    ) -> str:
        return f"{self.variable.name} = {self.spellings[code]}"

    def shown(self, column: Column, row: int, number: float) -> str:
        variable, values = column
        return value_spelling(variable, values[row])

    def beside_typical(self, cell: CellValue) -> CellComparison:
        usual = self.typical
        compared = CellComparison(cell.shown, usual[0] if usual else None, usual=usual)
        if cell.number == len(self.levels):
            return replace(compared, word=NEW)
        if cell.shown is None or (count := self.rare_count(int(cell.number))) is None:
            return compared
        return replace(compared, word=RARE, agreeing=count, among=int(self.counts.sum()))

    def beside_guess(
        self, cell: CellValue, aspect: Aspect | None, guess: float, margin: float
    ) -> CellComparison:
        word = None if guess == cell.number else UNEXPECTED
        return CellComparison(cell.shown, self.spellings[int(guess)] or None, word=word)

    def beside_peers(
        self, cell: CellValue, usual: np.ndarray, guess: float | None
    ) -> CellComparison:
        code, agreeing = usual.astype(int).tolist()
        expected = self.spellings[code] or None
        return CellComparison(cell.shown, expected, word=UNEXPECTED, agreeing=agreeing)

    def peer_values(self, cells: np.ndarray, value: float | str | None, unit: float) -> np.ndarray:
        return np.array(self.spellings, object)[cells[cells < len(self.levels)].astype(int)]


@dataclass(frozen=True)
class ComputeCodes:
    """Computes a column of digests from the column of the same name, for Orange's conversions."""

    variable: Variable
    salt: str
    digests: tuple[str, ...]

    @classmethod
    def of(cls, variable: Variable, salt: str) -> Self:
        """With the codes that a categorical variable gives its values."""
        digests, seen = [], Counter[str]()
        for value in variable.values:
            hidden = (
                "?" if value.strip() in MISSING_VALUES else hidden_label(salt, canonical(value))
            )
            # Orange wants distinct values. Spaces keep ok and OK apart, yet they read as one.
            digests.append(hidden + " " * seen[hidden])
            seen[hidden] += 1
        return cls(StringVariable(variable.name), salt, tuple(digests))

    def as_variable(self) -> Variable:
        return DiscreteVariable(self.variable.name, self.digests, compute_value=self)

    def __call__(self, table: Table) -> np.ndarray:
        """As in any conversion of Orange's, a new value becomes a blank."""
        if (found := find(table.domain, self.variable.name)) is None:
            return np.full(len(table), np.nan)
        codes = level_codes(self.digests, (found, table.get_column(found)), self.salt)
        return np.where(codes < len(self.digests), codes, np.nan)


def hidden_label(salt: str, label: str) -> str:
    """The label itself without a salt. The letter keeps a digest from being read as a number."""
    return f"h{digest(salt, label)}" if salt else label


def presence(filled: np.ndarray) -> tuple[float, float]:
    """The rarity and the novelty of a value in a column that is mostly blank; else zeros."""
    count = int(filled.sum())
    odds = (len(filled) - count) / max(count, 1)
    if odds <= np.e:
        return 0.0, 0.0
    almost_always = float(np.clip(odds / 50, 0, 1)) ** 2
    return RARITY * float(np.log(odds)), almost_always / (1 + (count / FEW_FILLED) ** 4)


def level_codes(levels: tuple[str, ...], column: Column, salt: str = "") -> np.ndarray:
    """Each row's place among `levels`: their number for a new value, and unknown for a blank.

    With a `salt`, the levels are digests.
    """
    codes, labels = distinct_labels(*column)
    index = {level: at for at, level in enumerate(levels)}

    def places_of(texts: Iterable[str]) -> np.ndarray:
        return np.array([index.get(text, -1) for text in texts], int)

    places = places_of(labels)
    if salt:
        # Only a table in the model's own domain has the digests themselves.
        places = np.maximum(places_of(hidden_label(salt, label) for label in labels), places)
    if {hidden_label(salt, label) for label in SAME}.issuperset(levels):
        others = places_of(hidden_label(salt, SAME.get(label) or label) for label in labels)
        places = np.where(places < 0, others, places)
    return np.append(np.where(places < 0, len(levels), places), np.nan)[codes]


def value_spelling(variable: Variable, value: object) -> str:
    plain_number = variable.is_continuous and not variable.is_time
    return (
        f"{value:.15g}".replace("nan", "?") if plain_number else label_text(variable, value).strip()
    )


def _spellings(column: Column) -> dict[str, str]:
    """The commonest spelling of each canonical one."""
    variable, values = column
    tally = pd.Series(values).value_counts().sort_index().sort_values(kind="stable")
    return {canonical(text): text for text in (value_spelling(variable, v) for v in tally.index)}
