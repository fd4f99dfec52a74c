"""Cells that are wrong for the rest of their row."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from ...columns.encoding.comparison import HIGH, LOW, UNEXPECTED
from ...columns.encoding.prepared import PreparedRows
from ...columns.roles.choice import AMOUNT
from ...estimators.unexpected.cells import ODD, USUAL, CellModel, CellVerdicts
from ...estimators.unexpected.peers import WHOLE_TABLE, Grouping
from ..cell_layout import CellLayout
from ..inspection import Inspection
from ..reasons import Reason
from .base import Explainer, Scorer

# A row's surprise lifts another score from about START on, by WEIGHT for each further unit. The
# worst of n ordinary cells is ln n more surprising than one, so that is added to START.
START, WEIGHT = 4.0, 3.0
# A misplaced decimal point is suspected if the ratio is within this factor of a power of ten, up to
# this power, and the range spans less than one power.
NEAR, HIGHEST_POWER = 1.5, 3
# The point is put right only if the column's typical values are within this factor of the result.
ONE_SIZE = 2
MOST_SWAPS_TRIED = 20


@dataclass(frozen=True)
class CellScorer(Scorer):
    """Adds how surprising a row's cells are, each predicted from the rest of the row."""

    reads_cells = True

    model: CellModel
    # None makes the surprise itself the score.
    start: float | None = None
    weight: float = 1.0

    @classmethod
    def beside_a_method(cls, model: CellModel) -> Self:
        return cls(model, START + float(np.log(len(model.checks) or 1)), WEIGHT)

    @property
    def ordinary_score(self) -> float:
        return USUAL if self.start is None else -np.inf

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        return before + self.bonus(CellLayout(prepared.encoders).matrix(prepared.cells))

    def bonus(self, matrix: np.ndarray) -> np.ndarray:
        surprise = self.model(matrix)
        if self.start is None:
            return surprise
        return self.weight * np.logaddexp(0, surprise - self.start)

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        """It explains the rows that owe most of their score to it."""
        before, after = (part[rows] for part in scores)
        leads = after - before >= np.maximum(before, 0 if self.start is None else 1)
        by_cells, by_others = (
            iter(self._odd_cells(inspection, rows[leads])),
            iter(earlier(rows[~leads])),
        )
        return [next(by_cells if lead else by_others) for lead in leads]

    def expect(self, inspection: Inspection, row: int) -> list[Reason]:
        if not self.model.checks:
            return []
        judged, found = np.array(self.model.judge(inspection.matrix[[row]]))[:, 0].T, []
        for column, (surprise, guess, margin) in zip(self.model.columns, judged, strict=True):
            reason = inspection.by_row(row, column, guess, margin)
            # Where many values are likely, naming one would make the others look wrong.
            is_vague = reason.word == UNEXPECTED and surprise <= USUAL
            if reason.range or inspection.layout.parts[column].aspect is None:
                found.append(replace(reason, expected=None) if is_vague else reason)
        return found

    def _odd_cells(self, inspection: Inspection, rows: np.ndarray) -> list[list[Reason]]:
        """Each row's most surprising cell, and any other odd ones."""
        if not (self.model.checks and len(rows)):
            return [[] for _ in rows]
        columns, found = self.model.columns.tolist(), []
        judged = self.model.judge(inspection.matrix[rows])
        partners, figures = self._swapped_with(inspection, rows, judged), np.dstack(judged)
        for at, row in enumerate(rows.tolist()):
            surprise = np.where(np.isnan(inspection.matrix[row, columns]), 0, judged.surprise[at])
            order = np.argsort(-surprise, kind="stable")
            chosen = order[: max(int((surprise > ODD).sum()), int(surprise.max() > 0))]
            total = float(surprise[chosen].sum())
            reasons = [
                cell_reason(inspection, row, columns[c], *figures[at, c].tolist(), total=total)
                for c in chosen[: inspection.most]
            ]
            # A value's size and its sign are two cells of one column. The odder speaks for it.
            reasons = [*{reason.column: reason for reason in reasons[::-1]}.values()]
            reasons.sort(key=lambda reason: -reason.surprise)
            if at in partners and reasons:
                reasons[0] = replace(reasons[0], other_column=partners[at])
            found.append(reasons)
        return found

    def _swapped_with(
        self, inspection: Inspection, rows: np.ndarray, judged: CellVerdicts
    ) -> dict[int, str]:
        """By place in `rows`: the column whose value, exchanged with the oddest, mends the row."""
        model, encoders = self.model, inspection.encoders
        numbers = {c: e for c, e in enumerate(encoders) if e.role == AMOUNT and c in model.columns}
        trials, matrix = [], []
        for at in np.flatnonzero(judged.surprise.max(axis=1) > 2 * ODD).tolist():
            worst = int(model.columns[judged.surprise[at].argmax()])
            cells = inspection.matrix[rows[at]]
            units = {c: inspection.unit(rows[at], c) for c in numbers}
            for other in list(numbers)[:MOST_SWAPS_TRIED] if worst in numbers else ():
                swapped = cells.copy()
                for one, two in ((worst, other), (other, worst)):
                    written = numbers[two].restored(cells[two]) * units[two]
                    swapped[one] = numbers[one].standard(written / units[one])
                if other != worst and (np.abs(swapped[[worst, other]]) < 5).all():
                    trials.append((at, other))
                    matrix.append(swapped)
        if not trials:
            return {}
        places = np.array([at for at, _ in trials])
        buckets = model.rows(inspection.matrix[rows[places]]).buckets
        left = model.first_look(model.rows(np.array(matrix), buckets))[0].max(axis=1)
        # Putting one cell right must not be enough.
        both = np.sort(judged.surprise[places], axis=1)[:, -2] > USUAL
        mending = [trials[at] for at in np.argsort(-left) if left[at] < ODD and both[at]]
        return {at: numbers[other].variable.name for at, other in mending}


def cell_reason(
    inspection: Inspection,
    row: int,
    column: int,
    surprise: float,
    guess: float,
    margin: float,
    *,
    total: float = 0.0,
) -> Reason:
    """A cell beside its peers where those speak against it, and else beside its row's guess.

    It weighs by its part in the `total` surprise of its row's odd cells.
    """
    by_row = partial(inspection.by_row, row, column, guess, margin)
    if math.isnan(inspection.unit(row, column)):
        # Nothing is expected of an amount in a currency that is not checked.
        return replace(by_row(), weight=0.0) if total else by_row()
    _, peers = inspection.contradicting_peers(row, column)
    if peers and not _says_less(peers, guess, margin):
        reason = inspection.by_peers(row, peers, guess)
    elif (reason := by_row()).word is None and not reason.range:
        reason = replace(reason, word=UNEXPECTED, expected=None)
    power = _power_of_ten(reason) if surprise > ODD else 0
    power = power if power and _is_sharp(by_row()) else 0
    if power and reason.range and isinstance(reason.value, float):
        meant = float(f"{reason.value / 10.0**power:.12g}")
        if reason.range[0] <= meant <= reason.range[1]:
            # A 1 among 10s, or a 10 among 1s, may well be meant.
            is_sure = power > 0 and meant % 1 != 0 and _has_one_size(inspection, row, column, meant)
            reason = replace(reason, expected=meant, correction=meant if is_sure else None)
    weight = surprise / total if total else 1.0
    return replace(reason, surprise=surprise, power_of_ten=power, weight=weight)


def _is_sharp(reason: Reason) -> bool:
    """Whether the value lies outside a range that spans less than a power of ten."""
    return reason.word in (HIGH, LOW) and 10 * reason.range[0] > reason.range[1] > 0  # type: ignore[index]


def _has_one_size(inspection: Inspection, row: int, column: int, meant: float) -> bool:
    """Whether ten times this value is out of the question in the column. Of money it never is."""
    owner = inspection.layout.parts[column].owner
    low, high = inspection.by_typical(row, owner).range or (0, 0)
    is_narrow = 0 < high / ONE_SIZE < meant < low * ONE_SIZE
    return is_narrow and not inspection.encoders[owner].is_money


def _says_less(peers: Grouping, guess: float, margin: float) -> bool:
    """The whole table's range is worth citing only where it says as much as the model's."""
    if not (peers.is_number and peers.by == WHOLE_TABLE):
        return False
    low, high = peers.usual[0]
    return bool(4 * margin < high - low or not low <= guess <= high)


def _power_of_ten(reason: Reason) -> int:
    """By how many places the decimal point seems to have moved; 0 if it has not."""
    value, expected = reason.value, reason.expected
    if not (isinstance(value, float) and isinstance(expected, float)):
        return 0
    if not 0 < value * expected < np.inf:
        return 0
    power = round(math.log10(value / expected))
    is_near = abs(power) <= HIGHEST_POWER and 1 / NEAR < value / expected / 10**power < NEAR
    return power * is_near
