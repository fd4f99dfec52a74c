"""Warnings, in an analyst's words, about labels that cannot carry a PU method."""

from .estimate import Estimate
from .sample import Sample

FEW_KNOWN = 20
# There is no sign of anomalies if the estimate is this high and the interval all but reaches 1.
NEARLY_ALL = 0.95
NEGLIGIBLE_SHARE = 0.003
NEGLIGIBLE_ROWS = 1


def estimate_cautions(sample: Sample, estimate: Estimate) -> list[str]:
    cautions = []
    known, unlabeled = int(sample.known.sum()), int(sample.unlabeled.sum())
    if known < FEW_KNOWN:
        cautions.append(
            f"Only {known} rows are known to be normal, so the result is uncertain. Mark more rows "
            "as normal: 30 or more if you can."
        )
    if estimate.curve is None:  # the user gave the share
        return cautions
    if estimate.prior < 0.5:
        cautions.append(
            "Most unlabeled rows are unlike the known-normal rows, which may not be "
            "representative. Unless most rows really are anomalies, mark normal rows of every "
            "kind, picked at random."
        )
    negligible = max(NEGLIGIBLE_SHARE, NEGLIGIBLE_ROWS / unlabeled)
    if estimate.prior >= NEARLY_ALL and 1 - estimate.high < negligible:
        far = int((sample.remote | sample.apart).sum())
        rows = f"Apart from {far:,} far away, the unlabeled rows" if far else "The unlabeled rows"
        cautions.append(
            f"{rows} look like the known-normal ones, so there may be no anomalies among them. If "
            "you expect some, add columns that would show them, or set the normal share yourself."
        )
    return cautions
