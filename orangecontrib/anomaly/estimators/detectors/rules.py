"""How a row's nearest neighbours become its score."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from ..blocks import map_blocks
from ..neighbours.exact import ExactNeighbours, Neighbours


@dataclass(frozen=True)
class NeighbourRule:
    """A score function that finds a row's nearest training rows; a subclass scores them."""

    graph: ExactNeighbours
    # This was subtracted from the graph's rows.
    centre: np.ndarray
    size: int
    # How many times `size` rows the method looks at.
    search_factor: ClassVar[int] = 1

    @property
    def searched(self) -> int:
        return min(self.search_factor * self.size, int(self.graph.counts.sum()) - 1)

    def score(self, neighbours: Neighbours) -> np.ndarray:
        raise NotImplementedError

    def fitted(self, neighbours: Neighbours) -> tuple[Self, np.ndarray]:
        """Given the neighbours of the graph's own rows: the finished rule, and their scores."""
        return self, self.score(neighbours)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.map(self.score, X - self.centre)

    def map(self, function: Callable[[Neighbours], np.ndarray], X: np.ndarray) -> np.ndarray:
        searched = self.searched
        return map_blocks(
            lambda block: function(self.graph.neighbours(block, searched)), X, self._block_rows()
        )

    def _block_rows(self) -> int:
        rows, columns = self.graph.rows.shape
        work_per_row = (rows + 200 * self.searched) * (columns + 50)
        return max(1, 2 * 10**9 // work_per_row)


@dataclass(frozen=True)
class LocalRule(NeighbourRule):
    """Compares the spread of a row's neighbourhood with the spreads of its neighbours'.

    Copies of a row shrink its spread to zero, and ratios to it would be infinite. So a spread is
    at least half of the typical one, times the share of the neighbours that are copies.
    """

    least_spread: float = 0.0
    spreads: np.ndarray = field(default_factory=lambda: np.empty(0))

    def _raw_spread(self, neighbours: Neighbours) -> np.ndarray:
        raise NotImplementedError

    def _completed(self, neighbours: Neighbours) -> Self:
        """Return the rule with anything else that it needs to know of the training rows."""
        return self

    def _compare(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        return spread / self.spreads[neighbours.indices].mean(axis=1)

    def fitted(self, neighbours: Neighbours) -> tuple[Self, np.ndarray]:
        raw = map_blocks(
            lambda rows: self._raw_spread(Neighbours(*(part[rows] for part in neighbours))),
            np.arange(len(neighbours.indices)),
            self._block_rows(),
        )
        positive = raw[raw > 0]
        typical = np.quantile(positive, 0.5, method="lower") if len(positive) else 1.0
        rule = replace(self, least_spread=float(typical) / 2)
        rule = replace(rule, spreads=rule._floored(raw, neighbours))._completed(neighbours)
        return rule, rule._compare(rule.spreads, neighbours)

    def score(self, neighbours: Neighbours) -> np.ndarray:
        return self._compare(self._floored(self._raw_spread(neighbours), neighbours), neighbours)

    def _floored(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        copies = (neighbours.distances[:, : self.size] == 0).mean(axis=1)
        return np.maximum(spread, copies * self.least_spread)
