"""What a pipeline asks of a scorer."""

from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
from Orange.data import Table, Variable

from ...columns.encoding.prepared import PreparedRows
from ...estimators.blocks import RowFunction
from ..inspection import Inspection
from ..reasons import Reason

# Gives the reasons of some of the inspected rows, the strongest first.
Explainer = Callable[[np.ndarray], list[list[Reason]]]
# Gives the scores of a table's rows.
TableScores = Callable[[Table], np.ndarray]


class Scorer:
    """One kind of evidence in a pipeline. Only `score` has no default."""

    # Whether it needs `prepared.cells`, which take memory and are left out otherwise.
    reads_cells: ClassVar[bool] = False
    # Whether it ranks by how much an oddity matters, and so has no part in how surprising it is.
    weighs_importance: ClassVar[bool] = False
    # Whether it is there because an analyst has answered. It then has `before_answers`.
    follows_answers: ClassVar[bool] = False

    @property
    def reads_neighbours(self) -> bool:
        """Whether a row's score depends on other rows, so that no slice may stand for the table."""
        return False

    @property
    def text_columns(self) -> tuple[Variable, ...]:
        """The columns that it reads as they are written, if a table has them."""
        return ()

    def revealed_by(self, table: Table) -> Self:
        """With the spellings of those concealed values that the table has."""
        return self

    @property
    def ordinary_score(self) -> float:
        """The score up to which a row is plainly ordinary, however low the others are."""
        return -np.inf

    def natural_break(self, scores: np.ndarray) -> float | None:
        """Where these scores break off, if it knows that better than their spread shows."""
        return None

    def saturation(self, before: float | None) -> float | None:
        """The score that far rows crowd under, if there is one."""
        return None

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        """The rows' new scores, given those of the scorers before it."""
        raise NotImplementedError

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        """The reasons of these rows.

        `scores` are those of all inspected rows, before and after this scorer. `earlier` gives the
        reasons of the scorers before it.
        """
        return earlier(rows)

    def expect(self, inspection: Inspection, row: int) -> list[Reason]:
        """What it expects of a row's cells, whether they are odd or not."""
        return []

    def amounts(self, inspection: Inspection, rows: np.ndarray) -> list[Reason] | None:
        """Each row's amount of money beside the expected one; None unless it predicts that."""
        return None

    def cell_errors(self, table: Table) -> dict[int, list[Reason]]:
        """By row: the cells that it can show to be wrong, however low the row scores."""
        return {}

    def before_answers(self, earlier: TableScores) -> TableScores | None:
        """What scores a table as before the answers, given what the scorers before it do.

        None if those scores were on another scale.
        """
        return earlier

    def with_method(self, function: RowFunction) -> Self:
        """With this in place of its estimator's score function, if it has one."""
        return self
