"""The Robust one-class SVM: rows far from the centroid get slack, and so no say."""

import numpy as np

from ..copies import equal_runs
from ..limits import check_setting
from ..progress import progress_range
from ..stage import Stage
from .boundary import Expansion
from .centroid import EXACT_ROWS, SAMPLE_ROWS, centroid_distance
from .kernels import Kernel
from .one_class import OneClassSVM
from .solver import solve
from .stages import robust_solve


class RobustOCSVM(OneClassSVM):
    """Minimises ½ αᵀKα + λ D̄ᵀα, where D̄ is the scaled squared distance to the centroid.

    `lam` is λ: the larger it is, the closer to the centroid the support vectors lie.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> RobustOCSVM(lam=0.5).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        lam: float = 1.0,
        *,
        kernel: str = "rbf",
        gamma: float | str = "auto",
        degree: int = 3,
        coef0: float = 0.0,
        contamination: float | str = "break",
    ) -> None:
        self.lam = lam
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.contamination = contamination

    def _expand(self, kernel: Kernel, X: np.ndarray, rows: np.ndarray) -> Expansion:
        check_setting("lam", self.lam)
        firsts, counts = equal_runs(X)
        distinct = X[firsts]
        with progress_range(0, 0.6):
            distance = centroid_distance(kernel, distinct, counts)
        if len(X) > EXACT_ROWS:
            self._approximated(f"The centroid is estimated from a sample of {SAMPLE_ROWS:,} rows.")
        cost = self.lam * distance / max(distance.max(), 1e-100)
        with progress_range(0.6, 1):
            solution = solve(kernel, distinct, cost)
        support = np.flatnonzero(solution.alpha)
        # The primal ρ lies above every row unless λ is tiny. ρ − λ D̄ᵀα = αᵀKα ranks alike.
        rho = float(solution.alpha @ solution.values)
        return Expansion(rows[firsts[support]], solution.alpha[support], rho)

    def stages(self, X: np.ndarray) -> list[Stage]:
        return robust_solve(self, X)
