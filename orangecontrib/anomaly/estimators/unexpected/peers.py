"""Plain counts and ranges within groups of rows, for reasons that anyone can recount."""

from dataclasses import dataclass

import numpy as np

from ..blocks import THREADED_ROWS, map_tasks
from ..progress import checkpoint

USUAL = 0.05, 0.95
FEWEST_PEERS = 5
ROWS_A_BIN, MOST_BINS = 40, 20
SAMPLE_ROWS = 5_000
# A column is compared within at most this many others, each of which must explain this share of it.
MOST_GROUPINGS, LEAST_EXPLAINED = 3, 0.1
# A category is unexpected in a group that has another one in this share of its rows.
DOMINANT = 0.7
WHOLE_TABLE = -1


@dataclass(frozen=True)
class Grouping:
    """One column's values, within the groups that another column makes."""

    column: int
    by: int
    # If `by` holds numbers: each group's lowest and highest.
    bins: np.ndarray | None
    counts: np.ndarray
    # For each group: the ends of the usual range, or else the commonest code and its count.
    usual: np.ndarray
    is_number: bool

    def groups(self, cells: np.ndarray) -> np.ndarray:
        """Each row's group, or −1 if it is in none."""
        groups = _groups(cells, self.by, self.bins)
        return np.where(groups < len(self.counts), groups, -1)

    def strength(self, cells: np.ndarray) -> np.ndarray:
        """How clearly each row's group speaks against its value; 0 if it does not."""
        groups, values = self.groups(cells), cells[:, self.column]
        counts, (first, second) = self.counts[groups], self.usual[groups].T
        if self.is_number:
            beyond = np.maximum(first - values, values - second)
            strength = np.log1p(np.maximum(beyond, 0) / (second - first + 0.05))
        else:
            share = second / (counts + 1)
            strength = -np.log1p(-share) * (values != first) * (share > DOMINANT)
        return (
            np.nan_to_num(strength) * (groups >= 0) * (counts >= FEWEST_PEERS) * ~np.isnan(values)
        )


def useful_groupings(
    cells: np.ndarray,
    sizes: np.ndarray,
    checked: np.ndarray,
    given: np.ndarray,
    calendar: np.ndarray,
) -> tuple[Grouping, ...]:
    """For each checked column: the whole table, and the columns that say most about it.

    A day can stand in for whoever is paid on it, so the columns that `calendar` marks must explain
    what the best other column leaves open.
    """
    many = sizes.max() > SAMPLE_ROWS / 20
    sample = cells[:: len(cells) // (SAMPLE_ROWS * (10 if many else 1)) + 1]
    groups = {
        by: _groups(sample, by, None if sizes[by] else _bins(sample[:, by])) + 1
        for by in np.flatnonzero(given).tolist()
    }
    chosen: dict[int, list[int]] = {}
    for column in np.flatnonzero(checked).tolist():
        checkpoint()
        filled = ~np.isnan(sample[:, column])
        if filled.sum() < FEWEST_PEERS:
            continue
        explained = {
            by: _explained(own[filled], sample[filled, column], bool(sizes[column]))
            for by, own in groups.items()
            if by != column
        }
        others = [by for by in explained if not calendar[by] and explained[by] > LEAST_EXPLAINED]
        if others:
            rival = max(others, key=explained.__getitem__)
            left = _less_group_means(groups[rival][filled], sample[filled, column])
            for by in [by for by in explained if calendar[by] and explained[by] < explained[rival]]:
                if sizes[column] or _explained(groups[by][filled], left, False) <= LEAST_EXPLAINED:
                    del explained[by]
        best = sorted(explained, key=explained.__getitem__, reverse=True)[:MOST_GROUPINGS]
        chosen[column] = [*(by for by in best if explained[by] > LEAST_EXPLAINED), WHOLE_TABLE]
    return _counted(cells, sizes, chosen)


def _counted(
    cells: np.ndarray, sizes: np.ndarray, chosen: dict[int, list[int]]
) -> tuple[Grouping, ...]:
    """Count the chosen groupings over all rows, sorting and splitting each column once."""

    def split(by: int) -> tuple[np.ndarray | None, np.ndarray]:
        bins = _bins(cells[:, by]) if by != WHOLE_TABLE and not sizes[by] else None
        groups = _groups(cells, by, bins)
        # NumPy sorts short integers in linear time.
        return bins, groups.astype(np.min_scalar_type(-groups.max(initial=0) - 1))

    def count(column: int) -> list[Grouping]:
        values, found = np.ascontiguousarray(cells[:, column]), []
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        values = values[order]
        for by in chosen[column]:
            bins, groups = splits[by][0], splits[by][1][order]
            groups, own = groups[groups >= 0], values[groups >= 0]
            counts = np.bincount(groups, minlength=1)
            usual = (
                _modes(groups, own, len(counts)) if sizes[column] else _ranges(groups, own, counts)
            )
            found.append(Grouping(column, by, bins, counts, usual, not sizes[column]))
        return found

    needed, threaded = list(set().union(*chosen.values())), len(cells) >= THREADED_ROWS
    splits = dict(zip(needed, map_tasks(split, needed, threaded), strict=True))
    return tuple(grouping for own in map_tasks(count, list(chosen), threaded) for grouping in own)


def _bins(values: np.ndarray) -> np.ndarray:
    ranked = np.sort(values[np.abs(values) < 1e30])
    if not len(ranked):
        return np.zeros((1, 2))
    count = int(np.clip(len(ranked) // ROWS_A_BIN, 2, MOST_BINS))
    lows = np.unique(ranked[np.arange(count) * len(ranked) // count])
    return np.column_stack([lows, ranked[np.r_[np.searchsorted(ranked, lows[1:]), 0] - 1]])


def _groups(cells: np.ndarray, by: int, bins: np.ndarray | None) -> np.ndarray:
    if by == WHOLE_TABLE:
        return np.zeros(len(cells), int)
    values = np.ascontiguousarray(cells[:, by])
    if bins is None:
        return np.nan_to_num(values, nan=-1).astype(int)
    groups = np.searchsorted(bins[:, 0], values, "right") - 1
    return np.where(values <= bins[-1, 1], groups, -1)


def _ranges(groups: np.ndarray, ascending: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Rounded inwards to real rows, so that a small group's one wrong value is never an end."""
    ranked = np.append(ascending[np.argsort(groups, kind="stable")], np.nan)
    starts, last = np.cumsum(counts) - counts, np.maximum(counts - 1, 0)
    low, high = np.ceil(USUAL[0] * last).astype(int), np.floor(USUAL[1] * last).astype(int)
    return np.column_stack([ranked[starts + low], ranked[starts + np.maximum(high, low)]])


def _modes(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    pairs, counts = np.unique(
        groups.astype(np.int64) * 2**32 + values.astype(int), return_counts=True
    )
    order = np.argsort(-counts, kind="stable")
    present, first = np.unique(pairs[order] // 2**32, return_index=True)
    usual = np.zeros((size, 2))
    usual[present] = np.column_stack([pairs[order][first] % 2**32, counts[order][first]])
    return usual


def _less_group_means(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    values = values.clip(-4, 4)
    return values - (np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups]


def _explained(groups: np.ndarray, values: np.ndarray, is_category: bool) -> float:
    """The share of the spread that the groups remove, allowing for how many they are.

    The rows in group 0 are blank. They are no group, and nothing of theirs is explained.
    """
    if not (has_group := groups > 0).any():
        return 0.0
    groups, values = groups[has_group], values[has_group]
    counts = np.bincount(groups)
    free = max(len(groups) - np.count_nonzero(counts), 0)
    if is_category:
        within, overall = (
            len(groups) - _modes(g, values, len(counts))[:, 1].sum() for g in (groups, 0 * groups)
        )
    else:
        values = values.clip(-4, 4)
        within, overall = (_less_group_means(groups, values) ** 2).sum(), values.var() * len(values)
    if not (free and overall):
        return 0.0
    return float((1 - within / free / (overall / (len(groups) - 1))) * has_group.mean())
