"""The rows that a PU method is fitted on."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..checks import DataError
from ..neighbours.known import DistanceToKnown
from ..sampling import spread_sample
from .evidence import gather_views
from .gap import rows_apart
from .mixture import Mixture

MIN_KNOWN = 3
MIN_UNLABELED = 3
MAX_KNOWN = 10_000
MAX_UNLABELED = 30_000
# Both limits shrink in proportion for wider tables, down to a tenth.
FULL_SIZE_COLUMNS = 25


def checked_known(known: ArrayLike, rows: int) -> np.ndarray:
    """The mask of known-normal rows, if there is enough on both sides to learn from."""
    mask = np.asarray(known)
    if mask.shape != (rows,) or not np.isin(mask, (0, 1)).all():
        raise DataError(
            f"known must hold True or False for each of the {rows:,} rows: True for a row that is "
            "known to be normal."
        )
    count = np.count_nonzero(mask)
    if count == 0:
        raise DataError(
            "No row is known to be normal. Choose the column and values that mark normal rows, "
            "or use a detector that needs no labels."
        )
    if count == rows:
        raise DataError(
            "Every row is known to be normal, so no unlabeled rows are left to learn from. Add "
            "unchecked rows, or use a detector that needs no labels."
        )
    if count < MIN_KNOWN:
        raise DataError(
            f"Too few rows are known to be normal ({count}). Mark at least {MIN_KNOWN}, and "
            "preferably 30 or more."
        )
    if rows - count < MIN_UNLABELED:
        raise DataError(
            f"Too few rows are unlabeled ({rows - count}). Add unchecked rows: at least "
            f"{MIN_UNLABELED} are needed."
        )
    return mask.astype(bool)


@dataclass(frozen=True)
class Sample:
    """Centred training rows, in an order that depends on their values alone."""

    X: np.ndarray
    known: np.ndarray
    rows: np.ndarray  # where each row is in the whole table
    centre: np.ndarray
    seed: int
    approximation: str | None

    @property
    def unlabeled(self) -> np.ndarray:
        return ~self.known

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @cached_property
    def distance(self) -> DistanceToKnown:
        return DistanceToKnown.of(self.X[self.known], self.seed)

    @cached_property
    def distances(self) -> np.ndarray:
        return self.distance(self.X)

    @cached_property
    def remote(self) -> np.ndarray:
        """Unlabeled rows so far from the known-normal ones that they count as anomalies."""
        return self.unlabeled & (self.distance.remoteness(self.distances) >= 1)

    @cached_property
    def apart(self) -> np.ndarray:
        return rows_apart(self.distances, self.known)

    @cached_property
    def views(self) -> np.ndarray:
        return gather_views(self.X, self.known, self.distances, self.seed)

    @cached_property
    def evidence(self) -> np.ndarray:
        """An out-of-sample outlier score of each row."""
        return self.remote_first(self.views.sum(axis=1))

    def remote_first(self, scores: np.ndarray) -> np.ndarray:
        far = self.apart | (self.distance.remoteness(self.distances) >= 1)
        return scores + far * (np.ptp(scores) + 1)

    @cached_property
    def mixture(self) -> Mixture:
        return Mixture(self.known, int(self.apart.sum()))


def draw_sample(
    X: np.ndarray, known: np.ndarray, random_state: int | None, keep: Iterable[int] = ()
) -> Sample:
    """Sample the known-normal and the unlabeled rows apart; the rows in `keep` are always in."""
    seed = int(np.random.default_rng(random_state).integers(2**31))
    size = np.clip(FULL_SIZE_COLUMNS / X.shape[1], 0.1, 1)
    parts = [
        group[spread_sample(X[group], int(limit * size), seed)]
        for group, limit in (
            (np.flatnonzero(known), MAX_KNOWN),
            (np.flatnonzero(~known), MAX_UNLABELED),
        )
    ]
    # Trees work in single precision, where an offset such as a timestamp's would hide the detail.
    centre = np.median(X[parts[0]], axis=0)
    rows = np.concatenate(parts)
    rows = np.concatenate([rows, np.setdiff1d(np.fromiter(keep, int), rows)])
    approximation = None
    if len(rows) < len(X):
        approximation = f"Fitted on a sample of {len(rows):,} of the {len(X):,} rows."
    return Sample(X[rows] - centre, known[rows], rows, centre, seed, approximation)
