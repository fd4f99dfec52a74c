"""An estimator's score. Its reasons are found by swapping in the values of normal rows."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances

from ...columns.encoding.prepared import PreparedRows
from ...estimators.blocks import RowFunction, single_threaded_blas
from ...estimators.contract import apply_function
from ...estimators.progress import progress_range
from ...estimators.sampling import spread_sample
from ...estimators.unexpected.peers import WHOLE_TABLE
from ..inspection import Inspection
from ..reasons import Reason
from .base import Explainer, Scorer

MOST_REFERENCES = 32
ROWS_A_REFERENCE = 10
REFERENCES_A_ROW = 2
# In a wide table, only the columns in which the row differs most from its reference are tried.
MOST_COLUMNS_TRIED = 24
# Nor are those tried whose squared difference is less than this share of the largest.
LEAST_GAP = 0.25
BLOCK_CELLS = 2_000_000
# The least effect that a column is credited with, as a share of the training scores' range.
FLOOR = 0.1
# A row gets reasons for this many of its weightiest columns, and peers are sought for fewer.
MOST_REASONS, PEERS_FOR = 5, 3


def normal_references(normal: np.ndarray) -> np.ndarray:
    """Cluster means of the normal rows: what a row is compared with."""
    sample = normal[spread_sample(normal, min(2000, BLOCK_CELLS // normal.shape[1]))]
    count = int(np.clip(len(sample) // ROWS_A_REFERENCE, 1, MOST_REFERENCES))
    with (
        single_threaded_blas(),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        return KMeans(count, n_init=1, max_iter=10, random_state=0).fit(sample).cluster_centers_


@dataclass(frozen=True)
class MethodScorer(Scorer):
    """Adds the score that a fitted estimator gives to each row of the matrix."""

    function: RowFunction
    # The range of the training scores.
    spread: float
    saturates_at: float | None = None
    weight: float = 1.0

    def saturation(self, before: float | None) -> float | None:
        return self.saturates_at

    def with_method(self, function: RowFunction) -> Self:
        return replace(self, function=function)

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        return before + self.weight * apply_function(self.function, prepared.X)

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        X, spans, found = inspection.prepared.X, inspection.preparation.spans, []
        if not spans[-1].stop:
            return earlier(rows)
        tried = min(len(spans), MOST_COLUMNS_TRIED)
        step = max(BLOCK_CELLS // (2 * (tried + 1) * X.shape[1]), 1)
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            with (
                progress_range(start / len(rows), (start + len(block)) / len(rows)),
                progress_range(0, 0),
            ):
                weights = self._column_weights(X[block], inspection.references, spans)
            found += [_reasons(inspection, *pair) for pair in zip(block, weights, strict=True)]
        return found

    def _column_weights(
        self, X: np.ndarray, references: np.ndarray, spans: list[slice]
    ) -> np.ndarray:
        """For each row, each source column's share of the gap to nearby normal references."""
        owner = np.repeat(np.arange(len(spans)), [span.stop - span.start for span in spans])
        effects, distances = np.zeros((2, len(X), len(spans)))
        for choice in np.argsort(pairwise_distances(X, references), axis=1)[:, :REFERENCES_A_ROW].T:
            squares = (X - references[choice]) ** 2
            gaps = np.column_stack([squares[:, span].sum(axis=1) for span in spans])
            effects += self._swap_effects(X, references[choice], owner, gaps)
            distances += gaps
        # A forest's response to a small change is mostly noise, and to some large ones it has none.
        size = np.sqrt(distances / np.maximum(distances.max(axis=1, keepdims=True), 1e-300))
        weights = (np.maximum(effects, 0) + FLOOR * self.spread) * size
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)

    def _swap_effects(
        self, X: np.ndarray, references: np.ndarray, owner: np.ndarray, gaps: np.ndarray
    ) -> np.ndarray:
        """How far the score falls when one column takes the reference's value, and the reverse.

        The first finds odd combinations; the second still works where the score is saturated.
        """
        tried = np.argsort(-gaps, axis=1, kind="stable")[:, :MOST_COLUMNS_TRIED]
        # The first copy swaps nothing, and gives the score to compare with.
        swapped = owner == np.column_stack([np.full(len(X), -1), tried])[:, :, None]
        differs = np.take_along_axis(gaps, tried, 1) >= LEAST_GAP * gaps.max(axis=1, keepdims=True)
        is_tried = np.column_stack([np.ones(len(X), bool), differs])

        def scores(base: np.ndarray, donor: np.ndarray) -> np.ndarray:
            mixed = np.where(swapped, donor[:, None], base[:, None])[is_tried]
            found = np.zeros(is_tried.shape)
            found[is_tried] = apply_function(self.function, mixed)
            return np.where(is_tried, found, found[:, :1])

        healed, spoiled = scores(X, references), scores(references, X)
        effects = healed[:, :1] - healed[:, 1:] + spoiled[:, 1:] - spoiled[:, :1]
        result = np.zeros_like(gaps)
        np.put_along_axis(result, tried, effects, 1)
        return result


def _reasons(inspection: Inspection, row: int, weights: np.ndarray) -> list[Reason]:
    order = np.argsort(-weights, kind="stable")[:MOST_REASONS].tolist()
    strongest = [column for column in order if weights[column] > 0]
    named = strongest[: inspection.most]
    reasons = [replace(inspection.by_typical(row, c), weight=float(weights[c])) for c in named]
    if not reasons or reasons[0].word:
        return reasons
    # A value that is ordinary by itself is best explained beside its peers.
    against = (inspection.contradicting_peers(row, column) for column in strongest[:PEERS_FOR])
    groups = [(strength, peers) for strength, peers in against if peers and peers.by != WHOLE_TABLE]
    if not groups:
        return reasons
    cited = inspection.by_peers(row, max(groups, key=lambda pair: pair[0])[1])
    others = [reason for reason in reasons if reason.column != cited.column]
    return [replace(cited, weight=reasons[0].weight), *others]
