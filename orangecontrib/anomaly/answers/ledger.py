"""Answers beside the rows of one table: which stand, which conflict, and whose rows are gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..columns.reading import canonical
from ..estimators.progress import checkpoint
from .finder import RowFinder
from .records import ANOMALY, SKIP, Answer, code_of


@dataclass(frozen=True)
class Case:
    """All that was said of one row and its copies. The latest answer stands."""

    rows: np.ndarray
    history: list[Answer]

    @property
    def answer(self) -> Answer:
        return self.history[-1]

    @property
    def code(self) -> int:
        return code_of(self.answer)

    @property
    def opposed(self) -> Answer | None:
        """An earlier answer that says otherwise, unless the analyst has settled it since."""
        for earlier, later in zip(self.history[-2::-1], self.history[::-1], strict=False):
            # Answers of the first format have no date, and repeat only to change a verdict.
            if later.get("revised", "date" not in later):
                return None
            if code_of(earlier) not in (SKIP, self.code):
                return earlier
        return None


@dataclass(frozen=True)
class Ledger:
    # In the order in which they were first answered.
    cases: list[Case]
    size: int
    # Each answer with its rows.
    matches: Sequence[tuple[Answer, np.ndarray]] = ()

    @classmethod
    def of(cls, finder: RowFinder | None, answers: Sequence[Answer]) -> Self:
        """Without a table, every row is gone."""
        found = []
        for answer in answers:
            checkpoint()
            found.append((answer, finder.rows(answer["row"]) if finder else np.empty(0, int)))
        return cls.grouped(found, len(finder.table) if finder else 0)

    @classmethod
    def grouped(cls, matches: Sequence[tuple[Answer, np.ndarray]], size: int) -> Self:
        cases: dict[Any, Case] = {}
        for answer, rows in matches:
            key = int(rows[0]) if len(rows) else _as_saved(answer["row"])
            # Dismissing a kind overrules nothing that was said of one of its rows.
            if not ("kind" in answer and key in cases):
                cases.setdefault(key, Case(rows, [])).history.append(answer)
        return cls(list(cases.values()), size, matches)

    @property
    def codes(self) -> np.ndarray:
        """Each row's answer; unknown without one."""
        codes = np.full(self.size, np.nan)
        for case in self.cases:
            codes[case.rows] = case.code
        return codes

    @property
    def verdicts(self) -> np.ndarray:
        """The same, without the skipped rows."""
        codes = self.codes
        return np.where(codes == SKIP, np.nan, codes)

    @property
    def absent(self) -> list[Answer]:
        """The verdicts on rows that the table does not have."""
        return [case.answer for case in self.cases if case.code != SKIP and not len(case.rows)]

    @property
    def conflicts(self) -> list[Case]:
        return [case for case in self.cases if case.opposed]

    @property
    def found(self) -> np.ndarray:
        """For each row of this table that was judged by itself: whether it was an anomaly."""
        own = (c for c in self.cases if len(c.rows) and c.code != SKIP and "kind" not in c.answer)
        return np.array([case.code == ANOMALY for case in own], bool)


def _as_saved(values: dict[str, Any]) -> frozenset[tuple[str, str]]:
    """The same before and after a trip through a file."""
    return frozenset(
        (name, f"{value:.6g}" if isinstance(value, float) else canonical(value))
        for name, value in values.items()
    )
