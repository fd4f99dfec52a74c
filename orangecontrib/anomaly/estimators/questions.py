"""Which rows to ask the analyst about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .checks import DataError

Feedback = Callable[[np.ndarray], ArrayLike]
# A batch is picked from this many times its size of the most doubtful rows.
POOL = 4


@dataclass(frozen=True)
class Analyst:
    """Where answers come from, and how many may be asked for."""

    feedback: Feedback | None = None
    budget: int = 0
    at_random: bool = False

    def ask(self, rows: np.ndarray) -> np.ndarray:
        assert self.feedback is not None
        answers = np.asarray(self.feedback(rows.copy()))
        if answers.shape != rows.shape or not np.isin(answers, (0, 1)).all():
            raise DataError("feedback must return True (anomaly) or False for each row asked.")
        return answers.astype(bool)


def checked_answers(answers: Mapping[int, bool] | None, rows: int) -> dict[int, bool]:
    for row in answers or {}:
        if not (isinstance(row, Integral) and 0 <= row < rows):
            raise DataError(f"answers must be keyed by row, from 0 to {rows - 1}, not {row!r}.")
    return {int(row): bool(anomaly) for row, anomaly in (answers or {}).items()}


def diverse_first(X: np.ndarray, order: np.ndarray, batch: int) -> np.ndarray:
    """Move to the front `batch` rows from near the head of `order` that differ from each other."""
    pool = X[order[: POOL * batch]]
    worth = np.linspace(1, 0.5, len(pool))
    gap = np.full(len(pool), np.inf)
    picked: list[int] = []
    for _ in range(min(batch, len(pool))):
        picked.append(int(np.argmax(gap * worth)))
        gap = np.minimum(gap, np.linalg.norm(pool - pool[picked[-1]], axis=1))
        gap[picked] = -1
    return np.concatenate([order[picked], np.delete(order, picked)])
