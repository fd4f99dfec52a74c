"""What a prior method returns."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Curve:
    """The curve behind an estimate, and the point on it that was chosen."""

    x: np.ndarray
    y: np.ndarray
    x_label: str
    y_label: str
    chosen_x: float


@dataclass(frozen=True)
class Estimate:
    """The normal share of the unlabeled rows and its 90% interval."""

    prior: float
    low: float
    high: float
    curve: Curve | None = None

    @classmethod
    def bounded(cls, prior: float, low: float, high: float, curve: Curve) -> "Estimate":
        """Keep the share in (0, 1] and inside its interval."""
        prior = float(np.clip(prior, 0.001, 1))
        return cls(prior, float(np.clip(low, 0, prior)), float(np.clip(high, prior, 1)), curve)
