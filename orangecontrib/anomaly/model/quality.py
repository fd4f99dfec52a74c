"""How good a model's flags are on a table, in words, and the threshold for a wanted quality."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..estimators.quality import Quality, QualityCurve

# How many of the training scores it takes to know the training table again.
FINGERPRINT = 5
# Flags are far from the expected count if it takes this factor and this many rows to get there.
FACTOR, ROWS = 2.5, 10


def _fingerprint(scores: np.ndarray) -> np.ndarray:
    return np.r_[len(scores), np.nanquantile(scores, np.linspace(0, 1, FINGERPRINT))]


@dataclass(frozen=True)
class FlagQuality:
    """A model's estimates of false alarms and misses, for its training table and for new ones."""

    training: QualityCurve
    fresh: QualityCurve
    # In the training table, the known-normal rows count apart: they are all but never flagged.
    fingerprint: np.ndarray
    known: int
    # The highest of their scores, in rising order.
    known_scores: np.ndarray

    @classmethod
    def of(
        cls, curves: tuple[QualityCurve, QualityCurve], scores: np.ndarray, known: np.ndarray
    ) -> Self:
        ranked = np.sort(scores[known & ~np.isnan(scores)])
        return cls(*curves, _fingerprint(scores), len(ranked), ranked[-1000:])

    def on(self, scores: np.ndarray) -> "TableQuality":
        in_training = np.allclose(_fingerprint(scores), self.fingerprint)
        return TableQuality(self, np.sort(scores[~np.isnan(scores)]), in_training)


@dataclass(frozen=True)
class TableQuality:
    """The quality of one table's flags at any threshold, quickly enough to follow a drag."""

    model: FlagQuality
    ranked: np.ndarray
    in_training: bool

    @property
    def curve(self) -> QualityCurve:
        return self.model.training if self.in_training else self.model.fresh

    def at(self, threshold: float) -> Quality:
        flagged, known = (
            len(scores) - int(np.searchsorted(scores, threshold, "right"))
            for scores in (self.ranked, self.model.known_scores[: None if self.in_training else 0])
        )
        rows = len(self.ranked) - self.model.known * self.in_training
        rest = self.curve.at(threshold, flagged - known, rows, self.in_training)
        return Quality(
            flagged, rest.false_alarms + known, rest.fewest + known, rest.most + known, rest.missed
        )

    def threshold_for(self, false_share: float) -> float:
        """The lowest threshold at which at most about this share of the flags are false alarms."""
        for threshold in self.curve.thresholds.tolist():
            quality = self.at(threshold)
            if quality.flagged and quality.false_alarms <= false_share * quality.flagged:
                return threshold
        return float(self.ranked[-1])

    def sentence(self, threshold: float) -> str:
        flagged, false, fewest, most, missed = map(round, self.at(threshold))
        count = f"at least {missed:,} {'anomaly' if missed == 1 else 'anomalies'}"
        below = (
            f"Below the line there {'is' if missed == 1 else 'are'} {count}"
            if missed
            else "Below the line there may still be anomalies"
        ) + ": those that look normal cannot be counted."
        if not flagged:
            return f"No row is flagged. {below}"
        return (
            f"Of the {flagged:,} flagged rows about {false:,} ({fewest:,} to {most:,}) "
            f"{'is a false alarm' if false == 1 else 'are false alarms'}. {below}"
        )


def count_cautions(flagged: int, expected: float) -> list[str]:
    """Warns if far more or fewer unlabeled rows are flagged than the `expected` anomalies."""
    if max(flagged, expected) <= FACTOR * min(flagged, expected) + ROWS:
        return []
    return [
        f"{flagged:,} unlabeled rows are flagged, but about {round(expected):,} anomalies are "
        "expected. The columns may separate them poorly, or the threshold or the normal share may "
        "be off. Treat the result as a ranking."
    ]
