"""The Eta one-class SVM: fit, discard the least normal rows, and fit again."""

import math
from dataclasses import dataclass

import numpy as np

from ..checks import check_choice
from ..copies import equal_runs
from ..limits import check_setting
from ..progress import progress_range
from ..stage import Stage
from .boundary import Expansion
from .centroid import centroid_distance
from .kernels import Kernel
from .one_class import OneClassSVM
from .solver import Solution, solve
from .stages import eta_rounds

MAX_ROUNDS = 100
# A round that lowers the objective by less than this share of it is the last.
STALL = 1e-3
# On a large table, this many rows place the centroid well enough for a first guess.
START_SAMPLE = 300


@dataclass(frozen=True)
class Round:
    """One solve of the Eta SVM, and the rows that it left out."""

    expansion: Expansion
    # The primal objective ½‖w‖² − ρ.
    objective: float
    # Indices of the training rows with η = 0.
    discarded: np.ndarray


class EtaOCSVM(OneClassSVM):
    """Encloses the share `beta` (β) of the rows that is most normal, and ignores the rest.

    The first round takes the rows nearest the centroid or, with `start="all"`, every row.

    Attributes
    ----------
    rounds_ : list of Round
        Each round's solution, objective and discarded rows.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> EtaOCSVM(beta=0.9).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        beta: float = 0.6,
        *,
        start: str = "central",
        kernel: str = "rbf",
        gamma: float | str = "auto",
        degree: int = 3,
        coef0: float = 0.0,
        contamination: float | str = "break",
    ) -> None:
        self.beta = beta
        self.start = start
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.contamination = contamination

    def _expand(self, kernel: Kernel, X: np.ndarray, rows: np.ndarray) -> Expansion:
        check_setting("beta", self.beta)
        check_choice("start", self.start, ("central", "all"))
        firsts, counts = equal_runs(X)
        distinct, no_cost = X[firsts], np.zeros(len(firsts))
        wanted = math.ceil(self.beta * len(X) - 1e-9)
        kept, alpha = np.ones(len(firsts), bool), None
        if self.start == "central":
            with progress_range(0, 0):
                distance = centroid_distance(kernel, distinct, counts, START_SAMPLE)
            kept = _highest(-distance, counts, wanted)
        self.rounds_: list[Round] = []
        previous = 0.0
        for number in range(MAX_ROUNDS):
            with progress_range(1 - 0.7**number, 1 - 0.7 ** (number + 1)):
                solution = solve(kernel, distinct, no_cost, kept, alpha)
            alpha = solution.alpha
            support, rho = np.flatnonzero(alpha), float(alpha @ solution.values)
            expansion = Expansion(rows[firsts[support]], alpha[support], rho)
            self.rounds_.append(Round(expansion, -rho / 2, rows[~np.repeat(kept, counts)]))
            most_normal = _most_normal(solution, kept, counts, wanted)
            if np.array_equal(most_normal, kept) or (number and rho - previous <= STALL * rho):
                break
            kept, previous = most_normal, rho
        return expansion

    def stages(self, X: np.ndarray) -> list[Stage]:
        return eta_rounds(self, X)


def _most_normal(
    solution: Solution, kept: np.ndarray, counts: np.ndarray, wanted: int
) -> np.ndarray:
    """Mask of the `wanted` rows of highest g."""
    g = solution.values - solution.alpha @ solution.values
    # Support vectors tie at g = 0, where rounding must not decide: the largest α goes first.
    # Kept rows never rank below rows outside the boundary, so the objective cannot rise.
    key = np.where(kept, np.maximum(g, 0), np.where(g > 0, g, -2.0))
    return _highest(np.where(solution.alpha > 0, -solution.alpha, key), counts, wanted)


def _highest(key: np.ndarray, counts: np.ndarray, wanted: int) -> np.ndarray:
    """Mask of the `wanted` rows of highest key. Copies of a row stay or go together."""
    order = np.argsort(-key, kind="stable")
    mask = np.zeros(len(key), bool)
    mask[order[: np.searchsorted(np.cumsum(counts[order]), wanted) + 1]] = True
    return mask
