"""A regression forest that is only as large as its target deserves."""

from typing import NamedTuple, Self

import numpy as np

from .halves import HalfForest

# A pilot forest has this many pairs of trees, each split by about this many rows.
PILOT_PAIRS, PILOT_ROWS = 2, 1_000
# Tables with fewer rows get more trees, and none is spared on the strength of an R².
FEW_ROWS = 5_000


class Regression(NamedTuple):
    """A forest and its out-of-sample predictions, with the target's slope on those and their R²."""

    forest: HalfForest
    predicted: np.ndarray
    slope: float
    explained: float

    @classmethod
    def fitted(
        cls,
        X: np.ndarray,
        target: np.ndarray,
        buckets: np.ndarray,
        leaf: int,
        rounds: int,
        worth_growing: float,
        step: int = 1,
    ) -> Self:
        """On a large table, a pilot forest stands unless its R² reaches `worth_growing`.

        The full forest's trees are split by one row in every `step`.
        """
        if len(X) >= FEW_ROWS:
            pilot_step = len(X) // (2 * PILOT_ROWS)
            pilot = HalfForest.grown(X, target, buckets, leaf, 1, PILOT_PAIRS, pilot_step)
            if (found := cls._of(pilot, X, target, buckets)).explained < worth_growing:
                return found
        forest = HalfForest.grown(X, target, buckets, leaf, rounds, step=step)
        return cls._of(forest, X, target, buckets)

    @classmethod
    def _of(
        cls, forest: HalfForest, X: np.ndarray, target: np.ndarray, buckets: np.ndarray
    ) -> Self:
        predicted = forest.mean(X, buckets)
        (own, shared), (_, whole) = np.cov(predicted, target).tolist()
        if shared < 1e-12:
            return cls(forest, predicted, 0.0, 0.0)
        return cls(forest, predicted, shared / own, shared**2 / (own * whole))
