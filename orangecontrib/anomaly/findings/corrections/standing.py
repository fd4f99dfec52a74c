"""What the decisions come to in one table: which cells they settle, and which they cannot."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Variable

from ...answers.finder import NOWHERE
from ...estimators.progress import checkpoint
from .addresses import FEW_ROWS, CellFinder
from .decisions import ACCEPT, ANY_CELL, KEEP, Decision, olds_of, picks_of
from .patterns import rewritten
from .suggestions import Group, Suggestions
from .values import as_text, fitted_to, values_at


@dataclass(frozen=True)
class Cells:
    rows: np.ndarray = field(default_factory=lambda: NOWHERE)
    # For each row; None for a cell that is kept.
    news: np.ndarray = field(default_factory=lambda: np.empty(0, object))


@dataclass(frozen=True)
class Effect:
    """One decision in one table."""

    decision: Decision
    # None if the table has no such column.
    column: str | None
    own: Cells = field(default_factory=Cells)
    ruled: Cells = field(default_factory=Cells)
    changed: np.ndarray = field(default_factory=lambda: NOWHERE)
    unclear: int = 0

    @property
    def is_here(self) -> bool:
        """Whether it was made on this table, as far as its rows tell."""
        return bool(len(self.own.rows) or len(self.changed))

    @property
    def is_troubled(self) -> bool:
        return self.column is None or bool(len(self.changed) or self.unclear)

    @property
    def absent(self) -> int:
        seen = len(self.own.rows) + len(self.changed) + self.unclear
        return max(self.decision["address"]["size"] - seen, 0)


@dataclass(frozen=True)
class Standing:
    suggestions: Suggestions
    decisions: Sequence[Decision]
    effects: list[Effect]
    # By column, and indexed by row: the place of its `decision`, the `new` value, and `by_rule`.
    settled: dict[str, pd.DataFrame]

    def is_settled(self, row: int, column: str) -> bool:
        return column in self.settled and row in self.settled[column].index

    @cached_property
    def changed(self) -> dict[tuple[int, str], Decision]:
        """The cells that have changed since their decision, unless another has settled them."""
        return {
            (row, effect.column): effect.decision
            for effect in self.effects
            if effect.column is not None
            for row in effect.changed[~self._are_settled(effect.changed, effect.column)].tolist()
        }

    @cached_property
    def open_counts(self) -> np.ndarray:
        """For each group, how many of its cells await a decision."""
        counts = np.zeros(len(self.suggestions.groups), int)
        for column, cells in self.suggestions.cells.items():
            is_open = ~self._are_settled(cells.index.to_numpy(), column)
            counts += np.bincount(cells["group"].to_numpy()[is_open], minlength=len(counts))
        return counts

    def open_rows(self, column: str) -> np.ndarray:
        cells = self.suggestions.cells.get(column)
        rows = NOWHERE if cells is None else cells.index.to_numpy()
        return rows[~self._are_settled(rows, column)]

    def to_decide(self, group: Group) -> Group:
        """Its open cells. With none left, deciding on the group revises them all."""
        is_open = ~self._are_settled(group.rows, group.column)
        if not is_open.any():
            return group
        return replace(group, rows=group.rows[is_open], suggested=group.suggested[is_open])

    def actions(self, group: Group) -> set[str]:
        """What has been done with its cells."""
        if group.column not in self.settled:
            return set()
        places = self.settled[group.column]["decision"].reindex(group.rows).dropna().unique()
        return {self.decisions[int(place)]["action"] for place in places}

    def first_difference(self, other: "Standing") -> tuple[int, str] | None:
        """A cell of a decision that only one of the two has."""
        shared = set(map(id, self.decisions)) & set(map(id, other.decisions))
        for effect in (*self.effects, *other.effects):
            if id(effect.decision) not in shared and effect.column and len(effect.own.rows):
                return int(effect.own.rows[0]), effect.column
        return None

    def _are_settled(self, rows: np.ndarray, column: str) -> np.ndarray:
        if column not in self.settled:
            return np.zeros(len(rows), bool)
        return self.settled[column].index.get_indexer(rows) >= 0


class Settler:
    """Works out each decision's effect on a table's suggestions, once."""

    def __init__(self, finder: CellFinder, suggestions: Suggestions) -> None:
        self.finder, self.suggestions = finder, suggestions
        # By the id of a decision, which its effect keeps alive.
        self._effects: dict[int, Effect] = {}

    def prepare(self, salt: str) -> None:
        """So that the first decision on a large group is as quick as the others."""
        large = [group.column for group in self.suggestions.groups if len(group.rows) > FEW_ROWS]
        self.finder.prepare(salt, large)

    def standing(self, decisions: Sequence[Decision]) -> Standing:
        """The later decision wins, and any decision on a cell wins over a rule."""
        effects = [self._effects.get(id(one)) or self._effect(one) for one in decisions]
        self._effects = {id(effect.decision): effect for effect in effects}
        parts = defaultdict(list)
        for by_rule in (True, False):
            for place, effect in enumerate(effects):
                cells = effect.ruled if by_rule else effect.own
                if size := len(cells.rows):
                    parts[str(effect.column)].append(
                        (cells.rows, cells.news, np.full(size, place), np.full(size, by_rule))
                    )
        settled = {}
        for column, pieces in parts.items():
            rows, news, places, ruled = map(np.concatenate, zip(*pieces, strict=True))
            frame = pd.DataFrame({"decision": places, "by_rule": ruled}, rows)
            frame["new"] = pd.Series(news, rows, object)
            settled[column] = frame[~frame.index.duplicated(keep="last")]
        return Standing(self.suggestions, decisions, effects, settled)

    def _effect(self, decision: Decision) -> Effect:
        checkpoint()
        picks, olds = picks_of(decision), olds_of(decision)
        found = self.finder.find(
            decision["address"], decision["column"], olds[picks], decision["salt"]
        )
        if found.column is None:
            return Effect(decision, None)
        variable = self.finder.table.domain[found.column]
        # Rows that only a dropped column told apart may have been given different values.
        alike = np.arange(len(picks)) if found.alike is None else found.alike
        is_split = np.isin(alike, alike[picks != picks[np.unique(alike, True)[1]][alike]])
        clear = ~is_split[found.places]
        rows = found.rows[clear]
        own = self._cells(decision, variable, rows, picks[found.places[clear]])
        changed = np.union1d(found.changed, np.setdiff1d(rows, own.rows, assume_unique=True))
        ruled = self._ruled(decision, variable) if decision.get("is_rule") else Cells()
        unclear = found.unclear + int((~clear).sum())
        return Effect(decision, found.column, own, ruled, changed, unclear)

    def _cells(
        self, decision: Decision, variable: Variable, rows: np.ndarray, picks: np.ndarray
    ) -> Cells:
        """Without those whose new value the column can no longer hold."""
        if decision["action"] == KEEP:
            return Cells(rows, np.full(len(rows), None, object))
        if "pattern" in decision:
            news = self._rewritten(decision, variable, rows)
        else:
            news = np.array([fitted_to(variable, new) for new in decision["news"]], object)[picks]
        return Cells(rows[pd.notna(news)], news[pd.notna(news)])

    def _rewritten(self, decision: Decision, variable: Variable, rows: np.ndarray) -> np.ndarray:
        def corrected(old: Any) -> Any:
            text = rewritten(decision["pattern"], as_text(variable, old))
            return None if text is None else fitted_to(variable, text)

        return each_distinct(corrected, values_at(self.finder.table, variable.name, rows))

    def _ruled(self, decision: Decision, variable: Variable) -> Cells:
        odd = self.suggestions.cells.get(variable.name)
        if decision["reach"] == ANY_CELL:
            rows = np.arange(len(self.finder.table))
        elif odd is not None:
            rows = odd.index.to_numpy()
        else:
            return Cells()
        if "pattern" in decision:
            news = self._rewritten(decision, variable, rows)
            fits = pd.notna(news)
            is_kept = decision["action"] == KEEP
            cells = Cells(rows[fits], np.full(fits.sum(), None) if is_kept else news[fits])
        else:
            now = self.finder.prints(decision["salt"]).column(variable, exact=True)[rows]
            changes = pd.DataFrame({"old": olds_of(decision)}).reset_index()
            if decision["reach"] == ANY_CELL:
                changes = changes.drop_duplicates("old", keep=False)
            pairs = pd.DataFrame({"old": now, "row": rows}).merge(changes, on="old")
            rows, picks = pairs["row"].to_numpy(), pairs["index"].to_numpy()
            cells = self._cells(decision, variable, rows, picks)
        if odd is None or decision["reach"] == ANY_CELL or decision["action"] != ACCEPT:
            return cells
        agrees = odd["suggested"].loc[cells.rows].to_numpy() == cells.news
        return Cells(cells.rows[agrees], cells.news[agrees])


def each_distinct(function: Callable[[Any], Any], values: np.ndarray) -> np.ndarray:
    places, distinct = pd.factorize(values)
    return np.array([function(value) for value in distinct], object)[places]
