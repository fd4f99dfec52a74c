"""From a table to the matrix that estimators see. Stored with the model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, cast

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ...estimators.blocks import LONG_COLUMN, map_tasks
from ...estimators.checks import DataError
from ...estimators.filling import Filling
from ...estimators.heaps import FEW_STRAYS
from ...estimators.progress import checkpoint
from ..lookup import fetch, require
from ..roles.choice import CATEGORY, MONEY, TIME, TIME_ROLES, is_wide_sparse
from ..roles.currencies import CURRENCIES
from .calendar import with_calendars
from .categories import Categories
from .currency_units import AmountColumns
from .encoder import Encoder
from .numbers import Numbers, RowCurrencies
from .prepared import PreparedRows
from .safeguards import Origin, Safeguard, Twin, fingerprint, named_by
from .sparse import SparseBlock
from .times import Times

MAX_CELLS = 100_000_000
TYPICAL = (0.05, 0.95)


@dataclass(frozen=True)
class EncodingOptions:
    """The choices in a preparation that depend on the method, or on the table as a whole."""

    # Whether a common category gets a column to itself, or is known by its rarity alone.
    category_columns: bool = False
    # The largest far group that takes no part in a column's scale.
    stray_share: float = FEW_STRAYS
    # The columns in which 0 is a blank.
    zero_fillers: Collection[Variable] = ()
    money: AmountColumns = field(default_factory=AmountColumns)


@dataclass(frozen=True)
class Preparation:
    """The fitted encoders and safeguards of a model's columns, and how blanks are filled."""

    encoders: tuple[Encoder, ...]
    sparse: SparseBlock | None = None
    # Added to the matrix, for methods that need the origin outside the data.
    shift: np.ndarray | float = 0.0
    safeguards: tuple[Safeguard, ...] = ()
    filling: Filling | None = None
    # The encoders' places in the table's order of columns, which their own order does not follow.
    table_order: tuple[int, ...] = ()

    @classmethod
    def fitted(
        cls,
        roles: Mapping[Variable, str],
        tables: list[Table],
        trusted: np.ndarray,
        scaling: np.ndarray,
        encoding: EncodingOptions,
    ) -> Self:
        """Fit to the rows of all the tables, of which only the `scaling` ones set a number's scale.

        Values in `trusted` rows are never out of range.
        """
        variables, sparse = list(roles), None
        if is_wide_sparse(tables[0]):
            block = tuple(var for var in variables if var.is_primitive())
            variables = [var for var in variables if var.is_string]
            sparse = SparseBlock.fitted(block, tables)
        encoders, twins, order = _fitted_encoders(
            variables, roles, tables, trusted, scaling, encoding
        )
        safeguards: tuple[Safeguard, ...] = *Origin.behind(variables, len(trusted)), *twins
        plain = cls(encoders, sparse, safeguards=safeguards, table_order=order)
        step = len(trusted) // 50_000 + 1
        parts = [plain.unfilled(table[::step], False) for table in tables]
        X = np.vstack([prepared.X[~prepared.empty] for prepared, _ in parts])
        gaps = np.vstack([gaps[~prepared.empty] for prepared, gaps in parts])
        return replace(plain, filling=Filling.fitted(X, gaps))

    @property
    def readers(self) -> list[Encoder]:
        """The encoder of every column that must be there, sparse ones aside."""
        guarded = (encoder for guard in self.safeguards for encoder in guard.encoders[:1])
        ordered = [self.encoders[index] for index in self.table_order] or self.encoders
        return [*ordered, *guarded]

    @property
    def variables(self) -> list[Variable]:
        block = self.sparse.variables if self.sparse else ()
        return [*(encoder.variable for encoder in self.readers), *block]

    @property
    def names(self) -> list[str]:
        """A name for each of the `spans`: the encoders, any sparse block, then the safeguards."""
        block = ["sparse columns"] if self.sparse else []
        guarded = (guard.variable.name for guard in self.safeguards)
        return [*(encoder.variable.name for encoder in self.encoders), *block, *guarded]

    @property
    def spans(self) -> list[slice]:
        """Where each source column lies in the matrix; a sparse block counts as one."""
        widths = [part.width for part in self.encoders] + (
            [self.sparse.width] if self.sparse else []
        )
        ends = np.cumsum([0, *widths, *[0] * len(self.safeguards)]).tolist()
        return list(map(slice, ends, ends[1:]))

    @property
    def ready_scaled(self) -> np.ndarray:
        """Marks the columns of the matrix that are not measurements, whose scale is meant."""
        mask = np.zeros(max(self.spans[-1].stop, 1), bool)
        for encoder, span in zip(self.encoders, self.spans, strict=False):
            mask[span.start + encoder.is_measured : span.stop] = 1
        return mask

    @property
    def currency_place(self) -> int | None:
        """Among the encoders: that of the column of currencies, if any amounts go by one."""
        named = {encoder.currency for encoder in self.encoders}
        return next(
            (at for at, e in enumerate(self.encoders) if e.variable.name in named - {""}), None
        )

    @property
    def mixes_currencies(self) -> bool:
        """Whether training had amounts in more than one."""
        return any(encoder.mixed_units for encoder in self.encoders)

    def currency_codes(self, table: Table) -> np.ndarray | None:
        if (place := self.currency_place) is None:
            return None
        encoder = self.encoders[place]
        return encoder.read(next(fetch(table, [encoder.variable])))

    def with_typical(self, X: np.ndarray) -> Self:
        """Take each number's typical range from these prepared rows."""
        ends = np.quantile(X, TYPICAL, axis=0) - self.shift

        def updated(encoder: Encoder, span: slice) -> Encoder:
            return encoder.with_typical(ends[:, span.start]) if encoder.is_measured else encoder

        return replace(self, encoders=tuple(map(updated, self.encoders, self.spans)))

    def revealed_by(self, table: Table) -> Self:
        """With the spellings of those concealed values that the table has."""
        encoders, safeguards = named_by(table, self.encoders, self.safeguards)
        revealed = tuple(encoder.revealed_by(table) for encoder in encoders)
        return replace(self, encoders=revealed, safeguards=safeguards)

    def apply(self, table: Table, *, cells: bool = False) -> PreparedRows:
        prepared, gaps = self.unfilled(table, cells)
        if self.filling:
            self.filling.fill(prepared.X, gaps)
        np.add(prepared.X, self.shift, out=prepared.X)
        return prepared

    def unfilled(self, table: Table, with_cells: bool) -> tuple[PreparedRows, np.ndarray]:
        """With typical values in the gaps, and a mask of those."""
        spans, rows = self.spans, len(table)
        # If every column is constant, one column of zeros lets the estimators say "all equal".
        shape = rows, max(spans[-1].stop, 1)
        check_cells(*shape)
        X, gaps = np.zeros(shape), np.zeros(shape, bool)
        blanks, empty, novelties = np.zeros(rows), np.ones(rows, bool), []
        cells = np.empty((rows, len(self.encoders) * with_cells))
        require(table.domain, [encoder.variable for encoder in self.readers])
        columns = fetch(table, [encoder.variable for encoder in self.encoders])
        currencies = self.currency_codes(table)
        for index, (encoder, column) in enumerate(zip(self.encoders, columns, strict=True)):
            checkpoint()
            encoded = encoder.encode_in(column, currencies)
            X[:, spans[index]] = encoded.matrix
            novelties.append(_where_novel(encoded.novelty))
            empty &= encoded.blank
            if with_cells:
                cells[:, index] = encoded.cells
            if not encoder.is_mostly_blank:
                gaps[encoded.blank, spans[index]] = True
                blanks += encoded.blank
        if self.sparse:
            X[:, spans[len(self.encoders)]], empty[:] = self.sparse.encode(table), False
            novelties.append(_where_novel(np.zeros(rows)))
        novelties += [_where_novel(guard.novelty(table)) for guard in self.safeguards]
        places, values = zip(*novelties, strict=True)
        entries = np.concatenate(values), np.concatenate(places), np.cumsum([0, *map(len, places)])
        novelty = sp.csc_matrix(entries, (rows, len(spans))).tocsr()
        usually_filled = sum(not e.is_mostly_blank for e in self.encoders) + bool(self.sparse)
        blanks /= max(usually_filled, 1)
        parts = X, novelty, blanks, empty, cells, table, np.arange(rows)
        return PreparedRows(self.encoders, *parts), gaps


def _where_novel(novelty: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = np.flatnonzero(novelty)
    return rows, novelty[rows]


def _fitted_encoders(
    variables: list[Variable],
    roles: Mapping[Variable, str],
    tables: list[Table],
    trusted: np.ndarray,
    scaling: np.ndarray,
    encoding: EncodingOptions,
) -> tuple[tuple[Encoder, ...], list[Twin], tuple[int, ...]]:
    """The encoders, the columns that only copy another, and the `table_order`.

    The encoders are ordered by their values, so that the table's order of columns changes no score.
    """
    encoders: dict[Variable, Encoder] = {}
    ranks: dict[Variable, tuple] = {}
    alike: dict[object, list[Encoder]] = {}
    twins, clocks = [], []
    currencies = _row_currencies(roles, tables, encoding.money)
    ends = np.cumsum([len(table) for table in tables])[:-1]
    by_table = [None] * len(tables) if currencies is None else np.split(currencies.codes, ends)
    fetched = zip(*(fetch(table, variables) for table in tables), strict=True)
    columns_of = dict(zip(variables, map(list, fetched), strict=True))

    def fitted(variable: Variable) -> tuple[Encoder, object, tuple]:
        """Its encoder, what the column has in common with a twin, and its rank."""
        role, columns = roles[variable], columns_of[variable]
        if role in TIME_ROLES:
            return Times.fitted(variable, role, columns), variable, (TIME, variable.name)
        encoder = (
            Categories.fitted(variable, columns, encoding.category_columns)
            if role == CATEGORY
            else Numbers.fitted(
                variable,
                columns,
                trusted,
                scaling,
                role == MONEY,
                variable in encoding.zero_fillers,
                encoding.stray_share,
                currencies if variable.name in encoding.money.amounts else None,
            )
        )
        parts = zip(columns, by_table, strict=True)
        cells = np.concatenate([encoder.encode_in(*part).cells for part in parts])
        # Twins are compared without their currencies, so they must differ alike between those.
        units = np.array(encoder.mixed_units, np.float32).tobytes()
        likeness = fingerprint(encoder, cells) or variable, units
        return encoder, likeness, (encoder.role, _shape(cells), variable.name)

    results = map_tasks(fitted, variables, threaded=len(trusted) >= LONG_COLUMN)
    for variable, (encoder, likeness, rank) in zip(variables, results, strict=True):
        encoders[variable], ranks[variable] = encoder, rank
        alike.setdefault(likeness, []).append(encoder)
        if roles[variable] in TIME_ROLES:
            clock = cast(Times, encoder)
            clocks.append((clock, np.concatenate([*map(encoder.read, columns_of[variable])])))
    for same in alike.values():
        # Equally common categories get their codes by their names, so it matters which one stays.
        same.sort(key=lambda e: e.categories)
        original, *copies = sorted(same, key=lambda e: e.variable.name != encoding.money.currency)
        for copy in copies:
            twins.append(Twin.of(copy, original, tables))
            del encoders[copy.variable], ranks[copy.variable]
    encoders |= {dates.variable: dates for dates in with_calendars(clocks)}
    places = {variable: at for at, variable in enumerate(sorted(ranks, key=ranks.__getitem__))}
    return tuple(map(encoders.__getitem__, places)), twins, tuple(map(places.__getitem__, encoders))


def _row_currencies(
    roles: Mapping[Variable, str], tables: list[Table], money: AmountColumns
) -> RowCurrencies | None:
    """With the codes that the column's own encoder will give."""
    for variable, role in roles.items():
        if variable.name == money.currency and role == CATEGORY:
            columns = [next(fetch(table, [variable])) for table in tables]
            encoder = Categories.fitted(variable, columns, False)
            codes = np.concatenate([encoder.read(column) for column in columns])
            # The second currency may be among the known-normal rows of another table.
            is_mixed = money.is_mixed or len(CURRENCIES.intersection(encoder.levels)) > 1
            return RowCurrencies(variable.name, codes, len(encoder.levels), is_mixed)
    return None


def _shape(cells: np.ndarray) -> tuple[float, float]:
    """The same for a column under any name, in any units and in any order of rows."""
    tamed = np.clip(cells[~np.isnan(cells)], -1e3, 1e3)
    return round(float(np.abs(tamed).sum()), 3), round(float(np.maximum(tamed, 1).sum()), 3)


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"The limit is {MAX_CELLS:,} values, and {rows:,} rows of {columns:,} prepared columns "
            "exceed it. Use fewer columns, or fit on a sample (Data Sampler) and score the file "
            "with the orange-anomaly command."
        )
