"""What a log's result leaves out, as data, and the one place that puts it in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..columns.formatting.wording import quoted
from .wording import short_list

MOST_NAMED = 6
# A machine and one of its columns. The machine is "" if there is but one, the column "" for all.
Sensor = tuple[str, str]


@dataclass(frozen=True)
class LogOmissions:
    """The rows, columns, sensors and cells of a log that were not checked."""

    # Rows without a readable time, and rows that came without a score.
    untimed: int = 0
    unscored: int = 0
    # The columns that are neither the time, the machines nor readings.
    columns: tuple[str, ...] = ()
    # The sensors with no reading at all, with too few to learn from, and that start late.
    silent: tuple[Sensor, ...] = ()
    unlearnt: tuple[Sensor, ...] = ()
    late: tuple[Sensor, ...] = ()
    # By column, the number of cells that hold something other than a number, or nothing.
    unreadable: Mapping[str, int] = field(default_factory=dict)
    blank: Mapping[str, int] = field(default_factory=dict)

    @property
    def is_alarming(self) -> bool:
        """Whether it deserves a warning. Blanks and unused columns do not: most logs have some."""
        return bool(self.untimed or self.silent or self.unlearnt or self.unreadable)

    def text(self, most: int = MOST_NAMED) -> str:
        """Empty if all was checked. Each list is cut short after `most` names."""
        parts = {
            "rows without a readable time": f"{self.untimed:,}" * bool(self.untimed),
            "rows without a score": f"{self.unscored:,}" * bool(self.unscored),
            "no readings at all": short_list(map(_sensor, self.silent), most),
            "too few readings to learn from": short_list(map(_sensor, self.unlearnt), most),
            "the time before the first reading": short_list(map(_sensor, self.late), most),
            "cells that are not numbers": _counted(self.unreadable, most),
            "blank cells": _counted(self.blank, most),
            "columns that are not judged": quoted(self.columns, most),
        }
        listed = "; ".join(f"{what} ({which})" for what, which in parts.items() if which)
        return listed and f"Not checked: {listed}."

    def in_full(self) -> str:
        lists = self.columns, self.silent, self.unlearnt, self.late, self.unreadable, self.blank
        return self.text(max(map(len, lists)))


def _sensor(sensor: Sensor) -> str:
    return " of ".join(f"'{name}'" for name in reversed(sensor) if name) or "the whole log"


def _counted(counts: Mapping[str, int], most: int) -> str:
    ranked = sorted(counts, key=lambda name: -counts[name])
    return short_list((f"{counts[name]:,} in '{name}'" for name in ranked), most)
