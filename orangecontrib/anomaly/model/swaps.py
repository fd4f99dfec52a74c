"""Which of the user's columns drive a row's score: found by swapping in normal values."""

import warnings

import numpy as np
from Orange.data import Table
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances

from ..estimators.blocks import single_threaded_blas
from ..estimators.contract import apply_function
from ..estimators.progress import portion
from ..estimators.sampling import spread_sample
from .pipeline import Pipeline

MOST_REFERENCES = 32
ROWS_A_REFERENCE = 10
REFERENCES_A_ROW = 2
# In a wide table, only the columns in which the row differs most from its reference are tried.
MOST_COLUMNS_TRIED = 24
BLOCK_CELLS = 2_000_000
# The least effect that a column is credited with, as a share of the training scores' range.
FLOOR = 0.1


def normal_references(normal: np.ndarray) -> np.ndarray:
    """Cluster means of the normal rows: what a row is compared with."""
    sample = normal[spread_sample(normal, min(2000, BLOCK_CELLS // normal.shape[1]))]
    count = int(np.clip(len(sample) // ROWS_A_REFERENCE, 1, MOST_REFERENCES))
    with (
        single_threaded_blas(),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        return KMeans(count, n_init=1, max_iter=10, random_state=0).fit(sample).cluster_centers_


def column_weights(pipeline: Pipeline, references: np.ndarray, table: Table) -> np.ndarray:
    """For each row, each source column's share of the gap to nearby normal references.

    A column counts by how far the score falls when it alone takes the reference's value, and by
    how far the reference's score rises when it alone takes the row's. The first finds odd
    combinations; the second still works where the score is saturated.
    """
    spans = pipeline.preparation.spans
    owner = np.repeat(np.arange(len(spans)), [span.stop - span.start for span in spans])
    tried = min(len(spans), MOST_COLUMNS_TRIED)
    step = max(BLOCK_CELLS // (2 * (tried + 1) * references.shape[1]), 1)
    weights = np.zeros((len(table), len(spans)))
    for start in range(0, len(table), step):
        with portion(start / len(table), min((start + step) / len(table), 1)), portion(0, 0):
            prepared = pipeline.preparation.apply(table[start : start + step], by_column=True)
            # On the scale of the model's weights: two effects for each reference.
            novelty = 2 * REFERENCES_A_ROW * pipeline.novelty_bonus(prepared.novelty_by_column)
            own = _model_weights(pipeline, prepared.X, references, owner) if len(owner) else 0
            weights[start : start + step] = novelty + own
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def _model_weights(
    pipeline: Pipeline, X: np.ndarray, references: np.ndarray, owner: np.ndarray
) -> np.ndarray:
    spans = pipeline.preparation.spans
    effects, distances = np.zeros((2, len(X), len(spans)))
    for choice in np.argsort(pairwise_distances(X, references), axis=1)[:, :REFERENCES_A_ROW].T:
        squares = (X - references[choice]) ** 2
        gaps = np.column_stack([squares[:, span].sum(axis=1) for span in spans])
        effects += _swap_effects(pipeline, X, references[choice], owner, gaps)
        distances += gaps
    # A forest's response to a small change is mostly noise, and to some large ones it has none.
    size = np.sqrt(distances / np.maximum(distances.max(axis=1, keepdims=True), 1e-300))
    return (np.maximum(effects, 0) + FLOOR * pipeline.spread) * size


def _swap_effects(
    pipeline: Pipeline, X: np.ndarray, references: np.ndarray, owner: np.ndarray, gaps: np.ndarray
) -> np.ndarray:
    tried = np.argsort(-gaps, axis=1, kind="stable")[:, :MOST_COLUMNS_TRIED]
    # The first copy swaps nothing, and gives the score to compare with.
    swapped = owner == np.column_stack([np.full(len(X), -1), tried])[:, :, None]

    def scores(base: np.ndarray, donor: np.ndarray) -> np.ndarray:
        mixed = np.where(swapped, donor[:, None], base[:, None]).reshape(-1, X.shape[1])
        return apply_function(pipeline.function, mixed).reshape(len(X), -1)

    healed, spoiled = scores(X, references), scores(references, X)
    effects = healed[:, :1] - healed[:, 1:] + spoiled[:, 1:] - spoiled[:, :1]
    result = np.zeros_like(gaps)
    np.put_along_axis(result, tried, effects, 1)
    return result
