"""One row, laid out so that it can be judged at a glance."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from Orange.data import Table, TimeVariable, Variable

from ..answers.finder import RowFinder
from ..answers.ledger import Case, Ledger
from ..answers.precedents import Precedent, precedents
from ..answers.records import SKIP
from ..answers.sheet import times_of
from ..answers.teaching import prepared_answers, source_columns
from ..columns.added import added_columns
from ..columns.formatting.cell_text import cell_text_at, time_text
from ..columns.formatting.wording import value_text
from ..columns.lookup import all_variables
from ..model.reasons import counting, sentence, shown_expectation
from .comparison import Comparison, compared
from .currencies import money_text
from .ranking import Ranking

MOST_VALUES, MOST_IDENTIFIERS, MOST_SIMILAR = 200, 6, 3
# Similar rows are sought among this many of the latest answers.
MOST_COMPARED = 1_000
# An answer holds only a digest of a category, so one that the table lacks has no name.
NOT_HERE = "(not in this data)"


class CardValue(NamedTuple):
    """One line of a card: a cell beside what was expected of it."""

    column: str
    value: str
    expected: str
    is_odd: bool


class SimilarCase(NamedTuple):
    """An answered row that is like the card's row."""

    case: Case
    # Its values in the columns that make the card's row odd.
    values: str


@dataclass(frozen=True)
class Card:
    """What Review shows of the row that it asks about."""

    row: int
    # The values that the model does not read, such as an ID or a date.
    identifiers: dict[str, str]
    why: str
    # The odd ones first.
    values: list[CardValue]
    similar: list[SimilarCase]
    # For a finding of several rows, which are shown in place of the values.
    related: Comparison | None = None
    # What was said of other findings like this one.
    precedents: list[Precedent] = field(default_factory=list)
    # The findings that have no card of their own, and that this answer decides too.
    closed_with: list[str] = field(default_factory=list)


def card_of(ranking: Ranking, row: int, ledger: Ledger, hidden: Collection[str]) -> Card:
    assert ranking.model is not None
    table, one = ranking.table, ranking.table[row : row + 1]
    source = ranking.source_of(row)
    if len(rows := source.related(row)):
        related = compared(table, rows, source.key_columns(), hidden)
        stake = money_text(float(ranking.money_at_stake(source.answered_with(row)).sum()))
        earlier = precedents(ledger, source.traits(row), rows)[:MOST_SIMILAR]
        why = f"{source.sentence(row)} At stake: {stake}."
        return Card(row, {}, why, [], [], related, earlier, source.closed_with(row))
    reasons = [r for r in ranking.explained(np.array([row]))[row] if r.column not in hidden]
    odd = [reason.column for reason in counting(reasons)]
    judged = ranking.model.expectations(one) | {r.column: r for r in reasons if r.word}
    expected = {name: shown_expectation(reason) for name, reason in judged.items()}
    used, ours = set(source_columns(ranking.model.columns, table)), added_columns(table[:100])
    shown = [v for v in all_variables(table.domain) if v.name not in (*hidden, *ours)]
    features = sorted(
        (var for var in shown if var.name in used),
        key=lambda var: odd.index(var.name) if var.name in odd else len(odd),
    )[:MOST_VALUES]
    others = {var.name: _text(one, var) for var in shown if var.name not in used}
    others = {name: text for name, text in others.items() if text}
    values = [
        CardValue(
            var.name, _text(one, var) or "missing", expected.get(var.name, ""), var.name in odd
        )
        for var in features
    ]
    values += [
        CardValue(name, others.pop(name), "", False) for name in list(others)[MOST_IDENTIFIERS:]
    ]
    similar = _similar(ranking, row, ledger, features[: max(len(odd), 2)])
    return Card(row, others, sentence(reasons), values, similar)


def _text(row: Table, variable: Variable) -> str:
    text = cell_text_at(row, 0, variable)
    return "" if text == "?" else text


def _similar(
    ranking: Ranking, row: int, ledger: Ledger, named: list[Variable]
) -> list[SimilarCase]:
    assert ranking.model is not None
    preparation, table = ranking.model.pipeline.preparation, ranking.table
    judged = [case for case in ledger.cases if case.code != SKIP and row not in case.rows]
    finder = RowFinder(table)
    cases = {id(case.answer): case for case in judged[-MOST_COMPARED:]}
    others = prepared_answers([case.answer for case in cases.values()], preparation, table, finder)
    if others is None:
        return []
    gaps = np.arcsinh(others.X) - np.arcsinh(preparation.apply(table[row : row + 1]).X)
    nearest = np.argsort(np.linalg.norm(gaps, axis=1), kind="stable")[:MOST_SIMILAR]
    answers, amounts = [others.answers[at] for at in nearest], ranking.used_as_amounts
    shown = (dict.fromkeys(a.get("labels", ()), NOT_HERE) | finder.values_of(a) for a in answers)
    texts = (
        described(values, named, amounts, times_of(answer, finder))
        for values, answer in zip(shown, answers, strict=True)
    )
    return [
        SimilarCase(cases[id(answer)], text) for answer, text in zip(answers, texts, strict=True)
    ]


def described(
    values: dict[str, float | str | None],
    variables: list[Variable],
    amounts: Collection[str],
    times: Collection[str] = (),
) -> str:
    """An answer holds the `times` as seconds, even if the table has them as texts."""

    def text(variable: Variable) -> str:
        value = values.get(variable.name)
        if not isinstance(value, float):
            return value or "missing"
        if variable.name in times and not variable.is_time:
            return time_text(TimeVariable(variable.name, have_date=True), value, is_exact=True)
        # A code is neither rounded nor set off in thousands.
        is_code = variable.name not in amounts and not variable.is_time
        return f"{value:.15g}" if is_code else value_text(variable, value, 6)

    return ", ".join(f"{variable.name} {text(variable)}" for variable in variables)
