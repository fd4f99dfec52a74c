"""The work on one partition, wherever Dask runs it."""

import pickle
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from Orange.data import Table, Variable

from ..estimators.checks import DataError
from ..model.anomaly_model import FLAG_VALUES, AnomalyModel, flags
from ..model.profile import Profile
from ..model.reasons import sentence
from .cells import UnreadableCell, numbers, orange_table
from .layout import Layout
from .text import Dialect, as_text, csv_lines


@dataclass(frozen=True)
class Counts:
    rows: int = 0
    outliers: int = 0
    # Rows that lack some of the model's values, and rows that lack all and so have no score.
    incomplete: int = 0
    unscored: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class PartitionResult:
    # CSV lines, or rows for Parquet.
    content: str | pa.RecordBatch
    counts: Counts
    path: Path
    profile: Profile
    # The share of all the input that is done once this partition is.
    progress: float


@dataclass(frozen=True)
class Job:
    """What the partitions of one input have in common."""

    # Pickled, so that threads share no model and Dask has nothing in it to inspect.
    model_and_columns: bytes
    path: Path
    dialect: Dialect
    layout: Layout
    to_csv: bool
    only_outliers: bool
    reasons: bool

    def __call__(
        self, rows: pa.RecordBatch, rows_before: int, progress: float
    ) -> PartitionResult | DataError:
        """A refusal is returned, not raised, so that the earliest one is the one reported."""
        model, wanted = pickle.loads(self.model_and_columns)
        try:
            table = orange_table(rows, wanted, self.dialect.decimal)
            scores = model.score(table)
            profile = Profile.of(model.pipeline.preparation, table)
        except UnreadableCell as error:
            row, problem = error.args
            return DataError(f"{self.path}, row {rows_before + row + 1:,}, {problem}")
        except ValueError as error:
            return DataError(f"{self.path}: {error}")
        verdicts = flags(scores, model.threshold)
        flagged, unscored = verdicts == 1, np.isnan(scores)
        results = [
            pa.array(scores, mask=unscored),
            pa.array(FLAG_VALUES).take(pa.array(flagged.astype(int), mask=unscored)),
        ]
        if self.reasons:
            results.append(_reasons(model, table, flagged))
        output = self.layout.arranged(self._carried(rows, wanted), results)
        if self.only_outliers:
            output = output.filter(flagged)
        incomplete = np.isnan(table.X).any(axis=1) | (table.metas == "").any(axis=1)
        tallies = (flagged, incomplete & ~unscored, unscored)
        counts = Counts(len(rows), *(int(mask.sum()) for mask in tallies))
        content = csv_lines(output.columns, self.dialect) if self.to_csv else output
        return PartitionResult(content, counts, self.path, profile, progress)

    def _carried(self, rows: pa.RecordBatch, wanted: dict[str, Variable]) -> dict[str, pa.Array]:
        columns = dict(zip(rows.schema.names, rows.columns, strict=True))
        decimal = self.dialect.decimal
        if self.to_csv:
            return {name: as_text(column, decimal) for name, column in columns.items()}
        for name in numbers_in_text(rows.schema, wanted):
            columns[name] = pa.array(numbers(name, columns[name], decimal), from_pandas=True)
        return columns


def numbers_in_text(schema: pa.Schema, wanted: dict[str, Variable]) -> list[str]:
    """The text columns that the model reads as numbers. Parquet output stores them as such."""
    return [
        name
        for name, variable in wanted.items()
        if variable.is_continuous and not variable.is_time and schema.field(name).type == "string"
    ]


def _reasons(model: AnomalyModel, table: Table, flagged: np.ndarray) -> pa.Array:
    texts = np.full(len(table), None)
    if flagged.any():
        texts[flagged] = [sentence(reasons) for reasons in model.explain(table[flagged])]
    return pa.array(texts, pa.string())
