"""The rows that a PU method is fitted on."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..checks import DataError
from ..neighbours.known import DistanceToKnown
from ..sampling import canonical_order, evenly_spaced
from .evidence import gather_views, weigh_views
from .metric import local_distance
from .mixture import Mixture, least_chance, worthwhile_cut
from .repeats import separate_cases

MIN_KNOWN = 3
MIN_UNLABELED = 3
MAX_KNOWN = 10_000
MAX_UNLABELED = 30_000
# Both limits shrink in proportion for wider tables, down to a tenth.
FULL_SIZE_COLUMNS = 25
HALF_WAY = np.log2(1.5)
# The most false alarms that thin evidence may raise, and the chance of taking it for strong.
FALSE_ALARM_LIMIT, DOUBT = 0.05, 0.001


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
            f"Too few rows are known to be normal ({count}). It takes at least {MIN_KNOWN}, and "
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
    """Centred training rows without pasted copies, in an order that depends on their values alone.

    What is worked out from them is out of sample, and is worked out on first use.
    """

    X: np.ndarray
    known: np.ndarray
    rows: np.ndarray  # where each row is in the whole table
    copies: np.ndarray  # how many equal rows each stands for
    centre: np.ndarray
    seed: int
    approximation: str | None

    @property
    def unlabeled(self) -> np.ndarray:
        return ~self.known

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @cached_property
    def _measured(self) -> tuple[DistanceToKnown, np.ndarray]:
        return local_distance(self.X, self.known, self.seed)

    @property
    def distance(self) -> DistanceToKnown:
        return self._measured[0]

    @property
    def distances(self) -> np.ndarray:
        return self._measured[1][0]

    @cached_property
    def remote(self) -> np.ndarray:
        """Unlabeled rows so far from the known-normal ones that they count as anomalies."""
        return self.unlabeled & (self.distance.remoteness(self.distances) >= 1)

    @cached_property
    def views(self) -> np.ndarray:
        return gather_views(self.X, self.known, self._measured[1], self.seed)

    @cached_property
    def evidence(self) -> np.ndarray:
        """An outlier score of each row."""
        nobody = np.zeros_like(self.known)
        return self.remote_first(weigh_views(self.views, self.known, nobody, nobody))

    def remote_first(self, scores: np.ndarray) -> np.ndarray:
        return scores + (self.distance.remoteness(self.distances) >= 1) * (np.ptp(scores) + 1)

    @cached_property
    def mixture(self) -> Mixture:
        # A gap has far fewer rows on the second half of the way out than beyond it.
        on_the_way = (self.distance.remoteness(self.distances) > HALF_WAY) & ~self.remote
        remote = int(self.remote.sum())
        return Mixture(self.known, remote, remote > 2 * int(on_the_way.sum()))

    @cached_property
    def posterior(self) -> np.ndarray:
        return self.mixture.posterior(self.evidence, self.remote)

    @cached_property
    def chance(self) -> np.ndarray:
        """Each row's chance of being an anomaly, were it unlabeled."""
        return np.maximum(self.mixture.chances(self.evidence, self.posterior), self.remote)

    @cached_property
    def suspects(self) -> np.ndarray:
        """The unlabeled rows that the evidence alone would flag."""
        return self.unlabeled & (self.chance > self.cut(self.chance))

    @cached_property
    def most_to_flag(self) -> float:
        """The largest share of the unlabeled rows that the known-normal rows justify flagging.

        A few known rows are often lopsided by chance, which looks like many faint anomalies. So
        unless the two groups differ beyond doubt, flags stop where the false-alarm rate, read off
        the known rows' out-of-sample ranks, passes `FALSE_ALARM_LIMIT`.
        """
        known, ranked = np.sort(self.evidence[self.known]), np.sort(self.evidence[self.unlabeled])

        def rates(scores: np.ndarray) -> np.ndarray:
            return (len(known) - np.searchsorted(known, scores) + 1) / (len(known) + 1)

        # The one-sided Kolmogorov–Smirnov test, in its asymptotic form.
        excess = (1 - np.searchsorted(ranked, ranked) / len(ranked) - rates(ranked)).max()
        if excess > np.sqrt(-np.log(DOUBT) / 2 * (1 / len(known) + 1 / len(ranked))):
            return 1.0
        limit = max(FALSE_ALARM_LIMIT, 1 / (len(known) + 1))
        return self.share((rates(self.evidence) <= limit) | self.remote)

    def cut(self, chance: np.ndarray) -> float:
        unlabeled = self.unlabeled
        return worthwhile_cut(chance[unlabeled], self.copies[unlabeled], least_chance(self.known))

    def share(self, rows: np.ndarray) -> float:
        """The share of the table's unlabeled rows, from a mask or chances over the sample."""
        return float(np.average(rows[self.unlabeled], weights=self.copies[self.unlabeled]))


def draw_sample(
    X: np.ndarray, known: np.ndarray, random_state: int | None, keep: Iterable[int] = ()
) -> Sample:
    """Sample the known-normal and the unlabeled rows apart; the rows in `keep` are always in."""
    seed = int(np.random.default_rng(random_state).integers(2**31))
    size = np.clip(FULL_SIZE_COLUMNS / X.shape[1], 0.1, 1)
    order, copies = canonical_order(X, seed), np.ones(len(X))
    cases, weights = separate_cases(X, order, known, seed)
    if MIN_KNOWN <= known[cases].sum() <= len(cases) - MIN_UNLABELED:
        order, copies[cases] = cases, weights
    parts = [
        evenly_spaced(order[group[order]], int(limit * size))
        for group, limit in ((known, MAX_KNOWN), (~known, MAX_UNLABELED))
    ]
    # Trees work in single precision, where an offset such as a timestamp's would hide the detail.
    centre = np.median(X[parts[0]], axis=0)
    rows = np.concatenate(parts)
    approximation = None
    if len(rows) < len(order):
        approximation = f"Fitted on a sample of {len(rows):,} of the {len(X):,} rows."
    rows = np.concatenate([rows, np.setdiff1d(np.fromiter(keep, int), rows)])
    return Sample(X[rows] - centre, known[rows], rows, copies[rows], centre, seed, approximation)
