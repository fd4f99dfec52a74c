"""A detector that asks about rows, and learns from the answers."""

from collections.abc import Mapping
from typing import Self

from numpy.typing import ArrayLike

from ..contract import Detector
from ..corrections import Corrected, Corrections
from ..detectors.auto import AutoDetector
from ..limits import check_setting
from ..progress import progress_range
from ..questions import Analyst, Feedback, checked_answers
from .feedback import WithFeedback
from .search import Search


class ActiveDetector(Detector):
    """Starts from `AutoDetector`, moves towards confirmed rows and away from dismissed ones.

    With no answers it has Automatic's scores. With some, a score is on the scale of log-odds.

    Parameters
    ----------
    budget : int
        The most rows that `feedback` is asked about.
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.
        Each confirmed row makes room for one more likely
        anomaly. An answered row is flagged if it was confirmed.
    random_state : int
        Seeds the samples and the trees.

    Attributes
    ----------
    answers_ : dict of int to bool
        Every answer: those given up front, then the others in the order of asking.
    review_order_ : ndarray
        Up to 2,000 unanswered rows, the most worth asking first.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.r_[[[8, 8]], np.random.default_rng(0).normal(size=(200, 2))]
    >>> ActiveDetector(budget=1).fit(X, feedback=lambda rows: rows == 0).answers_
    {0: True}
    """

    def __init__(
        self, budget: int = 100, contamination: float | str = "break", random_state: int = 0
    ) -> None:
        self.budget = budget
        self.contamination = contamination
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        *,
        feedback: Feedback | None = None,
        answers: Mapping[int, bool] | None = None,
    ) -> Self:
        """`feedback(rows)` returns True for each anomaly. `answers` are outside the budget."""
        check_setting("budget", self.budget)
        rows = self._checked(X, training=True)
        answers = checked_answers(answers, len(rows))
        with progress_range(0, 0.3):
            first = AutoDetector(self.contamination, self.random_state).fit(rows)
        self.approximation_ = first.approximation_
        search = Search(rows, first.training_scores_, seed=self.random_state)
        with progress_range(0.3, 1):
            last = search.run(answers, None if feedback is None else Analyst(feedback, self.budget))
        self.answers_, self.review_order_ = answers | last.asked, last.questions
        self.threshold_, self.training_scores_ = self.cut(last.scores), last.scores
        self.score_function_ = first.score_function_
        if last.feedback_model:
            self.threshold_ = last.threshold(self.threshold_)
            answered, scores = search.answered(self.answers_), last.scores[list(self.answers_)]
            corrections = Corrections.of(answered.X, scores, answered.anomaly, self.threshold_)
            self.training_scores_ = corrections.apply(rows, last.scores)
            taught = WithFeedback(first.score_function_, last.feedback_model)
            self.score_function_ = Corrected(taught, corrections)
        return self
