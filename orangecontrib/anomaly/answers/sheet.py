"""Answers as an ordinary table, which Save Data writes and File reads back."""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd
from openpyxl.utils.escape import unescape
from Orange.data import DiscreteVariable, Domain, StringVariable, Table, TimeVariable, Variable
from Orange.data.util import get_unique_names

from ..columns import added
from ..columns.encoding.times import as_seconds
from ..columns.formatting.wording import never_a_formula, quoted
from ..columns.lookup import all_variables, find
from ..columns.parsing.amounts import as_numbers
from ..columns.parsing.texts import Column, as_labels
from ..columns.parsing.zones import zoned
from ..columns.roles import guesses
from ..estimators.checks import DataError
from .cells import Literal, as_literals, label_digest
from .finder import RowFinder
from .ledger import Ledger
from .meanings import Meanings
from .records import (
    ANSWER_TITLES,
    MOST_COLUMNS,
    Answer,
    code_of,
    covers_half,
    row_record,
)
from .rows import Columns, row_columns, table_of

VERDICTS = (
    dict.fromkeys(guesses.NORMAL_WORDS, "normal")
    | dict.fromkeys(guesses.ANOMALY_WORDS, "anomaly")
    | dict.fromkeys(("skip", "skipped", *guesses.UNKNOWN_WORDS), "skip")
    | dict.fromkeys(("follow up", "follow-up", "followup"), "follow up")
)
WITH_KIND = "Dismissed with its kind: "
SHEET_ROLES = added.ANSWER, added.NOTE, added.DATE, added.KEY
# What the key carries of an answer. A spreadsheet rewrites the cells beside it.
IN_KEY = ["values", "labels", "digests", "meanings", "salt", "times", "zero"]
IN_KEY += ["copies", "table_rows", "finding", "was_finding", "like", "date"]


def answer_variable() -> Variable:
    return added.marked(DiscreteVariable(added.ANSWER, ANSWER_TITLES))


def date_variable() -> Variable:
    return added.marked(TimeVariable(added.DATE, have_date=True, have_time=True))


def note_of(answer: Answer) -> str:
    kind = WITH_KIND + answer["kind"] if "kind" in answer else ""
    return ". ".join(filter(None, [answer.get("note"), kind]))


def to_sheet(
    ledger: Ledger,
    table: Table | None = None,
    identifiers: Sequence[Variable] = (),
    finder: RowFinder | None = None,
) -> Table | None:
    """A line for each answer that stands, after any that still conflicts with it.

    Categories and codes are those that `table` can name. The rows that it has also get their
    values in the columns `identifiers`.
    """
    lines = [(case, said) for case in ledger.cases for said in (case.opposed, case.answer) if said]
    if not lines:
        return None
    answers = [answer for _, answer in lines]
    finder = finder or (None if table is None else RowFinder(table))
    shown = [a | {"values": named_values(a, finder), "times": times_of(a, finder)} for a in answers]
    present = [at for at, (case, _) in enumerate(lines) if len(case.rows)]
    if table is not None and present:
        rows = table[[int(lines[at][0].rows[0]) for at in present]]
        _add_identifiers([shown[at] for at in present], rows, identifiers)
    names = dict.fromkeys(name for answer in shown for name in answer["values"])
    like = None if table is None else table.domain
    columns: Columns = {}
    for variable, values in row_columns(shown, names, like).items():
        if variable.name in SHEET_ROLES:
            copy = variable.copy(name=get_unique_names(list(names), variable.name))
            variable = zoned(copy, variable.timezone) if copy.is_time else copy
        columns[variable] = values if variable.is_continuous else [*map(never_a_formula, values)]
    date = date_variable()
    ours: Columns = {
        answer_variable(): list(map(code_of, answers)),
        added.marked(StringVariable(added.NOTE)): [never_a_formula(note_of(a)) for a in answers],
        date: [date.parse(answer.get("date", "")) for answer in answers],
        added.marked(StringVariable(added.KEY)): list(map(_key, answers)),
    }
    sheet = table_of(columns, ours)
    sheet.name = "Answers"
    return sheet


def named_values(answer: Answer, finder: RowFinder | None) -> dict[str, Literal]:
    """The answer's values and the categories that the table can name, in its columns' order."""
    values = dict.fromkeys(answer.get("labels", ())) | answer["values"] | answer.get("shown", {})
    if finder is None:
        return values
    return (
        {v.name: None for v in finder.variables if v.name in values}
        | values
        | finder.values_of(answer)
    )


def times_of(answer: Answer, finder: RowFinder | None) -> list[str]:
    """The names of its `named_values` whose numbers are seconds. A date may teach as a category."""
    times = list(answer.get("times", ()))
    if finder is None:
        return times
    names = (answer["values"] | answer.get("labels", {})).keys() & finder.rewritable.keys()
    columns = {name: finder.rewritable[name] for name in names}
    return times + [name for name, c in columns.items() if c.variable.is_time or c.orders]


def _add_identifiers(answers: list[Answer], rows: Table, variables: Sequence[Variable]) -> None:
    for variable in variables:
        cells = as_literals(variable, rows.get_column(variable))
        for answer, cell in zip(answers, cells, strict=True):
            answer["values"][variable.name] = cell
            answer["times"] = [*answer.get("times", ()), *[variable.name] * variable.is_time]


def _key(answer: Answer) -> str:
    """The answer's record in letters and digits, which no file format changes."""
    content = {name: answer[name] for name in IN_KEY if name in answer}
    packed = zlib.compress(json.dumps(content).encode())
    return f"key{urlsafe_b64encode(packed).decode()}"


def _from_key(key: str, cells: dict[str, Literal]) -> Answer:
    try:
        content = json.loads(zlib.decompress(urlsafe_b64decode(key.removeprefix("key"))))
    except (ValueError, zlib.error):
        raise DataError(
            f"The Answers table has a damaged '{added.KEY}' ('{key[:20]}'). Empty that cell, and "
            "the row is sought by its other columns."
        ) from None
    if isinstance(names := content["values"], list):
        # An earlier release's key has only the names.
        return content | {"values": {name: cells[name] for name in names if name in cells}}
    filled = {name: cell for name, cell in cells.items() if cell is not None}
    labels = content.get("labels", {}).items()
    fitting = (
        n for n, key in labels if n in filled and label_digest(content["salt"], filled[n]) == key
    )
    return content | {"shown": {name: filled[name] for name in fitting}}


def imported_answers(
    table: Table, sheet: Table | None, teaching: Collection[str], salt: str
) -> list[Answer]:
    """The answers of a sheet, and those that the data brings along from a review upstream."""
    carried = table if added.added_column(table, added.ANSWER) else None
    sheets = (source for source in (sheet, carried) if source is not None)
    return [said for source in sheets for said in from_sheet(source, teaching, table.domain, salt)]


def from_sheet(
    sheet: Table, teaching: Collection[str], like: Domain, salt: str = ""
) -> list[Answer]:
    """A sheet's answers for a table of domain `like`, the oldest first.

    A line without a key finds its row by its cells.
    """
    verdict, *details = (added.added_column(sheet, r) or find(sheet.domain, r) for r in SHEET_ROLES)
    if verdict is None:
        raise DataError(
            f"The Answers table has no column '{added.ANSWER}'. Connect a table that was saved "
            "from an Answers output, or add that column with the values Normal and Anomaly."
        )
    labels = as_labels(verdict, sheet.get_column(verdict))
    if strange := [label for label in labels.categories if label not in VERDICTS]:
        raise DataError(
            f"The Answers table has {quoted(strange)} in '{verdict.name}'. Write Normal, Anomaly, "
            "Follow up or Skip there, or leave the cell blank."
        )
    sheet, labels = sheet[labels.codes >= 0], labels[labels.codes >= 0]
    notes, days, keys = (_texts(sheet, variable) for variable in details)
    ours = {*added.added_columns(sheet), *(var.name for var in (verdict, *details) if var)}
    variables = [var for var in all_variables(sheet.domain) if var.name not in ours]
    in_data = {var.name: found for var in variables if (found := find(like, var.name))}
    names = [found.name for found in in_data.values()]
    is_partial = not all(keys) and _is_partial(names, set(teaching))
    typed = {
        var.name: _as_in_data(sheet, var, in_data.get(var.name), teaching) for var in variables
    }
    times = [name for name, (variable, _) in typed.items() if variable.is_time]
    columns = {name: list(map(_unescaped, as_literals(*column))) for name, column in typed.items()}
    answers = []
    for at, label in enumerate(labels):
        cells = {name: column[at] for name, column in columns.items()}
        if keys[at]:
            record = _from_key(keys[at], cells)
        else:
            foreign = {name: cell for name, cell in cells.items() if name not in in_data}
            values = {found.name: cells[name] for name, found in in_data.items()}
            record = row_record(foreign, (), times, salt)
            record |= {"values": values, "times": times, "zero": is_partial}
        day = days[at] if days[at][:4].isdigit() or not days[at] else record.get("date", days[at])
        answers.append(record | {"answer": VERDICTS[label]} | _details(notes[at], day))
    return sorted(answers, key=lambda answer: answer["date"])


def _is_partial(names: Sequence[str], teaching: set[str]) -> bool:
    """The sheet of a wide table leaves out columns that are 0 in all its rows. No other may."""
    if covers_half(names, teaching):
        return False
    if len(teaching.intersection(names)) >= MOST_COLUMNS:
        return True
    raise DataError(
        f"The Answers table lacks the data's columns {quoted(sorted(teaching - set(names)))}, "
        "so its rows cannot be recognised. Add or rename them, or disconnect it."
    )


def _details(note: str, day: str) -> dict[str, str]:
    """A date that may be read in several ways joins the note."""
    moment = pd.to_datetime(day, errors="coerce") if day[:4].isdigit() else pd.NaT
    if day and pd.isna(moment):
        note = f"{note} ({day})".strip()
    details = {"note": note, "date": "" if pd.isna(moment) else f"{moment:%Y-%m-%d %H:%M:%S}"}
    said, _, kind = note.partition(WITH_KIND)
    return details | ({"note": said.removesuffix(". "), "kind": kind} if kind else {})


def _as_in_data(
    sheet: Table, variable: Variable, wanted: Variable | None, teaching: Collection[str]
) -> Column:
    """A spreadsheet may have saved the data's numbers in a form that File takes for text."""
    values = sheet.get_column(variable)
    if wanted is None or variable.is_continuous or not wanted.is_continuous:
        return variable, values
    try:
        return wanted, (as_seconds if wanted.is_time else as_numbers)(variable, values)
    except DataError as error:
        # Dates that may have the day or the month first are sought both ways.
        if wanted.is_time and Meanings(variable, values).is_time:
            return variable, values
        if wanted.name not in teaching and find(sheet.domain, added.KEY):
            return variable, values
        raise DataError(f"The Answers table does not fit the data. {error}") from error


def _unescaped(cell: Any) -> Any:
    """An xlsx file spells a control character as _x0001_, and File leaves it so."""
    return unescape(cell) if isinstance(cell, str) else cell


def _texts(sheet: Table, variable: Variable | None) -> list[str]:
    if variable is None:
        return [""] * len(sheet)
    texts = (variable.str_val(value).strip() for value in sheet.get_column(variable))
    return ["" if text == "?" else unescape(text) for text in texts]
