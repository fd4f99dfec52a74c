"""Local outlier probability (Kriegel et al. 2009)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..neighbours.exact import Neighbours
from .neighbourhood import NeighbourDetector
from .rules import LocalRule

SIGNIFICANCE = 3  # λ
LARGEST_COUNTED_FACTOR = 10  # one wild row must not shrink every other score to nothing


@dataclass(frozen=True)
class ScaledSpreadRatio(LocalRule):
    """LoOP's score: the probabilistic local outlier factor, over its normalising unit."""

    unit: float = 1.0

    def _raw_spread(self, neighbours: Neighbours) -> np.ndarray:
        return np.sqrt(np.square(neighbours.distances).mean(axis=1))

    def _completed(self, neighbours: Neighbours) -> Self:
        factors = np.minimum(self._factor(self.spreads, neighbours), LARGEST_COUNTED_FACTOR)
        deviation = np.sqrt(np.average(factors**2, weights=self.graph.counts))
        # Evenly spaced rows have factors of zero, give or take rounding.
        deviation = deviation if deviation > 1e-9 else 1.0
        return replace(self, unit=SIGNIFICANCE * np.sqrt(2) * deviation)

    def _compare(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        return self._factor(spread, neighbours) / self.unit

    def _factor(self, spread: np.ndarray, neighbours: Neighbours) -> np.ndarray:
        """PLOF. Rounding keeps noise from telling evenly spaced rows apart."""
        return np.round(super()._compare(spread, neighbours) - 1, 12)


class LoOP(NeighbourDetector):
    """The row's standard distance to its neighbours against theirs; about 0 inside a cluster.

    The outlier probability is max(0, erf(score)). The score stops short of that step, which would
    tie all far rows at 1 and half of the rest at 0.

    Parameters
    ----------
    n_neighbors : int
        The size of a neighbourhood.
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> LoOP(n_neighbors=10).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    _rule = ScaledSpreadRatio
