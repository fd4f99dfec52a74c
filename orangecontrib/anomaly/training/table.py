"""A table made ready for an estimator: labels read, columns chosen and prepared."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ..columns.added import users_variables
from ..columns.digests import copy_groups
from ..columns.encoding.currency_units import AmountColumns
from ..columns.encoding.features import features, preparation_notes, updated_uses
from ..columns.encoding.preparation import EncodingOptions, Preparation, check_cells
from ..columns.encoding.prepared import PreparedRows
from ..columns.formatting.wording import quoted
from ..columns.lookup import fetch
from ..columns.roles.choice import (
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
from ..columns.roles.damage import damage_warnings
from ..columns.roles.fillers import unmeasured_zeros
from ..columns.roles.labels import Source, is_partial, known_rows, review_caution
from ..columns.roles.leaks import without_leaks
from ..columns.roles.totals import totals_note, totals_rows
from ..columns.roles.whole_table import with_table_roles
from ..estimators.checks import DataError
from ..estimators.contract import MIN_ROWS, Estimator
from ..estimators.heaps import near_copy_groups, surplus_rows

# Up to this many rows and columns, any model can cite a row's peers in its reasons.
FOR_PEERS = 100_000, 50


@dataclass(frozen=True)
class Features:
    """How each column is used, and the role of each variable that is read."""

    uses: list[ColumnUse]
    roles: dict[Variable, str]
    encoding: EncodingOptions = field(
        default_factory=lambda: EncodingOptions(category_columns=True)
    )
    # The cells are kept for a table of up to this many rows and columns.
    cell_limit: tuple[int, int] = FOR_PEERS
    money: AmountColumns = field(default_factory=AmountColumns)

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
        # What a preprocessor makes of an amount need not have a size.
        steps = list(preprocessors)
        money = AmountColumns() if steps else AmountColumns.of(table, uses)
        uses = money.revised(uses)
        return cls(uses, features(table, uses, steps), money=money)

    @property
    def guessed(self) -> dict[Variable, str]:
        """The roles that the user has not chosen."""
        chosen = {use.name for use in self.uses if use.is_chosen}
        return {var: role for var, role in self.roles.items() if var.name not in chosen}


@dataclass(frozen=True)
class Training:
    """A table made ready for fitting.

    The estimator's rows are the table's `rows`, then any known-normal rows from outside it.
    """

    table: Table
    uses: list[ColumnUse]
    preparation: Preparation
    prepared: PreparedRows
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
    # If those are all known normal: their scores by models that have not seen them, unknown for
    # any left untested. An SVM's are shares of its saturation, since each fit has its own scale.
    held_out: np.ndarray | None = field(default=None, kw_only=True)

    @property
    def identifying_columns(self) -> list[Variable]:
        """The columns by which a model recognises a row. Labels are left out, lest they leak."""
        labels = {use.name for use in self.uses if use.why in LABELS}
        variables = users_variables(self.table)
        return [
            v for v in variables if v.name not in labels and v not in self.table.domain.class_vars
        ]

    def held_out_scores(self, saturation: float | None) -> np.ndarray | None:
        """The `held_out` scores that are known, on the scale of a model with this saturation."""
        if self.held_out is None:
            return None
        return self.held_out[~np.isnan(self.held_out)] * (saturation or 1)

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
    thins_heaps = without_labels and source is None
    used = counted & ~_surplus_copies(table, chosen) if thins_heaps else counted
    others = [] if outside is None else [outside]
    tables = [part for part in (table if counted.all() else table[counted], *others) if len(part)]

    def in_tables(mask: np.ndarray) -> np.ndarray:
        return np.r_[mask[counted], np.ones(sum(map(len, others)), bool)]

    trusted = in_tables(known | dismissed)
    check_rows(len(trusted), "known-normal rows" if known_only else "rows")
    zeros = unmeasured_zeros(chosen.guessed, tables, in_tables(known | (source is None)))
    encoding = replace(chosen.encoding, zero_fillers=zeros, money=chosen.money)
    most_rows, most_columns = chosen.cell_limit

    def fitted(used: np.ndarray) -> tuple[Preparation, PreparedRows, bool]:
        preparation = Preparation.fitted(chosen.roles, tables, trusted, in_tables(used), encoding)
        keep = len(table) <= most_rows and 0 < len(preparation.encoders) <= most_columns
        return preparation, preparation.apply(table, cells=keep), keep

    preparation, prepared, keep = fitted(used)
    if thins_heaps and (surplus := _surplus_near_copies(preparation, prepared, used)).any():
        used = used & ~surplus
        preparation, prepared, keep = fitted(used)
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
        *filter(
            None, [misread_message(uses), _class_caution(table), review_caution(source, table)]
        ),
        *damage_warnings(table),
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
    if table.is_sparse():
        return np.zeros(len(table), bool)
    columns = (values for _, values in fetch(table, list(chosen.roles)))
    return surplus_rows(copy_groups(columns, len(table)))


def _surplus_near_copies(
    preparation: Preparation, prepared: PreparedRows, used: np.ndarray
) -> np.ndarray:
    surplus = np.zeros(len(used), bool)
    measurements = prepared.X[np.ix_(used, ~preparation.ready_scaled)]
    surplus[used] = surplus_rows(near_copy_groups(measurements))
    return surplus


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
