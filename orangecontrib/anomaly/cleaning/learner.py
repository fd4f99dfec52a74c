"""The learner that finds values which are wrong for their context."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Table

from ..columns.encoding.features import as_feature
from ..columns.encoding.preparation import EncodingOptions
from ..columns.formatting.wording import quoted
from ..columns.lookup import all_variables, find
from ..columns.parsing.amounts import are_plain
from ..columns.parsing.texts import distinct_texts
from ..columns.roles.choice import A_META, CATEGORY, LABELS, OVERRIDDEN, ColumnUse, UnusableColumns
from ..columns.roles.currencies import currency_columns
from ..columns.roles.whole_table import named_role
from ..estimators.checks import DataError
from ..estimators.contract import Estimator
from ..estimators.progress import progress_range
from ..estimators.threshold import BREAK, Cut
from ..estimators.unexpected.cells import CellModel
from ..model.cell_layout import CellLayout
from ..model.scorers.cells import CellScorer
from ..model.scorers.money import MoneyScorer
from ..training.fit import Scoring
from ..training.one_class import OneClassLearner, with_shared_causes
from ..training.table import Features, Training, check_table
from .scorer import TextErrorScorer
from .sum_scorer import SumScorer
from .text_fit import text_error_scorer, unchecked_columns, unchecked_notes

MOST_COLUMNS = 300
TOO_MANY = "for spellings, as there are too many columns"


class UnexpectedValuesLearner(OneClassLearner):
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

    def _features(self, table: Table) -> Features:
        """A column that is named is used, whatever the guess; with both lists, no other is.

        Only a column of currencies stays, since amounts cannot be compared without it.
        """
        check, within = _named(table, self.check), _named(table, self.given)
        named = {
            name: named_role(table, table.domain[name], name in within) for name in check | within
        }
        kept = {*named, *(variable.name for variable in currency_columns(table))}
        others = (var.name for var in all_variables(table.domain) if var.name not in kept)
        overrides = {**named, **(self.use_columns or {})}
        overrides |= dict.fromkeys(others if check and within else (), False)
        labels, preprocessors = self._label_columns(), self.active_preprocessors
        try:
            chosen = Features.chosen(table, labels, overrides, preprocessors, with_times=True)
        except UnusableColumns as error:
            # Numbers with strays among them are what this method is there to mend.
            if not (mendable := [use.name for use in error.uses if _has_strays(table, use)]):
                raise
            overrides |= dict.fromkeys(mendable, CATEGORY)
            chosen = Features.chosen(table, labels, overrides, preprocessors, with_times=True)
            why = "numbers with text among them"
            uses = [replace(u, why=why) if u.name in mendable else u for u in chosen.uses]
            chosen = replace(chosen, uses=uses)
        return replace(
            chosen, encoding=EncodingOptions(), cell_limit=(Estimator.max_rows, MOST_COLUMNS)
        )

    def _check(self, table: Table) -> None:
        check_table(table, Estimator())

    def _scoring(self, training: Training) -> Scoring:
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
        given = within | {encoder.currency for encoder in encoders} if within else None
        matrix, masks = (
            layout.matrix(training.cells),
            (layout.checked(check), layout.mask(given)),
        )
        with progress_range(0, 0.5):
            scorer = CellScorer(CellModel.fitted(matrix, layout.sizes, *masks))
        with progress_range(0.5, 0.8):
            money = MoneyScorer.beside(scorer.model, layout)
            scores = sum((other.bonus(layout, matrix) for other in money), scorer.bonus(matrix))
        # Only a checked column may be new, and a number is judged by its context alone.
        novel_columns = [
            index
            for index, encoder in enumerate(encoders)
            if encoder.variable.name in check
            and (encoder.is_mostly_blank or not encoder.is_measured)
        ]
        novel_columns += range(len(encoders), len(names))
        scoring = Scoring(
            (scorer, *money),
            scores,
            Cut.of(BREAK, self.false_alarm_rate).threshold,
            novel_columns=novel_columns,
            peer_columns=(check, within or None),
        )
        floor = self._natural_break(training, scoring)
        scoring = with_shared_causes(scoring, training, floor)
        usable = [e for e in encoders if given is None or e.variable.name in check | given]
        if sums := SumScorer.fitted(_learnt_from(training), usable, check, floor):
            scoring = _with_scorer(scoring, training, sums)
        with progress_range(0.8, 1):
            # Where there is money, spellings must not crowd it out of the flagged rows.
            return self._with_text_errors(scoring, training, None if money else floor)

    def _with_text_errors(
        self, scoring: Scoring, training: Training, floor: float | None
    ) -> Scoring:
        """Text that no other check can read is checked too, unless the user has left it out."""
        table = training.table
        uses = [use for use in training.uses if _is_written(table, use)]
        names, within = {use.name for use in uses}, _named(table, self.given)
        variables = [as_feature(table, use) for use in uses]
        lost = tuple((name, TOO_MANY) for name in unchecked_columns(variables))
        scoring = replace(scoring, notes=(*scoring.notes, *unchecked_notes(variables)), lost=lost)
        text_scorer = text_error_scorer(
            _learnt_from(training),
            variables,
            {use.name for use in uses if use.role == CATEGORY},
            _named(table, self.check) or names - within,
            within or names,
            floor,
        )
        return _with_scorer(scoring, training, text_scorer) if text_scorer else scoring


def _learnt_from(training: Training) -> list[Table]:
    own = training.table if training.counted.all() else training.table[training.counted]
    return [part for part in (own, training.outside) if part]


def _with_scorer(
    scoring: Scoring, training: Training, scorer: SumScorer | TextErrorScorer
) -> Scoring:
    scores, inside = scoring.scores.copy(), slice(len(training.rows))
    scores[inside] = scorer.scores(training.table, training.rows, scores[inside])
    return replace(scoring, scorers=(*scoring.scorers, scorer), scores=scores)


def _has_strays(table: Table, use: ColumnUse) -> bool:
    """Most of its cells are plain numbers. A first row of text is a title, and no stray."""
    if not use.misread:
        return False
    places, texts = distinct_texts(table.domain[use.name], table.get_column(use.name))
    is_number = np.append(are_plain(texts), True)[places]
    return bool(is_number.mean() > 0.5 and not is_number[1:].all())


def _is_written(table: Table, use: ColumnUse) -> bool:
    if table.is_sparse() or not use.overridable or use.why in LABELS:
        return False
    variable = table.domain[use.name]
    if use.used or use.why == OVERRIDDEN:
        return use.used
    return variable.is_string or (variable.is_discrete and use.why != A_META)


def _named(table: Table, names: Sequence[str] | None) -> set[str]:
    found = {name: find(table.domain, name) for name in names or ()}
    if missing := [name for name, variable in found.items() if variable is None]:
        raise DataError(f"The data has no column {quoted(missing)}. Pick other columns.")
    return {variable.name for variable in found.values() if variable}
