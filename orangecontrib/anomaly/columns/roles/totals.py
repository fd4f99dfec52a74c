"""Rows that add up other rows, as at the foot of a spreadsheet or below each of its groups.

Leaving out a real row is the worse mistake, and a payment often equals two others. So rows are
judged in sets that look alike: nearly all of a set must be sums of whole runs or groups of rows,
and their other cells must be blank or hold a label. In a part of a file the sums may lack terms.
A word such as "Total" is only a hint, since vendors have it in their names.
"""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ...estimators.checks import DataError
from ...estimators.progress import checkpoint
from ..added import added_columns
from ..lookup import all_variables
from ..parsing.amounts import as_numbers
from ..parsing.dates import Dates
from ..parsing.placeholders import BLANKS
from .guesses import is_amount
from .sums import Sums

HINT = re.compile(
    r"total|\bsum(me|ma|a)?\b|summe\b|gesamt|totaal|razem|celkem|toplam|итог|всего|[合小总總][计計]",
    re.IGNORECASE,
)
# A label that can only be a total's: "Grand total", "East Total" or "Total for East".
LABEL = re.compile(
    r"(\b((sub|grand)?total(s|e|es|i|t)?|sum(ma|a)?|\w*summe|gesamt\w*|\w*totaal|razem|celkem|"
    r"toplam|итог\w*|всего)|[合小总總][计計])(\W*$|\s*:| (for|of|amount|g[eé]n[eé]rale?|geral)\b)",
    re.IGNORECASE,
)
# Of a set of rows that look alike, the share that must be sums.
MOST = 0.75
# The rows from which a column's type is guessed, and in which a first subtotal is looked for.
HEAD = 2_000
MOST_PATTERNS, MOST_ROWS_NAMED = 30, 5
# With neither a blank nor a word to go by, a total must add up this many values.
FEWEST_UNAIDED = 5


def totals_rows(table: Table, is_part: bool = False) -> np.ndarray:
    """A mask of the totals and subtotals. Gaps in the row ids also show that a table `is_part`."""
    found = np.zeros(len(table), bool)
    if len(table) < 3 or table.is_sparse():
        return found
    # Orange's row ids keep the file's order through sorting.
    order = np.argsort(table.ids, kind="stable")
    ours = added_columns(table)
    variables = [var for var in all_variables(table.domain) if var.name not in ours]
    is_sorted = (order[1:] > order[:-1]).all()
    columns = [
        _Column(var, table.get_column(var)[slice(None) if is_sorted else order])
        for var in variables
    ]
    # A column that is mostly blank, as of debits beside credits, may still be added up.
    columns = [column for column in columns if column.is_usual or column.holds_amounts]
    if any(column.holds_amounts for column in columns):
        sheet = _Sheet(columns)
        found[order] = sheet.totals()
        if is_part or np.ptp(table.ids) >= len(table):
            found[order[sheet.called_totals()]] = True
    return found


def totals_note(totals: np.ndarray) -> str | None:
    """What to tell the user about the mask of `totals_rows`."""
    rows = np.flatnonzero(totals) + 1
    if len(rows) < 2:
        return f"Row {rows[0]:,} is a total of other rows, and is left out." if len(rows) else None
    named = ", ".join(map(str, rows[:MOST_ROWS_NAMED])) + ", …" * (len(rows) > MOST_ROWS_NAMED)
    return f"{len(rows):,} rows are totals of other rows, and are left out (rows {named})."


class _Column:
    """A column in the file's order, with its blanks and whether it holds amounts or labels."""

    def __init__(self, variable: Variable, values: np.ndarray) -> None:
        checkpoint()
        self.variable, self.values = variable, values
        self.blank = pd.isna(values)
        if variable.is_string:
            self.blank |= pd.Series(values, dtype=object).isin(BLANKS).to_numpy()
        # Whether most rows have a value here.
        self.is_usual = self.blank.mean() < 0.5
        if variable.is_continuous:
            self.holds_amounts = not variable.is_time
        else:
            self.holds_amounts = is_amount(variable, values[:HEAD])
        self.holds_labels = not (variable.is_continuous or self.holds_amounts)

    def numbers(self, count: int | None = None) -> np.ndarray:
        values = self.values[:count]
        try:
            numbers = as_numbers(self.variable, values)
        except DataError:
            return np.zeros(len(values))
        return np.where(np.abs(numbers) < 1e100, numbers, 0)

    @cached_property
    def sums(self) -> Sums:
        return Sums(self.numbers())

    @cached_property
    def codes(self) -> np.ndarray:
        return pd.factorize(self.values, use_na_sentinel=False)[0]

    @cached_property
    def is_constant(self) -> bool:
        filled = self.values[~self.blank]
        return bool((filled == filled[:1]).all())

    def matching(self, pattern: re.Pattern[str], rows: np.ndarray) -> np.ndarray:
        codes, distinct = pd.factorize(self.values[rows])
        hits = [bool(pattern.search(self.variable.str_val(value))) for value in distinct]
        return np.array([*hits, False])[codes]

    def dated(self, rows: np.ndarray) -> np.ndarray:
        if self.variable.is_time:
            return ~self.blank[rows]
        if not self.holds_labels:
            return np.zeros(len(rows), bool)
        dates = Dates.of(self.variable, self.values[rows], epoch=False)
        # Digits alone are as likely a document's number.
        is_written = np.array([not text.isdigit() for text in dates.texts], bool)
        return dates.by_row(is_written & ~np.isnan(dates.parsed.days).all(axis=1), False)


class _Sheet:
    """The columns of a table together, in which rows that look alike are tested as totals."""

    def __init__(self, columns: list[_Column]) -> None:
        self.rows = np.arange(len(columns[0].values))
        self.usual = [column for column in columns if column.is_usual]
        self.amounts = [column for column in columns if column.holds_amounts]
        self.labels = [column for column in columns if column.holds_labels]
        self.blanks = sum((column.blank for column in self.usual), np.zeros(len(self.rows), int))
        # How far a row's filled cells outnumber its blanks. A date is the surest sign of a record.
        self.detail = -self.blanks
        for column in self.usual:
            if not (column.holds_amounts or column.is_constant):
                self.detail += ~column.blank * (1 + column.variable.is_time)
        self.has_amount = ~np.logical_and.reduce([column.blank for column in self.amounts])

    def totals(self) -> np.ndarray:
        found = np.zeros(len(self.rows), bool)
        alike = {rows.tobytes(): rows for rows in self._look_alikes() if len(rows)}
        # Subtotals come before the totals that span them.
        for rows in sorted(alike.values(), key=len, reverse=True):
            checkpoint()
            if 2 * len(rows) <= len(self.rows) and not found[rows].all():
                found[self._totals_among(rows, found)] = True
        return found

    def called_totals(self) -> np.ndarray:
        """Undated rows with more blanks than labels, and a total's label that no record has."""
        bare, is_record = np.flatnonzero((self.detail < 0) & self.has_amount), self.detail > 0
        called = [bare[:0]]
        for column in self.labels:
            if len(rows := bare[column.matching(LABEL, bare)]):
                called.append(rows[~np.isin(column.codes[rows], column.codes[is_record])])
        rows = np.concatenate(called)
        return rows[~self._dated(rows)] if len(rows) else rows

    def _dated(self, rows: np.ndarray) -> np.ndarray:
        dated = [column.dated(rows) for column in self.usual]
        return np.logical_or.reduce([np.zeros(len(rows), bool), *dated])

    def _are_full_records(self, rows: np.ndarray, labels: int) -> bool:
        """Whether the rows have no blank, a date, and more describing cells than `labels`."""
        describing = sum(not (c.holds_amounts or c.is_constant) for c in self.usual)
        if self.blanks[rows].any() or describing <= labels + 1:
            return False
        return bool(self._dated(rows[:HEAD]).all())

    def _look_alikes(self) -> Iterator[np.ndarray]:
        bare = np.flatnonzero((self.blanks > 0) & (self.detail <= 2) & self.has_amount)
        if len(bare):
            cells = pd.DataFrame({at: column.blank[bare] for at, column in enumerate(self.usual)})
            patterns = [bare[at] for at in cells.groupby(list(cells)).indices.values()]
            yield from sorted(patterns, key=lambda rows: -self.blanks[rows[0]])[:MOST_PATTERNS]
            yield bare[self._worded(bare)]
        yield from self._labelled_like_a_first_subtotal()
        with_amount = np.flatnonzero(self.has_amount)
        yield from (with_amount[:1], with_amount[-1:])

    def _labelled_like_a_first_subtotal(self) -> Iterator[np.ndarray]:
        firsts = [Sums(column.numbers(HEAD)).first_total() for column in self.amounts]
        for row in sorted({first for first in firsts if first is not None})[:3]:
            for column in self.labels:
                label = column.variable.str_val(column.values[row])
                if HINT.search(label):
                    yield self.rows[column.matching(HINT, self.rows)]
                if self.detail[row] <= 2 and not column.blank[row]:
                    for word in dict.fromkeys(label.split()[:1] + label.split()[-1:]):
                        whole_word = re.compile(rf"(?<!\S){re.escape(word)}(?!\S)")
                        yield self.rows[column.matching(whole_word, self.rows)]

    def _worded(self, rows: np.ndarray) -> np.ndarray:
        hits = [column.matching(HINT, rows) for column in self.labels]
        return np.logical_or.reduce([np.zeros(len(rows), bool), *hits])

    def _totals_among(self, rows: np.ndarray, found: np.ndarray) -> np.ndarray:
        is_worded = self._worded(rows[:HEAD]).mean() >= MOST
        # One label, and for subtotals also the group's name.
        allowed = 1 + (len(rows) > 1)
        detail = float(np.median(self.detail[rows]))
        if detail > allowed and (not is_worded or self._are_full_records(rows, allowed)):
            return rows[:0]
        if not (is_worded or self.blanks[rows].min() or self._may_be_unaided(rows)):
            return rows[:0]
        skipped = found.copy()
        skipped[rows] = True
        # Totals of a higher level may not be known yet. They have at least as many blanks.
        emptier = skipped | (self.blanks >= max(self.blanks[rows].min(), 1))
        skips = rows, np.flatnonzero(skipped), np.flatnonzero(emptier)
        keys = [column.codes for column in self.usual if self._names_groups(column, rows)]
        totals, evidence, others = np.zeros(len(rows), bool), 0, []
        for column in self.amounts:
            if column.blank[rows].mean() > 0.5:
                continue
            terms = column.sums.terms(rows, skips, keys)
            if self._convinces(column.sums, rows, terms, is_worded):
                totals |= terms > 0
                evidence = max(evidence, _evidence(column.sums, rows, terms))
            elif not (terms > 0).all() and not column.is_constant:
                others.append(column)
        if not is_worded:
            is_bare = detail + sum(column.is_usual for column in others) <= allowed
            return rows[totals] if is_bare else rows[:0]
        if totals.any() and evidence < FEWEST_UNAIDED:
            # Line numbers 1 and 2 make 3, so a short sum counts only if nothing speaks against it.
            totals &= ~self._dated(rows) & (detail <= allowed and not others)
        return rows[totals]

    def _may_be_unaided(self, rows: np.ndarray) -> bool:
        """Whether rows with neither a blank nor a word are worth adding up for."""
        has_label = any(column.is_usual for column in self.labels)
        return has_label and any(column.sums.holds_largest(rows) for column in self.amounts)

    def _names_groups(self, column: _Column, rows: np.ndarray) -> bool:
        filled = column.values[rows][~column.blank[rows]]
        return len(filled) > 1 and len(pd.unique(filled)) == len(filled)

    def _convinces(self, sums: Sums, rows: np.ndarray, terms: np.ndarray, is_worded: bool) -> bool:
        if (terms > 0).mean() < MOST:
            return False
        if is_worded:
            return bool(terms.max() >= 2)
        evidence = _evidence(sums, rows, terms)
        if self.blanks[rows].min() > 0:
            return bool(evidence >= 3)
        return bool(evidence >= FEWEST_UNAIDED and sums.holds_largest(rows))


def _evidence(sums: Sums, rows: np.ndarray, terms: np.ndarray) -> int:
    """How many values the sums add up. Common values, which add up by chance, do not count."""
    return int((terms - 1)[(terms > 1) & sums.is_rare(rows)].sum()) + 1
