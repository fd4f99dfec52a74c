"""From a table to the matrix that estimators see. Stored with the model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ..estimators.checks import DataError
from ..estimators.filling import Filling
from ..estimators.progress import checkpoint
from .categories import Categories
from .choice import CATEGORY, TIME_ROLES, is_wide_sparse
from .encoded import Encoder
from .numbers import Numbers
from .prepared import Prepared
from .reading import Column, fetch
from .safeguards import Origin, Twin, fingerprint
from .sparse import SparseEncoder
from .times import Times

MAX_CELLS = 100_000_000
TYPICAL = (0.05, 0.95)


@dataclass(frozen=True)
class Preparation:
    encoders: tuple[Encoder, ...]
    sparse: SparseEncoder | None = None
    # Added to the matrix, for methods that need the origin outside the data.
    shift: np.ndarray | float = 0.0
    safeguards: tuple[Twin | Origin, ...] = ()
    filling: Filling | None = None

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
        parts = [plain.unfilled(table[::step], False) for table in tables]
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
            mask[span.start + encoder.is_measured : span.stop] = 1
        return mask

    def with_typical(self, X: np.ndarray) -> Self:
        """Take each number's typical range from these prepared rows."""
        ends = np.quantile(X[:: len(X) // 50_000 + 1], TYPICAL, axis=0) - self.shift

        def updated(encoder: Encoder, span: slice) -> Encoder:
            if not (isinstance(encoder, Numbers) and encoder.scale):
                return encoder
            return encoder.with_typical(ends[:, span.start])

        return replace(self, encoders=tuple(map(updated, self.encoders, self.spans)))

    def revealed_by(self, table: Table) -> Self:
        """With the spellings of those concealed values that the table has."""

        def revealed(encoder: Encoder) -> Encoder:
            if not (isinstance(encoder, Categories) and encoder.salt):
                return encoder
            return encoder.revealed_by(next(fetch(table, [encoder.variable])))

        return replace(self, encoders=tuple(map(revealed, self.encoders)))

    def apply(self, table: Table, *, cells: bool = False) -> Prepared:
        prepared, gaps = self.unfilled(table, cells)
        if self.filling:
            self.filling.fill(prepared.X, gaps)
        np.add(prepared.X, self.shift, out=prepared.X)
        return prepared

    def unfilled(self, table: Table, with_cells: bool) -> tuple[Prepared, np.ndarray]:
        """With typical values in the gaps, and a mask of those."""
        spans, rows = self.spans, len(table)
        # If every column is constant, one column of zeros lets the estimators say "all equal".
        shape = rows, max(spans[-1].stop, 1)
        check_cells(*shape)
        X, gaps = np.zeros(shape), np.zeros(shape, bool)
        blanks, empty, novelties = np.zeros(rows), np.ones(rows, bool), []
        cells = np.empty((rows, len(self.encoders) * with_cells))
        columns = fetch(table, [encoder.variable for encoder in self.readers])
        for index, (encoder, column) in enumerate(zip(self.encoders, columns, strict=False)):
            checkpoint()
            encoded = encoder.encode(column)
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
        parts = np.concatenate(values), np.concatenate(places), np.cumsum([0, *map(len, places)])
        novelty = sp.csc_matrix(parts, (rows, len(spans))).tocsr()
        usually_filled = sum(not e.is_mostly_blank for e in self.encoders) + bool(self.sparse)
        blanks /= max(usually_filled, 1)
        return Prepared(self.encoders, X, novelty, blanks, empty, cells), gaps


def _where_novel(novelty: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = np.flatnonzero(novelty)
    return rows, novelty[rows]


def _encoder(
    variable: Variable, role: str, columns: list[Column], trusted: np.ndarray, identity: bool
) -> Numbers | Categories | Times:
    if role in TIME_ROLES:
        return Times.fitted(variable, role, columns)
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
