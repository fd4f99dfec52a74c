"""How a decision names its rows without holding their values, and finds them again.

A few rows are stored as review answers store theirs: a digest for each column. Many rows get a
`key` each, which stands for all their other columns, and `marks`: a byte or so for each of the most
varied columns, which find them once a column is dropped. Then `rows` is only a sample, which shows
what has been renamed.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ...answers.finder import NOWHERE, Match, RowFinder
from ...columns.digests import digest, spellings
from .fingerprints import Fingerprints, lowest
from .meanings import Meanings
from .readings import Reading, readings_of
from .sealing import mixed, packed, unpacked

FEW_ROWS, SAMPLE_ROWS = 12, 5
KEY_BYTES, MARKED_COLUMNS = 6, 6
Address = dict[str, Any]


@dataclass(frozen=True)
class Found:
    # The table's name for the decision's column; None if it has no such column.
    column: str | None
    # The cells that are as they were, and the place of each among the decision's cells.
    rows: np.ndarray = field(default_factory=lambda: NOWHERE)
    places: np.ndarray = field(default_factory=lambda: NOWHERE)
    # The rows whose cell has another value now.
    changed: np.ndarray = field(default_factory=lambda: NOWHERE)
    # How many of the decision's cells fit several different rows, and so have none.
    unclear: int = 0
    # For each of the decision's cells, a number shared by those that can no longer be told apart.
    alike: np.ndarray | None = None


def _mark_bytes(columns: int) -> int:
    """The fewer the columns, the more each must tell."""
    return min(8 // columns, 4)


class CellFinder:
    """Gives addresses to the cells of one table, and finds the cells that addresses name."""

    def __init__(self, table: Table) -> None:
        # A new value must be written in the order in which the dates were read: see `readings`.
        self.table, self.rows = table, RowFinder(table, by_meaning=False)
        self._prints: dict[str, Fingerprints] = {}

    def prints(self, salt: str) -> Fingerprints:
        return self._prints.setdefault(salt, Fingerprints(self.table, salt))

    @cached_property
    def meanings(self) -> dict[str, Meanings]:
        """For each column of texts."""
        texts = (var for var in self.rows.variables if not var.is_continuous)
        return {var.name: Meanings.of(var, self.table.get_column(var)) for var in texts}

    @cached_property
    def readings(self) -> list[tuple[Reading, "CellFinder"]]:
        """The other ways to read the table, each with its finder."""
        readings = readings_of(self.table, self.rows.variables, self.meanings)
        return [(reading, CellFinder(reading.table)) for reading in readings]

    def prepare(self, salt: str, columns: list[str]) -> None:
        """Do beforehand the slow part of addressing many cells of these columns."""
        for variable in self._plainest_first if columns else ():
            self.prints(salt).column(variable)
            if variable.name in columns:
                self.prints(salt).column(variable, exact=True)

    @cached_property
    def _plainest_first(self) -> list[Variable]:
        """Finding a row digests every value of the first column, and few of the last."""
        sample = self.table[:: len(self.table) // 2_000 + 1]
        return sorted(self.rows.variables, key=lambda var: len(pd.unique(sample.get_column(var))))

    def with_copies(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and their true copies, and for each the place of its original in `rows`."""
        groups, firsts = np.unique(self.rows.copy_groups[rows], return_index=True)
        places = pd.Index(groups).get_indexer(self.rows.copy_groups)
        return np.flatnonzero(places >= 0), firsts[places[places >= 0]]

    def address(self, column: str, rows: np.ndarray, salt: str) -> Address:
        address: Address = {"table_rows": len(self.table), "size": len(rows)}
        if len(rows) > FEW_ROWS:
            others = {var.name: var for var in self._plainest_first if var.name != column}
            address["key"] = packed(self._keys(others, salt)[rows], KEY_BYTES)
            marked, prints = list(others)[-MARKED_COLUMNS:], self.prints(salt)
            address["marks"] = {
                name: packed(prints.column(others[name])[rows], _mark_bytes(len(marked)))
                for name in marked
            }
            rows = rows[np.linspace(0, len(rows) - 1, SAMPLE_ROWS).astype(int)]
        chosen, variables = self.table[rows], self._plainest_first
        cells = {var.name: spellings(var, chosen.get_column(var)) for var in variables}
        address["columns"], address["rows"] = list(cells), []
        for at, copies in enumerate(self.rows.copies_of(rows.tolist())):
            digests = (digest(salt, texts[at]) for texts in cells.values())
            address["rows"].append([len(copies), " ".join(digests)])
        return address

    def find(self, address: Address, column: str, olds: np.ndarray, salt: str) -> Found:
        """`olds` stands for the value that each cell had."""
        matches = [self._match(address, at, salt) for at in range(len(address["rows"]))]
        votes = Counter(tuple(match.renamed.items()) for match in matches if len(match.rows))
        renamed = dict(votes.most_common(1)[0][0]) if votes else {}
        if (variable := self.rows.variable(renamed.get(column, column))) is None:
            return Found(None)
        now = self.prints(salt).olds(variable)
        if "key" in address:
            is_whole = all(self.rows.variable(renamed.get(n, n)) for n in address["columns"])
            if not (is_whole or votes):
                # Marks alone say too little to tell these rows from another table's look-alikes.
                return Found(variable.name)
            return self._find_many(address, column, olds, salt, renamed, now, variable.name)
        rows, places, changed = [NOWHERE], [NOWHERE], [NOWHERE]
        for at, match in enumerate(matches):
            rows.append(same := match.rows[now[match.rows] == olds[at]])
            places.append(np.full(len(same), at))
            if not (len(same) or match.is_unclear):
                alike = self._match(address, at, salt, without=column).rows
                changed.append(alike[now[alike] != olds[at]])
        found, at_places, others = map(np.concatenate, (rows, places, changed))
        unclear = sum(match.is_unclear for match in matches)
        return Found(variable.name, found, at_places, np.setdiff1d(others, found), unclear)

    def _match(self, address: Address, at: int, salt: str, without: str | None = None) -> Match:
        copies, joined = address["rows"][at]
        named = zip(address["columns"], joined.split(), strict=True)
        answer = {"values": {}, "digests": {name: key for name, key in named if name != without}}
        return self.rows.match(
            answer | {"salt": salt, "copies": copies, "table_rows": address["table_rows"]}
        )

    def _keys(self, columns: Mapping[str, Variable], salt: str) -> np.ndarray:
        """`columns` go by the names that they had when the decision was made."""
        prints, keys = self.prints(salt), np.zeros(len(self.table), np.uint64)
        for name, variable in columns.items():
            keys += mixed(prints.column(variable) ^ prints.of_text(name))
        return lowest(keys, KEY_BYTES)

    def _find_many(
        self,
        address: Address,
        column: str,
        olds: np.ndarray,
        salt: str,
        renamed: Mapping[str, str],
        now: np.ndarray,
        name_now: str,
    ) -> Found:
        names = [name for name in address["columns"] if name != column]
        others = {n: var for n in names if (var := self.rows.variable(renamed.get(n, n)))}
        is_whole = len(others) == len(names)
        if is_whole:
            stored, keys = unpacked(address["key"], KEY_BYTES), self._keys(others, salt)
        else:
            marked = [name for name in address["marks"] if name in others]
            width, prints = _mark_bytes(len(address["marks"])), self.prints(salt)
            stored, keys = np.zeros(len(olds), np.uint64), np.zeros(len(now), np.uint64)
            for name in marked:
                stored = mixed(stored) + unpacked(address["marks"][name], width)
                keys = mixed(keys) + lowest(prints.column(others[name]), width)
        cells, firsts, alike, counts = np.unique(mixed(stored) + olds, True, True, True)
        hits = pd.Index(cells).get_indexer(mixed(keys) + now)
        fitting = np.bincount(hits[hits >= 0], minlength=len(cells))
        are_copies = is_whole and len(self.rows.variables) == len(address["columns"])
        is_clear = (fitting <= counts) | are_copies
        rows = np.flatnonzero((hits >= 0) & is_clear[hits])
        lost = stored[firsts[fitting == 0]]
        changed = np.flatnonzero((hits < 0) & np.isin(keys, lost))
        changed = changed[~pd.Index(keys).duplicated(keep=False)[changed]]
        unclear = int(counts[~is_clear].sum())
        return Found(name_now, rows, firsts[hits[rows]], changed, unclear, alike)
