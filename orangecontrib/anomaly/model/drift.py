"""Whether new data has moved as a whole from the data that a model was fitted to.

A change is reported only if it is both too large for chance and large enough to matter.
"""

import numpy as np
from scipy.special import kolmogorov
from scipy.stats import betabinom

from ..columns.formatting.wording import number_text, percent
from .profile import LEVELS, ColumnProfile, Profile

# The chance of any report on a fresh sample of the same data, were size no condition.
LEVEL = 0.01
# What matters: a share of rows that rises by this much, a largest gap between two distribution
# functions, a factor in a column's size, and a factor in the share that is flagged.
JUMP, GAP, FACTOR, FLAG_FACTOR = 0.1, 0.25, 1.5, 2.0
MOST_NAMED = 8
# What a profile without columns, that of a sparse table, is taken to rest on.
FEW_ROWS = 15


def drift_warning(
    old: Profile, new: Profile, threshold: float, flagged: int, scored: int
) -> str | None:
    level = LEVEL / (3 * len(old.columns) + 2)
    changes = [
        change
        for before, after in zip(old.columns, new.columns, strict=True)
        for change in _changes(before, after, level, old.counts_gaps)
    ]
    if len(changes) > MOST_NAMED:
        changes[MOST_NAMED:] = [f"and {len(changes) - MOST_NAMED:,} more such changes"]
    changes += _flag_changes(old, threshold, flagged, scored, level)
    if not changes:
        return None
    return (
        f"The data has changed as a whole: {'; '.join(changes)}. Check the units and the export. "
        "If the change is real, fit the model again."
    )


def _flag_changes(
    old: Profile, threshold: float, flagged: int, scored: int, level: float
) -> list[str]:
    assert old.scores is not None
    rows = max((column.rows for column in old.columns), default=FEW_ROWS)
    before, now = float(np.mean(old.scores > threshold)), flagged / max(scored, 1)
    # A row with a new category may be flagged for that alone, which no training row was.
    unseen = 1 - np.prod([1 - column.new / column.rows for column in old.columns])
    expected = min(before + unseen, now) if now > before else before
    low, high = sorted([now, expected])
    if high < max(low + JUMP / 4, FLAG_FACTOR * low):
        return []
    if _chance(flagged, scored, round(expected * rows), rows) > level:
        return []
    return [f"{percent(now)} of the rows are flagged, against {percent(before)} in training"]


def _chance(count: int, rows: int, before: int, rows_before: int) -> float:
    """The one-sided probability of a count this far from what the earlier count predicts."""
    law = rows, before + 0.5, rows_before - before + 0.5
    return float(min(betabinom.sf(count - 1, *law), betabinom.cdf(count, *law)))


def _changes(old: ColumnProfile, new: ColumnProfile, level: float, knows_gaps: bool) -> list[str]:
    changes = [] if (moved := _moved(old, new, level)) is None else [f"{new.name} {moved}"]
    for what, counts in (
        ("is blank", (new.blank, new.rows, old.blank, old.rows)),
        ("is 0", (new.zero, new.filled, old.zero, old.filled)),
        ("has a new value", (new.new, new.filled, old.new, old.filled)),
    ):
        now, before = (counts[at] / max(counts[at + 1], 1) for at in (0, 2))
        if (knows_gaps or "new" in what) and now > before + JUMP and _chance(*counts) < level:
            usual = "expected" if "new" in what else "in training"
            shares = f"{percent(now)} of the rows, against {percent(before)}"
            changes.append(f"{new.name} {what} in {shares} {usual}")
    return changes


def _gap(one: np.ndarray, other: np.ndarray) -> float:
    """Kolmogorov's distance between two sets of knots. Rounding must not part equal values."""
    places = np.r_[one, other]
    places += 1e-9 * np.abs(places)
    first, second = (np.sort(knots).searchsorted(places, "right") for knots in (one, other))
    return float(np.abs(first - second).max() / len(LEVELS))


def _moved(old: ColumnProfile, new: ColumnProfile, level: float) -> str | None:
    if not (old.numbers and new.numbers):
        return None
    # A change of units hardly moves values that lie around 0, but it does move their sizes.
    gap = max(_gap(old.knots, new.knots), _gap(np.abs(old.knots), np.abs(new.knots)))
    rows = 1 / (1 / old.numbers + 1 / new.numbers)
    before, after = (np.sort(np.abs(side.knots))[25:75] for side in (old, new))
    log_ratio = float(np.mean(np.log(after) - np.log(before)))
    is_rescaled = abs(log_ratio) > np.log(FACTOR)
    if not (gap > GAP or is_rescaled) or kolmogorov((gap - 0.01) * np.sqrt(rows)) > level:
        return None
    if is_rescaled and np.mean(np.sign(old.knots) == np.sign(new.knots)) > 0.75:
        way = "larger" if log_ratio > 0 else "smaller"
        return f"is about {_factor(abs(log_ratio))} times {way} than in training"
    now, earlier = (
        " to ".join(
            dict.fromkeys(number_text(end, 3, np.ptp(side.knots)) for end in side.knots[[10, 89]])
        )
        for side in (new, old)
    )
    return f"is mostly {now}, against {earlier} in training"


def _factor(log_ratio: float) -> str:
    """A power of ten, if it is near one."""
    power = round(log_ratio / np.log(10))
    is_near = power and abs(log_ratio - power * np.log(10)) < np.log(1.3)
    return number_text(10.0**power if is_near else float(f"{np.exp(log_ratio):.2g}"))
