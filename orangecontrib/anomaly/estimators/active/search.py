"""The search of one table for anomalies: learning from answers, and choosing the next rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from ..blocks import Constant, RowFunction, single_threaded_blas
from ..calibration import Calibration
from ..copies import majority, row_keys
from ..progress import checkpoint, progress_range
from ..questions import Analyst
from ..sampling import spread_sample
from ..threshold import threshold_for_share
from ..trees import Tree, TreeMean
from .feedback import FeedbackModel
from .posterior import Posterior
from .space import Space, squared_distances

# Of more answers than this on either side, those are kept that the first ranking puts highest.
MOST_A_SIDE = 200
TREES = 40
# Each tree draws this many rows from a pool of this many, and treats them as normal.
BACKGROUND, POOL = 400, 4_000
# A row is asked about for its log-odds, plus their SD, plus the log of how many of the first
# candidates lie within this share of the usual distance from it.
SD_WEIGHT, CROWD = 1.0, 0.5
CROWDED, CLOSE = 500, 0.25
CANDIDATES = 2_000
# The score of a row that is likely to be an anomaly.
LIKELY = 2.0
# A simulated analyst is asked about one row at a time for each this many, and at most ten.
ROWS_A_QUESTION, MOST_QUESTIONS = 10_000, 10


class AnsweredArrays(NamedTuple):
    """Rows that need not be in the table, with their first scores and the analyst's word."""

    X: np.ndarray
    first_scores: np.ndarray
    anomaly: np.ndarray

    def joined(self, other: "AnsweredArrays") -> "AnsweredArrays":
        return AnsweredArrays(*map(np.concatenate, zip(self, other, strict=True)))


@dataclass(frozen=True)
class Reranking:
    """The ranking after some answers. With none, it has the first scores and no model."""

    feedback_model: FeedbackModel | None
    scores: np.ndarray
    # The open rows most worth asking about, the best first; one of each set of equal rows.
    questions: np.ndarray


@dataclass(frozen=True)
class SearchResult(Reranking):
    """The last ranking of a search, with the answers that it collected."""

    # The analyst's answers, in the order of the questions.
    asked: dict[int, bool]
    confirmed: int

    def threshold(self, cut: float) -> float:
        """Confirmed rows would use up the flags above `cut`, and leave none for rows like them.

        So each makes room for one more, which must be a likely anomaly.
        """
        room = np.count_nonzero(self.scores > cut) + self.confirmed
        return min(cut, max(LIKELY, threshold_for_share(self.scores, room / len(self.scores))))


@dataclass(frozen=True)
class Search:
    """Active learning on one table, starting from a detector's scores."""

    X: np.ndarray
    first_scores: np.ndarray
    # Marks the columns that are in SD already, and are no measurements.
    fixed: np.ndarray | bool = False
    seed: int = 0
    # Equal for true copies. Without it, rows are known by their values in X.
    copy_groups: np.ndarray | None = None

    @cached_property
    def space(self) -> Space:
        return Space.of(self.X, self.first_scores, self.fixed)

    @cached_property
    def _first(self) -> Calibration:
        return Calibration.fitted(self.first_scores)

    @cached_property
    def _pool(self) -> tuple[np.ndarray, np.ndarray]:
        rows = spread_sample(self.X, POOL, self.seed)
        return self.space(self.X[rows]), self._first.position(self.first_scores[rows])

    def answered(self, answers: dict[int, bool]) -> AnsweredArrays:
        rows = np.fromiter(answers, int)
        return AnsweredArrays(
            self.X[rows], self.first_scores[rows], np.fromiter(answers.values(), bool)
        )

    def run(
        self,
        answers: dict[int, bool],
        analyst: Analyst | None = None,
        outside: AnsweredArrays | None = None,
        barred: np.ndarray | bool = False,
    ) -> SearchResult:
        """Ask up to the budget, and learn from all answers. Nobody is asked about `barred` rows."""
        outside, asked = outside or self.answered({}), {}
        if analyst:
            with progress_range(0, 0.9):
                earlier = outside.joined(self.answered(answers))
                asked = self._ask_analyst(analyst, earlier, ~(self._settled(answers) | barred))
        answered = outside.joined(self.answered(answers | asked))
        with progress_range(0.9 * bool(analyst), 1):
            last = self._round(answered, ~(self._settled(answers | asked) | barred))
        return SearchResult(
            last.feedback_model, last.scores, last.questions, asked, answered.anomaly.sum()
        )

    def _round(self, answered: AnsweredArrays, is_open: np.ndarray) -> Reranking:
        """`is_open` marks the rows that may be asked about."""
        if not len(answered.X):
            rows = self._candidates(self.first_scores, is_open)
            return Reranking(None, self.first_scores, rows)
        with single_threaded_blas():
            feedback_model, posterior = self._learn(answered)
            scores = feedback_model(self.X, self.first_scores)
            rows = self._candidates(scores, is_open)
            worth = scores[rows] + self._exploration_bonus(posterior, rows) if len(rows) else rows
        return Reranking(feedback_model, scores, rows[np.argsort(-worth, kind="stable")])

    def _ask_analyst(
        self, analyst: Analyst, earlier: AnsweredArrays, is_open: np.ndarray
    ) -> dict[int, bool]:
        """The analyst's answers, in the order of the questions."""
        batch, is_open = min(len(self.X) // ROWS_A_QUESTION + 1, MOST_QUESTIONS), is_open.copy()
        answers: dict[int, bool] = {}
        while len(answers) < analyst.budget and is_open.any():
            with progress_range(*[len(answers) / analyst.budget] * 2):
                questions = self._round(earlier.joined(self.answered(answers)), is_open).questions
            rows = questions[: min(batch, analyst.budget - len(answers))]
            answers.update(zip(rows.tolist(), analyst.ask(rows).tolist(), strict=True))
            is_open &= ~self._settled(answers)
        return answers

    @cached_property
    def _keys(self) -> np.ndarray:
        if self.copy_groups is not None:
            return self.copy_groups
        keys = row_keys(np.column_stack([self.X, self.first_scores.astype(np.float32)]))
        return np.unique(keys, return_inverse=True)[1]

    def _settled(self, answers: dict[int, bool]) -> np.ndarray:
        """Marks the answered rows, and copies of the dismissed. An anomaly's copy is one more."""
        rows, anomaly = np.fromiter(answers, int), np.fromiter(answers.values(), bool)
        keys = self._keys[rows]
        mask = np.isin(self._keys, keys[~anomaly & (majority(keys, anomaly) > 0)])
        mask[rows] = True
        return mask

    def _candidates(self, scores: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(is_open)
        rows = rows[np.unique(self._keys[rows], return_index=True)[1]]
        return rows[np.argsort(-scores[rows], kind="stable")[:CANDIDATES]]

    def _learn(self, answered: AnsweredArrays) -> tuple[FeedbackModel, Posterior]:
        X, first_scores, anomaly = _most_telling(answered)
        points, positions = self.space(X), self._first.position(first_scores)
        posterior = Posterior.fitted(self.space, points, positions, anomaly)
        slopes = posterior.pulls @ posterior.traits
        feedback_model = FeedbackModel(
            self.space, self._first, points, posterior.pulls, slopes, Constant(0.0)
        )
        if anomaly.any():
            trees = self._trees(feedback_model, np.column_stack([points, positions]), anomaly)
            feedback_model = replace(feedback_model, trees=trees)
        return feedback_model, posterior

    def _trees(
        self, feedback_model: FeedbackModel, rows: np.ndarray, anomaly: np.ndarray
    ) -> RowFunction:
        """Unlike a distance, trees find out which columns matter."""
        pool, rng = np.column_stack(self._pool), np.random.default_rng([self.seed, len(rows)])
        # A row that may well be an anomaly should seldom stand in for the normal ones.
        chance = np.maximum(expit(-feedback_model.odds(*self._pool)), 1e-9)
        size = min(BACKGROUND, len(pool) // 2)
        target, trees = np.r_[anomaly, np.zeros(size)], []
        tree = ExtraTreeRegressor(
            max_features=round(rows.shape[1] ** 0.75),
            random_state=np.random.RandomState(rng.integers(2**31)),
        )
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(TREES):
                checkpoint()
                drawn = np.argpartition(rng.exponential(size=len(pool)) / chance, size)[:size]
                X = np.vstack([rows, pool[drawn]]).astype(np.float32)
                trees.append(Tree.of(tree.fit(X, target, check_input=False).tree_))
        return TreeMean(tuple(trees), rows.shape[1])

    def _exploration_bonus(self, posterior: Posterior, rows: np.ndarray) -> np.ndarray:
        """The extra worth of asking about rows that are uncertain, or have many close by."""
        points = self.space(self.X[rows])
        bonus = SD_WEIGHT * posterior.spread(points, self._first.position(self.first_scores[rows]))
        first = points[:CROWDED] / (CLOSE * self.space.length_scale)
        bonus[:CROWDED] += CROWD * np.log(np.exp(-squared_distances(first, first)).sum(axis=1))
        return bonus


def _most_telling(answered: AnsweredArrays) -> AnsweredArrays:
    """The answers to learn from, in an order that depends on their values alone.

    Equal rows count once, and an answer that most of its row's copies contradict is left out.
    """
    rows = np.flatnonzero(majority(row_keys(np.column_stack(answered[:2])), answered.anomaly) >= 0)
    rows = rows[np.unique(row_keys(np.column_stack(answered))[rows], return_index=True)[1]]
    rows = rows[np.argsort(-answered.first_scores[rows], kind="stable")]
    kept = np.concatenate([rows[answered.anomaly[rows] == side][:MOST_A_SIDE] for side in (0, 1)])
    return AnsweredArrays(*(part[kept] for part in answered))
