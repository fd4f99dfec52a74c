"""Columns that say whether a row was checked, rather than what it is like."""

from dataclasses import replace

import numpy as np
import pandas as pd
from Orange.data import Table, Variable
from scipy.stats import binom

from ...estimators.progress import checkpoint
from ..lookup import find
from ..parsing.texts import as_labels
from .choice import OVERRIDDEN, ColumnUse, is_wide_sparse
from .labels import RevealedShare, Source, known_rows

LEAKS = "set only for checked rows, so it gives the labels away"
# Normal rows among the unlabeled are like the known ones. A state that at least this share of the
# known rows have would leave at most so many of the unlabeled normal, and that is not believable.
COMMON, FEWEST_NORMAL = 0.3, 0.2
# Of seeing so few by chance, were half of the unlabeled rows normal.
CHANCE = 1e-3


def without_leaks(table: Table, uses: list[ColumnUse], source: Source) -> list[ColumnUse]:
    """Leave out the columns that give the labels away, unless the user chose them or all do."""
    # Labels that are revealed at random leave no trace in any column.
    if is_wide_sparse(table) or isinstance(source, RevealedShare):
        return uses
    known, outside = known_rows(source, table)
    leaking = {
        use.name
        for use in uses
        if use.used and use.why != OVERRIDDEN
        if _leaks(*_states(table, table.domain[use.name], known, outside))
    }
    if len(leaking) == sum(use.used for use in uses):
        return uses
    return [
        replace(u, used=False, why=LEAKS, guessed=True) if u.name in leaking else u for u in uses
    ]


def _states(
    table: Table, variable: Variable, known: np.ndarray, outside: Table | None
) -> tuple[np.ndarray, np.ndarray]:
    """Codes of the known and of the unlabeled rows' values. A blank is a state too."""
    checkpoint()
    columns = [(variable, table.get_column(variable))]
    if outside is not None and (other := find(outside.domain, variable.name)) is not None:
        columns.append((other, outside.get_column(other)))
    if all(var.is_continuous for var, _ in columns):
        cells = [values.astype(float) for _, values in columns]
    else:
        cells = [np.asarray(as_labels(*column), object) for column in columns]
    codes = pd.factorize(np.concatenate(cells))[0] + 1
    inside = codes[: len(table)]
    return np.r_[inside[known], codes[len(table) :]], inside[~known]


def _leaks(known: np.ndarray, unlabeled: np.ndarray) -> bool:
    """Whether far too few unlabeled rows are in the state that marks the known ones.

    That is the known rows' commonest state, or any state but the unlabeled rows' commonest.
    """
    if not (len(known) and len(unlabeled)):
        return False
    checked, unchecked = (np.bincount(codes).argmax() for codes in (known, unlabeled))
    for among_known, among_others in (
        (known == checked, unlabeled == checked),
        (known != unchecked, unlabeled != unchecked),
    ):
        share, count, rows = among_known.mean(), among_others.sum(), len(unlabeled)
        if share >= COMMON and count <= FEWEST_NORMAL * share * rows:
            # The known rows' share is itself a draw.
            least = binom.ppf(0.05, len(known), share) / len(known)
            if binom.cdf(count, rows, least / 2) < CHANCE:
                return True
    return False
