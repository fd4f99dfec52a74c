"""Undo and redo for a stored list, such as the analyst's answers or decisions."""

from collections.abc import Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item")
# How many items at the start of the list stay, and the items that then follow them.
Step = tuple[int, list[Item]]


class UndoStack(Generic[Item]):
    """The changes of a list that is replaced at each step. Items are compared by identity.

    A step holds only the end of the list that differs, so appending costs no copy of the list.
    """

    def __init__(self) -> None:
        self._undo: list[Step[Item]] = []
        self._redo: list[Step[Item]] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def record(self, before: list[Item], after: list[Item]) -> None:
        self._undo.append(_step(after, before))
        self._redo.clear()

    def undo(self, items: list[Item], latest: Iterable[Item]) -> list[Item]:
        """The list before its last step.

        A saved workflow brings items but no steps. With no step left, the `latest` are removed.
        """
        if self._undo:
            kept, ending = self._undo.pop()
            before = items[:kept] + ending
        else:
            removed = set(map(id, latest))
            before = [item for item in items if id(item) not in removed]
        self._redo.append(_step(before, items))
        return before

    def redo(self, items: list[Item]) -> list[Item]:
        kept, ending = self._redo.pop()
        after = items[:kept] + ending
        self._undo.append(_step(after, items))
        return after


def _step(start: list[Item], goal: list[Item]) -> Step[Item]:
    shorter = min(len(start), len(goal))
    kept = next((at for at in range(shorter) if start[at] is not goal[at]), shorter)
    return kept, goal[kept:]
