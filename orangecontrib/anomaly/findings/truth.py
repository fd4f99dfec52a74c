"""Judging flags against the truth."""

import numpy as np
from Orange.data import Table

from ..answers.records import ANOMALY, NORMAL
from ..columns.formatting.wording import rows_text
from ..columns.roles.labels import KnownAnomaly
from .verdicts import answer_codes

ANSWERS_COUNT = "These figures count any answered rows."


class Truth:
    """The sorted scores of true anomalies and normal rows: quick enough to follow a drag.

    An answered row is flagged as it was answered, so it is kept apart from the others.
    """

    def __init__(self, table: Table, column: KnownAnomaly, scores: np.ndarray) -> None:
        anomaly, blank = column.read(table)
        # In a column that marks only the anomalies, a blank means normal.
        normal = ~anomaly if (anomaly | blank).all() else ~anomaly & ~blank
        scores = np.where(np.isnan(scores), -np.inf, scores)
        answered = np.isin(answer_codes(table), (NORMAL, ANOMALY))
        self.answered = int(np.count_nonzero(answered & (anomaly | normal)))
        self._all = np.sort(scores[anomaly]), np.sort(scores[normal])
        self._unanswered = np.sort(scores[anomaly & ~answered]), np.sort(scores[normal & ~answered])

    def precision_recall_f1(
        self, threshold: float, with_answered: bool = False
    ) -> tuple[float, float, float]:
        anomalies, normals = self._all if with_answered else self._unanswered
        hits, false_alarms = (
            len(scores) - int(np.searchsorted(scores, threshold, "right"))
            for scores in (anomalies, normals)
        )
        raised, present = hits + false_alarms, len(anomalies)
        return hits / max(raised, 1), hits / max(present, 1), 2 * hits / max(raised + present, 1)

    def sentence(self, threshold: float) -> str:
        count = len(self._unanswered[0])
        anomalies = f"{count:,} true {'anomaly' if count == 1 else 'anomalies'}"
        figures = "precision {:.2f}, recall {:.2f}, F1 {:.2f}".format(
            *self.precision_recall_f1(threshold)
        )
        if not self.answered:
            return f"For the {anomalies}: {figures}."
        *_, flattering = self.precision_recall_f1(threshold, with_answered=True)
        rest = (
            f"For the {anomalies} among the unanswered rows: {figures}."
            if count
            else "No true anomaly is left among the unanswered rows."
        )
        return (
            f"{rest} With the {rows_text(self.answered)} whose answer the model was told, "
            f"F1 is {flattering:.2f}."
        )
