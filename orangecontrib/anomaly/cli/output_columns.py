"""The output's columns: those of all the inputs, then the added ones."""

from dataclasses import dataclass
from typing import Self

import pyarrow as pa
from Orange.data.util import get_unique_names

from ..columns import added
from .text import as_strings


@dataclass(frozen=True)
class OutputColumns:
    """The names and types of the output's columns, which are the same for every partition."""

    # The inputs' names for the leading columns of `schema`.
    carried: list[str]
    schema: pa.Schema

    @classmethod
    def of(cls, inputs: list[pa.Schema], reasons: bool) -> Self:
        ours = {added.SCORE: pa.float64(), added.FLAG: pa.string()}
        if reasons:
            ours[added.REASON] = pa.string()
        fields: dict[str, list[pa.Field]] = {}
        for schema in inputs:
            for field in schema:
                fields.setdefault(field.name, []).append(field)

        def output_name(name: str) -> str:
            # Whatever reads the output must find this run's results under the usual names.
            return get_unique_names(list(fields), f"{name} (earlier)") if name in ours else name

        theirs = {output_name(name): _common_type(alike) for name, alike in fields.items()}
        return cls(list(fields), pa.schema(theirs | ours))

    def arranged(self, columns: dict[str, pa.Array], results: list[pa.Array]) -> pa.RecordBatch:
        """Columns that only other inputs have are left blank."""
        blank = pa.nulls(len(results[0]))
        arrays = [*(columns.get(name, blank) for name in self.carried), *results]
        return pa.record_batch(list(map(_converted, arrays, self.schema.types)), self.schema)


def _common_type(fields: list[pa.Field]) -> pa.DataType:
    try:
        schemas = [pa.schema([field]) for field in fields]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()


def _converted(column: pa.Array, kind: pa.DataType) -> pa.Array:
    return as_strings(column) if kind == pa.string() else column.cast(kind)
