"""S-EM (Liu et al. 2002): spies find reliable anomalies, then EM refines naive Bayes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

from ..base import check_number
from ..progress import checkpoint
from .base import RowFunction
from .baseline import Baseline
from .sample import Sample

ROUNDS = 8
# The share of the spies that may look more anomalous than the cut.
SPY_NOISE = 0.05


@dataclass(frozen=True)
class LogOdds:
    """Of being an anomaly, compressed: far from the data they grow with the squared distance.

    They stay above −1, so that no certainty of being normal outweighs a row's remoteness.
    """

    bayes: GaussianNB

    def __call__(self, X: np.ndarray) -> np.ndarray:
        odds = np.arcsinh(log_odds(self.bayes, X))
        return odds / (1 - np.minimum(odds, 0))


def log_odds(bayes: GaussianNB, X: np.ndarray) -> np.ndarray:
    joint = bayes.predict_joint_log_proba(X)
    return joint[:, 1] - joint[:, 0]


def expectation_maximisation(
    X: np.ndarray, anomaly: np.ndarray, normal: np.ndarray, free: np.ndarray, rounds: int
) -> GaussianNB:
    """Start from the given class weights, and re-estimate those of the `free` rows."""
    twice, classes = np.vstack([X, X]), np.repeat([0, 1], len(X))
    weights = np.array([normal, anomaly], dtype=float)
    for _ in range(rounds):
        checkpoint()
        # The small weight keeps an emptied class defined.
        bayes = GaussianNB(var_smoothing=1e-3).fit(twice, classes, weights.ravel() + 1e-9)
        bayes.var_[bayes.var_ == 0] = 1
        chance = expit(log_odds(bayes, X[free]))
        weights[:, free] = 1 - chance, chance
    return bayes


class SpyEM(Baseline):
    """Hide some known-normal rows among the unlabeled ones, to see how normal rows score there.

    Parameters
    ----------
    spy_share : float
        The share of the known-normal rows that act as spies.
    """

    def __init__(self, spy_share: float = 0.15, random_state: int | None = 0) -> None:
        self.spy_share = spy_share
        self.random_state = random_state

    def _check_settings(self) -> None:
        check_number("spy_share", self.spy_share, 0.01, 0.5)

    def _fit_model(self, sample: Sample) -> RowFunction:
        X, known = sample.X, np.flatnonzero(sample.known)
        spies = sample.rng().choice(known, max(1, int(self.spy_share * len(known))), replace=False)
        mixed = sample.unlabeled
        mixed[spies] = True
        odds = log_odds(expectation_maximisation(X, mixed, ~mixed, mixed, 2), X)
        reliable = sample.unlabeled & (odds > np.quantile(odds[spies], 1 - SPY_NOISE))
        bayes = expectation_maximisation(X, reliable, sample.known, sample.unlabeled, ROUNDS)
        return LogOdds(bayes)
