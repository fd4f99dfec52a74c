"""Warnings, in an analyst's words, about labels that cannot carry a PU method."""

import math

import numpy as np
from scipy.stats import mannwhitneyu

from .doubtful import oddness
from .estimate import Estimate
from .sample import Sample

FEW_KNOWN = 20
# There is no sign of anomalies if the estimate is this high and the interval all but reaches 1.
NEARLY_ALL = 0.95
NEGLIGIBLE_SHARE = 0.003
NEGLIGIBLE_ROWS = 2
# Fewer odd known-normal rows than this could hide only a few others.
FEW_ODD = 3
UNREPRESENTATIVE = (
    "Most unlabeled rows are unlike the known-normal rows, which may not be representative. Unless "
    "most rows really are anomalies, mark normal rows of every kind, picked at random."
)


def estimate_cautions(sample: Sample, estimate: Estimate) -> list[str]:
    cautions = []
    known, unlabeled = int(sample.known.sum()), int(sample.unlabeled.sum())
    different = "different " * bool((sample.copies[sample.known] > 1).any())
    if known < FEW_KNOWN:
        cautions.append(
            f"Only {known} {different}rows are known to be normal, so the result is uncertain. "
            "It takes 30 or more to be useful."
        )
    if estimate.curve is None:  # the user gave the share
        return cautions
    if estimate.prior < 0.5:
        cautions.append(UNREPRESENTATIVE)
    negligible = max(NEGLIGIBLE_SHARE, NEGLIGIBLE_ROWS / unlabeled)
    no_sign = estimate.prior >= NEARLY_ALL and 1 - estimate.high < negligible
    odd, suspects = oddness(sample) > 1, int(sample.suspects.sum())
    marked, hidden = (odd & sample.known).sum(), (odd & sample.unlabeled & ~sample.suspects).sum()
    if min(marked, hidden) >= FEW_ODD and (no_sign or hidden >= suspects):
        cautions.append(
            f"{marked:,} known-normal rows are far from the others, so {hidden:,} unlabeled rows "
            "that are as far pass as normal. Wrong labels could explain this: check the Doubtful "
            "Labels output of Self-Learning."
        )
    elif no_sign or not suspects:
        rows = "Apart from a few, the unlabeled rows" if suspects else "The unlabeled rows"
        cautions.append(
            f"{rows} look like the known-normal ones, so there may be no anomalies among them. But "
            f"{known:,} known rows are too few to rule out "
            f"{math.ceil((1 - estimate.low) * unlabeled):,}, so read the highest rows. If you "
            "expect some, add columns that would show them, or set the normal share yourself."
        )
    return cautions


def labelled_cautions(sample: Sample, labelled: np.ndarray) -> list[str]:
    """`labelled` marks the known anomalies."""
    if not labelled.any():
        return []
    groups = sample.evidence[labelled], sample.evidence[sample.known]
    if mannwhitneyu(*groups, alternative="greater").pvalue < 0.05:
        return []
    return [
        f"The known anomalies ({labelled.sum():,}) do not stand out from the known-normal rows in "
        "these columns, so they point to few other rows. Add columns that show what is wrong."
    ]
