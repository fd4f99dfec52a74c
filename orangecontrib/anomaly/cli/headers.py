"""Column names, and Orange's additions to a header."""

import re
from itertools import count

from Orange.data import Variable
from Orange.data.io import CSVReader
from Orange.data.util import get_unique_names_duplicates

from ..columns.parsing.placeholders import BLANKS

# As in C#heat or mS#name.
TYPE_PREFIX = re.compile("^([cimwCNDST]|[cimw][CNDST]|[CNDST][cimw])#")
TYPE_WORDS = {"continuous", "numeric", "discrete", "categorical", "string", "text", "time"}


def column_names(header: list[str]) -> list[str]:
    """Blank and repeated names become what the canvas calls them."""
    numbers = count(1)
    return get_unique_names_duplicates([n.strip() or f"Feature {next(numbers)}" for n in header])


def header_rows(top: list[list[str]], wanted: dict[str, Variable]) -> int:
    """How many of the top rows are the header, given the columns that the model reads.

    Orange's Save Data writes types and roles below the names. Rows of blanks or single letters
    look the same, so the second row must also hold something that cannot be one of the values.
    """
    rows = len(CSVReader.parse_headers(top)[0])
    if rows < 2:
        return 1
    second = dict(zip(column_names(top[0]), top[1], strict=False))
    return rows if any(_is_type(second.get(n, "").strip(), v) for n, v in wanted.items()) else 1


def _is_type(cell: str, variable: Variable) -> bool:
    if variable.is_continuous:
        return cell not in BLANKS
    values = variable.values if variable.is_discrete else ()
    listed = re.split(r"(?<!\\) ", cell)
    is_list = len(listed) > 1 and {value.replace("\\ ", " ") for value in listed} <= set(values)
    return cell not in values and (cell in TYPE_WORDS or is_list)
