"""The labels that self-learning has given so far."""

from dataclasses import dataclass

import numpy as np

KNOWN = -1
OPEN = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Step:
    """One step of self-learning; step 0 is the seeding."""

    anomalies_added: int
    normals_added: int
    questions: int
    error: float  # of this step's classifier on the answers; nan without any
    weight: float  # of this step's classifier in the model


class Labelling:
    """For each row: whether it is taken as an anomaly, at which step, and whether by an answer."""

    def __init__(self, known: np.ndarray) -> None:
        self.at = np.where(known, KNOWN, OPEN)
        self.anomaly = np.zeros(len(known), bool)
        self.answered = np.zeros(len(known), bool)
        # Anomalies that were reported without being asked about. They say nothing of the share.
        self.reported = np.zeros(len(known), bool)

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
