"""Regression adjustment: a column is also checked against what related columns predict."""

from dataclasses import dataclass

import numpy as np

from .control_limits import ControlLimits
from .series import SAMPLE

MOST_COLUMNS = 100
# The others must bring a column's spread down to this share, with this many readings for each.
TIGHT, READINGS_A_COLUMN = 0.5, 20


@dataclass(frozen=True)
class Relation:
    """A linear regression of one column's residuals on those of the other columns."""

    column: int
    # One coefficient for each column, and 0 for its own.
    slopes: np.ndarray
    limits: ControlLimits

    def check(self, residuals: np.ndarray, is_outside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The predicted residuals, and the ratios of the prediction errors to the limits."""
        suggested = _suggested(residuals, self.slopes)
        left, ratios = residuals[:, self.column] - suggested, np.zeros(len(residuals))
        if (known := ~np.isnan(left)).any():
            ratios[known] = self.limits.ratios(left[known], is_outside[known])[0]
        # A broken relation shows in each of its columns. The one that has moved more leads.
        has_moved = np.abs(residuals[:, self.column]) >= np.abs(suggested)
        return suggested, ratios * np.where(has_moved, 1, 0.8)


def _suggested(residuals: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    return residuals[:, slopes != 0] @ slopes[slopes != 0]


def relations(residuals: np.ndarray, is_known_normal: bool) -> tuple[Relation, ...]:
    """One for each column that the others predict well."""
    sample = residuals[:: len(residuals) // SAMPLE + 1]
    filled = np.flatnonzero(np.isnan(sample).mean(axis=0) < 0.2)
    sample = sample[~np.isnan(sample[:, filled]).any(axis=1)]
    units = np.median(np.abs(sample[:, filled]), axis=0) if len(sample) else 0 * filled
    used, units = filled[units > 0], units[units > 0]
    if not 2 <= len(used) <= min(MOST_COLUMNS, len(sample) / READINGS_A_COLUMN):
        return ()
    scaled, found = np.clip(sample[:, used] / units, -1e6, 1e6), []
    # A fault that moves several columns at once must not pass for a relation.
    slopes = _slopes(scaled[np.abs(scaled).max(axis=1) < 6])
    errors = np.abs(scaled - scaled @ slopes)
    slopes = _slopes(scaled[(errors <= 5 * np.median(errors, axis=0)).all(axis=1)].clip(-6, 6))
    errors = np.median(np.abs(scaled - scaled @ slopes), axis=0)
    for at in np.flatnonzero(errors < TIGHT).tolist():
        full = np.zeros(residuals.shape[1])
        full[used] = slopes[:, at] * units[at] / units
        left = residuals[:, used[at]] - _suggested(residuals, full)
        limits = ControlLimits.fitted(left[~np.isnan(left)], 0.05 * units[at], is_known_normal)
        found.append(Relation(int(used[at]), full, limits))
    return tuple(found)


def _slopes(rows: np.ndarray) -> np.ndarray:
    """Column j holds the regression of column j on the others."""
    width = rows.shape[1]
    precision = np.linalg.inv(rows.T @ rows / max(len(rows), 1) + 1e-4 * np.eye(width))
    return np.eye(width) - precision / np.diag(precision)
