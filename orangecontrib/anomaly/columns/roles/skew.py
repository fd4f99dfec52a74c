"""Whether numbers are skewed as amounts of money are."""

import numpy as np
import pandas as pd

# Amounts are skewed if their upper tail is this many times as long as the lower.
SKEW = 2.0
FEWEST_AMOUNTS = 10
# Some zeros and refunds do not stop a column from being one of positive amounts.
MOST_NOT_POSITIVE = 0.1


def are_skewed_amounts(values: np.ndarray) -> bool:
    """Whether the values are positive amounts that logarithms make much less skewed."""
    if np.count_nonzero(values <= 0) > MOST_NOT_POSITIVE * len(values):
        return False
    if len(pd.unique(positive := positive_sample(values))) < FEWEST_AMOUNTS:
        return False
    low, middle, high = np.quantile(positive, [0.1, 0.5, 0.9])
    if not low < middle < high:
        return False
    skew, log_skew = (high - middle) / (middle - low), np.log(high / middle) / np.log(middle / low)
    return bool(skew >= SKEW and high >= 2 * middle and abs(np.log(log_skew)) <= np.log(skew))


def positive_sample(values: np.ndarray) -> np.ndarray:
    return values[values > 0][:: len(values) // 50_000 + 1]
