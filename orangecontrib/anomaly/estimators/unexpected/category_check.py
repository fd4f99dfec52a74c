"""Which category a row should have, and how surprising its own is.

Rows are put in groups in several ways: by each other category, and by the leaves of trees. The
chance of a value is a mixture of its shares in the row's groups, weighted to fit the table.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..sampling import evenly_spaced
from .halves import HalfForest
from .number_check import TREE_ROWS
from .regression import FEW_ROWS
from .rows import Rows, outside_sums

LEAF = 5
# Trees learn to tell this many of the commonest values apart.
TREE_VALUES = 60
# Each group also gets this many rows' worth of the whole table's shares.
BORROWED = 0.3
ROUNDS = 30
# A log of odds against a number's log of a tail chance, as in a likelihood-ratio test.
GAIN = 2.0
LEAST_WEIGHT = 0.02
# Trees cannot judge a row with a blank category, so they read no column with more blanks than this.
MOST_BLANK = 0.1


@dataclass(frozen=True)
class Tally:
    """How often each value occurs in each group. Arrays have a row for each set of counts."""

    # Sorted: a group's number times 2³², plus a value's code.
    pairs: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    modes: np.ndarray
    # By group: how many values, beyond the first, occur there once and nowhere else.
    one_offs: np.ndarray | None = None

    @classmethod
    def of(
        cls, groups: np.ndarray, size: int, codes: np.ndarray, buckets: np.ndarray | None
    ) -> Self:
        """With `buckets`, there is a set of counts without each."""
        pairs, place, counts = np.unique(
            groups.astype(np.int64) * 2**32 + codes, return_inverse=True, return_counts=True
        )
        if buckets is None:
            counts, totals = counts[None], np.bincount(groups, minlength=size)[None]
        else:
            ones = np.ones(len(codes))
            counts, totals = (
                outside_sums(place, len(pairs), buckets, ones),
                outside_sums(groups, size, buckets, ones),
            )
        modes = np.zeros(totals.shape, np.int32)
        for set_counts, mode in zip(counts, modes, strict=True):
            rising = pairs[np.argsort(set_counts, kind="stable")][::-1]
            present, first = np.unique(rising // 2**32, return_index=True)
            mode[present] = rising[first] % 2**32
        one_offs = np.bincount(groups[np.bincount(codes)[codes] == 1], minlength=size) - 1
        parts = counts, totals, modes, one_offs.clip(0)
        return cls(pairs, *(part.astype(np.int32) for part in parts))

    def chance(
        self, sets: np.ndarray | int, groups: np.ndarray, codes: np.ndarray, usual: np.ndarray
    ) -> np.ndarray:
        count = 0
        if len(self.pairs):
            keys = groups.astype(np.int64) * 2**32 + codes
            place = np.minimum(np.searchsorted(self.pairs, keys), len(self.pairs) - 1)
            count = self.counts[sets, place] * (self.pairs[place] == keys)
        # Good–Turing: in a group with many one-off values, one more is little surprise.
        borrowed = BORROWED + (0 if self.one_offs is None else self.one_offs[groups])
        return (count + borrowed * usual) / (self.totals[sets, groups] + borrowed)


@dataclass(frozen=True)
class CategoryCheck:
    """Predicts one categorical column from the others, and scores each cell's surprise."""

    column: int
    # Each value's share of the whole table.
    shares: np.ndarray
    # The category columns that rows are grouped by, each with its tally.
    groupers: tuple[int, ...]
    tallies: tuple[Tally, ...]
    given: np.ndarray
    forest: HalfForest | None
    leaf_tallies: tuple[Tally, ...]
    # The mixture's weights: for the whole table, for each grouper, and for the forest.
    weights: np.ndarray
    # The category columns that the forest reads. It says nothing of a row with a blank in one.
    needed: tuple[int, ...] = ()

    @classmethod
    def fitted(cls, rows: Rows, column: int, predictors: np.ndarray, sizes: np.ndarray) -> Self:
        codes, groupers = rows.codes(column), tuple(predictors[sizes[predictors] > 0].tolist())
        shares = (np.bincount(codes, minlength=sizes[column] + 2) + 0.5) / (len(codes) + 1)
        # Rows that lack a value have nothing in common by that, so a blank is counted in no group.
        filled = {grouper: ~np.isnan(rows.cells[:, grouper]) for grouper in groupers}
        tallies = tuple(
            Tally.of(rows.codes(grouper)[has], sizes[grouper] + 2, codes[has], rows.buckets[has])
            for grouper, has in filled.items()
        )
        needed = tuple(grouper for grouper, has in filled.items() if has.mean() >= 1 - MOST_BLANK)
        predictors = predictors[(sizes[predictors] == 0) | np.isin(predictors, needed)]
        sample = rows[evenly_spaced(np.arange(len(rows)), TREE_ROWS)]
        forest, leaf_tallies = None, {}
        complete = sample[~np.isnan(sample.cells[:, list(needed)]).any(axis=1)]
        if len(predictors) and len(complete) and shares[:TREE_VALUES].sum() > 0.5:
            X, codes = complete.inputs[:, predictors], complete.codes(column)
            rounds = 1 + (len(rows) < FEW_ROWS)
            forest = HalfForest.grown(
                X, np.minimum(codes, TREE_VALUES), complete.buckets, LEAF, rounds
            )
            for index, seen, leaves in forest.leaves(X, complete.buckets, unseen=False):
                leaf_tallies[index] = Tally.of(
                    leaves, len(forest.trees[index].left), codes[seen], None
                )
        by_tree = tuple(leaf_tallies[index] for index in sorted(leaf_tallies))
        weights = np.ones(1 + len(groupers) + bool(forest))
        check = cls(column, shares, groupers, tallies, predictors, forest, by_tree, weights, needed)
        chances = check._chances(sample, sample.codes(column))[0]
        for _ in range(ROUNDS):
            weights = weights * (chances / (weights @ chances)).mean(axis=1)
        return replace(check, weights=weights)._pruned()

    def _pruned(self) -> Self:
        kept = self.weights >= LEAST_WEIGHT
        kept[0] = True
        kept_groupers = np.flatnonzero(kept[1 : 1 + len(self.groupers)])
        check = replace(
            self,
            groupers=tuple(self.groupers[index] for index in kept_groupers),
            tallies=tuple(self.tallies[index] for index in kept_groupers),
            weights=self.weights[kept] / self.weights[kept].sum(),
        )
        return check if kept[-1] else replace(check, forest=None, leaf_tallies=())

    def _chances(self, rows: Rows, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chance of these codes by each way of grouping, and each way's likeliest code.

        That is −1 where the row is in no group.
        """
        usual = self.shares[codes]
        chances, modes = [usual], [np.zeros(len(rows), int)]
        for grouper, tally in zip(self.groupers, self.tallies, strict=True):
            chances.append(tally.chance(rows.buckets, rows.codes(grouper), codes, usual))
            group = rows.buckets, rows.codes(grouper)
            modes.append(np.where(tally.totals[group] > 0, tally.modes[group], -1))
        if self.forest is not None:
            total, mode, most = np.zeros(len(rows)), np.zeros(len(rows), int), np.zeros(len(rows))
            for index, unseen, leaves in self.forest.leaves(
                rows.inputs[:, self.given], rows.buckets
            ):
                tally = self.leaf_tallies[index]
                total[unseen] += tally.chance(0, leaves, codes[unseen], usual[unseen])
                # The largest leaf is the one that needed no more splitting.
                larger = tally.totals[0, leaves] > most[unseen]
                mode[unseen[larger]], most[unseen[larger]] = (
                    tally.modes[0, leaves[larger]],
                    tally.totals[0, leaves[larger]],
                )
            has_blank = np.isnan(rows.cells[:, list(self.needed)]).any(axis=1)
            chances.append(np.where(has_blank, usual, total / (len(self.forest.trees) / 2)))
            modes.append(np.where(has_blank, -1, mode))
        return np.array(chances), np.array(modes)

    def judge(self, rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The surprise is the log of how much less likely the rest of the row makes the value."""
        codes = rows.codes(self.column)
        chances, modes = self._chances(rows, codes)
        surprise = np.log(self.shares[codes] / np.einsum("i,ij->j", self.weights, chances))
        surprise = np.where(np.isnan(rows.cells[:, self.column]), 0, np.maximum(surprise, 0))
        best = (self.weights[:, None] * (modes >= 0)).argmax(axis=0)
        return GAIN * surprise, modes[best, np.arange(len(rows))], np.full(len(rows), np.nan)
