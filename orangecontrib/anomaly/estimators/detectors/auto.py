"""The Automatic detector."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.stats import spearmanr

from ..blocks import RowFunction, single_threaded_blas
from ..checks import DataError
from ..contract import Detector, FitResult
from ..neighbours.broad import BroadNeighbourhood
from ..progress import progress_range
from ..projection import COMPONENTS, WIDE_ROWS, Projection, is_wide
from ..sampling import evenly_spaced, spread_sample
from .bulk import is_tame, tame_values
from .varying import fit_varying_columns, varying_columns
from .views import RANGE_MULTIPLE, RangeView, RankView, WhitenedView

SAMPLE_CELLS = 4_000_000  # wide tables get a smaller sample
POOL_FACTOR = 16


@dataclass(frozen=True)
class Member:
    """One of the scores that Automatic combines.

    `agreement` is its rank correlation with the other members combined, or 0 if that is negative.
    """

    name: str
    weight: float
    agreement: float


@dataclass(frozen=True)
class Recipe:
    """A member's view and neighbourhood.

    The neighbourhood is a share of the rows, so that a sample gives about the full table's score.
    """

    name: str
    weight: float
    view: Literal["range", "rank", "whitened"]
    share: float
    fewest: int

    def neighbours(self, rows: int) -> int:
        return min(max(self.fewest, int(self.share * rows)), rows // 2)


@dataclass(frozen=True)
class CombinedDistances:
    """The weighted mean of the members' distances, each in its own units from its median."""

    members: tuple[BroadNeighbourhood, ...]
    medians: np.ndarray
    units: np.ndarray
    weights: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.weighted(_distances(self.members, X)).sum(axis=1)

    def weighted(self, distances: np.ndarray) -> np.ndarray:
        return (distances - self.medians) / self.units * self.weights


def _distances(members: tuple[BroadNeighbourhood, ...], X: np.ndarray) -> np.ndarray:
    distances = np.empty((len(X), len(members)))
    for index, member in enumerate(members):
        with progress_range(index / len(members), (index + 1) / len(members)):
            distances[:, index] = member.mean_distance(X)
    return distances


class AutoDetector(Detector):
    """Neighbour distances in three views of the data, refitted without the suspected anomalies.

    A score is the weighted mean of the members' distances, each counted in mean deviations from
    its median: a typical row scores about 0.

    Parameters
    ----------
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.
        It has no effect on the scores.
    random_state : int
        Seeds the sample of a large table and the main directions of a wide one.

    Attributes
    ----------
    members_ : list of Member
    agreement_ : float
        The members' weighted mean agreement, from 0 to 1.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> AutoDetector(contamination=0.02).fit(X).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    # A table past the first size is sampled down to the second, which ranks as well as more would.
    exact_rows: ClassVar[int] = 2_000
    sample_rows: ClassVar[int] = 1_200
    suspect_share: ClassVar[float] = 0.15
    recipes: ClassVar[tuple[Recipe, ...]] = (
        Recipe("Far from most rows", 0.5, "range", 0.1, 50),
        Recipe("Rare high or low values", 0.25, "rank", 0.1, 50),
        Recipe("Unusual combination of values", 0.25, "whitened", 0.01, 10),
    )

    def __init__(self, contamination: float | str = "break", random_state: int = 0) -> None:
        self.contamination = contamination
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, *, ready_scaled: ArrayLike | None = None) -> Self:
        """`ready_scaled` marks columns that are in SD already, and are no measurements.

        Stretched to their own range, the rarer value of such a column would outweigh all else.
        """
        self._check_contamination()
        rows = self._checked(X, training=True)
        columns, projection = rows.shape[1], None
        fixed = np.zeros(columns, bool) if ready_scaled is None else np.asarray(ready_scaled, bool)
        if fixed.shape != (columns,):
            raise DataError(f"ready_scaled needs True or False for each of the {columns} columns.")
        if is_wide(rows):
            # The directions keep their sizes, the first at 1 SD.
            projection, fixed = _wide_projection(rows, fixed), np.ones(COMPONENTS + 1, bool)
        return self._fit_with(partial(self._fit_columns, fixed=fixed), rows, projection)

    def _fit_columns(self, X: np.ndarray, fixed: np.ndarray) -> FitResult:
        fit = partial(self._fit_varying, fixed=fixed[varying_columns(X)])
        return fit_varying_columns(X, fit, self._fit_equal_rows)

    def _fit_equal_rows(self) -> None:
        self.members_: list[Member] = []
        self.agreement_ = 0.0

    def _fit_varying(self, X: np.ndarray, fixed: np.ndarray) -> FitResult:
        with progress_range(0, 0):
            views = RangeView.of(X, fixed), RankView.of(X, fixed)
        chosen = self._choose(X, views[0])
        sample, sampled = X[chosen], len(chosen) < len(X)
        with progress_range(0.1, 0.55):
            first = self._fit_members(sample, sample, sampled, *views, fixed)[1].sum(axis=1)
        # Anomalies that lie together would otherwise make each other look normal.
        trusted = first <= np.quantile(first, 1 - self.suspect_share, method="lower")
        with progress_range(0.55, 1):
            function, scores = self._fit_members(sample[trusted], sample, sampled, *views, fixed)
        self._describe(scores)
        if not sampled:
            return function, scores.sum(axis=1)[np.argsort(chosen)]
        self.approximation_ = (
            f"Rows are compared with a sample of {len(sample):,} of the {len(X):,} rows. "
            "Every row is scored."
        )
        return function, None

    def _choose(self, X: np.ndarray, ranges: RangeView) -> np.ndarray:
        """Rows evenly spaced along a k-d tree's leaves: every region gets its due share."""
        most = SAMPLE_CELLS // X.shape[1]
        pool = spread_sample(X, min(POOL_FACTOR * self.sample_rows, most), self.random_state)
        if len(pool) <= self.exact_rows:
            return pool
        leaves = KDTree(np.clip(ranges(X[pool]), -1, 1), leafsize=8).indices
        return evenly_spaced(pool[leaves], self.sample_rows)

    def _fit_members(
        self,
        trusted: np.ndarray,
        sample: np.ndarray,
        sampled: bool,
        ranges: RangeView,
        ranks: RankView,
        fixed: np.ndarray,
    ) -> tuple[CombinedDistances, np.ndarray]:
        """Take `trusted` as the reference rows; also give the sample's weighted member scores."""
        with progress_range(0, 0):
            whitened = WhitenedView.of(trusted, ranges, self.random_state, fixed)
            views: dict[str, RowFunction] = {"range": ranges, "rank": ranks, "whitened": whitened}
            members = tuple(
                BroadNeighbourhood.of(
                    views[recipe.view], trusted, recipe.neighbours(len(trusted)), sampled
                )
                for recipe in self.recipes
            )
        distances = _distances(members, sample)
        units = np.array([_unit(of_member) for of_member in distances.T])
        weights = np.array([recipe.weight for recipe in self.recipes])
        function = CombinedDistances(members, np.median(distances, axis=0), units, weights)
        return function, function.weighted(distances)

    def _describe(self, scores: np.ndarray) -> None:
        self.members_ = [
            Member(recipe.name, recipe.weight, _agreement(scores, index))
            for index, recipe in enumerate(self.recipes)
        ]
        self.agreement_ = sum(member.weight * member.agreement for member in self.members_)


def _wide_projection(X: np.ndarray, fixed: np.ndarray) -> Projection:
    with single_threaded_blas():
        projection = Projection.of(X, RangeView.of(X, fixed).width, limit=1)
        first = projection(X[spread_sample(X, WIDE_ROWS)])[:, 0]
    return projection.rescaled(float(tame_values(first, RANGE_MULTIPLE).std()) or 1.0)


def _unit(distances: np.ndarray) -> float:
    """The mean deviation from the median. A wild row is left out, or it would mute the member."""
    median = np.median(distances)
    deviations = np.abs(distances - median)
    # The floor keeps distances that differ only by rounding from being magnified.
    return float(max(deviations[is_tame(deviations, RANGE_MULTIPLE)].mean(), 1e-3 * median, 1))


def _agreement(scores: np.ndarray, index: int) -> float:
    member, others = scores[:, index], np.delete(scores, index, axis=1).sum(axis=1)
    if not (np.ptp(member) and np.ptp(others)):
        return 0.0
    return float(np.clip(spearmanr(member, others).statistic, 0, 1))
