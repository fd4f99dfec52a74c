"""LPU (Li and Liu 2003): Rocchio finds reliable anomalies, then an SVM is iterated."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from ...blocks import RowFunction
from ...progress import checkpoint
from ...svm.kernels import Kernel
from ..classifier import Constant
from ..sample import Sample
from .prior_cut import MAX_FALSE_ALARMS, PriorCutPU

MAX_SVM_ROWS = 3000
MAX_SVM_CELLS = 300_000
MAX_ROUNDS = 10


@dataclass(frozen=True)
class Margin:
    """An RBF SVM's decision function."""

    kernel: Kernel
    vectors: np.ndarray
    weights: np.ndarray
    offset: float

    @classmethod
    def fitted(cls, X: np.ndarray, anomaly: np.ndarray) -> Self:
        gamma = 1 / float(X.shape[1] * X.var() or 1)
        svm = SVC(gamma=gamma).fit(X, anomaly)
        offset = float(svm.intercept_[0])
        return cls(Kernel("rbf", gamma), svm.support_vectors_, svm.dual_coef_[0], offset)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.kernel.product(X, self.vectors, self.weights) + self.offset


def rocchio_anomalies(X: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The unlabeled rows closer in angle to the unlabeled prototype than to the normal one."""
    unit = normalize(X)
    normal, unlabeled = unit[known].mean(axis=0), unit[~known].mean(axis=0)
    prototypes = normalize([16 * normal - 4 * unlabeled, 16 * unlabeled - 4 * normal])
    return ~known & (unit @ (prototypes[1] - prototypes[0]) > 0)


class LPU(PriorCutPU):
    """Grow a set of anomalies from Rocchio's, by adding the unlabeled rows that an SVM flags.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[-20:] += 8  # anomalies among the unlabeled rows
    >>> known = np.arange(300) < 100
    >>> LPU().fit(X, known).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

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
            self._approximated(f"The SVM is fitted on {len(rows):,} rows.")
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
            models.append(Margin.fitted(X[labelled], anomaly[labelled]))
            flagged = models[-1](X) > 0
            if not flagged[~labelled].any():
                break
            anomaly |= flagged & ~known
        # Many false alarms mean that the iteration has drifted.
        return models[0] if flagged[known].mean() > MAX_FALSE_ALARMS else models[-1]
