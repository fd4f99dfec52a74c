"""Where a table's cells lie in the matrix that the model of the cells reads."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..columns.encoding.encoder import Aspect, Encoder
from ..columns.roles.choice import TIME
from ..estimators.unexpected.peers import Grouping, useful_groupings


class Part(NamedTuple):
    """One column of the matrix of cells."""

    # The place of the encoder that makes it.
    owner: int
    # None for the value itself: a number's size, a category, or a time's hour on a scale.
    aspect: Aspect | None = None


@dataclass(frozen=True)
class CurrencyGrouping(Grouping):
    """A grouping of the rows in one currency alone."""

    # The column of currencies, and this one's code.
    within: int
    code: int

    def groups(self, cells: np.ndarray) -> np.ndarray:
        is_own = np.nan_to_num(cells[:, self.within], nan=-1) == self.code
        return np.where(is_own, super().groups(cells), -1)


@dataclass(frozen=True)
class CellLayout:
    """A column for each encoder, and then the aspects. Saved models rely on this order."""

    encoders: tuple[Encoder, ...]

    @cached_property
    def parts(self) -> list[Part]:
        values = [Part(owner) for owner in range(len(self.encoders))]
        return values + [Part(at, a) for at, e in enumerate(self.encoders) for a in e.aspects]

    @property
    def sizes(self) -> np.ndarray:
        """Each column's number of categories; 0 for a column of numbers."""
        levels = [len(encoder.categories) for encoder in self.encoders]
        return np.array(levels + [part.aspect.value for part in self.parts if part.aspect])

    @property
    def is_time(self) -> np.ndarray:
        """Marks the columns that come from times."""
        return np.array([self.encoders[part.owner].role == TIME for part in self.parts], bool)

    def encoder_of(self, column: int) -> Encoder:
        return self.encoders[self.parts[column].owner]

    def place_of(self, name: str) -> int:
        return [encoder.variable.name for encoder in self.encoders].index(name)

    def matrix(self, cells: np.ndarray) -> np.ndarray:
        if len(self.parts) == len(self.encoders):
            return cells
        return np.column_stack([self._column(part, cells) for part in self.parts])

    def _column(self, part: Part, cells: np.ndarray) -> np.ndarray:
        encoder = self.encoders[part.owner]
        return encoder.aspect_cells(part.aspect, cells[:, part.owner], self.starts(encoder, cells))

    def starts(self, encoder: Encoder, cells: np.ndarray) -> np.ndarray:
        """The cells of the column that the encoder's follows; unknown if it follows none."""
        if not encoder.follows:
            return np.broadcast_to(np.nan, len(cells))
        return cells[:, self.place_of(encoder.follows)]

    def mask(self, names: Collection[str] | None) -> np.ndarray:
        """Marks the columns that come from the named ones. None stands for all names."""
        owners = (self.encoders[part.owner].variable.name for part in self.parts)
        return np.array([names is None or name in names for name in owners])

    def citable(self, names: Collection[str] | None) -> np.ndarray:
        """As `mask`, but only those that can be set beside their peers: numbers and categories."""
        return self.mask(names) & ~self.is_time & [part.aspect is None for part in self.parts]

    def checked(self, names: Collection[str] | None) -> np.ndarray:
        """As `citable`, and also the signs and delays: all that is predicted from its row."""
        predicted = [part.aspect in (Aspect.SIGN, Aspect.DELAY) for part in self.parts]
        return self.citable(names) | (self.mask(names) & predicted)

    def peers(
        self, cells: np.ndarray, checked: np.ndarray, within: np.ndarray, currency: int | None
    ) -> tuple[Grouping, ...]:
        """The groupings by the columns `within` that say what is usual in the `checked` ones.

        An amount's peers are in its own currency, which is in the column `currency`.
        """
        # An hour on a scale and a delay make no groups that have a name.
        named = self.citable(None) | (self.sizes > 0)
        calendar = self.is_time
        matrix, given = self.matrix(cells), within & named
        if currency is None:
            return useful_groupings(matrix, self.sizes, checked, given, calendar)
        amounts = self.citable([e.variable.name for e in self.encoders if e.currency])
        found = useful_groupings(matrix, self.sizes, checked & ~amounts, given & ~amounts, calendar)
        codes = np.nan_to_num(cells[:, currency], nan=-1).astype(int)
        for code in np.unique(codes).tolist():
            own = useful_groupings(
                matrix[codes == code], self.sizes, checked & amounts, given, calendar
            )
            found += tuple(CurrencyGrouping(**vars(g), within=currency, code=code) for g in own)
        return found
