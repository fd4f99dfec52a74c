"""How each SVM came to its boundary."""

from typing import TYPE_CHECKING

import numpy as np

from ..stage import Stage
from .boundary import KernelBoundary

if TYPE_CHECKING:
    from .eta import EtaOCSVM
    from .one_class import OneClassSVM
    from .robust import RobustOCSVM


def one_solve(svm: "OneClassSVM") -> list[Stage]:
    roles = {"Support vector": svm.support_}
    return [Stage("Fitted", svm.score_function_, svm.threshold_, roles)]


def robust_solve(svm: "RobustOCSVM", X: np.ndarray) -> list[Stage]:
    return one_solve(svm)


def eta_rounds(svm: "EtaOCSVM", X: np.ndarray) -> list[Stage]:
    fitted = svm.score_function_
    if not isinstance(fitted, KernelBoundary):
        return one_solve(svm)
    stages = []
    for number, state in enumerate(svm.rounds_, 1):
        function, scores = KernelBoundary.fitted(fitted.kernel, fitted.origin, X, state.expansion)
        roles = {"Discarded": state.discarded, "Support vector": state.expansion.support}
        stages.append(Stage(f"Round {number}", function, svm.cut(scores), roles))
    return stages
