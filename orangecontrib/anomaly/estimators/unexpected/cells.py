"""The surprise of every cell of a row."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..blocks import THREADED_ROWS, map_blocks, map_tasks, shared_evenly
from ..filling import Filling
from ..sampling import spread_sample
from .category_check import CategoryCheck
from .number_check import NumberCheck
from .rows import Rows, buckets_of

# The effects of many categories need many rows; slopes and trees do not.
FIT_ROWS, FIT_ROWS_WITH_GROUPS = 20_000, 300_000
MOST_GIVEN = 16
FEWEST_ROWS = 8
BLOCK_ROWS = 16_384
# A cell is odd from this surprise on, which about one ordinary cell in 150 reaches.
ODD = 5.0
SUSPECTS, MOST_BLAMED = 4, 3
# Every column has cells this surprising, so up to here there is nothing to explain.
USUAL = 2.0
# In choosing the cell to blame: the weight of what is left unexplained, and of the range's width.
LEFT, WIDTH = 4, 2


class CellVerdicts(NamedTuple):
    """What the checks say of each cell. Each array has a column for each check."""

    surprise: np.ndarray
    expected: np.ndarray
    margin: np.ndarray


@dataclass(frozen=True)
class CellModel:
    """A check for each column, which predicts its cells from the rest of their rows."""

    # The columns that vary. All other fields index into these.
    used: np.ndarray
    sizes: np.ndarray
    filling: Filling | None
    checks: tuple[NumberCheck | CategoryCheck, ...]

    @classmethod
    def fitted(
        cls, cells: np.ndarray, sizes: np.ndarray, checked: np.ndarray, given: np.ndarray
    ) -> Self:
        """`sizes` has each column's number of categories, or 0; the masks say how it is used."""
        varies = np.fmin.reduce(cells) < np.fmax.reduce(cells)
        used = np.flatnonzero(varies)
        if not len(used):
            return cls(used, used, None, ())
        sizes, checked, given = sizes[used], checked[used], given[used]
        most = FIT_ROWS_WITH_GROUPS if sizes.max() > 100 else FIT_ROWS
        tamed = cells.compress(varies, axis=1)
        tamed[np.isnan(tamed)] = 0
        whole = cells[spread_sample(tamed.clip(-1e9, 1e9, out=tamed), most)]
        cells = whole[:, used]
        numbers = cells[:, sizes == 0]
        model = cls(
            used, sizes, Filling.fitted(np.nan_to_num(numbers).clip(-50, 50), np.isnan(numbers)), ()
        )
        rows = model.rows(whole)
        closeness = (
            _closeness(rows, sizes) if given.sum() > MOST_GIVEN else np.zeros((len(sizes),) * 2)
        )

        def check(column: int) -> NumberCheck | CategoryCheck | None:
            blank = np.isnan(cells[:, column])
            own = rows[~blank] if blank.any() else rows
            if len(own) < FEWEST_ROWS or not np.ptp(own.cells[:, column]):
                return None
            others = np.argsort(-closeness[column], kind="stable")
            others = np.sort(others[given[others] & (others != column)][:MOST_GIVEN])
            kind = CategoryCheck if sizes[column] else NumberCheck
            return kind.fitted(own, column, others, sizes)

        checks = map_tasks(check, np.flatnonzero(checked).tolist(), len(rows) >= THREADED_ROWS)
        return replace(model, checks=tuple(filter(None, checks)))

    @property
    def columns(self) -> np.ndarray:
        return self.used[[check.column for check in self.checks]]

    def rows(self, cells: np.ndarray, buckets: np.ndarray | None = None) -> Rows:
        cells = cells[:, self.used]
        return Rows.of(
            cells, self.sizes, self.filling, buckets_of(cells) if buckets is None else buckets
        )

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        """Each row's score."""
        if not self.checks:
            return np.zeros(len(cells))
        block_rows = shared_evenly(len(cells), BLOCK_ROWS, THREADED_ROWS)
        return map_blocks(
            lambda block: row_scores(self.first_look(self.rows(block))[0]), cells, block_rows
        )

    def first_look(self, rows: Rows) -> np.ndarray:
        """The parts of `CellVerdicts`, with every cell taken at face value."""
        return np.array([check.judge(rows) for check in self.checks]).transpose(1, 2, 0)

    def judge(self, cells: np.ndarray) -> CellVerdicts:
        """A wrong cell makes its neighbours look wrong, and may make another wrong one look right.

        So each of a row's most surprising cells is put right in turn. The one that leaves least
        unexplained is blamed, and the others are judged beside its expected value.
        """
        block_rows = shared_evenly(len(cells), BLOCK_ROWS, THREADED_ROWS)
        return CellVerdicts(*map_blocks(self._judged, cells, block_rows).transpose(1, 0, 2))

    def _judged(self, cells: np.ndarray) -> np.ndarray:
        """By row, part of `CellVerdicts` and check."""
        rows, mended = self.rows(cells), cells.copy()
        found = self.first_look(rows)
        blamed = np.zeros(found[0].shape, bool)
        for turn in range(min(MOST_BLAMED, len(self.checks) - 1)):
            odd = np.flatnonzero((found[0] * ~blamed).max(axis=1) > (ODD if turn else USUAL))
            if not len(odd):
                break
            # Earlier blamed cells follow what is now expected of them.
            own = mended[odd]
            own[:, self.columns] = np.where(blamed[odd], found[1, odd], own[:, self.columns])
            found[:, odd], culprit = self._blame(own, rows.buckets[odd], found[:, odd], blamed[odd])
            blamed[odd, culprit] = True
        return found.transpose(1, 0, 2)

    def _blame(
        self, cells: np.ndarray, buckets: np.ndarray, found: np.ndarray, blamed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What is found with one more cell of each row put right, and which cell that is."""
        open_ = found[0] * ~blamed
        suspects = np.argsort(-open_, axis=1, kind="stable")[:, :SUSPECTS]
        tried, suspect = np.arange(len(cells)).repeat(suspects.shape[1]), suspects.ravel()
        trials, mended = np.arange(len(tried)), cells[tried]
        mended[trials, self.columns[suspect]] = found[1, tried, suspect]
        again = self.first_look(self.rows(mended, buckets[tried]))
        settled = blamed[tried]
        settled[trials, suspect] = True
        own, left = open_[tried, suspect], (np.maximum(again[0] - USUAL, 0) * ~settled).sum(axis=1)
        # A value that went wrong lands less often just outside a narrow range than a wide one.
        width = np.nan_to_num(np.log(np.minimum(found[2, tried, suspect] / 2, 1)), nan=-1)
        merit = np.where(own > USUAL / 2, own + WIDTH * width - LEFT * left, -np.inf)
        best = trials.reshape(suspects.shape)[
            np.arange(len(cells)), merit.reshape(suspects.shape).argmax(axis=1)
        ]
        result, culprit = again[:, best], suspect[best]
        # The blamed cell answers for all that it explains, and stays above what is left.
        most = np.maximum(open_, result[0] * ~settled[best]).max(axis=1) + 1e-9
        result[0] = np.where(blamed, found[0], result[0])
        result[0, np.arange(len(cells)), culprit] = np.minimum(
            most, np.where(blamed, found[0] - 1e-9, np.inf).min(axis=1)
        )
        return result, culprit


def row_scores(surprise: np.ndarray) -> np.ndarray:
    """A wrong cell also shows in the one that is predicted from it, which noise seldom does."""
    ranked = np.sort(np.pad(surprise, ((0, 0), (1, 0))), axis=1)
    return ranked[:, -1] + ranked[:, -2] / 2


def _closeness(rows: Rows, sizes: np.ndarray) -> np.ndarray:
    """How much each column says of each other, roughly. Categories are always worth a try."""
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = np.nan_to_num(np.corrcoef(rows.inputs[:: len(rows) // 5000 + 1].T))
    return np.abs(correlation) + 0.2 * (sizes > 2)
