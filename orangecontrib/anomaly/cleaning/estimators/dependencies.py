"""Approximate functional dependencies: what one column's value implies for another column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...estimators.progress import checkpoint

PAIRS, FEWEST_PAIRS, FEWEST_GROUPS = 20_000, 20, 3
# A column nearly determines another if this share of the pairs in its groups agree beyond chance.
DETERMINES = 0.8
# A group is decisive if its runner-up has one row, or at most this share of the winner's.
RUNNER_UP = 0.1
# At most this share of the rows may be in groups that have a larger one.
MOST_MIXED = 0.05
# Sources report the same thing if they agree this often, which chance explains none of.
SAME_THING, MOST_CHANCE = 0.2, 0.1
# A verdict needs this many times the weight of the runner-up.
CLEAR = 2
MOST_SOURCES, ROUNDS = 200, 20


@dataclass(frozen=True)
class FunctionalDependency:
    """For each value of the `key` column: what the `column` should hold, or −1, and the counts."""

    column: int
    key: int
    expected: np.ndarray
    agreeing: np.ndarray
    rows: np.ndarray
    # Whether each row has counted by the reliability of its source.
    is_weighed: bool


def find_dependencies(
    codes: list[np.ndarray], keys: list[int], labels: list[int], checked: list[int]
) -> Iterator[FunctionalDependency]:
    """The dependencies of the `checked` columns on the `keys`.

    `codes` are by column, with −1 for a blank. Only the columns in `labels` can be determined by a
    majority, or name the sources of reports.
    """
    chance = [_chance(column) for column in codes]
    for key in keys:
        checkpoint()
        first, second = _pairs(codes[key])
        if len(np.unique(codes[key][first])) < FEWEST_GROUPS:
            continue
        agreement = {c: _agreement(codes[c][first], codes[c][second]) for c in checked if c != key}
        beyond = {c: (share - chance[c]) / (1 - chance[c] or 1) for c, share in agreement.items()}
        disputed = [
            c for c, share in beyond.items() if share >= SAME_THING and chance[c] < MOST_CHANCE
        ]
        source = _source(codes, labels, key, first, second) if disputed else None
        weighed = list(_by_sources(codes, key, source, disputed)) if source is not None else []
        yield from weighed
        for column in sorted(set(labels) & set(beyond) - {one.column for one in weighed}):
            if beyond[column] >= DETERMINES:
                yield from _by_majority(codes, key, column)


def _chance(codes: np.ndarray) -> float:
    """The probability that two random rows have the same value."""
    counts = np.bincount(codes[codes >= 0])
    return float(np.sum((counts / max(counts.sum(), 1)) ** 2))


def _pairs(key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows with the same key, shuffled since neighbours in a file are alike anyway."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(key >= 0))
    order = shuffled[np.argsort(key[shuffled], kind="stable")]
    places = np.flatnonzero(np.diff(key[order]) == 0)
    places = places[:: len(places) // PAIRS + 1]
    return order[places], order[places + 1]


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    is_same = (first == second)[(first >= 0) & (second >= 0)]
    return float(is_same.mean()) if len(is_same) >= FEWEST_PAIRS else 0.0


def _tally(key: np.ndarray, values: np.ndarray, weights: np.ndarray | float) -> pd.DataFrame:
    """By group: its weightiest value with its weight and rows, the runner-up's weight, all rows."""
    cells = pd.DataFrame({"key": key, "value": values, "weight": weights, "agreeing": 1})
    sums = cells[(key >= 0) & (values >= 0)].groupby(["key", "value"], as_index=False).sum()
    groups = sums.sort_values("weight", ascending=False, kind="stable").groupby("key")
    best = groups.head(1).set_index("key")
    second = groups.head(2).loc[lambda two: two.duplicated("key")].set_index("key")["weight"]
    best = best.assign(second=second, rows=groups["agreeing"].sum())
    return best.reindex(range(key.max() + 1)).fillna(0)


def _dependency(
    column: int, key: int, tally: pd.DataFrame, is_decisive: pd.Series, is_weighed: bool
) -> FunctionalDependency:
    parts = tally["value"].where(is_decisive, -1), tally["agreeing"], tally["rows"]
    expected, agreeing, rows = (part.to_numpy(np.int32) for part in parts)
    return FunctionalDependency(column, key, expected, agreeing, rows, is_weighed)


def _by_majority(codes: list[np.ndarray], key: int, column: int) -> Iterator[FunctionalDependency]:
    """The dependency by majority vote.

    There is none if groups often have a second value of their own, since one more is then no error.
    """
    tally = _tally(codes[key], codes[column], 1.0)
    is_mixed = tally["second"] > np.maximum(RUNNER_UP * tally["agreeing"], 1)
    if tally["rows"][is_mixed].sum() > MOST_MIXED * tally["rows"].sum():
        return
    is_most = tally["agreeing"] > np.maximum(0.7 * tally["rows"], 1)
    yield _dependency(column, key, tally, ~is_mixed & is_most, False)


def _source(
    codes: list[np.ndarray], labels: list[int], key: int, first: np.ndarray, second: np.ndarray
) -> int | None:
    """The column that names the sources: a few names, each of which reports once on many things."""
    for column in labels:
        count = codes[column].max() + 1
        if column == key or not 3 <= count <= min(MOST_SOURCES, len(codes[key]) / FEWEST_PAIRS):
            continue
        if _agreement(codes[column][first], codes[column][second]) < 0.02:
            reports = pd.unique(codes[key].astype(np.int64) * (count + 1) + codes[column])
            if len(reports) >= 0.98 * len(codes[key]):
                return column
    return None


def _by_sources(
    codes: list[np.ndarray], key: int, source: int, columns: list[int]
) -> Iterator[FunctionalDependency]:
    """Truth discovery: sources are weighed by their agreement with the verdicts, in rounds."""
    things, names, count = codes[key], codes[source], codes[source].max() + 1
    claims = {c: np.where(np.minimum(things, names) >= 0, codes[c], -1) for c in columns}
    reports = sum(np.bincount(names[values >= 0], None, count) for values in claims.values())
    reliability = np.full(count, 0.5)
    for _ in range(ROUNDS):
        checkpoint()
        weights = -np.log1p(-reliability)
        tallies = {c: _tally(things, claims[c], weights[names]) for c in columns}
        right = sum(
            np.bincount(names[tallies[c]["value"].to_numpy()[things] == values], None, count)
            for c, values in claims.items()
        )
        earlier, reliability = reliability, np.divide(right + 1, reports + 2)
        if np.allclose(earlier, reliability):
            break
    # Where all are equally often wrong, or all but one, they may be telling of different things.
    others = np.argsort(reliability)[1:]
    right, reports, reliability = (np.take(part, others) for part in (right, reports, reliability))
    mean = np.sum(right) / np.sum(reports)
    if np.sum(reports * (reliability - mean) ** 2) > 3 * len(others) * mean * (1 - mean) > 0:
        for column, tally in tallies.items():
            is_decisive = (tally["weight"] > CLEAR * tally["second"]) & (tally["agreeing"] > 1)
            yield _dependency(column, key, tally, is_decisive, True)
