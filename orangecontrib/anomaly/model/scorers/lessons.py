"""What a review has taught."""

from dataclasses import dataclass

import numpy as np

from ...columns.prepared import Prepared
from ...estimators.active.lessons import Lessons
from .base import Scorer


@dataclass(frozen=True)
class LessonScorer(Scorer):
    """Answers change how much an oddity matters, not what is odd, so the reasons stay."""

    lessons: Lessons

    def score(self, prepared: Prepared, before: np.ndarray) -> np.ndarray:
        return self.lessons(prepared.X, before)
