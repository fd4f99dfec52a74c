"""Odd cells with the values suggested for them, in groups that can be decided at once."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from Orange.data import Table, Variable
from rapidfuzz.distance import Prefix

from ...columns.parsing import amounts
from ...columns.parsing.texts import distinct_texts
from ...estimators.progress import checkpoint
from ...model.reasons import Basis, Reason
from ..forms import shape
from ..vocabulary import folded
from .patterns import NUMBER, Pattern, pattern_of, pattern_title
from .values import Value, as_text, fitted_to, values_at, visible

# These are faults of the value itself, whatever the rest of its row says.
WRITTEN = Basis.SPELLING, Basis.FORMAT
# The titles of groups whose cells differ, by their evidence.
MARKED = {
    Basis.SPELLING: "Rare spellings",
    Basis.FORMAT: "Odd forms",
    Basis.KEY_MAJORITY: "Outvoted",
    Basis.SOURCES: "Disputed",
    Basis.SUM: "Wrong sums",
    Basis.PEERS: "Unlike peers",
    Basis.REST_OF_ROW: "Unlikely",
}
CORRECTED = {
    Basis.SPELLING: "Mend typos",
    Basis.KEY_MAJORITY: "Replace garbled values",
    Basis.SOURCES: "Follow the other sources",
    **dict.fromkeys((Basis.PEERS, Basis.REST_OF_ROW), "Move the decimal point"),
}
ONLY_MARKED = " (no suggestion)"
# In characters: of each value in a group's title.
LONGEST = 16


@dataclass(frozen=True)
class Group:
    """Odd cells of one column that can be decided at once."""

    column: str
    title: str
    rows: np.ndarray
    # The correction for each row. It is None in every row where the cells are only marked.
    suggested: np.ndarray
    # Whether the values would be wrong in any row.
    is_written: bool = False
    pattern: Pattern | None = None

    @property
    def has_suggestions(self) -> bool:
        return self.suggested[0] is not None


@dataclass(frozen=True)
class Suggestions:
    """A table's odd cells with their suggested values, by cell and in groups."""

    table: Table
    # The largest first.
    groups: list[Group]
    # By column, and indexed by row: `reason`, `evidence`, `suggested`, and its `group`'s place.
    cells: dict[str, pd.DataFrame]

    @classmethod
    def of(cls, table: Table, odd: Mapping[int, list[Reason]]) -> Self:
        """A reason about no single column of the table, such as a time's hour, is left out."""
        by_column: dict[str, dict[int, Reason]] = defaultdict(dict)
        for row, reasons in odd.items():
            for reason in reasons:
                by_column[reason.column].setdefault(row, reason)
        groups, cells = [], {}
        for name, found in by_column.items():
            checkpoint()
            if name in table.domain:
                cells[name], own_groups = _column(table, table.domain[name], found)
                groups += own_groups
        groups.sort(key=lambda group: -len(group.rows))
        places = {name: np.zeros(len(frame), int) for name, frame in cells.items()}
        for place, group in enumerate(groups):
            places[group.column][cells[group.column].index.get_indexer(group.rows)] = place
        return cls(table, groups, {n: frame.assign(group=places[n]) for n, frame in cells.items()})

    def has(self, row: int, column: str) -> bool:
        return column in self.cells and row in self.cells[column].index

    def group_of(self, row: int, column: str) -> int | None:
        return int(self.cells[column].at[row, "group"]) if self.has(row, column) else None

    def reason(self, row: int, column: str) -> Reason | None:
        return self.cells[column].at[row, "reason"] if self.has(row, column) else None

    def single(self, row: int, column: str) -> Group:
        """A group of any one cell of the table, odd or not."""
        new = self.cells[column].at[row, "suggested"] if self.has(row, column) else None
        (old,) = values_at(self.table, column, [row])
        title = pair_title(self.table.domain[column], old, new)
        return Group(column, title, np.array([row]), np.array([new], object))


def pair_title(variable: Variable, old: Value, new: Value | None) -> str:
    return " → ".join(visible(as_text(variable, v)) for v in (old, new) if v is not None)


def _column(
    table: Table, variable: Variable, found: dict[int, Reason]
) -> tuple[pd.DataFrame, list[Group]]:
    rows, reasons = np.array(list(found)), list(found.values())
    olds = values_at(table, variable.name, rows)
    # Most of a large group repeat a few cases.
    cases: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for at, (old, reason) in enumerate(zip(olds, reasons, strict=True)):
        cases[old, reason.correction, reason.basis].append(at)
    is_read_as_numbers = any(isinstance(expected, float) for _, expected, _ in cases)
    mark = _decimal_mark(table, variable) if is_read_as_numbers else "."
    suggested = np.full(len(rows), None, object)
    pairs: dict[tuple[Value, Value | None], list[int]] = defaultdict(list)
    for (old, expected, _), places in cases.items():
        suggested[places] = new = _suggestion(
            variable, old, expected, reasons[places[0]].variable, mark
        )
        pairs[old, new] += places
    groups = []
    for (title, pattern), places in _grouped(variable, pairs, reasons):
        is_written = all(reasons[at].basis in WRITTEN for at in places)
        places.sort()
        groups.append(
            Group(variable.name, title, rows[places], suggested[places], is_written, pattern)
        )
    columns = {"reason": reasons, "evidence": list(map(str, reasons)), "suggested": suggested}
    series = {name: pd.Series(values, rows, object) for name, values in columns.items()}
    return pd.DataFrame(series), groups


def _grouped(
    variable: Variable,
    pairs: Mapping[tuple[Value, Value | None], list[int]],
    reasons: list[Reason],
) -> list[tuple[tuple[str, Pattern | None], list[int]]]:
    """Groups cells by pattern, or else by old and new value, or else by their kind of change."""
    patterns: dict[tuple[Value, Value | None], Pattern | None] = {
        (old, new): pattern_of(old, new)
        for old, new in pairs
        if isinstance(old, str) and isinstance(new, str)
    }
    shared = Counter(patterns.values())
    members: dict[Any, list[int]] = defaultdict(list)
    first: dict[Any, tuple[Value, Value | None]] = {}
    for pair, places in pairs.items():
        pattern, basis = patterns.get(pair), reasons[places[0]].basis
        key: tuple[str, Any]
        if pattern and (shared[pattern] > 1 or basis is Basis.FORMAT):
            key = "pattern", pattern
        elif len(places) > 1 and (pair[1] is not None or basis in WRITTEN):
            key = "pair", pair
        else:
            key = "scattered", _kind_of_change(*pair, basis)
        members[key] += places
        first.setdefault(key, pair)
    groups: list[tuple[tuple[str, Pattern | None], list[int]]] = []
    for (way, common), places in members.items():
        example = _short_title(variable, *first[way, common])
        if way == "pattern":
            groups.append(((visible(pattern_title(common), 2 * LONGEST), common), places))
        elif way == "pair" or len(places) == 1:
            groups.append(((example, None), places))
        else:
            groups.append(((common[0] or f"Like {example}", None), places))
    return groups


def _kind_of_change(old: Value, new: Value | None, basis: Basis) -> tuple[str, str]:
    """A title, or else the shape of the old text, which an example is to name."""
    if new is None:
        return MARKED.get(basis, "Unusual") + ONLY_MARKED, ""
    old, new = str(old), str(new)
    if not new:
        return "Empty the placeholders", ""
    if old.split() == new.split():
        return "Remove stray spaces", ""
    if old.casefold() == new.casefold():
        return "Use the usual capitals", ""
    if basis is Basis.SPELLING and folded(old) == folded(new):
        return "Use the usual spelling", ""
    return (CORRECTED[basis], "") if basis in CORRECTED else ("", shape(re.sub(r"\d+", "#", old)))


def _short_title(variable: Variable, old: Value, new: Value | None) -> str:
    """Of long texts, the part where they begin to differ."""
    texts = [as_text(variable, value) for value in (old, new) if value is not None]
    if len(texts) == 2 and max(map(len, texts)) > LONGEST:
        shared = Prefix.similarity(*texts)
        start = max(texts[0].rfind(" ", 0, max(shared - 1, 0)) + 1, shared - LONGEST // 2)
        texts = ["…" * bool(start) + text[start:] for text in texts]
    texts = [text if len(text) <= LONGEST else f"{text[: LONGEST - 1]}…" for text in texts]
    return " → ".join(map(visible, texts)) + ONLY_MARKED * (new is None)


def _decimal_mark(table: Table, variable: Variable) -> str:
    if variable.is_continuous:
        return "."
    texts = distinct_texts(variable, table.get_column(variable)[:1_000])[1]
    return "," if amounts.notations(texts) == [","] else "."


def _suggestion(
    variable: Variable, old: Value, expected: Value | None, read_as: Variable | None, mark: str
) -> Value | None:
    if isinstance(expected, float):
        # The digits past the fifteenth are the arithmetic's.
        expected = float(f"{expected:.15g}")
    if isinstance(expected, float) and isinstance(old, str) and not variable.is_continuous:
        expected = _written_like(old, expected, read_as or variable, mark)
    new = None if expected is None else fitted_to(variable, expected)
    return None if new == old else new


def _written_like(old: str, number: float, read_as: Variable, mark: str) -> str:
    """A number for a column of texts such as "$10.06" keeps the cell's sign or unit."""
    if read_as.is_time:
        return as_text(read_as, number)
    parts, text = NUMBER.split(old), as_text(read_as, abs(number)).replace(".", mark)
    if len(parts) == 3:
        before, after = (part.strip("-−()") for part in parts[::2])
        text = before + text + after
    return "-" * (number < 0) + text
