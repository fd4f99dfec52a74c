"""What the decisions come to in one table: which cells they settle, and which they cannot."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...answers.finder import NOWHERE
from ...estimators.progress import checkpoint
from .addresses import FEW_ROWS, CellFinder
from .decisions import Decision
from .effects import Effect, effect_of
from .suggestions import Group, Suggestions


@dataclass(frozen=True)
class Resolution:
    """All decisions applied to one table: the cells that they settle, and those still open."""

    suggestions: Suggestions
    decisions: Sequence[Decision]
    effects: list[Effect]
    # By column, and indexed by row: the place of its `decision`, the `new` value, and `by_rule`.
    settled: dict[str, pd.DataFrame]

    @property
    def made_here(self) -> list[Decision]:
        """The decisions that were made on this table, as far as their rows tell."""
        return [effect.decision for effect in self.effects if effect.is_here]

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
        """The group's open cells. With none left, deciding on the group revises them all."""
        is_open = ~self._are_settled(group.rows, group.column)
        if not is_open.any():
            return group
        return replace(group, rows=group.rows[is_open], suggested=group.suggested[is_open])

    def actions(self, group: Group) -> set[str]:
        """The actions that have been taken on the group's cells."""
        if group.column not in self.settled:
            return set()
        places = self.settled[group.column]["decision"].reindex(group.rows).dropna().unique()
        return {self.decisions[int(place)]["action"] for place in places}

    def first_difference(self, other: "Resolution") -> tuple[int, str] | None:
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


class DecisionResolver:
    """Works out each decision's effect on a table's suggestions, once."""

    def __init__(self, finder: CellFinder, suggestions: Suggestions) -> None:
        self.finder, self.suggestions = finder, suggestions
        # By the id of a decision, which its effect keeps alive.
        self._effects: dict[int, Effect] = {}

    def prepare(self, salt: str) -> None:
        """Computes keys beforehand, so that accepting a large group is quick the first time too."""
        offered = (group for group in self.suggestions.groups if group.has_suggestions)
        large = [group.column for group in offered if len(group.rows) > FEW_ROWS]
        for finder in (self.finder, *(other for _, other in self.finder.readings)):
            finder.prepare(salt, large)

    def resolve(self, decisions: Sequence[Decision]) -> Resolution:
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
        return Resolution(self.suggestions, decisions, effects, settled)

    def _effect(self, decision: Decision) -> Effect:
        checkpoint()
        return effect_of(decision, self.finder, self.suggestions)
