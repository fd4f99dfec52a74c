"""The tables that widgets make of a fit."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from ..answers.ledger import Ledger
from ..answers.sheet import answer_variable, date_variable, note_of
from ..columns import added
from ..columns.formatting.wording import never_a_formula
from ..estimators.pu.labelling import KNOWN
from ..training.fit import Fit


def ranks_of(scores: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """Ties share their best rank. `order`, the highest first, saves sorting the scores again."""
    order = np.argsort(-scores) if order is None else order
    order = order[~np.isnan(scores[order])]
    ranks, falling = np.full(len(scores), np.nan), -scores[order]
    ranks[order] = np.searchsorted(falling, falling) + 1
    return ranks


def highest_first(table: Table, scores: np.ndarray, chosen: np.ndarray) -> Table:
    """The rows that the mask `chosen` marks, in rank order."""
    rows = np.flatnonzero(chosen)
    return table[rows[np.argsort(-scores[rows], kind="stable")]]


def outliers(table: Table, fit: Fit) -> Table:
    return highest_first(table, fit.scores, fit.scores > fit.model.threshold)


def ranked(table: Table, ranks: np.ndarray) -> Table:
    """Adds the rank, and drops the money at stake of an earlier ranking."""
    rank = added.marked(ContinuousVariable(added.RANK, number_of_decimals=0))
    return added.with_columns(table, [(rank, ranks)], drop=(added.STAKE,))


def scored(fit: Fit) -> Table:
    return ranked(fit.model.annotate(fit.training.table, fit.scores), ranks_of(fit.scores))


def with_reasons(table: Table, reasons: np.ndarray) -> Table:
    return added.with_columns(table, [(added.marked(StringVariable(added.REASON)), reasons)])


def with_steps(table: Table, fit: Fit) -> Table:
    steps = fit.estimator.labelled_at_
    column = fit.training.per_table_row(np.where(steps == KNOWN, np.nan, steps))
    variable = added.marked(ContinuousVariable(added.STEP, number_of_decimals=0))
    return added.with_columns(table, [(variable, column)])


def with_answers(table: Table, codes: np.ndarray, ledger: Ledger) -> Table:
    columns = [(answer_variable(), codes)]
    if noted := [case for case in ledger.cases if len(case.rows) and note_of(case.answer)]:
        notes = np.full(len(table), "", object)
        for case in noted:
            notes[case.rows] = never_a_formula(note_of(case.answer))
        columns.append((added.marked(StringVariable(added.NOTE)), notes))
    if dated := [case for case in ledger.cases if len(case.rows) and case.answer.get("date")]:
        date, seconds = date_variable(), np.full(len(table), np.nan)
        parsed = {text: date.parse(text) for text in {case.answer["date"] for case in dated}}
        for case in dated:
            seconds[case.rows] = parsed[case.answer["date"]]
        columns.append((date, seconds))
    return added.with_columns(table, columns, drop=(added.NOTE, added.DATE))


def numbers_table(name: str, columns: Sequence[str], rows: Sequence[Sequence[float]]) -> Table:
    domain = Domain([added.exact_variable(column) for column in columns])
    table = Table.from_numpy(domain, np.array(rows, float))
    table.name = name
    return table


def steps_table(fit: Fit) -> Table:
    columns = "Step", "Anomalies added", "Normals added", "Questions", "Estimated error", "Weight"
    rows = [
        (number, step.anomalies_added, step.normals_added, step.questions, step.error, step.weight)
        for number, step in enumerate(fit.estimator.steps_)
    ]
    return numbers_table("Steps", columns, rows)


def column_importances(fit: Fit) -> dict[str, float]:
    """The importance of each of the user's columns, the highest first."""
    preparation, importances = fit.training.preparation, fit.estimator.feature_importances_
    totals = [float(importances[span].sum()) for span in preparation.spans]
    return dict(sorted(zip(preparation.names, totals, strict=True), key=lambda pair: -pair[1]))
