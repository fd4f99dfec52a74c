"""How a decision names its rows without holding their values, and finds them again.

A few rows are stored as review answers store theirs, with a digest for each column. These digests
are blinded, since each is also the key to its cell's new value: see `sealing`. Many rows get a
`key` each, which stands for all their other columns, and `marks`: a byte or so for each of the most
varied columns, which find them once a column is dropped. Then `blinded_rows` is only a sample,
which shows what has been renamed.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table, Variable
from pandas.util import hash_array

from ...answers.cells import DigestedColumn
from ...answers.finder import NOWHERE, Match, RowFinder
from ...columns.digests import cell_keys, row_keys, spellings, text_keys
from .readings import Reading, readings_of
from .respelling import Respelling
from .sealing import blinded, blinded_digests, packed, unpacked

FEW_ROWS, SAMPLE_ROWS = 12, 5
KEY_BYTES, MARKED_COLUMNS = 6, 6
Address = dict[str, Any]


@dataclass(frozen=True)
class FoundCells:
    """The cells of one table that a decision's address names."""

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
    """The bytes of a mark. With fewer marked columns, each needs more to tell rows apart."""
    return min(8 // columns, 4)


def _lowest(keys: np.ndarray, width: int) -> np.ndarray:
    """The lowest `width` bytes of each key."""
    return keys & np.uint64(256**width - 1)


class BlindedColumn(DigestedColumn):
    """A column that is compared with an address's blinded digests, and only as it is written.

    A new value must be written in the order in which the dates were read. So other meanings are
    tried for the whole table at once, by `readings`, and not cell by cell.
    """

    def fit(self, written: str, meant: Sequence[str], rows: np.ndarray) -> np.ndarray:
        return self.is_written(written, rows).astype(int)

    def may_have_been(self, written: str, rows: np.ndarray) -> np.ndarray:
        return np.zeros(len(rows), bool)

    def _keys(self, texts: Sequence[str]) -> np.ndarray:
        return blinded(super()._keys(texts))


class CellFinder:
    """Gives addresses to the cells of one table, and finds the cells that addresses name."""

    def __init__(self, table: Table) -> None:
        self.table, self.rows = table, RowFinder(table, BlindedColumn)
        self._cell_keys: dict[tuple[str, str, bool], np.ndarray] = {}
        self._olds: dict[tuple[str, str], np.ndarray] = {}

    def keys(self, name: str, salt: str, exact: bool = False) -> np.ndarray:
        """The `cell_keys` of a column."""
        variable = self.table.domain[name]
        asked = name, salt, exact and not variable.is_continuous
        if asked not in self._cell_keys:
            values = self.table.get_column(variable)
            self._cell_keys[asked] = cell_keys(salt, variable, values, exact)
        return self._cell_keys[asked]

    def olds(self, name: str, salt: str) -> np.ndarray:
        """What a decision would store in its `olds` for each cell of a column."""
        if (name, salt) not in self._olds:
            self._olds[name, salt] = blinded(self.keys(name, salt, exact=True))
        return self._olds[name, salt]

    @cached_property
    def respellings(self) -> dict[str, Respelling]:
        """The dates and numbers in each column of texts."""
        texts = (var for var in self.rows.variables if not var.is_continuous)
        return {var.name: Respelling.of(var, self.table.get_column(var)) for var in texts}

    @cached_property
    def readings(self) -> list[tuple[Reading, "CellFinder"]]:
        """The other ways to read the table, each with its finder."""
        readings = readings_of(self.table, self.rows.variables, self.respellings)
        return [(reading, CellFinder(reading.table)) for reading in readings]

    def prepare(self, salt: str, columns: list[str]) -> None:
        """Do beforehand the slow part of addressing many cells of these columns."""
        for variable in self._plainest_first if columns else ():
            self.keys(variable.name, salt)
            if variable.name in columns:
                self.keys(variable.name, salt, exact=True)

    @cached_property
    def _plainest_first(self) -> list[Variable]:
        """The least varied columns first, since a search digests every value of the first."""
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
            address["key"] = packed(self._row_keys(others, salt)[rows], KEY_BYTES)
            marked = list(others)[-MARKED_COLUMNS:]
            address["marks"] = {
                name: packed(self.keys(name, salt)[rows], _mark_bytes(len(marked)))
                for name in marked
            }
            rows = rows[np.linspace(0, len(rows) - 1, SAMPLE_ROWS).astype(int)]
        chosen, variables = self.table[rows], self._plainest_first
        cells = {var.name: spellings(var, chosen.get_column(var)) for var in variables}
        address["columns"], address["blinded_rows"] = list(cells), []
        for at, copies in enumerate(self.rows.copies_of(rows.tolist())):
            keys = text_keys(salt, (texts[at] for texts in cells.values()))
            address["blinded_rows"].append([len(copies), blinded_digests(keys)])
        return address

    def find(self, address: Address, column: str, olds: np.ndarray, salt: str) -> FoundCells:
        """The addressed cells. `olds` has the blinded key of the value that each of them had."""
        matches = [self._match(address, at, salt) for at in range(len(address["blinded_rows"]))]
        renamings = Counter(tuple(match.renamed.items()) for match in matches if len(match.rows))
        renamed = dict(renamings.most_common(1)[0][0]) if renamings else {}
        if (variable := self.rows.variable(renamed.get(column, column))) is None:
            return FoundCells(None)
        now = self.olds(variable.name, salt)
        if "key" in address:
            is_whole = all(self.rows.variable(renamed.get(n, n)) for n in address["columns"])
            if not (is_whole or renamings):
                # Marks alone say too little to tell these rows from another table's look-alikes.
                return FoundCells(variable.name)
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
        return FoundCells(variable.name, found, at_places, np.setdiff1d(others, found), unclear)

    def _match(self, address: Address, at: int, salt: str, without: str | None = None) -> Match:
        copies, joined = address["blinded_rows"][at]
        named = zip(address["columns"], joined.split(), strict=True)
        answer = {"values": {}, "digests": {name: key for name, key in named if name != without}}
        return self.rows.match(
            answer | {"salt": salt, "copies": copies, "table_rows": address["table_rows"]}
        )

    def _row_keys(self, columns: Mapping[str, Variable], salt: str) -> np.ndarray:
        """`columns` go by the names that they had when the decision was made."""
        keys = ((name, self.keys(variable.name, salt)) for name, variable in columns.items())
        return _lowest(row_keys(salt, keys, len(self.table)), KEY_BYTES)

    def _find_many(
        self,
        address: Address,
        column: str,
        olds: np.ndarray,
        salt: str,
        renamed: Mapping[str, str],
        now: np.ndarray,
        name_now: str,
    ) -> FoundCells:
        names = [name for name in address["columns"] if name != column]
        others = {n: var for n in names if (var := self.rows.variable(renamed.get(n, n)))}
        is_whole = len(others) == len(names)
        if is_whole:
            stored, keys = unpacked(address["key"], KEY_BYTES), self._row_keys(others, salt)
        else:
            marked = [name for name in address["marks"] if name in others]
            width = _mark_bytes(len(address["marks"]))
            stored, keys = np.zeros(len(olds), np.uint64), np.zeros(len(now), np.uint64)
            for name in marked:
                stored = hash_array(stored) + unpacked(address["marks"][name], width)
                keys = hash_array(keys) + _lowest(self.keys(others[name].name, salt), width)
        cells, firsts, alike, counts = np.unique(hash_array(stored) + olds, True, True, True)
        hits = pd.Index(cells).get_indexer(hash_array(keys) + now)
        fitting = np.bincount(hits[hits >= 0], minlength=len(cells))
        are_copies = is_whole and len(self.rows.variables) == len(address["columns"])
        is_clear = (fitting <= counts) | are_copies
        rows = np.flatnonzero((hits >= 0) & is_clear[hits])
        lost = stored[firsts[fitting == 0]]
        changed = np.flatnonzero((hits < 0) & np.isin(keys, lost))
        changed = changed[~pd.Index(keys).duplicated(keep=False)[changed]]
        unclear = int(counts[~is_clear].sum())
        return FoundCells(name_now, rows, firsts[hits[rows]], changed, unclear, alike)
