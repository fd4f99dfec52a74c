"""The paper's prior: penalised L1 distance (du Plessis, Niu and Sugiyama 2015)."""

import numpy as np

from ..progress import checkpoint
from ..quality import Z_90
from .basis_functions import gaussian_bases
from .estimate import Curve, Estimate
from .sample import Sample

BASES = 100
RESAMPLES = 40
SHARES = np.linspace(0, 1, 501)


def mismatch(known_means: np.ndarray, unlabeled_means: np.ndarray, ridge: float) -> np.ndarray:
    """Σ max(0, β)·β / λ − θ + 1 at each θ of SHARES, where β = θ·mean_P φ − mean_U φ."""
    beta = np.outer(SHARES, known_means) - unlabeled_means
    return (np.maximum(beta, 0) ** 2).sum(axis=1) / ridge - SHARES + 1


def penalised_l1(sample: Sample) -> Estimate:
    """The share θ at which θ times the known-normal density best fits under the unlabeled one."""
    rng = sample.rng()
    groups = sample.X[sample.known], sample.X[sample.unlabeled]
    # The first weighting is the data as it is; the others are bootstrap resamples.
    weights = [
        np.vstack([np.full(len(rows), 1 / len(rows)), rng.dirichlet(np.ones(len(rows)), RESAMPLES)])
        for rows in groups
    ]
    noise = np.sqrt(sum(1 / len(rows) for rows in groups))
    curves = []
    for basis in gaussian_bases(groups[1], BASES, sample.seed):
        checkpoint()
        known, unlabeled = (w @ basis(rows) for w, rows in zip(weights, groups, strict=True))
        # λ follows the size of the bases, so that widths compete on equal terms, and the
        # sampling noise, so that chance alone does not push θ down.
        ridge = noise * (known[0] ** 2).sum() or 1.0
        curves.append([mismatch(*means, ridge) for means in zip(known, unlabeled, strict=True)])
    # Each width bounds the distance from below, so the largest is the closest.
    distance = np.max(curves, axis=0)
    prior, *resampled = SHARES[distance.argmin(axis=1)]
    shown = distance[0] <= 1
    curve = Curve(
        SHARES[shown],
        distance[0, shown],
        "Assumed normal share",
        "Mismatch with the unlabeled rows",
        float(prior),
    )
    margin = Z_90 * float(np.std(resampled)) + 1 / len(groups[0])
    return Estimate.bounded(prior, prior - margin, prior + margin, curve)
