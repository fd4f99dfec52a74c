"""Finding an answer's row by all its columns, after sorting, reloading or a change of columns."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import Table, Variable
from pandas.util import hash_array

from ..columns.added import added_columns, finding_roles, users_variables
from ..columns.digests import as_saved, cell_keys, copy_groups, digest, row_keys, spelling
from ..columns.lookup import all_variables, find
from ..columns.parsing.amounts import as_numbers, plain_numbers
from ..columns.parsing.canonical import canonical
from ..columns.parsing.date_spellings import DAY
from ..columns.parsing.texts import as_labels
from ..estimators.checks import DataError
from .cells import DigestedColumn, Literal, meaning_digests
from .meanings import Meanings, meanings_of_text

NOWHERE = np.empty(0, int)
# No number is further than this share from what a file keeps of it.
SAVED_PRECISION = 1e-5
# The digest of a cell as it was written, and those of what it may mean.
Keys = tuple[str, Sequence[str]]


@dataclass(frozen=True)
class Match:
    """An answer with the rows of one table that it was given for."""

    answer: dict[str, Any]
    # The answered row and its true copies.
    rows: np.ndarray = field(default_factory=lambda: NOWHERE)
    # Several different rows fit, and so none is taken.
    is_unclear: bool = False
    # The table's names for columns that the answer knows by others.
    renamed: Mapping[str, str] = field(default_factory=dict)
    # Whether its row is in a finding of this table, such as a pair of duplicates.
    in_finding: bool = False

    @property
    def is_finding(self) -> bool:
        """Whether the answer is about a finding. If it does not say, its row decides."""
        return bool(self.answer.get("finding", self.in_finding or "was_finding" in self.answer))


@dataclass(frozen=True)
class ColumnIndex:
    """A column that is searched by value: its numbers, or its texts' places among `labels`."""

    numbers: np.ndarray
    labels: pd.Index | None = None

    @cached_property
    def variety(self) -> int:
        return len(pd.unique(self.numbers[:: len(self.numbers) // 1000 + 1]))

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.numbers)
        return order, self.numbers[order]

    def rows(self, value: Any, among: np.ndarray | None, rounded: bool) -> np.ndarray:
        """The rows with the value or, if `rounded`, with one that a file would not tell from it."""
        if value is None:
            return self._between(np.nan, np.nan, among)
        if self.labels is not None:
            (place,) = self.labels.get_indexer([canonical(value)])
            return self._between(place, place, among)
        number = float(value if isinstance(value, float) else plain_numbers([value])[0])
        if not (rounded and np.isfinite(number)):
            return NOWHERE if np.isnan(number) else self._between(number, number, among)
        slack, saved = SAVED_PRECISION * abs(number), as_saved(number)
        near = self._between(number - slack, number + slack, among)
        places, distinct = pd.factorize(self.numbers[near])
        return near[np.array([as_saved(n) == saved for n in distinct.tolist()], bool)[places]]

    def _between(self, low: float, high: float, among: np.ndarray | None) -> np.ndarray:
        if among is None:
            order, ranked = self._sorted
            return np.sort(order[ranked.searchsorted(low) : ranked.searchsorted(high, "right")])
        values = self.numbers[among]
        return among[np.isnan(values) if np.isnan(low) else (low <= values) & (values <= high)]


class RowFinder:
    """Finds the rows of one table that answers were given for."""

    def __init__(self, table: Table, column_type: type[DigestedColumn] = DigestedColumn) -> None:
        """`column_type` says how a column's cells are compared with stored digests."""
        self.table, self._column_type = table, column_type
        self._variables: dict[str, Variable | None] = {}
        self._indexes: dict[tuple[str, bool], ColumnIndex] = {}
        self._meanings: dict[str, Meanings] = {}
        self._digested: dict[tuple[str, str], DigestedColumn] = {}
        self._row_keys: dict[tuple[frozenset[str], str], np.ndarray] = {}
        # By the id of an answer, which its match keeps alive.
        self._matches: dict[int, Match] = {}

    @cached_property
    def variables(self) -> list[Variable]:
        return users_variables(self.table)

    @cached_property
    def copy_groups(self) -> np.ndarray:
        """A number for each row, which it shares with its true copies."""
        return copy_groups(map(self.table.get_column, self.variables), len(self.table))

    @cached_property
    def in_findings(self) -> np.ndarray:
        """A mask of the rows in the findings that the table carries as columns."""
        mask = np.zeros(len(self.table), bool)
        for name, role in added_columns(self.table).items():
            if role in finding_roles():
                mask |= np.isfinite(
                    as_numbers(self.table.domain[name], self.table.get_column(name))
                )
        return mask

    @cached_property
    def rewritable(self) -> dict[str, Meanings]:
        """The columns of texts and dates, whose cells may mean more than they say."""
        skipped = set(self.table.domain.attributes) if self.table.is_sparse() else set()
        columns = {v.name: self.meanings(v.name) for v in self.variables if v not in skipped}
        return {n: c for n, c in columns.items() if c.is_time or c.marks or c.variable.is_string}

    def meanings(self, name: str) -> Meanings:
        if name not in self._meanings:
            variable = self.variable(name)
            self._meanings[name] = Meanings(variable, self.table.get_column(variable))
        return self._meanings[name]

    def digested(self, name: str, salt: str) -> DigestedColumn:
        if (name, salt) not in self._digested:
            self._digested[name, salt] = self._column_type(self.meanings(name), salt)
        return self._digested[name, salt]

    def row_keys(self, names: Collection[str], salt: str) -> np.ndarray:
        """A key for each row's values in these columns. A sparse matrix counts as a whole."""
        asked, table = (frozenset(names), salt), self.table
        if asked not in self._row_keys:
            is_sparse = sp.issparse(table.X)
            variables = table.domain.metas if is_sparse else all_variables(table.domain)
            chosen = (var for var in variables if var.name in names)
            columns = ((var.name, cell_keys(salt, var, table.get_column(var))) for var in chosen)
            keys = row_keys(salt, columns, len(table))
            if is_sparse:
                # One projection tells rows apart without making thousands of columns dense.
                keys += hash_array(table.X @ np.cos(np.arange(table.X.shape[1])))
            self._row_keys[asked] = keys
        return self._row_keys[asked]

    def values_of(self, answer: dict[str, Any]) -> dict[str, Literal]:
        """The answer's values, with those of its categories and codes that this table has."""
        values = answer["values"] | answer.get("shown", {})
        for name, key in answer.get("labels", {}).items():
            if name not in values and self.variable(name) is not None:
                known = self.digested(name, answer["salt"]).by_label
                values |= {name: known[key]} if key in known else {}
        return values

    def copies_of(self, rows: Sequence[int]) -> list[np.ndarray]:
        """For each of the rows, itself and its true copies."""
        groups = self.copy_groups
        related = np.flatnonzero(np.isin(groups, groups[list(rows)]))
        members = pd.Series(related).groupby(groups[related]).indices
        return [related[members[groups[row]]] for row in rows]

    def variable(self, name: str) -> Variable | None:
        if name not in self._variables:
            self._variables[name] = find(self.table.domain, name)
        return self._variables[name]

    def match(self, answer: dict[str, Any]) -> Match:
        if id(answer) not in self._matches:
            match = self._match(answer)
            in_finding = bool(self.in_findings[match.rows].any())
            self._matches[id(answer)] = replace(match, in_finding=in_finding)
        return self._matches[id(answer)]

    def _match(self, answer: dict[str, Any]) -> Match:
        # Orange's ids outlast what a preprocessor does to the values.
        if "ids" in answer and len(rows := np.flatnonzero(np.isin(self.table.ids, answer["ids"]))):
            return Match(answer, rows)
        names = answer["values"] | answer["digests"]
        missing = [name for name in names if self.variable(name) is None]
        if 2 * len(missing) > len(names) or not names:
            return Match(answer)
        rows = self._fitting(answer, missing)
        # An answer without this entry may lack its texts' meanings: see `earlier_spellings`.
        if not len(rows) and "finding" not in answer:
            rows = self._fitting(answer, missing, respelt=True)
            if len(rows) and np.ptp(self.copy_groups[rows]):
                return Match(answer, is_unclear=True)
        if not len(rows):
            return Match(answer)
        known = {variable.name for name in names if (variable := self.variable(name))}
        added = [var for var in self.variables if var.name not in known]
        rows, renamed = self._under_new_names(answer, missing, added, rows)
        dropped = len(missing) > len(renamed)
        size = len(self.table)
        if dropped and len(added) > len(renamed) and answer.get("table_rows", size) != size:
            # In another table, a new column may be the missing one, and say that the rows differ.
            return Match(answer)
        are_copies = len(rows) == 1 or not (dropped or (np.ptp(self.copy_groups[rows]) and added))
        if are_copies or len(rows) <= answer.get("copies", 1):
            return Match(answer, rows, renamed=renamed)
        return Match(answer, is_unclear=True)

    def _fitting(
        self, answer: dict[str, Any], missing: list[str], respelt: bool = False
    ) -> np.ndarray:
        """The rows that agree with the answer in all the columns that both have."""
        digests = {name: key for name, key in answer["digests"].items() if name not in missing}
        skipped, salt = {*missing, *digests}, answer.get("salt", "")
        values = {name: value for name, value in answer["values"].items() if name not in skipped}
        meant = answer.get("meanings", {})
        rows = self.with_values(values)
        if not meant and len(same := self._as_written(digests, salt, rows)):
            return same
        keys = {name: (key, meant.get(name, ())) for name, key in digests.items()}
        for name, value in values.items() if not len(rows) else ():
            is_time, column = name in answer.get("times", ()), self.meanings(name)
            if isinstance(value, str) or is_time or column.marks or column.is_time:
                written, others = _keys_of(name, value, is_time, salt)
                if is_time and isinstance(value, float) and column.may_lack_date:
                    others = [*others, digest(salt, spelling(value % DAY, True))]
                keys[name] = written, meant.get(name, others)
        if not len(rows):
            rows = self.with_values({n: value for n, value in values.items() if n not in keys})
        return self._by_meaning(keys, salt, rows, respelt)

    def _as_written(self, digests: dict[str, str], salt: str, rows: np.ndarray) -> np.ndarray:
        for name, key in digests.items():
            rows = rows[self.digested(name, salt).is_written(key, rows)] if len(rows) else rows
        return rows

    def _by_meaning(
        self, keys: dict[str, Keys], salt: str, rows: np.ndarray, respelt: bool = False
    ) -> np.ndarray:
        """Of the rows whose cells can all mean the same, those that fit best."""
        fits = np.zeros(len(rows), int)
        for name, (written, meant) in keys.items():
            if not len(rows):
                break
            fit = self.digested(name, salt).fit(written, meant, rows)
            if respelt and not meant:
                fit = fit + self.digested(name, salt).may_have_been(written, rows)
            rows, fits = rows[fit > 0], (fits + fit)[fit > 0]
        return rows[fits == fits.max(initial=0)]

    def _under_new_names(
        self, answer: dict[str, Any], missing: list[str], added: list[Variable], rows: np.ndarray
    ) -> tuple[np.ndarray, dict[str, str]]:
        """A missing column was renamed if a new one has the answer's value in one of the rows."""
        salt, renamed = answer.get("salt", ""), dict[str, str]()
        for name in missing:
            is_time = name in answer.get("times", ())
            written = spelling(answer["values"].get(name), is_time)
            key = answer["digests"].get(name) or digest(salt, written)
            for variable in (var for var in added if var.name not in renamed.values()):
                keys = {variable.name: (key, answer.get("meanings", {}).get(name, ()))}
                if len(agreeing := self._by_meaning(keys, salt, rows)):
                    rows, renamed[name] = agreeing, variable.name
                    break
        return rows, renamed

    def with_values(self, values: Mapping[str, Any]) -> np.ndarray:
        """Every row with these values, in columns that the table has."""
        pairs = [(self._column(n, isinstance(value, str)), value) for n, value in values.items()]
        pairs.sort(key=lambda pair: -pair[0].variety)
        for rounded in (False, True):
            rows = None
            for column, value in pairs:
                rows = column.rows(value, rows, rounded)
                if not len(rows):
                    break
            else:
                return np.arange(len(self.table)) if rows is None else rows
        return NOWHERE

    def _column(self, name: str, as_text: bool) -> ColumnIndex:
        if (name, as_text) not in self._indexes:
            variable = self.variable(name)
            self._indexes[name, as_text] = _column_index(variable, self.table, as_text)
        return self._indexes[name, as_text]


def _keys_of(name: str, value: Literal, is_time: bool, salt: str) -> Keys:
    readings = [spelling(value, is_time)]
    written = digest(salt, readings[0])
    if isinstance(value, str):
        alone = meanings_of_text(name, value)
        readings, is_time = [texts[0] for texts in alone.spellings(alone.values)], alone.is_time
    return written, meaning_digests(salt, readings, is_time)


def _column_index(variable: Any, table: Table, as_text: bool) -> ColumnIndex:
    values = table.get_column(variable)
    if variable.is_continuous or not as_text:
        with suppress(DataError):
            return ColumnIndex(as_numbers(variable, values))
    labels = as_labels(variable, values)
    return ColumnIndex(np.where(labels.codes < 0, np.nan, labels.codes), labels.categories)
