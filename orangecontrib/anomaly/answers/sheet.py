"""Answers as an ordinary table, which Save Data writes and File reads back."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    Variable,
)
from Orange.data.util import get_unique_names

from ..columns import added, guesses
from ..columns.reading import Column, all_variables, as_labels, as_numbers, canonical, find, quoted
from ..columns.times import as_seconds
from ..columns.wording import never_a_formula
from ..estimators.checks import DataError
from .ledger import Ledger
from .records import (
    ANSWERS,
    MOST_COLUMNS,
    Answer,
    Literal,
    as_literals,
    code_of,
    covers_half,
    values_of,
)

VERDICTS = (
    dict.fromkeys(guesses.NORMAL_WORDS, "normal")
    | dict.fromkeys(guesses.ANOMALY_WORDS, "anomaly")
    | dict.fromkeys(("skip", "skipped", *guesses.UNKNOWN_WORDS), "skip")
)
WITH_KIND = "Dismissed with its kind: "
Columns = dict[Variable, Sequence[Any]]


def answer_variable() -> Variable:
    return added.marked(DiscreteVariable(added.ANSWER, [text.title() for text in ANSWERS]))


def answered_rows(answers: Sequence[Answer], like: Domain, names: Collection[str]) -> Table:
    """The rows behind the answers, with the columns `names` of a table of domain `like`."""
    columns = _row_columns(answers, names)
    own = {like[var.name] if var.is_continuous and like[var.name].is_continuous else var: values
           for var, values in columns.items()}  # fmt: skip
    return _table(own, {})


def to_sheet(ledger: Ledger) -> Table | None:
    """A line for each answer that stands, after any that still conflicts with it."""
    answers = [own for case in ledger.cases for own in (case.opposed, case.answer) if own]
    if not answers:
        return None
    names = dict.fromkeys(name for answer in answers for name in values_of(answer))
    columns = {
        var: values if var.is_continuous else list(map(never_a_formula, values))
        for var, values in _row_columns(answers, names).items()
    }
    date = added.marked(TimeVariable(added.DATE, have_date=True, have_time=True))
    ours: Columns = {
        answer_variable(): list(map(code_of, answers)),
        added.marked(StringVariable(added.NOTE)): [never_a_formula(note_of(a)) for a in answers],
        date: [date.parse(answer.get("date", "")) for answer in answers],
    }
    for variable in [var for var in columns if var.name in (added.ANSWER, added.NOTE, added.DATE)]:
        name = get_unique_names(list(names), variable.name)
        columns[variable.copy(name=name)] = columns.pop(variable)
    table = _table(columns, ours)
    table.name = "Answers"
    return table


def note_of(answer: Answer) -> str:
    kind = WITH_KIND + answer["kind"] if "kind" in answer else ""
    return ". ".join(filter(None, [answer.get("note"), kind]))


def imported_answers(table: Table, sheet: Table | None, columns: Collection[str]) -> list[Answer]:
    """Those of a sheet, and those that the data brings along from a review upstream."""
    carried = table if added.own_column(table, added.ANSWER) else None
    sheets = (own for own in (sheet, carried) if own is not None)
    return [answer for own in sheets for answer in from_sheet(own, columns, table.domain)]


def from_sheet(sheet: Table, columns: Collection[str], like: Domain) -> list[Answer]:
    """The oldest first. They find their rows by `columns` of a table of domain `like`."""
    verdict, note, date = (_ours(sheet, role) for role in (added.ANSWER, added.NOTE, added.DATE))
    if verdict is None:
        raise DataError(
            f"The Answers table has no column '{added.ANSWER}'. Connect a table that was saved "
            "from an Answers output, or add that column with the values Normal and Anomaly."
        )
    labels = as_labels(verdict, sheet.get_column(verdict))
    if strange := [label for label in labels.categories if label not in VERDICTS]:
        raise DataError(
            f"The Answers table has {quoted(strange)} in '{verdict.name}'. Write Normal, Anomaly "
            "or Skip there, or leave the cell blank."
        )
    sheet, labels = sheet[labels.codes >= 0], labels[labels.codes >= 0]
    ours = {*added.own_columns(sheet), *(var.name for var in (verdict, note, date) if var)}
    variables = [var for var in all_variables(sheet.domain) if var.name not in ours]
    spelt = {canonical(name): name for name in columns}
    names = [spelt.get(canonical(var.name), var.name) for var in variables]
    matched = set(columns)
    # The sheet of a wide table leaves out columns that are 0 in all its rows.
    is_partial = not covers_half(names, matched)
    if len(sheet) and is_partial and len(matched & set(names)) < MOST_COLUMNS:
        raise DataError(
            f"The Answers table lacks the data's columns {quoted(sorted(matched - set(names)))}, "
            "so its rows cannot be recognised. Add or rename them, or disconnect it."
        )
    typed = [
        _as_in_data(sheet, var, find(like, name) if name in matched else None)
        for var, name in zip(variables, names, strict=True)
    ]
    cells = [as_literals(*column) for column in typed]
    times = [name for name, (var, _) in zip(names, typed, strict=True) if var.is_time]
    answers = []
    for label, text, day, *row in zip(
        labels, *(_texts(sheet, v) for v in (note, date)), *cells, strict=True
    ):
        values = dict(zip(names, row, strict=True))
        own = {name: values.pop(name) for name in names if name in matched}
        answer = {"row": own, "answer": VERDICTS[label], "about": values}
        answers.append(answer | {"times": times, "zero": is_partial} | _details(text, day))
    return sorted(answers, key=lambda answer: answer["date"])


def _details(note: str, day: str) -> dict[str, str]:
    """A date that may be read in several ways joins the note."""
    moment = pd.to_datetime(day, errors="coerce") if day[:4].isdigit() else pd.NaT
    if day and pd.isna(moment):
        note = f"{note} ({day})".strip()
    details = {"note": note, "date": "" if pd.isna(moment) else f"{moment:%Y-%m-%d %H:%M:%S}"}
    said, _, kind = note.partition(WITH_KIND)
    return details | ({"note": said.removesuffix(". "), "kind": kind} if kind else {})


def _as_in_data(sheet: Table, variable: Variable, wanted: Variable | None) -> Column:
    """A spreadsheet may have saved the data's numbers in a form that File takes for text."""
    values = sheet.get_column(variable)
    if wanted is None or variable.is_continuous or not wanted.is_continuous:
        return variable, values
    try:
        return wanted, (as_seconds if wanted.is_time else as_numbers)(variable, values)
    except DataError as error:
        raise DataError(f"The Answers table does not fit the data. {error}") from error


def _ours(sheet: Table, role: str) -> Variable | None:
    return added.own_column(sheet, role) or find(sheet.domain, role)


def _texts(sheet: Table, variable: Variable | None) -> list[str]:
    if variable is None:
        return [""] * len(sheet)
    texts = (variable.str_val(value).strip() for value in sheet.get_column(variable))
    return ["" if text == "?" else text for text in texts]


def _row_columns(answers: Sequence[Answer], names: Collection[str]) -> Columns:
    rows = [(values_of(answer), 0.0 if answer.get("zero") else None) for answer in answers]
    times = {name for answer in answers for name in answer.get("times", ())}
    return dict(
        _column(name, [values.get(name, unlisted) for values, unlisted in rows], name in times)
        for name in names
    )


def _column(name: str, values: list[Literal], is_time: bool) -> tuple[Variable, Sequence[Any]]:
    if any(isinstance(value, str) and value.lstrip("-") != "inf" for value in values):
        texts = [f"{v:.15g}" if isinstance(v, float) else v or "" for v in values]
        return StringVariable(name), texts
    # A table cannot be made with inf in it, and encoders score both alike.
    numbers = np.clip([np.nan if v is None else float(v) for v in values], -1e300, 1e300).tolist()
    if is_time:
        have_time = bool(np.nansum(np.mod(numbers, 86_400)))
        return TimeVariable(name, have_date=True, have_time=have_time), numbers
    # Left to itself, Orange would save six digits.
    decimals = max(len(np.format_float_positional(own).partition(".")[2]) for own in numbers)
    variable = ContinuousVariable(name, number_of_decimals=decimals)
    variable.format_str = f"%.{decimals}f"
    return variable, numbers


def _table(columns: Columns, metas: Columns) -> Table:
    numbers = {var: values for var, values in columns.items() if var.is_continuous}
    metas = metas | {var: values for var, values in columns.items() if var.is_string}
    size = len(next(iter((numbers | metas).values())))
    return Table.from_numpy(
        Domain(list(numbers), metas=list(metas)),
        np.array(list(numbers.values()), float).reshape(-1, size).T,
        metas=np.array(list(metas.values()), object).reshape(-1, size).T,
    )
