"""From a table to the matrix that estimators see. Stored with the model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ..estimators.checks import DataError
from ..estimators.filling import Filling
from ..estimators.progress import checkpoint
from .categories import Categories
from .choice import CATEGORY, TIME, is_wide_sparse
from .encoded import Encoded, Encoder
from .numbers import Numbers
from .reading import Column, fetch
from .safeguards import Origin, Twin, fingerprint
from .sparse import SparseEncoder
from .times import Times

MAX_CELLS = 100_000_000
TYPICAL = (0.05, 0.95)


@dataclass(frozen=True)
class Prepared:
    X: np.ndarray
    # One column for each of the preparation's names, and empty unless asked for.
    novelty_by_column: np.ndarray
    novelty: np.ndarray
    # The share of each row's values that are missing, in the columns that are usually filled.
    blanks: np.ndarray
    empty: np.ndarray
    # One column an encoder, and empty unless asked for.
    cells: np.ndarray

    @property
    def identity(self) -> np.ndarray:
        """Rows that are equal here have equal scores."""
        return np.column_stack([self.X, self.novelty, np.nan_to_num(self.cells, nan=np.pi)])

    def notes(self) -> list[str]:
        notes = []
        if empty := np.count_nonzero(self.empty):
            notes.append(f"Rows with no values, and so with an unknown score: {empty:,}.")
        if gappy := np.count_nonzero((self.blanks > 0) & ~self.empty):
            notes.append(
                f"Rows with missing values, which are taken as typical: {gappy:,}. "
                "(Orange reads 'inf' in a file as missing.)"
            )
        if thin := np.count_nonzero((self.blanks > 0.5) & ~self.empty):
            notes.append(
                f"Rows with most of their values blank, whose scores say little: {thin:,}."
            )
        return notes


@dataclass(frozen=True)
class Preparation:
    encoders: tuple[Encoder, ...]
    sparse: SparseEncoder | None = None
    # Added to the matrix, for methods that need the origin outside the data.
    shift: np.ndarray | float = 0.0
    safeguards: tuple[Twin | Origin, ...] = ()
    filling: Filling | None = None
    # Encoders whose novelty does not count, since a model of the cells knows better.
    muted: tuple[int, ...] = ()

    @classmethod
    def fitted(
        cls,
        roles: Mapping[Variable, str],
        tables: list[Table],
        trusted: np.ndarray,
        identity: bool,
    ) -> Self:
        """Fit to the rows of all the tables. Values in `trusted` rows are never out of range."""
        variables, sparse = list(roles), None
        if is_wide_sparse(tables[0]):
            block = tuple(var for var in variables if var.is_primitive())
            variables = [var for var in variables if var.is_string]
            sparse = SparseEncoder.fitted(block, tables)
        encoders: list[Encoder] = []
        safeguards: list[Twin | Origin] = [*Origin.behind(variables, len(trusted))]
        seen: dict[bytes | None, Numbers | Categories] = {}
        readers = [fetch(table, variables) for table in tables]
        for variable, *columns in zip(variables, *readers, strict=True):
            checkpoint(len(encoders) / len(variables))
            encoder = _encoder(variable, roles[variable], columns, trusted, identity)
            if isinstance(encoder, Times):
                encoders.append(encoder)
                continue
            key = fingerprint(encoder, np.concatenate([encoder.encode(c).cells for c in columns]))
            if key and key in seen:
                safeguards.append(Twin.of(encoder, seen[key], tables))
            else:
                seen[key] = encoder
                encoders.append(encoder)
        plain = cls(tuple(encoders), sparse, safeguards=tuple(safeguards))
        step = len(trusted) // 50_000 + 1
        parts = [plain.unfilled(table[::step], False, False) for table in tables]
        X = np.vstack([prepared.X[~prepared.empty] for prepared, _ in parts])
        gaps = np.vstack([gaps[~prepared.empty] for prepared, gaps in parts])
        return replace(plain, filling=Filling.fitted(X, gaps))

    @property
    def readers(self) -> list[Encoder]:
        """The encoder of every column that must be there, sparse ones aside."""
        twins = (guard.encoder for guard in self.safeguards if isinstance(guard, Twin))
        return [*self.encoders, *twins]

    @property
    def variables(self) -> list[Variable]:
        block = self.sparse.variables if self.sparse else ()
        return [*(encoder.variable for encoder in self.readers), *block]

    @property
    def names(self) -> list[str]:
        """A name for each span."""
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
            mask[span.start + (isinstance(encoder, Numbers) and encoder.scale > 0) : span.stop] = 1
        return mask

    def with_typical(self, X: np.ndarray) -> Self:
        """Take each number's typical range from these prepared rows."""
        ends = np.quantile(X[:: len(X) // 50_000 + 1], TYPICAL, axis=0) - self.shift

        def updated(encoder: Encoder, span: slice) -> Encoder:
            if not (isinstance(encoder, Numbers) and encoder.scale):
                return encoder
            return encoder.with_typical(ends[:, span.start])

        return replace(self, encoders=tuple(map(updated, self.encoders, self.spans)))

    def describe(self, index: int, row: Table) -> tuple[str | None, str]:
        """What is unusual about a one-row table in the column `names[index]`."""
        if index < len(self.encoders):
            encoder = self.encoders[index]
            return encoder.describe(next(fetch(row, [encoder.variable])))
        if self.sparse and index == len(self.encoders):
            return "Unusual", self.sparse.largest(row)
        return self.safeguards[index - len(self.names)].describe(row)

    def apply(self, table: Table, *, by_column: bool = False, cells: bool = False) -> Prepared:
        prepared, gaps = self.unfilled(table, by_column, cells)
        if self.filling:
            self.filling.fill(prepared.X, gaps)
        np.add(prepared.X, self.shift, out=prepared.X)
        return prepared

    def unfilled(
        self, table: Table, by_column: bool, with_cells: bool
    ) -> tuple[Prepared, np.ndarray]:
        """With typical values in the gaps, and a mask of those."""
        spans, rows = self.spans, len(table)
        # If every column is constant, one column of zeros lets the estimators say "all equal".
        shape = rows, max(spans[-1].stop, 1)
        check_cells(*shape)
        X, gaps = np.zeros(shape), np.zeros(shape, bool)
        novelty, blanks, empty, usually_filled = (
            np.zeros(rows),
            np.zeros(rows),
            np.ones(rows, bool),
            0,
        )
        each = np.zeros((rows if by_column else 0, len(spans)))
        cells = np.empty((rows, len(self.encoders) * with_cells))
        columns = fetch(table, [encoder.variable for encoder in self.readers])
        parts = [*self.encoders, *filter(None, [self.sparse]), *self.safeguards]
        for index, (part, span) in enumerate(zip(parts, spans, strict=True)):
            checkpoint()
            if isinstance(part, Twin | Origin):
                own = part.novelty(table)
            else:
                encoded: Encoded = part.encode(table if part is self.sparse else next(columns))
                X[:, span], own = encoded.matrix, encoded.novelty * (index not in self.muted)
                empty &= encoded.blank
                if index < cells.shape[1]:
                    cells[:, index] = encoded.cells
                if not getattr(part, "presence", (0,))[0]:
                    gaps[encoded.blank, span] = True
                    blanks, usually_filled = blanks + encoded.blank, usually_filled + 1
            np.maximum(novelty, own, out=novelty)
            if by_column:
                each[:, index] = own
        return Prepared(X, each, novelty, blanks / max(usually_filled, 1), empty, cells), gaps


def _encoder(
    variable: Variable, role: str, columns: list[Column], trusted: np.ndarray, identity: bool
) -> Numbers | Categories | Times:
    if role == TIME:
        return Times(variable)
    if role == CATEGORY:
        return Categories.fitted(variable, columns, identity)
    return Numbers.fitted(variable, columns, trusted)


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"The limit is {MAX_CELLS:,} values, and {rows:,} rows of {columns:,} prepared columns "
            "exceed it. Use fewer columns, or fit on a sample (Data Sampler) and score the file "
            "with the orange-anomaly command."
        )
