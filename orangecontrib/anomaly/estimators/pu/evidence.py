"""Out-of-sample views of how unlike the known-normal rows each training row is.

No view of a row uses that row's own label, so known-normal rows and the normal rows among the
unlabeled ones score alike. Every estimate of the prior rests on that.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, ndtri
from scipy.stats import rankdata

from ..progress import checkpoint, progress_range
from .basis_functions import MAX_BASES, gaussian_bases, raw_basis
from .forest import EXTRA_TREES, RANDOM_FOREST, Forest

FOREST = Forest(120, (EXTRA_TREES, EXTRA_TREES, EXTRA_TREES, RANDOM_FOREST), leaf=5)
# Multiples of the mean variance of the bases.
RIDGES = 10.0 ** np.arange(-4, 2.5, 0.5)
MAX_VALIDATED = 4000
# Each view's weight before the labels are seen.
WEIGHTS = {"forest": 0.45, "smooth": 0.3, "linear": 0.25, "near": 0.05, "local": 0.05}
# In standard deviations; keeps one extreme row from deciding a view's scale.
CLIP = 8


def gather_views(X: np.ndarray, known: np.ndarray, distances: np.ndarray, seed: int) -> np.ndarray:
    """One column a view; higher is more anomalous. Their sum has a standard deviation of 1."""
    rng = np.random.default_rng(seed)
    unlabeled = (~known).astype(float)
    with progress_range(0, 0.7):
        learned = {"forest": FOREST.grow(X, unlabeled, np.ones(len(X)), rng).opinions}
    with progress_range(0.7, 1):
        ranks = ndtri(rankdata(X, axis=0) / (len(X) + 1))
        some = rng.permutation(len(X))[:MAX_VALIDATED]
        bases = gaussian_bases(ranks, MAX_BASES, seed)[1:]
        errors = [leave_one_out(basis(ranks[some]), unlabeled[some])[1] for basis in bases]
        learned["smooth"] = leave_one_out(bases[np.argmin(errors)](ranks), unlabeled)[0]
        learned["linear"] = leave_one_out(raw_basis(X, seed)(X), unlabeled)[0]
    # The learned views keep their own scale, on which one that found nothing is nearly constant.
    named = {name: (view - view.mean()) / known.mean() for name, view in learned.items()}
    named |= {"local": _log_scaled(distances[0]), "near": _log_scaled(distances[1])}
    views = np.column_stack([weight * named[name] for name, weight in WEIGHTS.items()])
    spread = views.sum(axis=1).std()
    return views / spread if spread > 1e-9 else np.zeros_like(views)


def _log_scaled(distances: np.ndarray) -> np.ndarray:
    view = np.log(distances + (np.median(distances) / 10 or distances.mean() or 1))
    if np.ptp(view) < 1e-9:
        return np.zeros(len(view))
    return np.clip((view - view.mean()) / view.std(), -CLIP, CLIP)


def leave_one_out(features: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """Ridge regression's prediction for each row from the others, less their mean; and its error.

    The intercept must be left out too. With as many features as rows, a mean that includes the
    row gives its label away.
    """
    checkpoint()
    rows = len(target)
    centred, residual = features - features.mean(axis=0), (target - target.mean())[:, None]
    variances, axes = np.linalg.eigh(centred.T @ centred)
    scale = np.median(np.einsum("ij,ij->j", centred, centred)) or variances.mean() or 1
    shrink = 1 / (np.maximum(variances, 0)[:, None] + RIDGES * scale)
    rotated = centred @ axes
    fitted = rotated @ (shrink * (rotated.T @ residual))
    leverage = np.minimum(np.square(rotated, out=rotated) @ shrink + 1 / rows, 1 - 1e-6)
    predicted = (fitted - leverage * residual) / (1 - leverage)
    errors = np.mean(np.minimum((predicted - residual) ** 2, 4), axis=0)
    best = predicted[:, errors.argmin()] + residual[:, 0] / (rows - 1)
    # Rounding noise would be a function of the label.
    return np.clip(best, -1, 1).round(9), float(errors.min())


def weigh_views(
    views: np.ndarray, known: np.ndarray, normal: np.ndarray, anomaly: np.ndarray
) -> np.ndarray:
    """The log odds of being an anomaly, from the non-negative view weights of highest likelihood.

    With a = expit(w·views + b), a row is known normal with probability c·(1 − a), an answered
    anomaly with a, and an answered normal row with (1 − c)(1 − a). The masks mark the answers.
    """
    normal = normal | known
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
