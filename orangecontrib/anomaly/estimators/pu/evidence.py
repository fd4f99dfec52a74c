"""Out-of-sample views of how unlike the known-normal rows each training row is.

No view of a row uses that row's own label, so known-normal rows and the normal rows among the
unlabeled ones score alike. Every estimate of the prior rests on that.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ..progress import checkpoint, portion
from .basis_functions import MAX_BASES, gaussian_bases, raw_basis
from .forest import EXTRA_TREES, Forest

# Multiples of the mean variance of the bases.
RIDGES = 10.0 ** np.arange(-4, 2.5, 0.5)
MAX_VALIDATED = 4000
# Of the forest, the Gaussian bases, the linear model and the distance.
WEIGHTS = np.array([0.4, 0.4, 0.2, 0.1])
# In standard deviations; keeps one extreme row from deciding a view's scale.
CLIP = 8


def gather_views(X: np.ndarray, known: np.ndarray, distances: np.ndarray, seed: int) -> np.ndarray:
    """One column a view; higher is more anomalous."""
    rng = np.random.default_rng(seed)
    unlabeled = (~known).astype(float)
    with portion(0, 0.7):
        forest = Forest(100, (EXTRA_TREES,), leaf=5)
        votes = forest.grow(X, unlabeled, np.ones(len(X)), rng).opinions
    with portion(0.7, 1):
        some = rng.permutation(len(X))[:MAX_VALIDATED]
        bases = gaussian_bases(X, MAX_BASES, seed)[1:]
        errors = [leave_one_out(basis(X[some]), unlabeled[some])[1] for basis in bases]
        smooth = leave_one_out(bases[np.argmin(errors)](X), unlabeled)[0]
        linear = leave_one_out(raw_basis(X, seed)(X), unlabeled)[0]
    nearness = np.log(distances + (np.median(distances) / 10 or distances.mean() or 1))
    return combine(np.column_stack([votes, smooth, linear]) / known.mean(), nearness)


def combine(learned: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """Scale the views so that their plain sum is a good score, with a standard deviation of 1.

    The learned views keep their own scale, on which one that found nothing is nearly constant.
    """
    views = np.column_stack([learned - learned.mean(axis=0), standardised(nearness)]) * WEIGHTS
    spread = views.sum(axis=1).std()
    return views / spread if spread > 1e-9 else np.zeros_like(views)


def standardised(view: np.ndarray) -> np.ndarray:
    if np.ptp(view) < 1e-9:
        return np.zeros(len(view))
    return np.clip((view - view.mean()) / view.std(), -CLIP, CLIP)


def leave_one_out(features: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """Ridge regression's prediction for each row from the others, and its mean squared error."""
    checkpoint()
    centred, residual = features - features.mean(axis=0), target - target.mean()
    variances, axes = np.linalg.eigh(centred.T @ centred)
    scale = np.median(np.einsum("ij,ij->j", centred, centred)) or variances.mean() or 1
    shrink = 1 / (np.maximum(variances, 0)[:, None] + RIDGES * scale)
    rotated = centred @ axes
    fitted = rotated @ (shrink * (residual @ rotated)[:, None])
    leverage = np.minimum(np.square(rotated, out=rotated) @ shrink, 1 - 1e-6)
    # The intercept is not left out: doing so would reveal each row's label.
    predicted = (fitted - leverage * residual[:, None]) / (1 - leverage)
    errors = np.mean(np.minimum((predicted - residual[:, None]) ** 2, 4), axis=0)
    return np.clip(predicted[:, errors.argmin()], -1, 1), float(errors.min())


def weigh_views(
    views: np.ndarray, known: np.ndarray, answered: np.ndarray, is_anomaly: np.ndarray
) -> np.ndarray:
    """The log odds of being an anomaly, from the non-negative view weights of highest likelihood.

    With a = expit(w·views + b), a row is known normal with probability c·(1 − a), an answered
    anomaly with a, and an answered normal row with (1 − c)(1 − a).
    """
    normal, anomaly = known.copy(), np.zeros(len(known), bool)
    normal[answered[~is_anomaly]] = anomaly[answered[is_anomaly]] = True
    unknown = ~(normal | anomaly)
    start = np.full(views.shape[1], 2.0)

    def cost(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        c, weights = expit(parameters[0]), parameters[2:]
        odds = views @ weights + parameters[1]
        a = expit(odds)
        labelled = c * (1 - a[unknown])
        likelihood = (
            known.sum() * np.log(c)
            + (normal & ~known).sum() * np.log1p(-c)
            - np.logaddexp(0, odds[normal]).sum()
            - np.logaddexp(0, -odds[anomaly]).sum()
            + np.log1p(-labelled).sum()
        )
        pull = labelled / (1 - labelled)
        slope = a - anomaly
        slope[unknown] = -pull * a[unknown]
        c_slope = (1 - c) * (pull.sum() - known.sum()) + c * (normal & ~known).sum()
        gradient = np.r_[c_slope, slope.sum(), slope @ views + weights - start]
        return ((weights - start) ** 2).sum() / 2 - likelihood, gradient

    bounds = [(-15, 15), (None, None)] + [(0.01, None)] * len(start)
    first = np.r_[logit(known.mean()) + 0.2, -3, start]
    best = minimize(cost, first, jac=True, method="L-BFGS-B", bounds=bounds).x
    return views @ best[2:] + best[1]
