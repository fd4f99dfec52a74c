"""The labels that self-learning has given so far."""

from typing import NamedTuple

import numpy as np

KNOWN = -1
OPEN = np.iinfo(np.int32).max


class Snapshot(NamedTuple):
    """Masks over the rows at one moment. Known-normal rows count as labelled."""

    labelled: np.ndarray
    anomaly: np.ndarray
    answered: np.ndarray

    def with_rows(self, rows: np.ndarray, part: "Snapshot") -> "Snapshot":
        masks = np.array(self)
        masks[:, rows] = part
        return Snapshot(*masks)


class Labelling:
    """For each row: whether it is taken as an anomaly, at which step, and whether by an answer."""

    def __init__(self, known: np.ndarray) -> None:
        self.at = np.where(known, KNOWN, OPEN)
        self.anomaly = np.zeros(len(known), bool)
        self.answered = np.zeros(len(known), bool)
        # Anomalies that were reported without being asked about. They say nothing of the share.
        self.reported = np.zeros(len(known), bool)
        # Labels that answers turned into "anomaly", less those that they turned into "normal".
        self.gained = 0

    def snapshot(self) -> Snapshot:
        return Snapshot(~self.open, self.anomaly.copy(), self.answered.copy())

    @property
    def open(self) -> np.ndarray:
        return self.at == OPEN

    def take(self, rows: np.ndarray, anomaly: np.ndarray | bool, step: int) -> None:
        self.at[rows] = step
        self.anomaly[rows] = anomaly

    def reopen(self, rows: np.ndarray) -> None:
        self.take(rows, False, OPEN)

    def answer(self, rows: np.ndarray, anomaly: np.ndarray, step: int) -> None:
        """An answer that confirms a label leaves the row at its step."""
        news = self.open[rows] | (self.anomaly[rows] != anomaly)
        labelled = ~self.open[rows]
        self.gained += int(anomaly[labelled].sum() - self.anomaly[rows[labelled]].sum())
        self.take(rows[news], anomaly[news], step)
        self.answered[rows] = True

    def take_ends(self, ranking: np.ndarray, anomalies: float, normals: float, step: int) -> None:
        """Label open rows from both ends of the ranking until the totals reach these counts."""
        rows = np.flatnonzero(self.open)
        rows = rows[np.argsort(-ranking[rows], kind="stable")]
        top = rows[: max(0, round(anomalies) - self.anomaly.sum())]
        if len(top) < len(rows):
            # Rows that tie with one left out are no more anomalous than it is.
            top = top[ranking[top] > ranking[rows[len(top)]]]
        self.take(top, True, step)
        taken = np.count_nonzero((self.at != KNOWN) & ~self.open & ~self.anomaly)
        self.take(rows[len(top) :][::-1][: max(0, round(normals) - taken)], False, step)
