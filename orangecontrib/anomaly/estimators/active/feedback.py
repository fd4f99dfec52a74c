"""What answers have taught, as a new score from a row and its first score."""

from dataclasses import dataclass

import numpy as np

from ..blocks import RowFunction, map_blocks
from ..calibration import Calibration
from .space import Space

# Saved models score with these two settings: see `storage.tags`.
# Before any answer: the log-odds of an anomaly are 0 at the top 1% of the first ranking.
EVEN = 4.5
# What the trees' full vote adds to the log-odds.
VOTE = 12.0
BLOCK_ROWS = 2048


def prior_odds(positions: np.ndarray) -> np.ndarray:
    return positions - EVEN


@dataclass(frozen=True)
class FeedbackModel:
    """The mean of a Gaussian process over the log-odds of an anomaly, plus a vote of trees."""

    space: Space
    first: Calibration
    # The answered rows in that space, each one's pull on its surroundings, and that of each trait.
    points: np.ndarray
    pulls: np.ndarray
    slopes: np.ndarray
    trees: RowFunction

    def __call__(self, X: np.ndarray, first_scores: np.ndarray) -> np.ndarray:
        return map_blocks(self._block, np.column_stack([X, first_scores]), BLOCK_ROWS)

    def odds(self, points: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The Gaussian process's log-odds, without the trees' vote."""
        nearby = self.space.nearness(points, self.points) @ self.pulls
        return prior_odds(positions) + nearby + self.space.traits(points, positions) @ self.slopes

    def _block(self, rows: np.ndarray) -> np.ndarray:
        points, positions = self.space(rows[:, :-1]), self.first.position(rows[:, -1])
        votes = self.trees(np.column_stack([points, positions]))
        return self.odds(points, positions) + VOTE * votes


@dataclass(frozen=True)
class WithFeedback:
    """A detector's score function, followed by what the answers have taught."""

    first: RowFunction
    feedback_model: FeedbackModel

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.feedback_model(X, self.first(X))
