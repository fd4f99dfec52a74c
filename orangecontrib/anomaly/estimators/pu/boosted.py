"""Self-learning with an analyst's answers (Algorithm 2 of Zhang et al. 2019)."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..checks import check_choice
from ..copies import without_copies
from ..limits import check_setting
from ..questions import Analyst, Feedback, checked_answers, diverse_first
from .sample import Sample
from .self_learning import Earlier, SelfLearningPU

DIVERSE_HEAD = 10


class BoostedPU(SelfLearningPU):
    """Ask about a few rows at each step, and weight each step's classifier by the answers.

    The other parameters and attributes are those of `SelfLearningPU`.

    Parameters
    ----------
    budget : int
        The most rows that `feedback` is asked about.
    questions : {"informative", "random"}
        Ask about the rows in most doubt, or about random ones as in the paper.
    asked_share : float or None
        The paper's p: this share of the unlabeled rows is asked about, in place of `budget`.

    Attributes
    ----------
    answers_ : dict of int to bool
        Every answer, given up front or asked for.
    review_order_ : ndarray
        The unanswered unlabeled rows, most worth asking first; one of each set of equal rows.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[-20:] += 8  # anomalies among the unlabeled rows
    >>> known = np.arange(300) < 100
    >>> fitted = BoostedPU(budget=10).fit(X, known, feedback=lambda rows: X[rows, 0] > 4)
    >>> fitted.predict([[0, 0], [8, 8]]).tolist()
    [1, -1]
    """

    _boosting: ClassVar[bool] = True

    def __init__(
        self,
        budget: int = 100,
        questions: str = "informative",
        prior: str | float = "auto",
        seeding: str = "auto",
        basis: str = "gaussian",
        loss: str = "squared",
        reliable_share: float = 0.7,
        steps: int | None = None,
        classifier: Any = None,
        procedure: str = "auto",
        random_state: int | None = 0,
        step_size: int | None = None,
        labelled_share: float | None = None,
        asked_share: float | None = None,
    ) -> None:
        super().__init__(
            prior,
            seeding,
            basis,
            loss,
            reliable_share,
            steps,
            classifier,
            procedure,
            random_state,
            step_size,
            labelled_share,
        )
        self.budget = budget
        self.questions = questions
        self.asked_share = asked_share

    def fit(  # type: ignore[override]
        self,
        X: ArrayLike,
        known: ArrayLike,
        feedback: Feedback | None = None,
        answers: Mapping[int, bool] | None = None,
        *,
        reported: Collection[int] = (),
        earlier: Earlier | None = None,
    ) -> Self:
        """`feedback(rows)` returns True for each anomaly. `answers` are outside the budget."""
        rows = self._start(X, known)
        run, learned = self._learn(rows, answers, reported, feedback, earlier)
        answered = run.labels.answered
        asked = run.sample.rows[answered].tolist(), run.labels.anomaly[answered].tolist()
        self.answers_ = checked_answers(answers, len(rows)) | dict(zip(*asked, strict=True))
        self.review_order_ = self._review_order(rows, run.sample, learned.doubt)
        return self

    def budget_for(self, unlabeled: int) -> int:
        """The most questions about a table with this many unlabeled rows."""
        return self.budget if self.asked_share is None else round(self.asked_share * unlabeled)

    def _analyst(self, feedback: Feedback | None, unlabeled: int) -> Analyst:
        budget = 0 if feedback is None else self.budget_for(unlabeled)
        return Analyst(feedback, budget, self.questions == "random")

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.asked_share is not None:
            check_setting("asked_share", self.asked_share)
        check_setting("budget", self.budget)
        check_choice("questions", self.questions, ("informative", "random"))

    def _review_order(self, rows: np.ndarray, sample: Sample, doubt: np.ndarray) -> np.ndarray:
        answered = np.fromiter(self.answers_, int)
        if self.questions == "random":
            # Seeded apart from the fit, so that the order stays the same as answers come in.
            order = np.random.default_rng(sample.seed).permutation(len(rows))
            return without_copies(rows, order[~self.known_[order]], answered)
        # Sampled rows come first: the run has an out-of-sample opinion of those.
        order = np.argsort(np.abs(self.training_scores_ - self.threshold_), kind="stable")
        order = np.r_[sample.rows[np.argsort(-doubt, kind="stable")], order]
        order = without_copies(rows, order[~self.known_[order]], answered)
        return diverse_first(rows, order, DIVERSE_HEAD)
