"""Minimising the convex PU risk of g = aᵀψ(x) + b, which is high for normal rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..blocks import RowFunction
from ..checks import DataError
from ..progress import checkpoint
from .basis_functions import MAX_BASES, GaussianBasis, gaussian_bases, raw_basis
from .sample import Sample

FOLDS = 5
# Multiples of the mean variance of the bases.
RIDGES = 10.0 ** np.arange(-3, 2.5, 0.5)
# Rows of each kind on which width and ridge are chosen.
MAX_VALIDATED = 3000
MAX_QP_CELLS = 80_000
MAX_QP_ROWS = 2000


@dataclass(frozen=True)
class LinearModel:
    """−g(x), so that anomalies are high."""

    basis: RowFunction
    a: np.ndarray
    b: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return -(np.einsum("ij,j->i", self.basis(X), self.a) + self.b)


def solve_squared(
    known: np.ndarray, unlabeled: np.ndarray, prior: float, ridge: float
) -> tuple[np.ndarray, float]:
    """Minimise −π·mean_P g + mean_U ¼(g + 1)² + ridge·|a|²/4."""
    slopes = _squared_slopes(known, unlabeled, prior, np.array([ridge]))[:, 0]
    return slopes, 2 * prior - 1 - unlabeled.mean(axis=0) @ slopes


def _squared_slopes(
    known: np.ndarray, unlabeled: np.ndarray, prior: float, ridges: np.ndarray
) -> np.ndarray:
    """a = 2π (cov_U ψ + ridge)⁻¹ (mean_P ψ − mean_U ψ), one column a ridge."""
    mean = unlabeled.mean(axis=0)
    centred = unlabeled - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    shift = 2 * prior * (known.mean(axis=0) - mean) @ axes
    return axes @ (shift[:, None] / (np.maximum(variances, 0)[:, None] + ridges))


def solve_double_hinge(
    known: np.ndarray, unlabeled: np.ndarray, prior: float, ridge: float
) -> tuple[np.ndarray, float]:
    """Minimise −π·mean_P g + mean_U max(0, (1 + g)/2, g) + ridge·|a|²/4."""
    import cvxpy

    checkpoint()  # the first import is slow, and the solver cannot be interrupted
    # The solver is most accurate on values near 1.
    mean = unlabeled.mean(axis=0)
    scale = float(np.sqrt(unlabeled.var(axis=0).mean())) or 1.0
    a, b = cvxpy.Variable(known.shape[1]), cvxpy.Variable()
    g, loss = cvxpy.Variable(len(unlabeled)), cvxpy.Variable(len(unlabeled), nonneg=True)
    risk = cvxpy.sum(loss) / len(unlabeled) - prior * ((known.mean(axis=0) - mean) / scale @ a + b)
    problem = cvxpy.Problem(
        cvxpy.Minimize(risk + ridge / scale**2 / 4 * cvxpy.sum_squares(a)),
        [g == (unlabeled - mean) / scale @ a + b, loss >= g, loss >= (1 + g) / 2],
    )
    try:
        problem.solve(solver=cvxpy.CLARABEL)
    except cvxpy.SolverError:
        a.value = None
    if a.value is None or b.value is None:
        raise DataError("The double-hinge problem could not be solved. Use the squared loss.")
    weights = np.asarray(a.value) / scale
    return weights, float(np.asarray(b.value) - mean @ weights)


def fit_convex(
    sample: Sample, prior: float, basis: str, loss: str
) -> tuple[LinearModel, str | None]:
    """The model, and a sentence on any shortcut taken."""
    known, unlabeled = sample.X[sample.known], sample.X[sample.unlabeled]
    notes = []
    candidates: Sequence[RowFunction]
    if basis == "gaussian":
        # Centres on normal rows make g fall away from them in every direction.
        candidates = gaussian_bases(known, MAX_BASES // 2, sample.seed)
    else:
        candidates = [raw_basis(unlabeled, sample.seed)]
        if sample.X.shape[1] > MAX_BASES:
            notes.append(f"The linear model uses the {MAX_BASES} leading principal components.")
    rng = sample.rng()
    some, validated = rng.permutation(len(known))[:MAX_VALIDATED], rng.permutation(unlabeled)
    validated = validated[:MAX_VALIDATED]
    trials = [_best_ridge(_held_out(psi, known)[some], psi(validated)) for psi in candidates]
    best = int(np.argmin([risk for risk, _ in trials]))
    psi, ridge = candidates[best], trials[best][1]
    known_psi = _held_out(psi, known)
    if loss == "squared":
        a, b = solve_squared(known_psi, psi(unlabeled), prior, ridge)
    else:
        limit = min(MAX_QP_CELLS // known_psi.shape[1], MAX_QP_ROWS)
        if len(unlabeled) > limit:
            notes.append(f"The double-hinge loss is minimised on {limit:,} unlabeled rows.")
        # At π = 1 the risk is flat in b.
        capped = min(prior, 1 - 0.5 / min(limit, len(unlabeled)))
        a, b = solve_double_hinge(known_psi, psi(validated[:limit]), capped, ridge)
    return LinearModel(psi, a, b), " ".join(notes) or None


def _held_out(psi: RowFunction, known: np.ndarray) -> np.ndarray:
    """ψ of the known rows. A basis gives its own centre what it gives the others on average."""
    values = psi(known)
    if isinstance(psi, GaussianBasis):
        centres = values.argmax(axis=0), np.arange(values.shape[1])
        values[centres] = (values.sum(axis=0) - values[centres]) / (len(known) - 1)
    return values


def _best_ridge(known: np.ndarray, unlabeled: np.ndarray) -> tuple[float, float]:
    """The lowest cross-validated squared-loss risk, and its ridge.

    That risk is π² times a term free of π, plus a constant, so π = 1 chooses for every prior.
    """
    ridges = RIDGES * (unlabeled.var(axis=0).mean() or 1)
    folds = min(FOLDS, len(known), len(unlabeled))
    risks = np.zeros(len(ridges))
    for fold in range(folds):
        checkpoint()
        held_known, held = (np.arange(len(rows)) % folds == fold for rows in (known, unlabeled))
        slopes = _squared_slopes(known[~held_known], unlabeled[~held], 1, ridges)
        mean = unlabeled[~held].mean(axis=0)
        g_known = (known[held_known] - mean) @ slopes + 1
        g_unlabeled = (unlabeled[held] - mean) @ slopes + 1
        risks += np.mean((g_unlabeled + 1) ** 2, axis=0) / 4 - g_known.mean(axis=0)
    return float(risks.min()), float(ridges[risks.argmin()])
