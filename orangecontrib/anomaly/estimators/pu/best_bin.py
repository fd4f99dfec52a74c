"""Best-bin estimation of the prior (Garg et al. 2021)."""

import numpy as np

from ..quality import Z_90
from .estimate import Curve, Estimate

CURVE_POINTS = 200


def best_bin(scores: np.ndarray, known: np.ndarray) -> Estimate:
    """Among the most normal-looking rows, compare the unlabeled share with the known share.

    `scores` must be out of sample; higher is more anomalous.
    """
    normal, unlabeled = np.sort(scores[known]), np.sort(scores[~known])
    cuts = np.unique(normal)
    q_known = np.searchsorted(normal, cuts, side="right") / len(normal)
    q_unlabeled = np.searchsorted(unlabeled, cuts, side="right") / len(unlabeled)
    ratio = q_unlabeled / q_known
    noise = sum(np.sqrt(np.log(40) / (2 * len(group))) for group in (normal, unlabeled))
    best = np.argmin(ratio + 1.01 * noise / q_known)
    variance = _variance(q_unlabeled[best], len(unlabeled))
    variance += ratio[best] ** 2 * _variance(q_known[best], len(normal))
    margin = Z_90 * np.sqrt(variance) / q_known[best]
    shown = np.union1d(np.linspace(0, len(cuts) - 1, CURVE_POINTS).astype(int), [best])
    curve = Curve(
        q_known[shown],
        np.minimum(ratio[shown], 1),
        "Share of known-normal rows compared, most typical first",
        "Estimated normal share",
        float(q_known[best]),
    )
    return Estimate.bounded(ratio[best], ratio[best] - margin, ratio[best] + margin, curve)


def _variance(share: float, rows: int) -> float:
    """Of a binomial share, with a row added on each side so that 0 and 1 are not certain."""
    smoothed = (share * rows + 1) / (rows + 2)
    return smoothed * (1 - smoothed) / rows
