"""What the evidence and the answers so far say about each row."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..blocks import map_blocks
from .evidence import weigh_views
from .rounds import Rounds

# An answer also covers rows this many times closer to it than to the known-normal rows.
CLOSER = 2
MAX_SPREAD_ANSWERS = 500
DRAWS = 200


@dataclass(frozen=True)
class Belief:
    """The current ranking, the posterior behind it, and each row's chance of being an anomaly."""

    ranking: np.ndarray
    posterior: np.ndarray
    # Each row's chance of being an anomaly.
    chance: np.ndarray
    # Marks the rows whose chance is 0 or 1 by a label, an answer or a great distance.
    settled: np.ndarray
    # Rows that an answer is about or lies close to, and those among them that it calls normal.
    covered: np.ndarray
    cleared: np.ndarray


def current_belief(rounds: Rounds, opinion: np.ndarray | None = None) -> Belief:
    """A classifier's `opinion` may reorder the rows, but never changes how many are anomalies.

    It was trained on labels that came from the evidence, and would confirm them.
    """
    sample, labels = rounds.sample, rounds.labels
    covered, cleared = _spread_answers(rounds)
    asked = labels.answered & ~labels.reported
    normals = asked & ~labels.anomaly
    views = rounds.views if opinion is None else np.column_stack([rounds.views, opinion])
    ranking = sample.remote_first(weigh_views(views, sample.known, normals, asked & labels.anomaly))
    remote = sample.remote & ~cleared
    anomalies = np.where(asked, labels.anomaly, remote)
    posterior = sample.mixture.posterior(sample.evidence, anomalies, normals)
    if not rounds.plan.revise_prior:
        posterior = sample.mixture.given_share(posterior, 1 - rounds.estimate.prior)
    chance = sample.mixture.chances(ranking, posterior)
    anomalies |= labels.reported
    chance[anomalies], chance[cleared | sample.known] = 1, 0
    ranking = np.where(cleared, ranking.min(), ranking)
    settled = anomalies | cleared | sample.known
    return Belief(ranking, posterior, chance, settled, covered, cleared)


def plausible_truths(rounds: Rounds) -> np.ndarray:
    """Draws of which rows are anomalies, from the out-of-sample evidence and the answers alone."""
    belief, rng = current_belief(rounds), rounds.sample.rng()
    chances = rounds.sample.mixture.drawn_chances(belief.ranking, belief.posterior, DRAWS, rng)
    return np.where(belief.settled, belief.chance == 1, rng.random(chances.shape) < chances)


def _spread_answers(rounds: Rounds) -> tuple[np.ndarray, np.ndarray]:
    """Let one answer settle a whole group that lies apart from the known-normal rows."""
    sample, labels = rounds.sample, rounds.labels
    answered = np.flatnonzero(labels.answered)
    answered = answered[np.argsort(-sample.distances[answered], kind="stable")][:MAX_SPREAD_ANSWERS]
    covered, cleared = labels.answered.copy(), labels.answered & ~labels.anomaly
    far = np.flatnonzero((sample.distances > sample.distance.radius) & ~labels.answered)
    earlier, anomaly = (part[-MAX_SPREAD_ANSWERS:] for part in rounds.earlier)
    rows, clears = np.r_[sample.X[answered], earlier], np.r_[cleared[answered], ~anomaly]
    if len(rows) and len(far):
        answered_points, far_points = map(sample.distance.placed, (rows, sample.X[far]))
        gaps = map_blocks(lambda block: cdist(block, answered_points), far_points, 256)
        covered[far] = CLOSER * gaps.min(axis=1) < sample.distances[far]
        cleared[far] = covered[far] & clears[gaps.argmin(axis=1)]
    return covered, cleared
