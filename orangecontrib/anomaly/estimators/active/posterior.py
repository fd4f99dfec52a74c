"""A Gaussian process over the log-odds of an anomaly, given the answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from ..progress import checkpoint
from .feedback import prior_odds
from .space import NEARNESS, Space


@dataclass(frozen=True)
class Posterior:
    """The Laplace approximation to the Gaussian process, given the answered rows."""

    space: Space
    # The answered rows' points and traits, and the two results of `laplace`.
    points: np.ndarray
    traits: np.ndarray
    pulls: np.ndarray
    inverse: np.ndarray

    @classmethod
    def fitted(
        cls, space: Space, points: np.ndarray, positions: np.ndarray, anomaly: np.ndarray
    ) -> Self:
        traits = space.traits(points, positions)
        covariance = space.nearness(points, points) + traits @ traits.T
        return cls(space, points, traits, *laplace(covariance, prior_odds(positions), anomaly))

    def spread(self, points: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The SD of other rows' log-odds."""
        traits = self.space.traits(points, positions)
        shared = self.space.nearness(points, self.points) + traits @ self.traits.T
        prior_variance = NEARNESS**2 + np.square(traits).sum(axis=1)
        return np.sqrt(np.maximum(prior_variance - (shared @ self.inverse * shared).sum(axis=1), 0))


def laplace(
    covariance: np.ndarray, mean: np.ndarray, anomaly: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest log-odds are mean + K·pulls. Also gives (K + W⁻¹)⁻¹, for their variance.

    Newton's method, as in section 3.4 of Rasmussen and Williams 2006.
    """
    odds = np.zeros(len(mean))
    for _ in range(50):
        checkpoint()
        chance = expit(odds)
        noise = 1 / np.maximum(chance * (1 - chance), 1e-6)
        factor = cho_factor(covariance + np.diag(noise), check_finite=False)
        pulls = cho_solve(factor, odds - mean + (anomaly - chance) * noise)
        earlier, odds = odds, mean + covariance @ pulls
        if np.abs(odds - earlier).max() < 1e-3:
            break
    return pulls, cho_solve(factor, np.eye(len(mean)))
