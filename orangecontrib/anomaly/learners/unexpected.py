"""The learner that finds values which are wrong for their context."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Table

from ..columns.choice import Overrides, guessed_role
from ..columns.numbers import Numbers
from ..columns.reading import all_variables, find, quoted
from ..estimators.checks import DataError
from ..estimators.unexpected.no_score import NoScore
from ..model.context import CellLayout, Context
from .detectors import DetectorLearner
from .training import Training

MOST_COLUMNS = 300


class UnexpectedValuesLearner(DetectorLearner):
    """Predicts each cell from the rest of its row, and scores a row by its most surprising cells.

    Parameters
    ----------
    check : list of str
        The columns to check; by default, all.
    given : list of str
        The columns to compare within; by default, all the others.
    contamination : float
        The share of training rows to flag.
    """

    _estimator_class = NoScore
    _default_name = "Unexpected Values"
    _category_columns = False
    _fitted_at = 0.5

    def __init__(
        self,
        check: Sequence[str] | None = None,
        given: Sequence[str] | None = None,
        *args: Any,
        **arguments: Any,
    ) -> None:
        super().__init__(*args, **arguments)
        self.check, self.given = ([own] if isinstance(own, str) else own for own in (check, given))

    def _named(self, table: Table, names: Sequence[str] | None) -> set[str] | None:
        found = {name: find(table.domain, name) for name in names or ()}
        if missing := [name for name, variable in found.items() if variable is None]:
            raise DataError(f"The data has no column {quoted(missing)}. Pick other columns.")
        return {variable.name for variable in found.values() if variable} or None

    def _overrides(self, table: Table) -> Overrides:
        """A column that is named is used, whatever the guess; with both lists, no other is."""
        check, given = self._named(table, self.check), self._named(table, self.given)
        named = {
            name: guessed_role(table, table.domain[name])
            for name in {*(check or ()), *(given or ())}
        }
        chosen = {**named, **(self.use_columns or {})}
        others = (var.name for var in all_variables(table.domain) if var.name not in named)
        return chosen | dict.fromkeys(others if check and given else (), False)

    def _prepare(self, table: Table, estimator: Any, **options: Any) -> Training:
        most_cells = estimator.max_rows, MOST_COLUMNS
        training = super()._prepare(
            table, estimator, with_times=True, most_cells=most_cells, **options
        )
        if not training.cells.shape[1]:
            raise DataError(
                f"This method takes up to {MOST_COLUMNS} columns, and no wide sparse table. Pick "
                "the columns to check and to compare within, or use Automatic."
            )
        used, given = set(training.preparation.names), self._named(table, self.given)
        check = self._named(table, self.check) or used - (given or set())
        # Only a checked column may be new, and a number is judged by its context alone.
        muted = [
            index
            for index, own in enumerate(training.preparation.encoders)
            if own.variable.name not in check
            or (isinstance(own, Numbers) and own.scale and not own.presence[0])
        ]
        preparation = replace(training.preparation, muted=tuple(muted))
        prepared = (
            preparation.apply(table, cells=True)
            if training.prepared.novelty.any()
            else training.prepared
        )
        return replace(
            training, preparation=preparation, prepared=prepared, check=check, given=given
        )

    def _fit(self, estimator: Any, training: Training, given: np.ndarray) -> Training:
        layout = CellLayout(training.preparation)
        checked, by = layout.masks(training.check, training.given)
        if not checked.any():
            raise DataError(
                "No column is left to check. Pick one with numbers or categories that is not the "
                "class, and is in use on the Columns tab."
            )
        estimator.fit(training.X)
        return replace(
            training, context=Context.fitted(layout, training.cells, checked, by, alone=True)
        )
