"""Judging flags against the truth."""

import numpy as np
from Orange.data import Table

from ..columns.roles.labels import KnownAnomaly


class Truth:
    """The sorted scores of true anomalies and normal rows: quick enough to follow a drag."""

    def __init__(self, table: Table, column: KnownAnomaly, scores: np.ndarray) -> None:
        anomaly, blank = column.read(table)
        # In a column that marks only the anomalies, a blank means normal.
        normal = ~anomaly if (anomaly | blank).all() else ~anomaly & ~blank
        scores = np.where(np.isnan(scores), -np.inf, scores)
        self.anomalies, self.normals = np.sort(scores[anomaly]), np.sort(scores[normal])

    def precision_recall_f1(self, threshold: float) -> tuple[float, float, float]:
        hits, false_alarms = (
            len(scores) - int(np.searchsorted(scores, threshold, "right"))
            for scores in (self.anomalies, self.normals)
        )
        raised, present = hits + false_alarms, len(self.anomalies)
        return hits / max(raised, 1), hits / max(present, 1), 2 * hits / max(raised + present, 1)
