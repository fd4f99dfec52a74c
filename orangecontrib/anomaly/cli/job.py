"""The work on one partition, on this machine or on a cluster's worker."""

import pickle
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..columns.lookup import sources
from ..estimators.checks import DataError
from ..model.flag_columns import FLAG_VALUES, flags
from ..model.profile import Profile
from ..model.reasons import sentence
from ..model.scorers.base import Explainer
from ..model.unchecked import Omissions
from .cells import CellReader, UnreadableCell, cell_error
from .column_specs import ColumnSpec, Content
from .logs import account, chart_of, incident_rows
from .output_columns import OutputColumns
from .text import Dialect, as_strings, csv_lines


@dataclass(frozen=True)
class RowCounts:
    """How many rows were read, and how many of them were of each kind."""

    rows: int = 0
    outliers: int = 0
    # Rows that lack some of the model's values, and rows that lack all and so have no score.
    incomplete: int = 0
    unscored: int = 0
    totals: int = 0

    def __add__(self, other: "RowCounts") -> "RowCounts":
        return RowCounts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class PartitionResult:
    """A scored partition: what to write, and what to add to the closing count."""

    # CSV lines, or rows for Parquet.
    content: str | pa.RecordBatch
    counts: RowCounts
    path: Path
    profile: Profile
    # The share of all the input that is done once this partition is.
    progress: float
    omissions: Omissions
    # For a log, which is one partition.
    incidents: pa.RecordBatch | None = None
    notes: tuple[str, ...] = ()
    account: str = ""


@dataclass(frozen=True)
class PartitionJob:
    """Scores a partition. It holds what the partitions of one input have in common."""

    # Pickled, so that threads share no model and Dask has nothing in it to inspect.
    model_and_columns: bytes
    path: Path
    reader: CellReader
    dialect: Dialect
    output_columns: OutputColumns
    to_csv: bool
    only_outliers: bool
    reasons: bool
    lists_incidents: bool

    def __call__(
        self, rows: pa.RecordBatch, rows_before: int, progress: float, is_part: bool
    ) -> PartitionResult:
        model, specs = pickle.loads(self.model_and_columns)
        totals = self.reader.totals(rows, is_part)
        try:
            table = self.reader.table(_emptied(rows, totals), specs)
            chart = chart_of(model, table)
            scores = np.where(totals, np.nan, chart.scores if chart else model.score(table))
            profile = model.profile_of(table[~totals] if totals.any() else table)
        except UnreadableCell as error:
            row, *details = error.args
            raise cell_error(self.path, rows_before + row, *details) from None
        except ValueError as error:
            raise DataError(f"{self.path}: {error}") from None
        verdicts = flags(scores, model.threshold)
        flagged, unscored = verdicts == 1, np.isnan(scores)
        results = [
            pa.array(scores, mask=unscored),
            pa.array(FLAG_VALUES).take(pa.array(flagged.astype(int), mask=unscored)),
        ]
        if self.reasons:
            explain = chart.reasons if chart else model.revealed_by(table).explainer(table)
            results.append(_reasons(explain, flagged))
        output = self.output_columns.arranged(self._carried(rows, specs), results)
        if self.only_outliers:
            output = output.filter(flagged)
        read = {source.name for variable in model.columns for source in sources(variable)}
        texts = table.metas[:, [variable.name in read for variable in table.domain.metas]]
        incomplete = np.isnan(table.X).any(axis=1) | (texts == "").any(axis=1)
        tallies = (flagged, incomplete & ~unscored, unscored & ~totals, totals)
        counts = RowCounts(len(rows), *(int(mask.sum()) for mask in tallies))
        content = csv_lines(output.columns, self.dialect) if self.to_csv else output
        omissions = model.omissions(table, scores)
        result = PartitionResult(content, counts, self.path, profile, progress, omissions)
        if chart and self.lists_incidents:
            result = replace(result, incidents=incident_rows(chart, model.threshold, self.path))
        if chart is None:
            return result
        joined = {part for spec in specs.values() if spec.join for part in spec.join.parts}
        unread = (name for name in rows.schema.names if name not in {*specs, *joined})
        notes = *chart.log.clock.cautions, *chart.notes()
        return replace(result, notes=notes, account=account(chart, model.threshold, unread))

    def _carried(self, rows: pa.RecordBatch, specs: dict[str, ColumnSpec]) -> dict[str, pa.Array]:
        columns = dict(zip(rows.schema.names, rows.columns, strict=True))
        decimal = self.dialect.decimal
        if self.to_csv:
            return {name: as_strings(column, decimal) for name, column in columns.items()}
        for name in numbers_in_text(rows.schema, specs):
            columns[name] = pa.array(self.reader.plain_numbers(columns[name]), from_pandas=True)
        return columns


def numbers_in_text(schema: pa.Schema, specs: dict[str, ColumnSpec]) -> list[str]:
    """The text columns of plain numbers that the model reads. Parquet output stores numbers."""
    return [
        name
        for name, column in specs.items()
        if column.content is Content.NUMBERS
        and column.is_plain
        and schema.field(name).type == "string"
    ]


def _emptied(rows: pa.RecordBatch, chosen: np.ndarray) -> pa.RecordBatch:
    """Blank the chosen rows, since a total's label may stand in a column of dates or numbers."""
    return rows.take(pa.array(np.arange(len(rows)), mask=chosen)) if chosen.any() else rows


def _reasons(explain: Explainer, flagged: np.ndarray) -> pa.Array:
    texts = np.full(len(flagged), None)
    if flagged.any():
        texts[flagged] = [sentence(reasons[:2]) for reasons in explain(np.flatnonzero(flagged))]
    return pa.array(texts, pa.string())
