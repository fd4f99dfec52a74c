"""The first two digits of the amounts, against Benford's law."""

from dataclasses import dataclass
from typing import Self

import numpy as np

DIGITS = np.arange(10, 100)
EXPECTED = np.log10(1 + 1 / DIGITS)
# The customary upper ends of the mean absolute deviation, for two digits.
VERDICTS = {0.0012: "close to", 0.0018: "acceptably close to", 0.0022: "barely in line with"}
FEWEST_AMOUNTS, LEAST_SPAN = 1_000, 50
# Chance alone seldom gives more than this many times its mean deviation.
ROOM_FOR_CHANCE = 1.2


@dataclass(frozen=True)
class FirstDigits:
    """How often each pair of leading digits occurs among the amounts."""

    # For each row; 0 for an amount under 10, which has no two digits.
    by_row: np.ndarray
    counts: np.ndarray
    # Why the data does not suit the test, if it does not.
    objection: str | None

    @classmethod
    def of(cls, amounts: np.ndarray) -> Self:
        is_counted = amounts >= DIGITS[0]
        counted, by_row = amounts[is_counted], np.zeros(len(amounts), int)
        leading = counted / 10 ** (np.floor(np.log10(counted)) - 1)
        by_row[is_counted] = np.clip(leading, DIGITS[0], DIGITS[-1]).astype(int)
        return cls(by_row, np.bincount(by_row, minlength=100)[DIGITS], _objection(counted))

    @property
    def shares(self) -> np.ndarray:
        return self.counts / max(self.counts.sum(), 1)

    @property
    def deviation(self) -> float:
        return float(np.abs(self.shares - EXPECTED).mean())

    def sentence(self) -> str:
        if not (count := self.counts.sum()):
            return f"The data does not suit this test: {self.objection}."
        measured = (
            f"Mean absolute deviation {self.deviation:.4f}, over {count:,} amounts from 10 up"
        )
        if self.objection:
            return f"The data does not suit this test: {self.objection}. {measured}."
        by_chance = np.sqrt(2 / np.pi * EXPECTED * (1 - EXPECTED) / count).mean()
        verdict = next((text for end, text in VERDICTS.items() if self.deviation <= end), None)
        if verdict is None and self.deviation <= ROOM_FOR_CHANCE * by_chance:
            verdict = "within chance of"
        return f"{measured}: {verdict or 'not in line with'} Benford's law."


def _objection(amounts: np.ndarray) -> str | None:
    if len(amounts) < FEWEST_AMOUNTS:
        return f"it has fewer than {FEWEST_AMOUNTS:,} amounts from 10 up"
    low, high = np.quantile(amounts, [0.01, 0.99])
    if high < LEAST_SPAN * low:
        return "its amounts lie in a narrow range"
    if np.sort(np.unique(amounts, return_counts=True)[1])[-20:].sum() > len(amounts) / 2:
        return "most of its amounts are a few fixed prices"
    return None
