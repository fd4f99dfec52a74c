"""What a pipeline asks of a scorer."""

from collections.abc import Callable
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ...columns.encoding.prepared import Prepared
from ..inspection import Inspection
from ..reasons import Reason

# Gives the reasons of some of the inspected rows, the strongest first.
Explainer = Callable[[np.ndarray], list[list[Reason]]]


class Scorer:
    @property
    def reads_cells(self) -> bool:
        return False

    @property
    def reads_neighbours(self) -> bool:
        """Whether a row's score depends on other rows, so that no slice may stand for the table."""
        return False

    @property
    def text_columns(self) -> tuple[Variable, ...]:
        """Those that it reads as they are written, if a table has them."""
        return ()

    def revealed_by(self, table: Table) -> Self:
        """With the spellings of those concealed values that the table has."""
        return self

    def natural_break(self, scores: np.ndarray) -> float | None:
        """Where these scores break off, if it knows that better than their spread shows."""
        return None

    def saturation(self, before: float | None) -> float | None:
        """The score that far rows crowd under, if there is one."""
        return None

    def score(self, prepared: Prepared, before: np.ndarray) -> np.ndarray:
        """The rows' new scores, given those of the scorers before it."""
        raise NotImplementedError

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        """`scores` are all inspected rows', before and after it. `earlier` is the others' say."""
        return earlier(rows)

    def expect(self, inspection: Inspection, row: int) -> list[Reason]:
        """What it expects of a row's cells, whether they are odd or not."""
        return []
