"""Answers beside the rows of one table: which stand, which conflict, and whose rows are gone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..columns.digests import spelling
from ..estimators.progress import checkpoint
from .finder import Match, RowFinder
from .records import ANOMALY, DECISIVE, Answer, code_of


@dataclass(frozen=True)
class Case:
    """All that was said of one row and its copies. The latest answer stands."""

    rows: np.ndarray
    history: list[Answer]
    # Several different rows fit it, and so it has none.
    is_unclear: bool = False
    # Whether the answer that stands is about a finding, such as a pair of duplicates.
    is_finding: bool = False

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
            # Answers without a date repeat only to change a verdict.
            if later.get("revised", "date" not in later):
                return None
            if code_of(earlier) in DECISIVE and code_of(earlier) != self.code:
                return earlier
        return None


@dataclass(frozen=True)
class Ledger:
    """The answers grouped by the rows of one table that they are about."""

    # In the order in which they were first answered.
    cases: list[Case]
    size: int
    matches: Sequence[Match] = ()

    @classmethod
    def of(cls, finder: RowFinder | None, answers: Sequence[Answer]) -> Self:
        """Matches the answers to the finder's rows. Without a finder, no answer has a row."""
        matches = []
        for answer in answers:
            checkpoint()
            matches.append(finder.match(answer) if finder else Match(answer))
        return cls.grouped(matches, len(finder.table) if finder else 0)

    @classmethod
    def grouped(cls, matches: Sequence[Match], size: int) -> Self:
        cases: dict[Any, Case] = {}
        for match in matches:
            answer, rows = match.answer, match.rows
            key = int(rows[0]) if len(rows) else _row_key(answer)
            # Dismissing a kind overrules nothing that was said of one of its rows.
            if not ("kind" in answer and key in cases):
                case = cases.get(key, Case(rows, [], match.is_unclear))
                history = [*case.history, answer]
                cases[key] = replace(case, history=history, is_finding=match.is_finding)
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
        """The codes that teach a model: the decisive ones, but not those of the rows of findings.

        That a payment is no duplicate says nothing about what is unusual.
        """
        codes = np.full(self.size, np.nan)
        for case in self._teaching:
            codes[case.rows] = case.code
        return codes

    @property
    def absent(self) -> list[Answer]:
        """The answers that teach, about rows that the table does not have."""
        return [case.answer for case in self._teaching if not len(case.rows)]

    @property
    def _teaching(self) -> list[Case]:
        return [case for case in self.cases if case.code in DECISIVE and not case.is_finding]

    def tied_to(self, ids: np.ndarray) -> list[Answer]:
        """The answers with their rows' ids, by which a learner finds them in any fold."""
        return [match.answer | {"ids": ids[match.rows].tolist()} for match in self.matches]

    @property
    def conflicts(self) -> list[Case]:
        return [case for case in self.cases if case.opposed]

    @property
    def found(self) -> np.ndarray:
        """For each row of this table that was judged by itself: whether it was an anomaly."""
        judged = (
            c
            for c in self.cases
            if len(c.rows) and c.code in DECISIVE and not c.answer.keys() & {"kind", "follows"}
        )
        return np.array([case.code == ANOMALY for case in judged], bool)


def _row_key(answer: Answer) -> frozenset[tuple[str, str]]:
    """Identifies an answer's row without a table, before and after a trip through a file."""
    times = answer.get("times", ())
    values = {name: spelling(value, name in times) for name, value in answer["values"].items()}
    return frozenset((values | answer["digests"]).items())
