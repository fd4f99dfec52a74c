"""Kinds that are set aside, and the rows that come back because they go beyond what was seen."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..estimators.threshold import TOP, Cut
from .aside_limits import AsideLimits, heights_of
from .kind_names import ByKind, is_name_of
from .kinds import Kind
from .money import MoneyFilter
from .quantities import Quantity
from .ranking import Ranking
from .regrouped import regrouped_lines

# Rows that come back form a kind. This leads its name, where a narrow list does not cut it off.
CAME_BACK = "Came back: "


@dataclass(frozen=True)
class SetAside:
    """The kinds of a ranking that the user has set aside, each within its limits."""

    ranking: Ranking
    quantities: Mapping[str, Quantity]
    # By the kind's stored name. After `changed_to`, its own name finds it too.
    limits: Mapping[str, AsideLimits]
    # The rows that it takes out belong to no kind.
    money_filter: MoneyFilter = field(default_factory=MoneyFilter)

    @cached_property
    def heights(self) -> np.ndarray:
        return heights_of(self.ranking.scores)

    def changed_to(self, names: Collection[str], kinds: list[Kind]) -> "SetAside":
        """With just these kinds set aside. A new one takes its limits from its rows in `kinds`."""
        key_of = ByKind(self.limits).key_of
        keys = set(map(key_of, names))
        limits = {key: self.limits[key] for key in self.limits if key in keys}
        for key in sorted(keys - limits.keys()):
            kind = next((k for k in kinds if is_name_of(key, k.name)), Kind(key, np.empty(0, int)))
            new = replace(AsideLimits.of(kind.rows, self.heights, self.quantities), is_assumed=True)
            # Setting aside the rows that came back widens the limits of the kind that they left.
            original = key_of(kind.came_back_from or key)
            limits[original] = new.including(limits[original]) if original in limits else new
        return replace(self, limits=ByKind(limits))

    def regrouped_lines(self, kinds: list[Kind]) -> list[str]:
        """Warns of listed rows that an old workflow, which kept no limits, may have set aside."""
        assumed = [key for key, own in self.limits.items() if own.is_assumed]
        if not assumed:
            return []
        key_of = ByKind(self.limits).key_of
        keys = [key_of(kind.came_back_from or kind.name) for kind in kinds]
        listed = [kind for kind, key in zip(kinds, keys, strict=True) if key not in self.limits]
        absent = [key for key in assumed if self.limits[key].height is None and key not in keys]
        return regrouped_lines(assumed, absent, listed, self.ranking.reasons)

    def kinds(self, threshold: float) -> list[Kind]:
        """The flagged rows' kinds. One that is set aside keeps only the rows within limits."""
        return self._regrouped(self._named(threshold), threshold)

    def top(self, count: int) -> tuple[float, list[Kind]]:
        """The threshold that leaves `count` rows besides those set aside, and its kinds."""
        ranking = self.ranking
        covered: dict[int, Kind] = {}
        explored = self.money_filter.top(ranking, count)
        while True:
            named = self._named(explored)
            # More rows may be grouped in other ways, which must not undo what is set aside.
            covered = {r: kind for r, kind in named.items() if kind.name in self.limits} | covered
            threshold = self.money_filter.top(ranking, count, covered)
            reached = len(ranking.flagged(explored))
            if len(ranking.flagged(threshold)) <= reached:
                return threshold, self._regrouped(named | covered, threshold)
            # Growing steps get past a large kind in few rounds.
            explored = min(threshold, Cut(TOP, reached * 5 // 4).threshold(ranking.known_scores))

    def plain_kinds(self, threshold: float) -> list[Kind]:
        """The kinds as they would be if none were set aside."""
        rows = self.money_filter.passing(self.ranking, self.ranking.listed(threshold))
        return self.ranking.kinds_among(rows)

    def _named(self, threshold: float) -> dict[int, Kind]:
        named: dict[int, Kind] = {}
        for kind in self.plain_kinds(threshold):
            named |= dict.fromkeys(kind.rows.tolist(), kind)
            if kind.name in self.limits:
                within = self.limits[kind.name].covers(kind.rows, self.heights, self.quantities)
                back = replace(kind, name=CAME_BACK + kind.name, came_back_from=kind.name)
                named |= dict.fromkeys(kind.rows[~within].tolist(), back)
        return named

    def _regrouped(self, named: dict[int, Kind], threshold: float) -> list[Kind]:
        groups: dict[str, list[int]] = {}
        for row in self.ranking.listed(threshold).tolist():
            if row in named:
                groups.setdefault(named[row].name, []).append(row)
        return [replace(named[rows[0]], rows=np.array(rows)) for rows in groups.values()]
