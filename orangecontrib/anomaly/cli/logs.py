"""Scoring with a log's model, which takes each file whole."""

from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
from Orange.data import StringVariable

from ..columns.dates import Dates
from ..columns.reading import Column
from ..estimators.checks import DataError
from ..estimators.contract import Estimator
from ..model.anomaly_model import AnomalyModel
from ..model.incidents import incidents_table
from ..model.trace import Trace
from .cells import TEXT, CellReader, time_variable
from .inputs import Input, Partitions
from .output import check_output
from .wanted import Wanted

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
    def totals(self, rows: pa.RecordBatch, is_part: bool) -> np.ndarray:
        """None, as on the canvas: leaving out a row would change its neighbours' scores."""
        return np.zeros(len(rows), bool)

    def _times(self, name: str, column: pa.Array, wanted: Wanted) -> Column:
        """The model parses the text itself, and so gets the offsets as well as the instants."""
        super()._times(name, column, wanted)
        texts, trained = self.time_texts(column), wanted.variable
        dates = Dates.of(TEXT, texts)
        offsets = dates.by_row(dates.spelt.offsets)
        if trained.is_time and len(np.unique(offsets[~np.isnan(offsets)])) > 1:
            # File gives such a column in UTC, and the scores must be those on the canvas.
            return time_variable(trained), dates.instants(wanted.order)
        return StringVariable(trained.name), texts


def whole(source: Input) -> Partitions:
    """One partition. Reading stops as soon as there are too many rows."""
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


def incident_rows(trace: Trace, threshold: float, path: Path) -> pa.RecordBatch:
    incidents = trace.incidents(threshold)
    table = incidents_table(incidents, trace.log.clock, ())
    columns: dict[str, list] = {
        "File": [str(path)] * len(incidents),
        "Machine": [incident.machine_name or None for incident in incidents],
    }
    for field in (field for field in INCIDENT_SCHEMA if field.name not in columns):
        variable, values = table.domain[field.name], table.get_column(field.name).tolist()
        columns[field.name] = [*map(variable.str_val, values)] if field.type == "string" else values
    return pa.record_batch(
        [pa.array(columns[field.name]).cast(field.type) for field in INCIDENT_SCHEMA],
        INCIDENT_SCHEMA,
    )
