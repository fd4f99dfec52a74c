"""The paper's pretraining: the convex PU model of du Plessis, Niu and Sugiyama 2015."""

from typing import cast

import numpy as np

from ..checks import check_choice
from ..limits import check_setting
from ..progress import progress_range
from .backed import DistanceBacked
from .basis_functions import RawBasis
from .cautions import estimate_cautions
from .convex_risk import LinearModel, fit_convex
from .estimator import PUEstimator, cut_for_count
from .prior import check_prior, estimate_prior, share_to_flag
from .sample import Sample


def check_pretraining(prior: object, basis: str, loss: str, reliable_share: float) -> None:
    check_prior(prior)
    check_choice("basis", basis, ("gaussian", "raw"))
    check_choice("loss", loss, ("squared", "double-hinge"))
    check_setting("reliable_share", reliable_share)


def pretrain(
    sample: Sample, prior: float, basis: str, loss: str
) -> tuple[DistanceBacked, str | None]:
    """The convex model's outlier score, and a sentence on any shortcut taken."""
    model, note = fit_convex(sample, prior, basis, loss)
    if basis == "raw":
        return DistanceBacked(model, sample.centre), note
    # Gaussian bases all vanish far from their centres, where distance has to take over.
    span = float(np.ptp(model(sample.X))) or 1.0
    return DistanceBacked(model, sample.centre, sample.distance, span), note


class ConvexPU(PUEstimator):
    """A model, linear in its parameters, that minimises an unbiased estimate of the risk.

    Parameters
    ----------
    prior : str or float
        A `ClassPrior` method, or the normal share π of the unlabeled rows.
    basis : {"gaussian", "raw"}
    loss : {"squared", "double-hinge"}
    reliable_share : float
        The share s of the expected anomalies that count as reliable.

    Attributes
    ----------
    threshold_ : float
        Flags the expected number of anomalies, |U|·(1 − π), among the unlabeled rows.
    reliable_threshold_ : float
        The cut above which the s·|U|·(1 − π) rows of `reliable_` lie.
    coef_ : ndarray or None
        What a unit of each column adds to the outlier score. Gaussian bases have none.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[-20:] += 8  # anomalies among the unlabeled rows
    >>> known = np.arange(300) < 100
    >>> ConvexPU(prior=0.9).fit(X, known).predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    score_function_: DistanceBacked

    def __init__(
        self,
        prior: str | float = "auto",
        basis: str = "gaussian",
        loss: str = "squared",
        reliable_share: float = 0.7,
        random_state: int | None = 0,
    ) -> None:
        self.prior = prior
        self.basis = basis
        self.loss = loss
        self.reliable_share = reliable_share
        self.random_state = random_state

    def _check_settings(self) -> None:
        check_pretraining(self.prior, self.basis, self.loss, self.reliable_share)

    def _fit(self, sample: Sample) -> None:
        with progress_range(0, 0.6):
            estimate = estimate_prior(sample, self.prior)
        self.prior_, self._share = estimate.prior, share_to_flag(sample, self.prior, estimate)
        self.cautions_ = estimate_cautions(sample, estimate)
        with progress_range(0.6, 1):
            self.score_function_, note = pretrain(sample, self.prior_, self.basis, self.loss)
        self._approximated(note)
        model = cast(LinearModel, self.score_function_.model)
        self.coef_ = (
            cast(RawBasis, model.basis).by_column(-model.a) if self.basis == "raw" else None
        )

    def _finish(self, sample: Sample) -> None:
        scores = self.training_scores_[~self.known_]
        expected = len(scores) * self._share
        self.threshold_ = cut_for_count(scores, expected)
        if self.basis == "gaussian" and isinstance(self.prior, str):
            self.threshold_ = min(self.threshold_, self._highest_cut(sample))
        self.reliable_threshold_ = cut_for_count(scores, self.reliable_share * expected)
        above = self.training_scores_ > self.reliable_threshold_
        self.reliable_ = np.flatnonzero(above & ~self.known_)

    def _highest_cut(self, sample: Sample) -> float:
        """An estimated share may be a few rows short; that must not hide a remote row."""
        score = self.score_function_
        far_away = np.full((1, len(sample.centre)), np.inf)
        near = self.training_scores_[sample.rows[~sample.remote & sample.unlabeled]]
        lowest_remote = float(score.model(far_away)[0]) + score.remote_weight
        return max(lowest_remote, cut_for_count(near, 0)) if len(near) else lowest_remote
