"""Changes that the analyst makes by hand: replacing values, reformatting, and reversing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.reasons import Basis, Reason
from .addresses import CellFinder
from .decisions import EDIT, KEEP, REVERSE, Decision, decide, for_group
from .formats import formats_of
from .resolution import Resolution
from .suggestions import WRITTEN, Group
from .values import Value, as_text, fitted_to, values_at

# What these expect is what other rows with the same key have.
BY_KEY = Basis.KEY_MAJORITY, Basis.SOURCES


@dataclass(frozen=True)
class Step:
    """What is to be decided on some cells. An edit with no `typed` value takes the group's own."""

    cells: Group
    action: str
    typed: Value | None = None
    # None for cells of which no rule can be made.
    is_rule: bool | None = None

    def decision(self, finder: CellFinder, salt: str) -> Decision:
        decision = decide(finder, self.cells, self.action, salt, self.typed)
        return decision if self.is_rule is None else for_group(decision, self.cells, self.is_rule)


def current_values(resolution: Resolution, column: str) -> np.ndarray:
    """The column as the decisions so far leave it."""
    values = values_at(resolution.suggestions.table, column, slice(None))
    if column in resolution.settled:
        news = resolution.settled[column]["new"].dropna()
        values[news.index] = news.to_numpy()
    return values


def value_counts(resolution: Resolution, column: str) -> tuple[np.ndarray, np.ndarray]:
    """The column's current values and the number of cells with each, the commonest first."""
    places, values = pd.factorize(current_values(resolution, column))
    counts = np.bincount(places)
    order = np.argsort(-counts, kind="stable")
    return values[order], counts[order]


def replacement(
    resolution: Resolution,
    column: str,
    olds: list[Value],
    new: Value,
    is_rule: bool,
    action: str = EDIT,
) -> list[Step]:
    """Gives `new` to every cell that now has one of `olds`.

    A cell that got its value from a decision is no part of the rule, which would otherwise replace
    that cell's first value everywhere.
    """
    now = current_values(resolution, column)
    chosen = pd.Series(now).isin([old for old in olds if old != new]).to_numpy()
    is_as_read = now == values_at(resolution.suggestions.table, column, slice(None))
    parts = (chosen & ~is_as_read, None), (chosen & is_as_read, is_rule)
    return [Step(_cells(column, rows), action, new, rule) for rows, rule in parts if rows.any()]


def reformatted(resolution: Resolution, column: str, old: Value, new: Value) -> Group | None:
    """The cells of `old`'s form, each rewritten as `old` is to `new`; None if that is no format.

    The cells of other values that the analyst has decided on stay out of it.
    """
    if not (isinstance(old, str) and isinstance(new, str)) or old == new:
        return None
    if not (formats := formats_of([(old, new)])):
        return None
    olds = pd.Series(values_at(resolution.suggestions.table, column, slice(None)))
    news = olds.map(formats[0].rewrite(olds.unique()) | {old: new}).dropna()
    if column in resolution.settled:
        is_decided = news.index.isin(resolution.settled[column].index)
        news = news[~is_decided | (olds[news.index] == old).to_numpy()]
    if news.empty:
        return None
    return Group(column, "", news.index.to_numpy(), news.to_numpy(object), is_written=True)


def expected_value(resolution: Resolution, row: int, column: str) -> Value | None:
    """A cell's correction or, if it is only marked, what was expected."""
    suggestions = resolution.suggestions
    if (reason := suggestions.reason(row, column)) is None:
        return None
    if (one := suggestions.single(row, column)).has_suggestions:
        return one.suggested[0]
    variable, expected = suggestions.table.domain[column], reason.expected
    if isinstance(expected, float):
        read_as = reason.variable or variable
        # An estimate's further digits mean nothing.
        is_estimate = reason.range and not read_as.is_time
        expected = float(f"{expected:.6g}") if is_estimate else expected
        expected = expected if variable.is_continuous else as_text(read_as, expected)
    return None if expected is None else fitted_to(variable, expected)


def can_reverse(resolution: Resolution, row: int, column: str) -> bool:
    """Only what other cells have can be the wrong one instead: not a blank, and not an estimate."""
    reason = resolution.suggestions.reason(row, column)
    if reason is None or expected_value(resolution, row, column) in (None, ""):
        return False
    if reason.basis is Basis.FORMAT:
        # The A of house 12A is no format that the other houses could take.
        return resolution.suggestions.single(row, column).has_suggestions
    return reason.basis in WRITTEN or _key_column(resolution, reason) is not None


def reversal(resolution: Resolution, row: int, column: str, is_rule: bool) -> list[Step]:
    """Keeps the odd cell and its like, and makes the cells that it was compared with agree."""
    table, reason = resolution.suggestions.table, resolution.suggestions.reason(row, column)
    new, olds = expected_value(resolution, row, column), values_at(table, column, slice(None))
    assert reason is not None and new is not None
    own, is_like = olds[row], olds == olds[row]
    if key := _key_column(resolution, reason):
        keys = values_at(table, key, slice(None))
        is_peer = keys == keys[row]
        others = is_peer & ~is_like & (current_values(resolution, column) == new)
        steps = [Step(_cells(column, others), REVERSE, own)] if others.any() else []
        return [*steps, Step(_cells(column, is_like & is_peer), KEEP)]
    if reason.basis is Basis.FORMAT and (cells := reformatted(resolution, column, new, own)):
        steps = [Step(cells, REVERSE, None, is_rule)]
        is_like = pd.Series(olds).isin(_of_its_form(olds, str(own), str(new))).to_numpy()
    else:
        steps = replacement(resolution, column, [new], own, is_rule, REVERSE)
    return [*steps, Step(_cells(column, is_like), KEEP, None, is_rule)]


def _of_its_form(texts: np.ndarray, old: str, new: str) -> list[str]:
    return [old, *(text for one in formats_of([(old, new)]) for text in one.rewrite(set(texts)))]


def _key_column(resolution: Resolution, reason: Reason) -> str | None:
    name = reason.peers.column if reason.peers and reason.basis in BY_KEY else None
    return name if name and name in resolution.suggestions.table.domain else None


def _cells(column: str, marked: np.ndarray) -> Group:
    rows = np.flatnonzero(marked)
    return Group(column, "", rows, np.full(len(rows), None, object), is_written=True)
