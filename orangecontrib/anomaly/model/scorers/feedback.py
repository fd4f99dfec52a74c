"""What a review has taught."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from ...columns.encoding.prepared import PreparedRows
from ...estimators.active.feedback import FeedbackModel
from ...estimators.calibration import Calibration
from .base import Scorer, TableScores

# One side of the threshold: how its rows' log-odds and first scores are spread, and its two ends.
Side = tuple[Calibration, Calibration, float, float]


@dataclass(frozen=True)
class FeedbackScorer(Scorer):
    """Reorders the rows by what an analyst's answers have taught. The reasons stay as they are.

    It reorders the rows on each side of the threshold, and moves rows up across it but none down.
    Each side keeps the spread of its first scores (quantile mapping), and so their scale.
    """

    weighs_importance = follows_answers = True

    feedback: FeedbackModel
    # Below and above the threshold. Without them the scores are log-odds, as in earlier models.
    sides: tuple[Side, ...] = ()
    threshold: float = np.inf
    # A row whose log-odds exceed this is flagged whatever its first score.
    added_above: float = np.inf

    @classmethod
    def fitted(
        cls,
        feedback: FeedbackModel,
        before: np.ndarray,
        odds: np.ndarray,
        threshold: float,
        added_above: float,
    ) -> Self:
        room = (float(np.ptp(before)) or 1.0) / 10
        ends = min(before.min(), threshold) - room, threshold, max(before.max(), threshold) + room
        was_flagged, sides = before > threshold, []
        is_flagged = was_flagged | (odds > added_above)
        for side, (low, high) in enumerate((ends[:2], ends[1:])):
            new = _spread(odds[is_flagged == side], added_above)
            old = _spread(before[was_flagged == side], (low + high) / 2)
            sides.append((new, old, float(low), float(high)))
        return cls(feedback, tuple(sides), threshold, added_above)

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        return self.placed(self.feedback(prepared.X, before), before)

    def before_answers(self, earlier: TableScores) -> TableScores | None:
        return earlier if self.sides else None

    def placed(self, odds: np.ndarray, before: np.ndarray) -> np.ndarray:
        """From log-odds to the scale of the first scores."""
        if not self.sides:
            return odds
        below, above = (_mapped(odds, *side) for side in self.sides)
        above = np.maximum(above, np.nextafter(self.threshold, np.inf))
        return np.where((before > self.threshold) | (odds > self.added_above), above, below)


def _spread(scores: np.ndarray, if_none: float) -> Calibration:
    return Calibration.fitted(scores if len(scores) else np.array([if_none]))


def _mapped(
    odds: np.ndarray, new: Calibration, old: Calibration, low: float, high: float
) -> np.ndarray:
    shares = np.r_[0, expit(old.log_odds), 1]
    return np.interp(expit(new.position(odds)), shares, np.r_[low, old.scores, high])
