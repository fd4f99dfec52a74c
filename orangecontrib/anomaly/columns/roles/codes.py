"""Telling codes, such as vendor numbers, from quantities by what they say of other columns."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import Table, Variable
from scipy.stats import rankdata

from ...estimators.heaps import FEW_STRAYS
from ..parsing.amounts import as_numbers
from .choice import RARITY
from .guesses import is_amount

SAMPLE_ROWS, MOST_COMPARED = 20_000, 30
FEWEST_VALUES, FEWEST_PAIRS = 10, 20
# A similarity is 0 by chance and at most 1. Above this, it is more than chance.
INFORMATIVE = 0.3
# Quantities heap on round figures and on prices such as 499.
ROUND_DIGITS, MOST_ROUND = (0, 5, 9), 0.6
# Nobody counts this far in repeated whole numbers.
LONG = 1e7
MOST_STATES, FAR_SD = 5, 3.0


class Similarity(NamedTuple):
    """How alike two rows are in another column, if they have the same number or the next one."""

    same: float
    neighbouring: float
    is_number: bool


def acts_as_code(table: Table, variable: Variable) -> bool:
    """Whether whole numbers of about one length predict other columns, but not by their order."""
    values = _repeated_whole_numbers(table, variable)
    if values is None or len(distinct := np.unique(values[values == values])) < FEWEST_VALUES:
        return False
    shortest, longest = np.floor(np.log10(np.quantile(distinct, [0.1, 0.9]) + 0.5))
    is_plain = longest - shortest <= 1 and np.isin(distinct % 10, ROUND_DIGITS).mean() < MOST_ROUND
    if not (is_plain or np.median(distinct) > LONG):
        return False
    found = list(_similarities(table, variable, values))
    names_groups = any(
        pair.same > INFORMATIVE and pair.neighbouring < pair.same / 3 for pair in found
    )
    return names_groups and not _is_ordered(found)


def are_states(table: Table, variable: Variable) -> bool:
    """A few values, of which a common one would be an outlier if it were taken for a quantity."""
    values = _sampled_numbers(table, variable)
    values = values[np.isfinite(values)]
    if not 1 < len(pd.unique(values)) <= MOST_STATES:
        return False
    states, counts = np.unique(values, return_counts=True)
    # As a category, a value would lie as far out as it is rare.
    as_category = np.maximum(RARITY * np.log(counts.max() / counts), FAR_SD)
    is_far = np.abs(states - values.mean()) > as_category * values.std()
    # A rarer value may be a mistake, whose size matters.
    return bool((counts[is_far] > max(3, FEW_STRAYS * len(values))).any())


def can_group(table: Table, variable: Variable) -> bool:
    """Whether a column that the user picked to compare within may be taken as categories."""
    values = _repeated_whole_numbers(table, variable)
    return values is not None and not _is_ordered(list(_similarities(table, variable, values)))


def _is_ordered(found: list[Similarity]) -> bool:
    """Whether neighbouring numbers go with similar values of some column, as quantities do.

    Neighbours are few and may be alike by chance, so only columns related to the number count.
    """
    related = (pair for pair in found if pair.is_number and pair.same > INFORMATIVE / 2)
    return any(pair.neighbouring > max(INFORMATIVE, 2 * pair.same / 3) for pair in related)


def _thinned(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // SAMPLE_ROWS + 1]


def _sampled_numbers(table: Table, variable: Variable) -> np.ndarray:
    """Text is read whole, since any of its cells may settle the decimal mark."""
    column = table.get_column(variable)
    if variable.is_continuous:
        return _thinned(column).astype(float)
    return _thinned(as_numbers(variable, column))


def _repeated_whole_numbers(table: Table, variable: Variable) -> np.ndarray | None:
    values = _sampled_numbers(table, variable)
    filled = values[~np.isnan(values)]
    if not len(filled) or not np.isfinite(filled).all() or filled.min() < 0 or (filled % 1).any():
        return None
    return values if 2 * len(pd.unique(filled)) <= len(filled) else None


def _similarities(table: Table, variable: Variable, values: np.ndarray) -> Iterator[Similarity]:
    """Rows are shuffled first, or those of one day would seem alike for being close in the file."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(values)))
    order = shuffled[np.argsort(values[shuffled], kind="stable")]
    is_same = np.diff(values[order]) == 0
    domain = table.domain
    others = (*domain.attributes, *(var for var in domain.metas if var.is_string))
    for other in [var for var in others if var != variable and not var.is_time][:MOST_COMPARED]:
        cells = _thinned(table.get_column(other))[order]
        is_number = other.is_continuous or is_amount(other, cells)
        alike = (
            _rank_similarity(as_numbers(other, cells)) if is_number else _label_similarity(cells)
        )
        same, neighbouring = (alike[pairs & ~np.isnan(alike)] for pairs in (is_same, ~is_same))
        if len(same) >= FEWEST_PAIRS and len(neighbouring):
            yield Similarity(float(same.mean()), float(neighbouring.mean()), is_number)


def _rank_similarity(cells: np.ndarray) -> np.ndarray:
    """The similarity of each row and the next, by their ranks."""
    ranks = rankdata(cells, nan_policy="omit")
    spread = 2 * np.nanvar(ranks) if not np.isnan(ranks).all() else 0
    return 1 - np.diff(ranks) ** 2 / (spread or np.nan)


def _label_similarity(cells: np.ndarray) -> np.ndarray:
    codes = pd.factorize(cells, use_na_sentinel=False)[0]
    chance = float(np.sum((np.bincount(codes) / len(codes)) ** 2))
    return ((np.diff(codes) == 0) - chance) / (1 - chance if chance < 0.9 else np.nan)
