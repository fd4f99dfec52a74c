"""Self-learning from known-normal and unlabeled rows (Algorithm 1 of Zhang et al. 2019)."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..checks import DataError, check_choice
from ..contract import clipped
from ..corrections import Corrected, Corrections
from ..limits import check_setting
from ..progress import progress_range
from ..quality import QualityCurve
from ..questions import Analyst, Feedback, checked_answers
from ..stage import Stage
from .belief import plausible_truths
from .cautions import estimate_cautions, labelled_cautions
from .classifier import Trainer
from .convex import check_pretraining, pretrain
from .doubtful import doubtful_rows
from .estimator import PUEstimator
from .fitting import fitting
from .forest import MAX_DRAWS
from .guided import guided
from .history import History
from .labelling import KNOWN
from .prior import estimate_prior
from .published import as_published, paced
from .rounds import Plan, Rounds, RunResult
from .sample import Sample, checked_known

PROCEDURES = {"auto": guided, "published": as_published}
STEPS = 4
Earlier = tuple[np.ndarray, np.ndarray]


class SelfLearningPU(PUEstimator):
    """Seed with reliable anomalies, then label the surest unlabeled rows step by step.

    Parameters
    ----------
    prior : str or float
        A `ClassPrior` method, or the normal share π of the unlabeled rows.
    seeding : {"auto", "convex"}
        What ranks the rows for the seeds: out-of-sample scores, or `ConvexPU`.
    basis, loss
        Those of `ConvexPU`, for convex seeding.
    reliable_share : float
        The share s of the expected anomalies that are seeds.
    steps : int or None
        The number of steps after the seeding. The last labels every remaining row. None is four
        as published or with questions to ask, and otherwise one: more add nothing.
    classifier : object or None
        Anything with `fit(X, y)` and `predict_proba(X)`; None is a random forest.
    procedure : {"auto", "published"}
        "published" follows the paper's algorithms. Its whole pipeline also has
        `prior="penalised-l1", seeding="convex", basis="raw"`.
    step_size : int or None
        As published only: K, the anomalies that a step adds. It takes the place of `steps`.
    labelled_share : float or None
        As published only: r, the share of each class that is labelled by rank before the last
        step. None takes it from the prior's interval.

    Attributes
    ----------
    steps_ : list of Step
    labelled_at_ : ndarray
        The step at which each training row got its final label; -1 for known-normal rows.
    labelled_anomaly_ : ndarray
        Whether that label was "anomaly".
    reliable_ : ndarray
        The seeds, and the anomalies among the answers given up front.
    feature_importances_ : ndarray
    precision_, recall_ : float
        Estimates for the flags among the unlabeled rows; nan if there is nothing to divide by.
        Answered rows count, so after answers these are higher than they would be on new rows.
    chances_ : ndarray
        Each unlabeled row's estimated chance of being an anomaly; nan outside the fitted sample.
    doubtful_ : ndarray
        Indices of the known-normal rows that look most anomalous, the oddest first.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:15] += 7
    >>> SelfLearningPU().fit(X, np.arange(300) >= 200).predict([[7, 7], [0, 0]]).tolist()
    [-1, 1]
    """

    _boosting: ClassVar[bool] = False

    def __init__(
        self,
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
    ) -> None:
        self.prior = prior
        self.seeding = seeding
        self.basis = basis
        self.loss = loss
        self.reliable_share = reliable_share
        self.steps = steps
        self.classifier = classifier
        self.procedure = procedure
        self.random_state = random_state
        self.step_size = step_size
        self.labelled_share = labelled_share

    def fit(
        self,
        X: ArrayLike,
        known: ArrayLike,
        answers: Mapping[int, bool] | None = None,
        *,
        reported: Collection[int] = (),
        earlier: Earlier | None = None,
    ) -> Self:
        """`answers` maps a row to True for an anomaly and False for a normal row.

        `reported` names the anomalies among them that came to light without being asked about.
        Answers that all say anomaly count as such. `earlier` has answered rows from outside X,
        and a mask of the anomalies among them.
        """
        self._learn(self._start(X, known), answers, reported, None, earlier)
        return self

    def _check_settings(self) -> None:
        check_pretraining(self.prior, self.basis, self.loss, self.reliable_share)
        check_choice("seeding", self.seeding, ("auto", "convex"))
        check_choice("procedure", self.procedure, tuple(PROCEDURES))
        for name in ("steps", "step_size", "labelled_share"):
            if (value := getattr(self, name)) is not None:
                check_setting(name, value)
        if self.classifier is not None and not (
            hasattr(self.classifier, "fit") and hasattr(self.classifier, "predict_proba")
        ):
            raise DataError("classifier must have fit(X, y) and predict_proba(X), or be None.")

    def _learn(
        self,
        rows: np.ndarray,
        answers: Mapping[int, bool] | None,
        reported: Collection[int],
        feedback: Feedback | None,
        earlier: Earlier | None,
    ) -> tuple[Rounds, RunResult]:
        self.earlier_ = earlier or (rows[:0], np.zeros(0, bool))
        verdicts = checked_answers(answers, len(rows))
        # An answer is the later word on a row that was also marked as known normal.
        self.known_[[row for row, anomaly in verdicts.items() if anomaly]] = False
        checked_known(self.known_, len(rows))
        verdicts = {row: anomaly for row, anomaly in verdicts.items() if not self.known_[row]}
        sample = self._sample(rows, verdicts)
        analyst = self._analyst(feedback, int(sample.unlabeled.sum()))
        with fitting():
            run = self._start_run(
                sample, verdicts, verdicts if all(verdicts.values()) else reported, analyst
            )
            with progress_range(0.3, 0.35):
                seeding = self._seeding(run)
            with progress_range(0.35, 0.7):
                learned = PROCEDURES[self.procedure](run, seeding)
            with progress_range(0.7, 0.7):
                self._adopt(run, learned, rows)
            self._score_training_rows(rows)
            self._assess(run, learned, rows)
        self._record(run, learned)
        return run, learned

    def _analyst(self, feedback: Feedback | None, unlabeled: int) -> Analyst:
        return Analyst()

    def _start_run(
        self, sample: Sample, verdicts: dict[int, bool], reported: Collection[int], analyst: Analyst
    ) -> Rounds:
        with progress_range(0, 0.3):
            estimate = estimate_prior(sample, self.prior)
        self.prior_ = estimate.prior
        self.cautions_ = estimate_cautions(sample, estimate)
        X = np.vstack([sample.X, clipped(self.earlier_[0]) - sample.centre])
        trainer = Trainer(X, sample.centre, self.classifier, sample.rng(), self.earlier_[1])
        if self.classifier is not None and len(sample.X) > MAX_DRAWS:
            self._approximated(f"The classifier is trained on {MAX_DRAWS:,} rows at each step.")
        steps = self.steps or (STEPS if analyst.budget or self.procedure == "published" else 1)
        plan = Plan(steps, self.reliable_share, self.prior == "auto", self._boosting, analyst)
        if self.procedure == "published":
            unlabeled = int(sample.unlabeled.sum())
            plan, cautions = paced(plan, estimate, unlabeled, self.labelled_share, self.step_size)
            self.cautions_ += cautions
        run = Rounds(sample, estimate, trainer, plan)
        answered = np.flatnonzero(np.isin(sample.rows, list(verdicts)))
        run.labels.answer(answered, np.array([verdicts[r] for r in sample.rows[answered]], bool), 0)
        run.labels.reported = np.isin(sample.rows, list(reported)) & run.labels.anomaly
        self.cautions_ += labelled_cautions(sample, run.labels.reported)
        return run

    def _seeding(self, run: Rounds) -> np.ndarray:
        if self.seeding == "auto":
            return run.sample.evidence
        score, note = pretrain(run.sample, run.estimate.prior, self.basis, self.loss)
        self._approximated(note)
        return score(run.sample.X + run.sample.centre)

    def _assess(self, run: Rounds, learned: RunResult, rows: np.ndarray) -> None:
        sample, scores = run.sample, self.training_scores_
        unlabeled = sample.unlabeled
        truths = plausible_truths(run)
        self.chances_ = np.full(len(rows), np.nan)
        self.chances_[sample.rows[unlabeled]] = truths[:, unlabeled].mean(axis=0)
        self.quality_ = QualityCurve.of(
            scores[sample.rows[unlabeled]], truths[:, unlabeled], sample.copies[unlabeled]
        )
        # A classifier is surer of its training rows than it will be of new ones.
        unseen = learned.function.adjusted(learned.weights @ run.opinions, sample.distances)
        self.fresh_quality_ = QualityCurve.of(unseen, truths, sample.copies)
        flags = (scores > self.threshold_)[~self.known_]
        quality = self.quality_.at(self.threshold_, int(flags.sum()), len(flags), in_training=True)
        self.precision_, self.recall_ = quality.precision, quality.recall
        self.doubtful_ = doubtful_rows(sample, rows, self.known_)

    def _adopt(self, run: Rounds, learned: RunResult, rows: np.ndarray) -> None:
        self.threshold_ = learned.threshold
        self.feature_importances_ = run.column_importances()
        answered = rows[run.sample.rows[run.labels.answered]]
        answers = run.labels.anomaly[run.labels.answered]
        answered, answers = np.r_[answered, self.earlier_[0]], np.r_[answers, self.earlier_[1]]
        corrections = Corrections.of(answered, learned.function(answered), answers, self.threshold_)
        self.learned_function_ = learned.function
        self.score_function_ = Corrected(learned.function, corrections)

    def _record(self, run: Rounds, learned: RunResult) -> None:
        """Describe the run for every training row; the final model labels those not sampled."""
        rows = run.sample.rows
        self.labelled_at_ = np.where(self.known_, KNOWN, run.plan.steps)
        self.labelled_at_[rows] = run.labels.at
        self.labelled_anomaly_ = (self.training_scores_ > self.threshold_) & ~self.known_
        self.labelled_anomaly_[rows] = run.labels.anomaly
        self.reliable_ = np.flatnonzero(self.labelled_anomaly_ & (self.labelled_at_ == 0))
        self.history_ = History.of(run, learned, self.known_, self.labelled_anomaly_)
        self.steps_ = self.history_.steps

    def stages(self, X: np.ndarray) -> list[Stage]:
        return self.history_.stages(X, self.score_function_, self.threshold_)
