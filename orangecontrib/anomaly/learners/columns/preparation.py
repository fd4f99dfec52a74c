"""From a table to the matrix that estimators see. Stored with the model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from Orange.data import Domain, Table, Variable

from ...estimators.checks import DataError
from ...estimators.progress import checkpoint
from .choice import ColumnUse, is_wide_sparse
from .encoders import CategoryEncoder, NumberEncoder
from .reading import fetch
from .sparse import SparseEncoder

MAX_CELLS = 100_000_000
TYPICAL = (0.05, 0.95)
Encoder = NumberEncoder | CategoryEncoder


@dataclass(frozen=True)
class Prepared:
    X: np.ndarray
    # One column a source column, and empty unless asked for: it is as large as X.
    novelty_by_column: np.ndarray
    novelty: np.ndarray
    # How many of each row's values were missing.
    blanks: np.ndarray
    empty: np.ndarray

    @property
    def identity(self) -> np.ndarray:
        """Rows that are equal here have equal scores."""
        return np.column_stack([self.X, self.novelty])

    def notes(self) -> list[str]:
        notes = []
        if empty := np.count_nonzero(self.empty):
            notes.append(f"Rows with no values, and so with an unknown score: {empty:,}.")
        if gappy := np.count_nonzero((self.blanks > 0) & ~self.empty):
            notes.append(
                f"Rows with missing values, which are taken as typical: {gappy:,}. "
                "(Orange reads 'inf' in a file as missing.)"
            )
        return notes


@dataclass(frozen=True)
class Preparation:
    encoders: tuple[Encoder, ...]
    sparse: SparseEncoder | None = None
    # Added to the matrix, for methods that need the origin outside the data.
    shift: np.ndarray | float = 0.0

    @classmethod
    def fitted(
        cls, variables: list[Variable], tables: list[Table], trusted: np.ndarray
    ) -> tuple[Self, dict[str, str]]:
        """Fit to the rows of all the tables; also name the columns that copy an earlier one.

        Values in `trusted` rows never count as out of range.
        """
        sparse = None
        if is_wide_sparse(tables[0]):
            block = tuple(var for var in variables if var.is_primitive())
            variables = [var for var in variables if var.is_string]
            sparse = SparseEncoder.fitted(block, tables)
        encoders: list[Encoder] = []
        copies: dict[str, str] = {}
        by_signature: dict[bytes, str] = {}
        probe = np.random.default_rng(0).normal(size=(len(tables[0]), 2))
        readers = [fetch(table, variables) for table in tables]
        for variable, *columns in zip(variables, *readers, strict=True):
            checkpoint(len(encoders) / len(variables))
            kind = NumberEncoder if variable.is_continuous else CategoryEncoder
            encoder = kind.fitted(variable, columns, trusted)
            encoded = encoder.encode(columns[0])
            signature = np.column_stack([encoded.matrix, encoded.novelty.clip(0, 1)]).T @ probe
            key = (signature.astype(np.float32) + 0).tobytes()
            original = by_signature.setdefault(key, variable.name)
            # In a handful of rows, two columns can agree by chance.
            if signature.any() and original != variable.name and len(probe) >= 10:
                copies[variable.name] = original
            else:
                encoders.append(encoder)
        return cls(tuple(encoders), sparse), copies

    @property
    def variables(self) -> list[Variable]:
        block = self.sparse.variables if self.sparse else ()
        return [*(encoder.variable for encoder in self.encoders), *block]

    @property
    def names(self) -> list[str]:
        """A name for each span."""
        block = ["sparse columns"] if self.sparse else []
        return [*(encoder.variable.name for encoder in self.encoders), *block]

    @property
    def spans(self) -> list[slice]:
        """Where each source column lies in the matrix; a sparse block counts as one."""
        parts = [*self.encoders, *([self.sparse] if self.sparse else [])]
        ends = np.cumsum([part.width for part in parts])
        return [slice(end - part.width, end) for part, end in zip(parts, ends, strict=True)]

    def with_typical(self, X: np.ndarray) -> Self:
        """Take each number's typical range from these prepared rows."""
        ends = np.quantile(X[:: len(X) // 50_000 + 1], TYPICAL, axis=0) - self.shift

        def updated(encoder: Encoder, span: slice) -> Encoder:
            if not (isinstance(encoder, NumberEncoder) and encoder.width):
                return encoder
            low, high = (encoder.centre + encoder.scale * ends[:, span.start]).tolist()
            return replace(encoder, typical=(low, high))

        return replace(self, encoders=tuple(map(updated, self.encoders, self.spans)))

    def apply(self, table: Table, *, by_column: bool = False) -> Prepared:
        spans = self.spans
        # If every column is constant, one column of zeros lets the estimators say "all equal".
        shape = len(table), max(spans[-1].stop, 1)
        check_cells(*shape)
        X = np.zeros(shape)
        novelty, blanks = np.zeros(len(table)), np.zeros(len(table), int)
        each = np.zeros((len(table) if by_column else 0, len(spans)))
        columns = fetch(table, [encoder.variable for encoder in self.encoders])
        for index, span in enumerate(spans):
            checkpoint()
            if self.sparse and index == len(self.encoders):
                encoded = self.sparse.encode(table)
            else:
                encoded = self.encoders[index].encode(next(columns))
            X[:, span] = encoded.matrix
            np.maximum(novelty, encoded.novelty, out=novelty)
            blanks += encoded.blank
            if by_column:
                each[:, index] = encoded.novelty
        X += self.shift
        return Prepared(X, each, novelty, blanks, blanks == len(spans))


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"The limit is {MAX_CELLS:,} values, and {rows:,} rows of {columns:,} prepared columns "
            "exceed it. Use fewer columns, or fit on a sample (Data Sampler) and score the file "
            "with the orange-anomaly command."
        )


def features(
    table: Table, uses: list[ColumnUse], preprocessors: Iterable[Callable[[Table], Table]]
) -> list[Variable]:
    """The chosen columns, as the user's preprocessors derive them. These never see the class."""
    chosen = [table.domain[use.name] for use in uses if use.used]
    preprocessors = list(preprocessors)
    if not preprocessors:
        return chosen
    table = table.transform(Domain([var for var in chosen if var.is_primitive()]))
    for preprocessor in preprocessors:
        try:
            table = preprocessor(table)
        except Exception as error:
            raise DataError(
                f"The preprocessor failed ({error}). It is given the features but no class, so "
                "choose steps that need none."
            ) from error
    if not table.domain.attributes:
        raise DataError("The preprocessor left no columns. Change or disconnect it.")
    return [*table.domain.attributes, *(var for var in chosen if var.is_string)]


def updated_uses(
    uses: list[ColumnUse], preparation: Preparation, copies: dict[str, str]
) -> list[ColumnUse]:
    """The verdicts, with what only fitting found out."""
    constant = {encoder.variable.name for encoder in preparation.encoders if not encoder.width}

    def updated(use: ColumnUse) -> ColumnUse:
        if use.name in copies:
            why = f"a copy of '{copies[use.name]}'"
            return ColumnUse(use.name, False, why, overridable=False, guessed=True)
        if use.name in constant:
            return replace(use, why="constant; a different value would be unusual")
        return use

    return [updated(use) for use in uses]
