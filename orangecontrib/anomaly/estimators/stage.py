"""The states of a fit, for showing how it got there."""

from dataclasses import dataclass, field

import numpy as np

from .blocks import RowFunction


@dataclass(frozen=True)
class Stage:
    """One state of an iterative fit."""

    name: str
    score: RowFunction
    threshold: float
    # Indices of the training rows that play each named role, such as "Support vector".
    roles: dict[str, np.ndarray] = field(default_factory=dict)
    # What this stage did, for a learner of the method.
    story: str = ""


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
