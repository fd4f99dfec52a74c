"""How many of a model's flags are false alarms, and how many anomalies it misses."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

KNOTS = 200
Z_90 = 1.645
# The draws come from a model of the scores that is itself a little off: by this many binomial SD
# of one row, for every row flagged.
MISFIT = 0.3


class Quality(NamedTuple):
    """The estimated false alarms and missed anomalies at one threshold."""

    flagged: int
    false_alarms: float
    # A 90% interval of the false alarms.
    fewest: float
    most: float
    missed: float

    @property
    def precision(self) -> float:
        return 1 - self.false_alarms / self.flagged if self.flagged else np.nan

    @property
    def recall(self) -> float:
        hits = self.flagged - self.false_alarms
        return hits / (hits + self.missed) if hits + self.missed else np.nan


@dataclass(frozen=True)
class QualityCurve:
    """The estimates among the unlabeled training rows, at rising thresholds."""

    thresholds: np.ndarray
    # The share of the normal rows above each: the estimate, and the ends of its interval.
    false_alarm_rates: np.ndarray
    recalls: np.ndarray
    anomaly_share: float

    @classmethod
    def of(cls, scores: np.ndarray, draws: np.ndarray, weights: np.ndarray) -> Self:
        """Each row of `draws` is one plausible truth: True for the rows that are anomalies."""
        order = np.argsort(-scores, kind="stable")
        ranked = scores[order]
        # A knot just below each of the top scores, and ever fewer further down.
        ends = np.unique(np.geomspace(1, len(scores), KNOTS).round().astype(int))
        ends = np.unique(np.searchsorted(-ranked, -ranked[ends - 1], "right"))
        above = np.cumsum(weights[order])[ends - 1]
        starts = np.r_[0, ends[:-1]]
        hits = np.array([np.add.reduceat((d * weights)[order], starts) for d in draws]).cumsum(1)
        false, anomalies = above - hits, hits[:, -1].mean()
        likeliest, ends_of_draws = false.mean(axis=0), np.quantile(false, [0.05, 0.95], axis=0)
        room = np.hypot(
            ends_of_draws - likeliest, MISFIT * np.sqrt((likeliest * (above - likeliest)).clip(0))
        )
        fewest, most = np.clip(likeliest + [[-1], [1]] * room, 0, above)
        levels = np.vstack([likeliest, fewest, most])
        rates = np.pad(levels / max(above[-1] - anomalies, 1), ((0, 0), (1, 0)))
        recalls = np.r_[0, hits.mean(axis=0) / (anomalies or 1)]
        thresholds = np.r_[ranked, ranked[-1] - 1][np.r_[0, ends]]
        return cls(thresholds[::-1], rates[:, ::-1], recalls[::-1], float(anomalies / above[-1]))

    def at(self, threshold: float, flagged: int, rows: int, in_training: bool) -> Quality:
        """For `rows` unlabeled rows. New rows may hold another share of anomalies."""
        rates = np.array([np.interp(threshold, self.thresholds, r) for r in self.false_alarm_rates])
        recall = float(np.interp(threshold, self.thresholds, self.recalls))
        anomalies = self.anomaly_share * rows
        if not in_training and recall - rates[0] > 0.1:
            anomalies = float(np.clip((flagged - rates[0] * rows) / (recall - rates[0]), 0, rows))
        false_alarms, fewest, most = np.minimum(rates * (rows - anomalies), flagged).tolist()
        # New rows are a draw of their own, which adds a count's variance.
        chance = 0 if in_training else Z_90**2 * (false_alarms + 0.5)
        fewest = max(false_alarms - np.sqrt(max(false_alarms - fewest, 0) ** 2 + chance), 0)
        most = min(false_alarms + np.sqrt(max(most - false_alarms, 0) ** 2 + chance), flagged)
        return Quality(flagged, false_alarms, fewest, most, anomalies * (1 - recall))
