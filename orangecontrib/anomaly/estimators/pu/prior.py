"""The class prior: the share of the unlabeled rows that are normal."""

from numbers import Real
from typing import Self

from numpy.typing import ArrayLike

from ..checks import DataError, check_choice
from ..contract import Estimator
from .best_bin import best_bin
from .cautions import estimate_cautions
from .estimate import Estimate
from .fitting import fitting
from .penalised_l1 import penalised_l1
from .sample import Sample, checked_known, draw_sample

METHODS = ("auto", "best-bin", "penalised-l1")


def check_prior(prior: object) -> None:
    if prior not in METHODS and not (isinstance(prior, Real) and 0 < float(prior) <= 1):
        raise DataError(
            f"prior must be one of {', '.join(METHODS)}, or a normal share above 0 and at most 1, "
            f"not {prior!r}."
        )


def estimate_prior(sample: Sample, prior: str | float) -> Estimate:
    """Run the named method, or take the given share as certain."""
    if not isinstance(prior, str):
        return Estimate(float(prior), float(prior), float(prior))
    if prior == "penalised-l1":
        return penalised_l1(sample)
    if prior == "best-bin":
        return best_bin(sample.evidence, sample.known)
    # The mixture counts cases, and anomalies may be repeated more or less often than other rows.
    cases, rows = sample.chance[sample.unlabeled].mean(), sample.share(sample.chance)
    scale = rows * (1 - cases) / (cases * (1 - rows)) if 0 < cases < 1 else 1.0
    return sample.mixture.estimate(sample.posterior, scale)


def share_to_flag(sample: Sample, prior: str | float, estimate: Estimate) -> float:
    """For methods that flag by count. A small estimate with no row behind it flags nothing."""
    if prior != "auto":
        return 1 - estimate.prior
    share = min(max(1 - estimate.prior, sample.share(sample.remote)), sample.most_to_flag)
    return share if sample.suspects.any() else 0.0


class ClassPrior(Estimator):
    """Estimate the share of the unlabeled rows that are normal.

    Parameters
    ----------
    method : {"auto", "best-bin", "penalised-l1"}
        The last is the one in Zhang et al. 2019.

    Attributes
    ----------
    prior_ : float
    interval_ : (float, float)
        A 90% interval that holds `prior_`.
    curve_ : Curve
    cautions_ : list of str

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[-20:] += 8  # anomalies among the unlabeled rows
    >>> known = np.arange(300) < 100
    >>> print(f"{ClassPrior().fit(X, known).prior_:.1f}")
    0.9
    """

    def __init__(self, method: str = "auto", random_state: int | None = 0) -> None:
        self.method = method
        self.random_state = random_state

    def fit(self, X: ArrayLike, known: ArrayLike) -> Self:
        """`known` is True for each row that is known to be normal."""
        check_choice("method", self.method, METHODS)
        rows = self._checked(X, training=True)
        sample = draw_sample(rows, checked_known(known, len(rows)), self.random_state)
        with fitting():
            estimate = estimate_prior(sample, self.method)
        self.prior_ = estimate.prior
        self.interval_ = (estimate.low, estimate.high)
        self.curve_ = estimate.curve
        self.cautions_ = estimate_cautions(sample, estimate)
        self.approximation_ = sample.approximation
        return self
