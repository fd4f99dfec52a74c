"""The Automatic detector."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from ..sampling import spread_sample
from .knn import KNN
from .varying import VaryingColumnsDetector


@dataclass(frozen=True)
class Member:
    """One of the scores that Automatic combines."""

    name: str
    weight: float
    agreement: float


class AutoDetector(VaryingColumnsDetector):
    """Combines near and wide neighbourhoods."""

    def __init__(self, contamination: float = 0.05, random_state: int = 0) -> None:
        self.contamination = contamination
        self.random_state = random_state

    def _fit_equal_rows(self) -> None:
        self.members_: list[Member] = []
        self.agreement_ = 0.0

    def _fit_varying(self, X: np.ndarray) -> None:
        sample = X[spread_sample(X, 2000, self.random_state)]
        self._parts = {"Nearest rows": KNN(5).fit(sample), "Wider area": KNN(50).fit(sample)}
        scores = {name: part.training_scores_ for name, part in self._parts.items()}
        total = sum(scores.values())
        self.members_ = [
            Member(name, 0.5, float(spearmanr(own, total)[0]) if np.ptp(own) else 0.0)
            for name, own in scores.items()
        ]
        self.agreement_ = max(0.0, float(np.mean([m.agreement for m in self.members_])))

    def _score_varying(self, X: np.ndarray) -> np.ndarray:
        return np.mean([part.outlier_score(X) for part in self._parts.values()], axis=0)
