"""One run of `score`: check every input, then read, score and write by partition."""

import pickle
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from ..files import ReadSettings
from ..model.anomaly_model import AnomalyModel
from ..model.profile import Profile
from ..model.unchecked import Omissions
from .cells import CellReader, NotPlain
from .column_specs import ColumnSpec, column_specs
from .console import inform, warn
from .display import progress_bar, summary
from .execution import on_cluster, on_this_machine
from .inputs import Input, open_inputs, tell
from .job import PartitionJob, PartitionResult, RowCounts, numbers_in_text
from .logs import (
    INCIDENT_SCHEMA,
    LogCellReader,
    accounts_text,
    check_incidents,
    one_at_a_time,
    whole,
)
from .matching import match_columns
from .output import check_output, is_csv, writing
from .output_columns import OutputColumns
from .saved import load_model
from .survey import with_numbers_settled, with_times_settled
from .text import TAB_SUFFIXES, Dialect, as_strings, csv_lines


def score_files(options: Namespace) -> str:
    """Write the output, and return the closing count."""
    check_output(options.output)
    model = load_model(options.model)
    if options.incidents:
        check_incidents(options.incidents, options.output, model)
    dialect = Dialect(options.separator, options.decimal, options.encoding)
    settings = ReadSettings.of(vars(options))
    columns = {}
    for source in open_inputs(options.inputs, settings):
        specs = column_specs(model, match_columns(model, source))
        reader = _reader(model, source, dialect)
        columns[source] = with_times_settled(source, specs, reader, options.date_order)
    # Most files hold plain numbers, and are read only once.
    with suppress(NotPlain):
        return _score(model, columns, dialect, options)
    inform("Checking how the numbers are written, then starting again.")
    columns = {
        source: with_numbers_settled(source, specs, _reader(model, source, dialect))
        for source, specs in columns.items()
    }
    return _score(model, columns, dialect, options)


def _reader(model: AnomalyModel, source: Input, dialect: Dialect) -> CellReader:
    kind = LogCellReader if model.reads_neighbours else CellReader
    return kind(dialect.chosen_decimal, doubts_points=source.sheet is not None)


def _score(
    model: AnomalyModel,
    columns: dict[Input, dict[str, ColumnSpec]],
    dialect: Dialect,
    options: Namespace,
) -> str:
    chosen, dialect = dialect, _dialect_of(options.output, dialect)
    is_log = model.reads_neighbours
    to_csv = is_csv(options.output)
    schemas = [_as_written(source.schema, specs, to_csv) for source, specs in columns.items()]
    output_columns = OutputColumns.of(schemas, options.reasons)
    jobs = (
        PartitionJob(
            pickle.dumps((model, specs)),
            source.path,
            _reader(model, source, dialect),
            dialect,
            output_columns,
            to_csv,
            options.only_outliers,
            options.reasons,
            lists_incidents=bool(options.incidents),
        )
        for source, specs in columns.items()
    )
    tasks = _tasks(list(columns), jobs, is_log)
    locally = one_at_a_time if is_log else on_this_machine
    results = on_cluster(tasks, options.scheduler) if options.scheduler else locally(tasks)
    incidents, notes, accounts = list[pa.RecordBatch](), list[str](), dict[Path, str]()
    omissions = Omissions()
    counts, by_file = RowCounts(), dict[Path, tuple[RowCounts, Profile]]()
    with (
        writing(options.output, output_columns.schema, dialect) as write,
        progress_bar() as show,
        closing(results),
    ):
        for scored in results:
            write(scored.content)
            counts += scored.counts
            omissions += scored.omissions
            incidents += [] if scored.incidents is None else [scored.incidents]
            notes += [f"{scored.path}: {note}" for note in scored.notes]
            accounts[scored.path] = scored.account
            tally, profile = scored.counts, scored.profile
            if earlier := by_file.get(scored.path):
                tally, profile = earlier[0] + tally, earlier[1] + profile
            by_file[scored.path] = tally, profile
            show(scored.progress, counts.rows)
        if options.incidents:
            _write_incidents(incidents, options.incidents, _dialect_of(options.incidents, chosen))
        show(1, counts.rows)
    for source, specs in columns.items():
        joins = [spec.join.note for spec in specs.values() if spec.join]
        for remark in [*(source.sheet.notes() if source.sheet else ()), *joins]:
            tell(source.path, remark)
    for note in notes:
        warn(note)
    for path, (tally, profile) in by_file.items():
        if drift := model.drift(
            profile, tally.outliers, tally.rows - tally.unscored - tally.totals
        ):
            warn(f"{path}: {drift}")
    closing_count = summary(counts, omissions, options.only_outliers, options.output)
    if options.incidents:
        closing_count += f"\nIncidents: {sum(map(len, incidents)):,}, in {options.incidents}."
    if is_log:
        closing_count += "\n" + accounts_text((source.path for source in columns), accounts)
    return closing_count


def _dialect_of(output: Path, dialect: Dialect) -> Dialect:
    return dialect.with_tabs() if output.suffix.lower() in TAB_SUFFIXES else dialect


def _write_incidents(batches: list[pa.RecordBatch], path: Path, dialect: Dialect) -> None:
    with writing(path, INCIDENT_SCHEMA, dialect) as write:
        for rows in filter(len, batches):
            texts = [as_strings(column, dialect.decimal) for column in rows.columns]
            write(csv_lines(texts, dialect) if is_csv(path) else rows)


def _as_written(schema: pa.Schema, specs: dict[str, ColumnSpec], to_csv: bool) -> pa.Schema:
    if to_csv:
        return pa.schema((name, pa.string()) for name in schema.names)
    parsed = set(numbers_in_text(schema, specs))
    return pa.schema(f.with_type(pa.float64()) if f.name in parsed else f for f in schema)


def _tasks(
    inputs: list[Input], jobs: Iterator[PartitionJob], is_log: bool
) -> Iterator[Callable[[], PartitionResult]]:
    sizes = [source.path.stat().st_size for source in inputs]
    total, bytes_before = sum(sizes), 0
    for source, job, size in zip(inputs, jobs, sizes, strict=True):
        rows_before, partitions = 0, whole(source) if is_log else source.partitions()
        first = list(islice(partitions, 2))
        for rows, share in chain(first, partitions):
            if len(rows):
                progress = (bytes_before + share * size) / total
                yield partial(job, rows, rows_before, progress, is_part=len(first) > 1)
            rows_before += len(rows)
        bytes_before += size
