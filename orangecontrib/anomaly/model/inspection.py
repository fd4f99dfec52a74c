"""The one source of what is expected of a cell: its peers, the rest of its row, or the table."""

import math
from functools import cached_property

import numpy as np
from Orange.data import Table

from ..columns.encoding.comparison import BEYOND_RANGE, NEW, RARE, CellComparison, CellValue
from ..columns.encoding.preparation import Preparation
from ..columns.lookup import fetch
from ..columns.parsing.texts import Column
from ..estimators.unexpected.peers import WHOLE_TABLE, Grouping
from .cell_layout import CellLayout, CurrencyGrouping
from .reasons import Basis, Peers, Reason


class Inspection:
    """Looks at the cells of one table. Columns are counted as in the preparation's names.

    A reason from here has a word only if its value lies outside what is expected.
    """

    def __init__(
        self,
        table: Table,
        preparation: Preparation,
        groupings: tuple[Grouping, ...],
        references: np.ndarray,
        most: int | None,
    ) -> None:
        """`most` is how many reasons a row needs."""
        self.most, self._group_names = most, dict[tuple[int, int], str]()
        self.table, self.preparation = table, preparation.revealed_by(table)
        self.groupings, self.references = groupings, references
        self.encoders = self.preparation.encoders
        self.layout, self._read = CellLayout(self.encoders), dict[int, np.ndarray]()
        self._contradictions: dict[int, tuple[list[float], list[Grouping | None]]] = {}
        self._groups: dict[int, list[int]] = {}
        self.prepared = preparation.apply(table, cells=True)
        self.matrix = self.layout.matrix(self.prepared.cells)

    @cached_property
    def _columns(self) -> list[Column]:
        return list(fetch(self.table, [encoder.variable for encoder in self.encoders]))

    @cached_property
    def _starts(self) -> list[np.ndarray]:
        return [self.layout.starts(encoder, self.prepared.cells) for encoder in self.encoders]

    def _numbers(self, column: int) -> np.ndarray:
        if column not in self._read:
            self._read[column] = self.encoders[column].read(self._columns[column])
        return self._read[column]

    @cached_property
    def currencies(self) -> np.ndarray | None:
        return self.preparation.currency_codes(self.table)

    def unit(self, row: int, column: int) -> float:
        """What restores a cell to the row's own currency. Unknown for one that is not checked."""
        if self.currencies is None:
            return 1.0
        codes = self.currencies[row : row + 1]
        return float(np.ravel(self.layout.encoder_of(column).units_for(codes))[0])

    def _cell(self, row: int, column: int) -> CellValue:
        encoder, number = self.encoders[column], float(self._numbers(column)[row])
        shown = None if math.isnan(number) else encoder.shown(self._columns[column], row, number)
        return CellValue(shown, number, self.unit(row, column), float(self._starts[column][row]))

    def _reason(
        self, column: int, compared: CellComparison, basis: Basis, peers: Peers | None = None
    ) -> Reason:
        variable = self.encoders[column].variable
        return Reason(
            variable.name,
            compared.value,
            compared.expected,
            compared.range,
            compared.word,
            basis=basis,
            peers=peers,
            usual=compared.usual,
            variable=compared.variable or variable,
        )

    def by_typical(self, row: int, column: int) -> Reason:
        """Compares a cell with the normal rows as a whole."""
        if column >= len(self.encoders):
            return self._without_encoder(row, column)
        encoder = self.encoders[column]
        compared = encoder.beside_typical(self._cell(row, column))
        peers = Peers(compared.among, agreeing=compared.agreeing) if compared.agreeing else None
        if encoder.is_mostly_blank and compared.word not in (*BEYOND_RANGE, NEW):
            present = CellComparison(compared.value, word=None if compared.value is None else RARE)
            return self._reason(column, present, Basis.MOSTLY_BLANK, peers)
        return self._reason(column, compared, Basis.TYPICAL, peers)

    def by_typical_or_peers(self, row: int, column: int) -> Reason:
        reason, (_, peers) = self.by_typical(row, column), self.contradicting_peers(row, column)
        return reason if reason.word or not peers else self.by_peers(row, peers)

    def _without_encoder(self, row: int, column: int) -> Reason:
        """For the sparse block or a safeguard."""
        preparation, one = self.preparation, self.table[row : row + 1]
        name = preparation.names[column]
        if preparation.sparse and column == len(self.encoders):
            largest = preparation.sparse.largest(one)
            return Reason(name, largest, word="Unusual", basis=Basis.SPARSE_BLOCK)
        guard = preparation.safeguards[column - len(preparation.names)]
        compared = guard.comparison(one)
        return Reason(
            name,
            compared.value,
            compared.expected,
            word=compared.word,
            basis=Basis.COPIED_COLUMN if guard.copy_of else Basis.TYPICAL,
            other_column=guard.copy_of,
        )

    def by_row(self, row: int, column: int, guess: float, margin: float) -> Reason:
        """Compares a cell with what the model of the cells guesses from the rest of its row."""
        owner, aspect = self.layout.parts[column]
        compared = self.encoders[owner].beside_guess(self._cell(row, owner), aspect, guess, margin)
        return self._reason(owner, compared, Basis.REST_OF_ROW)

    def contradicting_peers(self, row: int, column: int) -> tuple[float, Grouping | None]:
        """How clearly a value's peers speak against it, and those that do so most, if any do.

        The whole table says less than a group does, however far from it a value lies.
        """
        if column not in self._contradictions:
            self._contradictions[column] = self._contradictions_in(column)
        strengths, groupings = self._contradictions[column]
        return strengths[row], groupings[row]

    def _contradictions_in(self, column: int) -> tuple[list[float], list[Grouping | None]]:
        own = [grouping for grouping in self.groupings if grouping.column == column]
        # The first place stands for no peers.
        strengths = np.array([np.zeros(len(self.matrix)), *(g.strength(self.matrix) for g in own)])
        in_groups = strengths * [[False], *([g.by != WHOLE_TABLE] for g in own)]
        strengths = np.where(in_groups.any(axis=0), in_groups, strengths)
        strongest = map([None, *own].__getitem__, strengths.argmax(axis=0))
        return strengths.max(axis=0).tolist(), list(strongest)

    def by_peers(self, row: int, grouping: Grouping, guess: float | None = None) -> Reason:
        """Compares a cell with its group.

        A `guess` from the rest of the row becomes the expected number, within the peers' range.
        """
        if id(grouping) not in self._groups:
            self._groups[id(grouping)] = grouping.groups(self.matrix).tolist()
        column, group = grouping.column, self._groups[id(grouping)][row]
        if (key := (id(grouping), group)) not in self._group_names:
            self._group_names[key] = self._group_name(row, grouping, group)
        name = self._group_names[key]
        by = self.layout.encoder_of(grouping.by).variable.name if name else ""
        if isinstance(grouping, CurrencyGrouping):
            currency = self.encoders[grouping.within].variable.name
            own = f"{currency} = {self._cell(row, grouping.within).shown or 'blank'}"
            by, name = by or currency, f"{name} and {own}" if name else own
        cell, rows = self._cell(row, column), int(grouping.counts[group])
        compared = self.encoders[column].beside_peers(cell, grouping.usual[group], guess)
        peers = Peers(rows, by, name, grouping.bins is None, compared.agreeing, grouping)
        return self._reason(column, compared, Basis.PEERS, peers)

    def _group_name(self, row: int, grouping: Grouping, group: int) -> str:
        if grouping.by == WHOLE_TABLE:
            return ""
        owner, aspect = self.layout.parts[grouping.by]
        bounds = None if grouping.bins is None else grouping.bins[group]
        return self.encoders[owner].group_name(aspect, group, bounds, self.unit(row, owner))

    def peer_values(self, row: "Inspection", reason: Reason) -> np.ndarray:
        """In this table, the values of the rows that a reason compares its one `row` with."""
        column = self.preparation.names.index(reason.column)
        encoder, cells = self.encoders[column], self.prepared.cells[:, column]
        if encoder.currency and self.preparation.mixes_currencies:
            own, others = (np.nan_to_num(np.asarray(one.currencies), nan=-1) for one in (row, self))
            cells = np.where(others == own, cells, np.nan)
        if reason.peers and (grouping := reason.peers.grouping):
            cells = cells[grouping.groups(self.matrix) == grouping.groups(row.matrix)]
        return encoder.peer_values(cells, reason.value, row.unit(0, column))
