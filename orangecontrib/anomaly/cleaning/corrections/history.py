"""Undo and redo, which reach only what was done on the table at hand."""

from collections.abc import Sequence

from .decisions import Decision
from .resolution import Resolution


class History:
    def __init__(self) -> None:
        self._before: list[list[Decision]] = []
        self._after: list[list[Decision]] = []

    def record(self, earlier: Sequence[Decision]) -> None:
        self._before.append(list(earlier))
        self._after.clear()

    def can_undo(self, standing: Resolution) -> bool:
        return bool(self._before) or any(effect.is_here for effect in standing.effects)

    @property
    def can_redo(self) -> bool:
        return bool(self._after)

    def undone(self, standing: Resolution) -> list[Decision]:
        """Past this sitting's steps, it takes back the latest saved decision on these rows."""
        self._after.append(list(standing.decisions))
        if self._before:
            return self._before.pop()
        latest = [effect.decision for effect in standing.effects if effect.is_here][-1]
        return [decision for decision in standing.decisions if decision is not latest]

    def redone(self, standing: Resolution) -> list[Decision]:
        self._before.append(list(standing.decisions))
        return self._after.pop()
