"""LPU (Li and Liu 2003): Rocchio finds reliable anomalies, then an SVM is iterated."""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from ..blocks import map_blocks
from ..progress import checkpoint
from .base import RowFunction
from .baseline import MAX_FALSE_ALARMS, Baseline
from .classifier import Constant
from .sample import Sample

MAX_SVM_ROWS = 3000
MAX_SVM_CELLS = 300_000
MAX_ROUNDS = 10


@dataclass(frozen=True)
class Margin:
    svm: SVC

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return map_blocks(self.svm.decision_function, X, 256)


def rocchio_anomalies(X: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The unlabeled rows closer in angle to the unlabeled prototype than to the normal one."""
    unit = normalize(X)
    normal, unlabeled = unit[known].mean(axis=0), unit[~known].mean(axis=0)
    prototypes = normalize([16 * normal - 4 * unlabeled, 16 * unlabeled - 4 * normal])
    return ~known & (unit @ (prototypes[1] - prototypes[0]) > 0)


class LPU(Baseline):
    """Grow a set of anomalies from Rocchio's, by adding the unlabeled rows that an SVM flags."""

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def _fit_model(self, sample: Sample) -> RowFunction:
        X, known = sample.X, sample.known
        limit = max(200, min(MAX_SVM_ROWS, MAX_SVM_CELLS // X.shape[1]))
        if len(X) > limit:
            rng = sample.rng()
            groups = [rng.permutation(np.flatnonzero(group)) for group in (known, ~known)]
            rows = np.concatenate([group[: limit // 2] for group in groups])
            X, known = X[rows], known[rows]
            self._note(f"The SVM is fitted on {len(rows):,} rows.")
        return self._iterate(X, known)

    @staticmethod
    def _iterate(X: np.ndarray, known: np.ndarray) -> RowFunction:
        anomaly = rocchio_anomalies(X, known)
        if not anomaly.any():
            return Constant(-1.0)
        models = []
        for _ in range(MAX_ROUNDS):
            checkpoint()
            labelled = known | anomaly
            models.append(Margin(SVC().fit(X[labelled], anomaly[labelled])))
            flagged = models[-1](X) > 0
            if not flagged[~labelled].any():
                break
            anomaly |= flagged & ~known
        # Many false alarms mean that the iteration has drifted.
        return models[0] if flagged[known].mean() > MAX_FALSE_ALARMS else models[-1]
