"""Warnings, in an analyst's words, about labels that cannot carry a PU method."""

from .estimate import Estimate
from .sample import Sample

FEW_KNOWN = 20


def label_cautions(sample: Sample) -> list[str]:
    count = int(sample.known.sum())
    if count >= FEW_KNOWN:
        return []
    return [
        f"Only {count} rows are known to be normal, so the result is uncertain. Mark more rows as "
        "normal: 30 or more if you can."
    ]


def share_cautions(normal_share: float, highest_share: float) -> list[str]:
    """About the estimated normal share of the unlabeled rows and the top of its interval."""
    if normal_share < 0.5:
        return [
            "Most unlabeled rows are unlike the known-normal rows, which may not be "
            "representative. Unless most rows really are anomalies, mark normal rows of every "
            "kind, picked at random."
        ]
    if normal_share >= 0.97 and highest_share >= 1:
        return [
            "The unlabeled rows look like the known-normal ones, so there may be no anomalies "
            "among them. If you expect some, add columns that would show them or set the normal "
            "share yourself."
        ]
    return []


def estimate_cautions(sample: Sample, estimate: Estimate) -> list[str]:
    if estimate.curve is None:  # the user gave the share
        return label_cautions(sample)
    return label_cautions(sample) + share_cautions(estimate.prior, estimate.high)
