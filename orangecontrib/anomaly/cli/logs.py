"""Scoring with a log's model, which takes each file whole."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from Orange.data import StringVariable, Table

from ..columns.parsing.dates import Dates
from ..columns.parsing.texts import Column, are_few
from ..estimators.checks import DataError
from ..estimators.contract import Estimator
from ..files.time_columns import time_column, time_type
from ..logs.chart import ControlChart
from ..logs.incident_table import incidents_table
from ..logs.model import as_log_model
from ..logs.summary import found_text
from ..model.anomaly_model import AnomalyModel
from .cells import CellReader
from .column_specs import ColumnSpec
from .inputs import Input, Partitions
from .output import check_output

Result = TypeVar("Result")
# Times are text, so that each keeps its own offset.
INCIDENT_SCHEMA = pa.schema(
    {
        "File": pa.string(),
        "Rank": pa.int64(),
        "Machine": pa.string(),
        "Start": pa.string(),
        "End": pa.string(),
        "Kind": pa.string(),
        "Peak at": pa.string(),
        "Peak score": pa.float64(),
        "Flagged rows": pa.int64(),
        "Weight": pa.float64(),
        "Column": pa.string(),
        "Main reason": pa.string(),
    }
)


class LogCellReader(CellReader):
    """Reads a log's cells. It takes a word among the readings, or an odd time, for a blank."""

    def totals(self, rows: pa.RecordBatch, is_part: bool) -> np.ndarray:
        """No row is taken for a total: leaving one out would change its neighbours' scores."""
        return np.zeros(len(rows), bool)

    def _with_strays(
        self, name: str, cells: np.ndarray, numbers: np.ndarray, rows: np.ndarray, spec: ColumnSpec
    ) -> Column:
        """They go to the model as text, so that it can count them."""
        # Many cells with digits are numbers in another notation.
        garbled = rows[[any(map(str.isdigit, cell)) for cell in cells[rows]]]
        places, distinct = pd.factorize(cells)
        if not are_few(np.isin(np.arange(len(distinct)), places[garbled]), places):
            super()._with_strays(name, cells, numbers, garbled, spec)
        point = spec.trained_mark or "."
        texts = np.array([repr(number).replace(".", point) for number in numbers.tolist()], object)
        texts[rows] = "unreadable"
        return StringVariable(spec.variable.name), texts

    def _times(self, name: str, texts: np.ndarray, spec: ColumnSpec) -> Column:
        """In the zone of the file's offsets, as Import Spreadsheet reads them."""
        dates = Dates.of_texts(spec.variable.name, texts)
        order = spec.order or (spec.times.order if spec.times else None)
        # As on the canvas, a few rows without a readable time are left out, and counted.
        if not dates.are_few(dates.unreadable(order)):
            super()._times(name, texts, spec)
        return time_column(dates, order, time_type(dates))


def whole(source: Input) -> Partitions:
    """The input as one partition. Reading stops as soon as there are too many rows."""
    batches, count = [], 0
    for rows, _ in source.partitions():
        batches.append(rows)
        if (count := count + len(rows)) > Estimator.max_rows:
            raise DataError(
                f"{source.path} has more than {Estimator.max_rows:,} rows, the limit for a log, "
                "which is scored whole. Split it into files by machine or by period."
            )
    if count:
        columns = zip(*(rows.columns for rows in batches), strict=True)
        yield pa.record_batch(list(map(pa.concat_arrays, columns)), batches[0].schema), 1.0


def one_at_a_time(tasks: Iterator[Callable[[], Result]]) -> Generator[Result, None, None]:
    """Several logs at once might not fit in memory."""
    return (task() for task in tasks)


def check_incidents(path: Path, output: Path, model: AnomalyModel) -> None:
    if not model.reads_neighbours:
        raise DataError(
            "--incidents needs the model of a log, and this one scores rows one by one. Save the "
            "Model of an Incident Timeline that is given the readings themselves."
        )
    if path.resolve() == output.resolve():
        raise DataError(f"{path} is named for both the rows and the incidents. Choose two names.")
    check_output(path)


def chart_of(model: AnomalyModel, table: Table) -> ControlChart | None:
    """The table's control chart, or None if the model scores rows one by one."""
    log_model = as_log_model(model)
    return log_model.trace(table) if log_model else None


def account(chart: ControlChart, threshold: float, unread: Iterable[str]) -> str:
    """What was found in a file, and what was left out, such as its `unread` columns."""
    return found_text(replace(chart, unused=(*chart.unused, *unread)), chart.incidents(threshold))


def accounts_text(paths: Iterable[Path], accounts: Mapping[Path, str]) -> str:
    """A line for each file. One without rows was never scored, and so has no account."""
    nothing = "The file has no rows, so nothing was checked."
    return "\n".join(f"{path}: {accounts.get(path, nothing)}" for path in paths)


def incident_rows(chart: ControlChart, threshold: float, path: Path) -> pa.RecordBatch:
    incidents = chart.incidents(threshold)
    table = incidents_table(incidents, chart.log.clock, ())
    columns: dict[str, list] = {
        "File": [str(path)] * len(incidents),
        "Machine": [incident.machine_name or None for incident in incidents],
    }
    for field in (field for field in INCIDENT_SCHEMA if field.name not in columns):
        variable, values = table.domain[field.name], table.get_column(field.name).tolist()
        shown = chart.log.clock.text if variable.is_continuous else variable.str_val
        columns[field.name] = [*map(shown, values)] if field.type == "string" else values
    return pa.record_batch(
        [pa.array(columns[field.name]).cast(field.type) for field in INCIDENT_SCHEMA],
        INCIDENT_SCHEMA,
    )
