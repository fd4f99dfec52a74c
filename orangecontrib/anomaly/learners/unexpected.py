"""The learner that finds values which are wrong for their context."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Table

from ..answers.records import Answer
from ..columns.reading import all_variables, find, quoted
from ..columns.roles import named_role
from ..estimators.checks import DataError
from ..estimators.contract import Estimator
from ..estimators.progress import portion
from ..estimators.threshold import Cut
from ..estimators.unexpected.cells import CellModel
from ..model.cell_layout import CellLayout
from ..model.scorers.cells import CellScorer
from ..model.scorers.money import MoneyScorer
from .base import AnomalyLearner
from .fit import Fit, Scoring
from .training import Features, Training, check_table, prepare

MOST_COLUMNS = 300


class UnexpectedValuesLearner(AnomalyLearner):
    """Predicts each cell from the rest of its row, and scores a row by its most surprising cells.

    Parameters
    ----------
    check : list of str
        The columns to check; by default, all.
    given : list of str
        The columns to compare within; by default, all the others.
    contamination : float or "break"
        The share of training rows to flag; by default, those that stand clear of the rest.

    Examples
    --------
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> model = UnexpectedValuesLearner(check=["petal width"])(iris)
    >>> model.explain(iris[[model.score(iris).argmax()]])[0][0].column
    'petal width'
    """

    _default_name = "Unexpected Values"

    def __init__(
        self,
        check: Sequence[str] | None = None,
        given: Sequence[str] | None = None,
        contamination: float | str = "break",
        **arguments: Any,
    ) -> None:
        super().__init__(**arguments)
        self.check, self.given = ([n] if isinstance(n, str) else n for n in (check, given))
        self.params = {"contamination": contamination}

    def cut(self, fit: Fit) -> float:
        """Its threshold for a fit that may have been made with another."""
        return Cut.of(self.params["contamination"]).threshold(fit.training_scores)

    def _features(self, table: Table) -> Features:
        """A column that is named is used, whatever the guess; with both lists, no other is."""
        check, within = _named(table, self.check), _named(table, self.given)
        named = {
            name: named_role(table, table.domain[name], name in within) for name in check | within
        }
        others = (var.name for var in all_variables(table.domain) if var.name not in named)
        overrides = {**named, **(self.use_columns or {})}
        overrides |= dict.fromkeys(others if check and within else (), False)
        labels, preprocessors = self._label_columns(), self.active_preprocessors
        chosen = Features.chosen(table, labels, overrides, preprocessors, with_times=True)
        return replace(
            chosen, category_columns=False, cell_limit=(Estimator.max_rows, MOST_COLUMNS)
        )

    def _prepare(self, table: Table, dismissed: np.ndarray) -> Training:
        check_table(table, Estimator())
        return prepare(table, self._features(table), self.source(), dismissed, without_labels=True)

    def _fit(self, training: Training, verdicts: np.ndarray, absent: Sequence[Answer]) -> Scoring:
        if not training.cells.shape[1]:
            raise DataError(
                f"This method takes up to {MOST_COLUMNS} columns, and no wide sparse table. Pick "
                "the columns to check and to compare within, or use Automatic."
            )
        names, encoders = training.preparation.names, training.preparation.encoders
        within = _named(training.table, self.given)
        check, layout = (
            _named(training.table, self.check) or set(names) - within,
            CellLayout(encoders),
        )
        if not layout.checked(check).any():
            raise DataError(
                "No column is left to check. Pick one with numbers or categories that is not the "
                "class, and is in use on the Columns tab."
            )
        matrix, masks = (
            layout.matrix(training.cells),
            (layout.checked(check), layout.mask(within or None)),
        )
        with portion(0, 0.5):
            scorer = CellScorer(CellModel.fitted(matrix, layout.sizes, *masks))
        with portion(0.5, 1):
            money = MoneyScorer.beside(scorer.model, layout)
            scores = sum((other.bonus(layout, matrix) for other in money), scorer.bonus(matrix))
        # Only a checked column may be new, and a number is judged by its context alone.
        watched = [
            index
            for index, encoder in enumerate(encoders)
            if encoder.variable.name in check
            and (encoder.is_mostly_blank or not encoder.is_measured)
        ]
        cut = Cut.of(self.params["contamination"])
        watched += range(len(encoders), len(names))
        return Scoring(
            (scorer, *money),
            scores,
            cut.threshold,
            watched=watched,
            peer_columns=(check, within or None),
        )


def _named(table: Table, names: Sequence[str] | None) -> set[str]:
    found = {name: find(table.domain, name) for name in names or ()}
    if missing := [name for name, variable in found.items() if variable is None]:
        raise DataError(f"The data has no column {quoted(missing)}. Pick other columns.")
    return {variable.name for variable in found.values() if variable}
