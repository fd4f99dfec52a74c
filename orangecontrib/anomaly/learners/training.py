"""A table made ready for an estimator: labels read, columns chosen and prepared."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ..columns.added import users_variables
from ..columns.choice import (
    CODES,
    LABELS,
    ColumnUse,
    Overrides,
    check_usable,
    choose_columns,
    is_wide_sparse,
    misread_message,
    spelling_notes,
)
from ..columns.digests import copy_groups
from ..columns.features import features, preparation_notes, updated_uses
from ..columns.labels import Source, is_partial, known_rows, review_caution
from ..columns.leaks import without_leaks
from ..columns.preparation import Preparation, check_cells
from ..columns.prepared import Prepared
from ..columns.reading import fetch, quoted
from ..columns.roles import with_table_roles
from ..columns.totals import totals_note, totals_rows
from ..estimators.checks import DataError
from ..estimators.contract import MIN_ROWS, Estimator

# Up to this many rows and columns, any model can cite a row's peers in its reasons.
FOR_PEERS = 100_000, 50
# Equal rows are a heap if they are this many times the usual number, and at most this share.
HEAP, LARGEST_HEAP = 4, 0.05


@dataclass(frozen=True)
class Features:
    """The verdict on each column, and the role of each variable that is read."""

    uses: list[ColumnUse]
    roles: dict[Variable, str]
    # Whether a common category gets a column to itself, or is known by its rarity alone.
    category_columns: bool = True
    # The cells are kept for a table of up to this many rows and columns.
    cell_limit: tuple[int, int] = FOR_PEERS

    @classmethod
    def chosen(
        cls,
        table: Table,
        labels: Collection[str],
        overrides: Overrides | None,
        preprocessors: Iterable[Callable[[Table], Table]] = (),
        with_times: bool = False,
        compared: Source | None = None,
    ) -> Self:
        """`compared` are known-normal rows that the method will tell from the others."""
        uses = with_table_roles(table, choose_columns(table, labels, overrides, with_times))
        check_usable(uses)
        uses = without_leaks(table, uses, compared) if compared else uses
        return cls(uses, features(table, uses, preprocessors))


@dataclass(frozen=True)
class Training:
    """The estimator's rows are the table's `rows`, then any known-normal rows from outside it."""

    table: Table
    uses: list[ColumnUse]
    preparation: Preparation
    prepared: Prepared
    # For each row of the table.
    known: np.ndarray
    # Whether it counts towards the threshold, which copies do although only one of them trains.
    counted: np.ndarray
    rows: np.ndarray
    # For each of the estimator's rows.
    X: np.ndarray
    X_known: np.ndarray
    # Empty for a table too large or wide for a model of its cells to be worth having.
    cells: np.ndarray
    cautions: list[str]
    notes: list[str]
    # Known-normal rows from another table.
    outside: Table | None

    @property
    def identifying_columns(self) -> list[Variable]:
        """By which a model knows a row. New data need not have labels, and must not leak them."""
        labels = {use.name for use in self.uses if use.why in LABELS}
        variables = users_variables(self.table)
        return [
            v for v in variables if v.name not in labels and v not in self.table.domain.class_vars
        ]

    def table_rows(self, indices: np.ndarray) -> np.ndarray:
        """The table's rows behind these rows of X, leaving out those from outside."""
        return self.rows[indices[indices < len(self.rows)]]

    def per_table_row(self, values: np.ndarray) -> np.ndarray:
        """Values for the rows of X as a column of the table, unknown for the other rows."""
        column = np.full(len(self.table), np.nan)
        column[self.rows] = values[: len(self.rows)]
        return column


def check_table(table: Table, estimator: Estimator | None = None) -> None:
    """Refuses at once what would be refused after long work."""
    check_rows(len(table), "rows")
    width = 1 if is_wide_sparse(table) else len(table.domain.attributes)
    check_cells(len(table), width)
    if estimator is not None:
        estimator.check_size(len(table), width)


def prepare(
    table: Table,
    chosen: Features,
    source: Source | None,
    dismissed: np.ndarray | bool = False,
    without_labels: bool = False,
) -> Training:
    """A method `without_labels` gets the known-normal rows alone, if there are any.

    Like those of known-normal rows, the values of `dismissed` rows are never out of range.
    """
    known, outside = known_rows(source, table) if source else (np.zeros(len(table), bool), None)
    is_total = totals_rows(table)
    known_only = without_labels and source is not None
    counted = ~is_total & (known | (not known_only))
    used = counted & ~_surplus_copies(table, chosen) if without_labels and not source else counted
    others = [] if outside is None else [outside]
    tables = [part for part in (table if counted.all() else table[counted], *others) if len(part)]
    from_outside = np.ones(sum(map(len, others)), bool)
    vouched, scaling = (np.r_[mask[counted], from_outside] for mask in (known | dismissed, used))
    check_rows(len(vouched), "known-normal rows" if known_only else "rows")
    preparation = Preparation.fitted(
        chosen.roles, tables, vouched, scaling, chosen.category_columns
    )
    most_rows, most_columns = chosen.cell_limit
    keep = len(table) <= most_rows and 0 < len(preparation.encoders) <= most_columns
    prepared = preparation.apply(table, cells=keep)
    row_notes = [*prepared.notes(), *filter(None, [totals_note(is_total)]), *_repeats(table)]
    prepared = replace(prepared, empty=prepared.empty | is_total)

    rows, counted = np.flatnonzero(used & ~prepared.empty), counted & ~prepared.empty
    X, cells = (
        part if len(rows) == len(table) else part[rows] for part in (prepared.X, prepared.cells)
    )
    if outside is not None:
        extra = preparation.apply(outside, cells=keep)
        X = np.vstack([X, extra.X[~extra.empty]])
        cells = np.vstack([cells, extra.cells[~extra.empty]])
    check_rows(len(X), "known-normal rows with values" if known_only else "rows with values")
    X_known = np.r_[known[rows], np.ones(len(X) - len(rows), bool)]

    uses = updated_uses(chosen.uses, preparation)
    cautions = [
        *filter(None, [misread_message(uses), _class_caution(table), review_caution(source, table)])
    ]
    notes = [*_left_out(uses), *spelling_notes(table, chosen.uses)]
    notes += [*preparation_notes(preparation), *row_notes]
    return Training(
        table,
        uses,
        preparation,
        prepared,
        known,
        counted,
        rows,
        X,
        X_known,
        cells,
        cautions,
        notes,
        outside,
    )


def _surplus_copies(table: Table, chosen: Features) -> np.ndarray:
    """Marks all but one of a few equal rows, in a table whose rows do not usually repeat so.

    Together they would widen their columns' scales, and vouch for each other.
    """
    if table.is_sparse():
        return np.zeros(len(table), bool)
    groups = copy_groups((values for _, values in fetch(table, list(chosen.roles))), len(table))
    counts = np.bincount(groups)[groups]
    is_heap = (counts > HEAP * np.quantile(counts, 0.8)) & (counts <= LARGEST_HEAP * len(table))
    return is_heap & (groups != np.arange(len(table)))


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
    groups = copy_groups(map(table.get_column, users_variables(table)), len(table))
    count = np.count_nonzero(groups != np.arange(len(table)))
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
