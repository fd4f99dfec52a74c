"""Each row's reasons, from whichever part of a model made it stand out."""

from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Table

from ..columns.encoded import Encoder
from ..columns.numbers import typical_range
from ..columns.preparation import Preparation
from ..columns.times import Times
from ..estimators.contract import apply_function
from ..estimators.unexpected.peers import Grouping
from .odd_cells import CellFinder, OddCell
from .pipeline import Pipeline
from .reasons import Reason
from .swaps import column_weights

# Peers are sought for this many of a row's weightiest columns.
PEERS_FOR = 3


def explain(
    pipeline: Pipeline, references: np.ndarray, peers: tuple[Grouping, ...], table: Table, most: int
) -> list[list[Reason]]:
    finder = (
        CellFinder(pipeline, peers, table) if len(table) and (peers or pipeline.context) else None
    )
    reasons: dict[int, list[Reason]] = {}
    if finder and pipeline.context:
        rows = np.flatnonzero(_stands_out_by_context(pipeline, finder))
        for row, cells in zip(rows.tolist(), finder.cells(rows), strict=True):
            reasons[row] = [cell.reason for cell in cells]
    rest = [row for row in range(len(table)) if row not in reasons]
    for row, weights in zip(
        rest, column_weights(pipeline, references, table[rest]) if rest else (), strict=True
    ):
        strongest = [c for c in np.argsort(-weights, kind="stable").tolist() if weights[c] > 0]
        one = table[row : row + 1]
        own = [_reason(pipeline.preparation, c, float(weights[c]), one) for c in strongest[:most]]
        # A value that is ordinary by itself is best explained beside its peers.
        if (
            own
            and own[0].word is None
            and finder
            and (cited := finder.by_peers(row, strongest[:PEERS_FOR]))
        ):
            own = [
                replace(cited, weight=own[0].weight),
                *(r for r in own if r.column != cited.column),
            ]
        reasons[row] = own
    return [reasons[row][:most] for row in range(len(table))]


def odd_cells(pipeline: Pipeline, peers: tuple[Grouping, ...], table: Table) -> list[list[OddCell]]:
    """A cell that is odd for being new, rather than for its context, has nothing expected of it."""
    finder, preparation = CellFinder(pipeline, peers, table), pipeline.preparation
    found = finder.cells(np.arange(len(table)))
    for row in np.flatnonzero(~_stands_out_by_context(pipeline, finder)).tolist():
        one = table[row : row + 1]
        novelty = preparation.apply(one, by_column=True).novelty_by_column[0]
        column = int(novelty.argmax())
        reason = _reason(preparation, column, 1, one)
        reason = replace(reason, word=reason.word or "New")
        value, surprise = reason.comparison.rpartition(" (")[0], float(pipeline(one)[0])
        found[row] = [OddCell(row, column, surprise, value, "", None, None, reason)]
    return found


def expectations(pipeline: Pipeline, peers: tuple[Grouping, ...], row: Table) -> dict[str, str]:
    """By column: what the rest of a one-row table suggests, or else what is typical."""
    expected = {own.variable.name: typical_text(own) for own in pipeline.preparation.encoders}
    return expected | (CellFinder(pipeline, peers, row).expected(0) if pipeline.context else {})


def typical_text(encoder: Encoder) -> str:
    if isinstance(encoder, Times):
        return ""
    if getattr(encoder, "presence", (0,))[0]:
        return "blank"
    usual: Any = encoder.typical  # type: ignore[attr-defined]
    return typical_range(encoder.variable, usual) if hasattr(encoder, "read") else ", ".join(usual)


def _reason(preparation: Preparation, column: int, weight: float, row: Table) -> Reason:
    word, comparison = preparation.describe(column, row)
    reason = Reason(preparation.names[column], weight, word, comparison)
    if column >= len(preparation.encoders):
        return reason
    encoder = preparation.encoders[column]
    value = "" if hasattr(encoder, "read") else comparison.rpartition(" (")[0]
    return replace(reason, expected=typical_text(encoder), detail=f" = {value}" * bool(value))


def _stands_out_by_context(pipeline: Pipeline, finder: CellFinder) -> np.ndarray:
    assert pipeline.context is not None
    prepared = finder.prepared
    own = apply_function(pipeline.function, prepared.X)
    bonus = pipeline.context.bonus(finder.matrix)
    lift = np.minimum(prepared.novelty, 1) * np.maximum(pipeline.ceiling - own - bonus, 0)
    # A value far out of range is both new and surprising, and the cells say more about it.
    is_new = (lift > bonus) | ((prepared.novelty >= 1) & (bonus < pipeline.ceiling / 4))
    return (bonus >= np.maximum(own, 0 if pipeline.context.start is None else 1)) & ~is_new
