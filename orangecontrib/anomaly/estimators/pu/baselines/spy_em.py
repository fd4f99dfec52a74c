"""S-EM (Liu et al. 2002): spies find reliable anomalies, then EM refines naive Bayes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

from ...blocks import RowFunction
from ...limits import check_setting
from ...progress import checkpoint
from ..sample import Sample
from .prior_cut import PriorCutPU

ROUNDS = 8
# The share of the spies that may look more anomalous than the cut.
SPY_NOISE = 0.05


@dataclass(frozen=True)
class LogOdds:
    """Naive Bayes with Gaussians; each array has a row for normal rows and one for anomalies."""

    means: np.ndarray
    variances: np.ndarray
    shares: np.ndarray

    def exact(self, X: np.ndarray) -> np.ndarray:
        """The log odds of being an anomaly."""
        normal, anomaly = (
            np.log(share) - (np.log(variance) + (X - mean) ** 2 / variance).sum(axis=1) / 2
            for mean, variance, share in zip(self.means, self.variances, self.shares, strict=True)
        )
        return anomaly - normal

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Compressed, since far from the data they grow with the squared distance.

        They stay above −1, so that no certainty of being normal outweighs a row's remoteness.
        """
        odds = np.arcsinh(self.exact(X))
        return odds / (1 - np.minimum(odds, 0))


def expectation_maximisation(
    X: np.ndarray, anomaly: np.ndarray, normal: np.ndarray, free: np.ndarray, rounds: int
) -> LogOdds:
    """Start from the given class weights, and re-estimate those of the `free` rows."""
    twice, classes = np.vstack([X, X]), np.repeat([0, 1], len(X))
    weights = np.array([normal, anomaly], dtype=float)
    for _ in range(rounds):
        checkpoint()
        # The small weight keeps an emptied class defined.
        bayes = GaussianNB(var_smoothing=1e-3).fit(twice, classes, weights.ravel() + 1e-9)
        odds = LogOdds(bayes.theta_, np.where(bayes.var_, bayes.var_, 1), bayes.class_prior_)
        chance = expit(odds.exact(X[free]))
        weights[:, free] = 1 - chance, chance
    return odds


class SpyEM(PriorCutPU):
    """Hide some known-normal rows among the unlabeled ones, to see how normal rows score there.

    Parameters
    ----------
    spy_share : float
        The share of the known-normal rows that act as spies.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[-20:] += 8  # anomalies among the unlabeled rows
    >>> known = np.arange(300) < 100
    >>> SpyEM(spy_share=0.15).fit(X, known).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    def __init__(self, spy_share: float = 0.15, random_state: int | None = 0) -> None:
        self.spy_share = spy_share
        self.random_state = random_state

    def _check_settings(self) -> None:
        check_setting("spy_share", self.spy_share)

    def _fit_model(self, sample: Sample) -> RowFunction:
        X, known = sample.X, np.flatnonzero(sample.known)
        spies = sample.rng().choice(known, max(1, int(self.spy_share * len(known))), replace=False)
        mixed = sample.unlabeled
        mixed[spies] = True
        odds = expectation_maximisation(X, mixed, ~mixed, mixed, 2).exact(X)
        reliable = sample.unlabeled & (odds > np.quantile(odds[spies], 1 - SPY_NOISE))
        return expectation_maximisation(X, reliable, sample.known, sample.unlabeled, ROUNDS)
