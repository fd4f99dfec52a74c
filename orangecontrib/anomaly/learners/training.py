"""A table made ready for an estimator: labels read, columns chosen and prepared."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..answers.records import Answer
from ..columns.added import own_columns
from ..columns.choice import (
    CODES,
    ColumnUse,
    Overrides,
    check_usable,
    choose_columns,
    is_wide_sparse,
    misread_message,
)
from ..columns.features import features, preparation_notes, updated_uses
from ..columns.labels import KnownNormal, Source, is_partial, known_rows, review_caution
from ..columns.preparation import Preparation, Prepared, check_cells
from ..columns.reading import all_variables, quoted
from ..estimators.checks import DataError
from ..estimators.contract import MIN_ROWS, Estimator
from ..estimators.progress import checkpoint
from ..model.context import Context

# Up to this many rows and columns, any model can cite a row's peers in its reasons.
FOR_PEERS = 100_000, 50


@dataclass(frozen=True)
class Training:
    """The estimator's rows are the table's `rows`, then any known-normal rows from outside it."""

    table: Table
    uses: list[ColumnUse]
    preparation: Preparation
    prepared: Prepared
    # For each row of the table.
    known: np.ndarray
    rows: np.ndarray
    # For each of the estimator's rows.
    X: np.ndarray
    X_known: np.ndarray
    # Empty for a table too large or wide for a model of its cells to be worth having.
    cells: np.ndarray
    cautions: list[str]
    notes: list[str]
    # The columns to check and to check them by, if not all; and the model of the cells.
    check: set[str] | None = None
    given: set[str] | None = None
    context: Context | None = None
    # Verdicts on rows that the table does not have.
    absent: Sequence[Answer] = ()

    def noting(self, note: str) -> "Training":
        return replace(self, notes=[note, *self.notes])

    def table_rows(self, indices: np.ndarray) -> np.ndarray:
        """The table's rows behind these rows of X, leaving out those from outside."""
        return self.rows[indices[indices < len(self.rows)]]

    def per_table_row(self, values: np.ndarray) -> np.ndarray:
        """Values for the rows of X as a column of the table, unknown for the other rows."""
        column = np.full(len(self.table), np.nan)
        column[self.rows] = values[: len(self.rows)]
        return column


def prepare(
    table: Table,
    estimator: Estimator,
    source: Source | None,
    *,
    known_only: bool = False,
    preprocessors: Iterable[Callable[[Table], Table]] = (),
    use_columns: Overrides | None = None,
    label_columns: Collection[str] = (),
    trusted: np.ndarray | None = None,
    identity: bool = True,
    with_times: bool = False,
    most_cells: tuple[int, int] = FOR_PEERS,
    leading: Mapping[Variable, str] | None = None,
) -> Training:
    """With `known_only`, the estimator gets the known-normal rows alone.

    The cells are kept for a table of up to `most_cells` rows and columns. `leading` has further
    features and their roles, which come first.
    """
    check_rows(len(table), "rows")
    width = 1 if is_wide_sparse(table) else len(table.domain.attributes)
    check_cells(len(table), width)
    if not known_only:
        estimator.check_size(len(table), width)
    if isinstance(source, KnownNormal):
        label_columns = {*label_columns, source.column}
    uses = choose_columns(table, label_columns, use_columns, with_times)
    if not leading:
        check_usable(uses)
    known, outside = known_rows(source, table) if source else (np.zeros(len(table), bool), None)

    roles = {**(leading or {}), **features(table, uses, preprocessors)}
    others = [] if outside is None else [outside]
    tables = [part for part in (table[known] if known_only else table, *others) if len(part)]
    vouched = np.ones(sum(map(len, tables)), bool)
    if not known_only:
        vouched[: len(table)] = known if trusted is None else known | trusted
    check_rows(len(vouched), "known-normal rows")
    preparation = Preparation.fitted(roles, tables, vouched, identity)
    keep = len(table) <= most_cells[0] and 0 < len(preparation.encoders) <= most_cells[1]
    prepared = preparation.apply(table, cells=keep)

    rows = np.flatnonzero(~prepared.empty & (known | (not known_only)))
    X, cells = (
        own if len(rows) == len(table) else own[rows] for own in (prepared.X, prepared.cells)
    )
    if outside is not None:
        extra = preparation.apply(outside, cells=keep)
        X = np.vstack([X, extra.X[~extra.empty]])
        cells = np.vstack([cells, extra.cells[~extra.empty]])
    check_rows(len(X), "known-normal rows with values" if known_only else "rows with values")
    X_known = np.r_[known[rows], np.ones(len(X) - len(rows), bool)]

    uses = updated_uses(uses, preparation)
    cautions = [
        *filter(None, [misread_message(uses), _class_caution(table), review_caution(source, table)])
    ]
    notes = [*_left_out(uses), *preparation_notes(preparation), *prepared.notes(), *_repeats(table)]
    return Training(
        table, uses, preparation, prepared, known, rows, X, X_known, cells, cautions, notes
    )


def check_rows(count: int, kind: str) -> None:
    if count < MIN_ROWS:
        raise DataError(
            f"At least {MIN_ROWS} {kind} are needed, and the data has {count or 'none'}. "
            "Give it more rows."
        )


def _class_caution(table: Table) -> str | None:
    class_var = table.domain.class_var
    if not (table.domain.has_discrete_class and is_partial(class_var.values)):
        return None
    return (
        f"The class '{class_var.name}' tells known rows from unknown ones, not normal rows from "
        "anomalies, so Test & Score would measure the wrong thing. Make it a meta column."
    )


def _repeats(table: Table) -> list[str]:
    if table.is_sparse():
        return []
    ours, keys = own_columns(table), np.zeros(len(table), np.uint64)
    for variable in all_variables(table.domain):
        if variable.name not in ours:
            checkpoint()
            values = table.get_column(variable)
            keys = keys * np.uint64(1_000_003) + pd.util.hash_array(pd.factorize(values)[0])
    count = len(keys) - len(pd.unique(keys))
    return [f"Rows that exactly repeat an earlier row: {count:,}."] if count else []


def _left_out(uses: list[ColumnUse]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for use in uses:
        if use.guessed:
            by_reason.setdefault(use.why, []).append(use.name)
    listed = [f"{quoted(names, 3)} ({why})" for why, names in by_reason.items()]
    more = "; and more" if len(listed) > 4 else ""
    notes = [f"Left out: {'; '.join(listed[:4])}{more}. See the Columns tab."] if listed else []
    if codes := [use.name for use in uses if use.why.startswith(CODES)]:
        notes.append(f"Read as codes, not quantities: {quoted(codes)}. See the Columns tab.")
    return notes
