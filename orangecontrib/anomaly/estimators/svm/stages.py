"""How each SVM came to its boundary."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..stage import Stage, counted
from .boundary import KernelBoundary
from .centroid import centroid_distance

if TYPE_CHECKING:
    from .eta import EtaOCSVM
    from .one_class import OneClassSVM
    from .robust import RobustOCSVM


def one_solve(svm: "OneClassSVM") -> list[Stage]:
    roles = {"Support vector": svm.support_}
    story = f"Fitted to all rows alike, and rests on {_vectors(svm.support_)}."
    return [Stage("Fitted", svm.score_function_, svm.threshold_, roles, story)]


def robust_solve(svm: "RobustOCSVM", X: np.ndarray) -> list[Stage]:
    """The centroid lies in the kernel's feature space, so the row nearest to it stands for it."""
    (stage,), fitted = one_solve(svm), svm.score_function_
    story = f"Gave rows far from the centre less say, and rests on {_vectors(svm.support_)}."
    if not isinstance(fitted, KernelBoundary):
        return [replace(stage, story=story)]
    distance = centroid_distance(fitted.kernel, X - fitted.origin, np.ones(len(X), int))
    roles = stage.roles | {"Centre": np.array([distance.argmin()])}
    return [replace(stage, roles=roles, story=story)]


def eta_rounds(svm: "EtaOCSVM", X: np.ndarray) -> list[Stage]:
    fitted = svm.score_function_
    if not isinstance(fitted, KernelBoundary):
        return one_solve(svm)
    stages, before = [], np.zeros(0, int)
    for number, state in enumerate(svm.rounds_, 1):
        function, scores = KernelBoundary.fitted(fitted.kernel, fitted.origin, X, state.expansion)
        roles = {"Discarded": state.discarded, "Support vector": state.expansion.support}
        story = f"{_discarding(before, state.discarded, number == 1)}, and rests on "
        story += f"{_vectors(state.expansion.support)}."
        if len(svm.rounds_) == 1 and len(state.discarded):
            story += " The same rows fit worst, so one round is enough."
        stages.append(Stage(f"Round {number}", function, svm.cut(scores), roles, story))
        before = state.discarded
    return stages


def _discarding(before: np.ndarray, now: np.ndarray, is_first: bool) -> str:
    if not len(now):
        return "Fitted to all rows"
    if is_first:
        return f"Discarded the {counted(len(now), 'row')} farthest from the centre"
    dropped, back = len(np.setdiff1d(now, before)), len(np.setdiff1d(before, now))
    returned = f", took back {back:,}" if back else ""
    return f"Discarded {counted(dropped, 'row')} that fitted worst{returned}"


def _vectors(support: np.ndarray) -> str:
    return counted(len(support), "support vector")
