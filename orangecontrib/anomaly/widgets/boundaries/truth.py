"""The true classes of the drawn rows, against which every panel is judged alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from Orange.data import Table

from ...columns.roles.labels import KnownAnomaly
from ...estimators.stage import counted
from ...learners.surfaces import Surface


@dataclass(frozen=True)
class TrueClasses:
    """Masks over the drawn rows.

    A row whose class any learner was told counts in no panel, so all are judged on the same rows.
    """

    column: KnownAnomaly
    known: np.ndarray
    answered: np.ndarray
    # Of the rows that count.
    anomaly: np.ndarray
    normal: np.ndarray

    @classmethod
    def of(
        cls, source: Table, column: KnownAnomaly, drawn: np.ndarray, fitted: Sequence[Surface]
    ) -> Self:
        """`source` is the table without the added points, which have no class."""
        anomaly, blank = column.read(source)
        # In a column that marks only the anomalies, a blank means normal.
        normal = ~anomaly if (anomaly | blank).all() else ~anomaly & ~blank
        known = np.any([surface.known for surface in fitted], axis=0)
        answered = np.any([surface.answered for surface in fitted], axis=0) & ~known
        masks = (np.isin(drawn, np.flatnonzero(m)) & ~known & ~answered for m in (anomaly, normal))
        return cls(column, known, answered, *masks)

    def counts(self, flagged: np.ndarray) -> tuple[int, int, int]:
        """The anomalies found, those missed, and the false alarms."""
        found = int((self.anomaly & flagged).sum())
        return found, int(self.anomaly.sum()) - found, int((self.normal & flagged).sum())

    def f1(self, flagged: np.ndarray) -> float:
        found, missed, false_alarms = self.counts(flagged)
        return 2 * found / max(2 * found + missed + false_alarms, 1)

    def title(self, flagged: np.ndarray) -> str:
        if not self.anomaly.any():
            return "No true anomaly to find"
        return f"True F1 {self.f1(flagged):.2f}"

    def story(self, flagged: np.ndarray) -> str:
        found, missed, false_alarms = self.counts(flagged)
        return f"found {found:,}, missed {missed:,}, {counted(false_alarms, 'false alarm')}."

    def scope(self) -> str:
        """Says which rows count."""
        rows = counted(int((self.anomaly | self.normal).sum()), "row")
        text = f"A true anomaly is a row whose {self.column}. Every panel is judged on {rows}"
        left_out = [
            counted(int(mask.sum()), noun)
            for mask, noun in (
                (self.known, "known-normal row"),
                (self.answered, "answered row"),
            )
            if mask.any()
        ]
        return f"{text}, without the {' and the '.join(left_out)}." if left_out else f"{text}."
