"""The one source of what is expected of a cell: its peers, the rest of its row, or the table."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from Orange.data import Table, TimeVariable

from ..columns.encoding.calendar import Calendar
from ..columns.encoding.categories import Categories, value_spelling
from ..columns.encoding.numbers import Numbers
from ..columns.encoding.preparation import Preparation
from ..columns.encoding.safeguards import Twin
from ..columns.encoding.times import DAY, weekday_and_clock
from ..columns.formatting.wording import rounded_outwards, value_text
from ..columns.reading import Column, fetch, find
from ..estimators.unexpected.peers import WHOLE_TABLE, Grouping
from .cell_layout import Aspect, CellLayout, CurrencyGrouping
from .reasons import (
    BEYOND_RANGE,
    EARLY,
    HIGH,
    LARGE,
    LATE,
    LOW,
    NEW,
    RARE,
    SMALL,
    UNEXPECTED,
    WRONG_SIGN,
    Basis,
    Peers,
    Reason,
)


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
        self.prepared = preparation.apply(table, cells=True)
        self.matrix = self.layout.matrix(self.prepared.cells)

    @cached_property
    def _columns(self) -> list[Column]:
        return list(fetch(self.table, [encoder.variable for encoder in self.encoders]))

    @cached_property
    def _strengths(self) -> np.ndarray:
        strengths = [grouping.strength(self.matrix) for grouping in self.groupings]
        return np.reshape(strengths, (-1, len(self.matrix)))

    @cached_property
    def _accused(self) -> np.ndarray:
        """Each grouping's column, and whether it has groups."""
        return np.reshape([(g.column, g.by != WHOLE_TABLE) for g in self.groupings], (-1, 2)).T

    def _numbers(self, column: int) -> np.ndarray:
        if column not in self._read:
            self._read[column] = self.encoders[column].read(self._columns[column])
        return self._read[column]

    @cached_property
    def currencies(self) -> np.ndarray | None:
        return self.preparation.currency_codes(self.table)

    def unit(self, row: int, column: int) -> float:
        """What restores a cell to the row's own currency. Unknown for one that is not checked."""
        codes = None if self.currencies is None else self.currencies[row : row + 1]
        return float(np.ravel(self.layout.encoder_of(column).units_for(codes))[0])

    def _plain(self, row: int, column: int) -> Reason:
        """The value alone."""
        encoder, (variable, values) = self.encoders[column], self._columns[column]
        value: float | str | None
        cells = self._numbers(column) if encoder.currency else self.prepared.cells[:, column]
        if math.isnan(cells[row]):
            value = None
        elif isinstance(encoder, Categories):
            value = value_spelling(variable, values[row])
        elif isinstance(encoder, Numbers):
            value = float(self._numbers(column)[row])
        else:
            value = weekday_and_clock(self.prepared.cells[row, column])
        return Reason(encoder.variable.name, value, variable=encoder.variable)

    def by_typical(self, row: int, column: int) -> Reason:
        """Beside the normal rows as a whole."""
        if column >= len(self.encoders):
            return self._without_encoder(row, column)
        encoder, reason = self.encoders[column], self._plain(row, column)
        code = self.prepared.cells[row, column]
        if isinstance(encoder, Numbers):
            middle = np.exp(encoder.median) if encoder.floor else encoder.median
            usual_sizes = np.array([middle, *encoder.typical]) * self.unit(row, column)
            reason = _beside_sizes(reason, encoder, usual_sizes)
        elif isinstance(encoder, Calendar) and encoder.years_off(np.array([code]))[0]:
            return _beside_dates(reason, code, DAY * np.r_[np.mean(encoder.period), encoder.period])
        elif isinstance(encoder, Categories):
            usual = encoder.typical
            reason = replace(reason, expected=usual[0] if usual else None, usual=usual)
            if code == len(encoder.levels):
                return replace(reason, word=NEW)
            if reason.value is not None and (count := encoder.rare_count(int(code))) is not None:
                peers = Peers(int(encoder.counts.sum()), agreeing=count) if count else None
                reason = replace(reason, word=RARE, peers=peers)
        if encoder.is_mostly_blank and reason.word not in BEYOND_RANGE:
            word = None if reason.value is None else RARE
            blank = {"expected": None, "range": None, "usual": ()}
            return replace(reason, word=word, basis=Basis.MOSTLY_BLANK, **blank)  # type: ignore[arg-type]
        return reason

    def by_typical_or_peers(self, row: int, column: int) -> Reason:
        reason, (_, peers) = self.by_typical(row, column), self.accusers(row, column)
        return reason if reason.word or not peers else self.by_peers(row, peers)

    def _without_encoder(self, row: int, column: int) -> Reason:
        preparation, one = self.preparation, self.table[row : row + 1]
        name = preparation.names[column]
        if preparation.sparse and column == len(self.encoders):
            largest = preparation.sparse.largest(one)
            return Reason(name, largest, word="Unusual", basis=Basis.SPARSE_BLOCK)
        guard = preparation.safeguards[column - len(preparation.names)]
        if not isinstance(guard, Twin):
            found = find(one.domain, name)
            return Reason(name, found and value_spelling(found, one.get_column(found)[0]), word=NEW)
        pair = [guard.variable, guard.original.variable]
        value, original = (value_spelling(var, values[0]) for var, values in fetch(one, pair))
        details = {"word": "Mismatched", "basis": Basis.COPIED_COLUMN, "other_column": pair[1].name}
        return Reason(name, value, original, **details)  # type: ignore[arg-type]

    def by_row(self, row: int, column: int, guess: float, margin: float) -> Reason:
        """Beside what the model of the cells guesses from the rest of the row."""
        (owner, aspect), encoder = self.layout.parts[column], self.layout.encoder_of(column)
        reason = replace(self._plain(row, owner), basis=Basis.REST_OF_ROW)
        usual = guess + margin * np.array([0, -1, 1])
        if isinstance(encoder, Calendar) and encoder.delay:
            seconds = self.prepared.cells[row]
            start = seconds[self.layout.place_of(encoder.delay.since)]
            return _beside_dates(reason, seconds[owner], start + encoder.delay.restored(usual))
        if aspect is Aspect.SIGN:
            if guess == self.matrix[row, column] or not isinstance(reason.value, float):
                return reason
            return replace(reason, expected=-reason.value, word=WRONG_SIGN)
        if isinstance(encoder, Numbers):
            return _beside_sizes(reason, encoder, encoder.restored(usual) * self.unit(row, column))
        assert isinstance(encoder, Categories)
        word = None if guess == self.matrix[row, column] else UNEXPECTED
        return replace(reason, expected=encoder.spellings[int(guess)] or None, word=word)

    def accusers(self, row: int, column: int) -> tuple[float, Grouping | None]:
        """The peers that speak most clearly against a value, if any do, and how clearly.

        The whole table says less than a group does, however far from it a value lies.
        """
        strengths = self._strengths[:, row] * (self._accused[0] == column)
        if not strengths.any():
            return 0.0, None
        in_groups = strengths * self._accused[1]
        strengths = in_groups if in_groups.any() else strengths
        return float(strengths.max()), self.groupings[strengths.argmax()]

    def by_peers(self, row: int, grouping: Grouping, guess: float | None = None) -> Reason:
        """A `guess` from the rest of the row is the expected number, within the peers' range."""
        encoder, reason = self.encoders[grouping.column], self._plain(row, grouping.column)
        (group,) = grouping.groups(self.matrix[row : row + 1])
        if (key := (id(grouping), group)) not in self._group_names:
            self._group_names[key] = self._group_name(row, grouping, group)
        name, usual = self._group_names[key], grouping.usual[group]
        by = self.layout.encoder_of(grouping.by).variable.name if name else ""
        if isinstance(grouping, CurrencyGrouping):
            currency = self._plain(row, grouping.within)
            own = f"{currency.column} = {currency.value or 'blank'}"
            by, name = by or currency.column, f"{name} and {own}" if name else own
        peers = Peers(int(grouping.counts[group]), by, name, grouping.bins is None, 0, grouping)
        reason = replace(reason, basis=Basis.PEERS, peers=peers)
        if isinstance(encoder, Numbers):
            middle = usual.mean() if guess is None else guess
            sizes = encoder.restored(np.r_[middle, usual]) * self.unit(row, grouping.column)
            return _beside_sizes(reason, encoder, sizes)
        assert isinstance(encoder, Categories)
        code, agreeing = usual.astype(int).tolist()
        expected, peers = encoder.spellings[code] or None, replace(peers, agreeing=agreeing)
        return replace(reason, expected=expected, word=UNEXPECTED, peers=peers)

    def _group_name(self, row: int, grouping: Grouping, group: int) -> str:
        if grouping.by == WHOLE_TABLE:
            return ""
        encoder = self.layout.encoder_of(grouping.by)
        variable = encoder.variable
        if isinstance(encoder, Categories):
            return f"{variable.name} = {encoder.spellings[group]}"
        if isinstance(encoder, Numbers) and grouping.bins is not None:
            bounds = encoder.restored(grouping.bins[group]) * self.unit(row, grouping.by)
            ends = (value_text(variable, end, 8) for end in bounds)
            return f"{variable.name} {' to '.join(dict.fromkeys(ends))}"
        return f"{variable.name} = {self.layout.group_name(grouping.by, group)}"

    def peer_values(self, row: "Inspection", reason: Reason) -> np.ndarray:
        """In this table, the values of the rows that a reason compares its one `row` with."""
        column = self.preparation.names.index(reason.column)
        encoder, cells = self.encoders[column], self.matrix[:, column]
        if encoder.currency and self.preparation.mixes_currencies:
            own, others = (np.nan_to_num(np.asarray(one.currencies), nan=-1) for one in (row, self))
            cells = np.where(others == own, cells, np.nan)
        if reason.peers and (grouping := reason.peers.grouping):
            cells = cells[grouping.groups(self.matrix) == grouping.groups(row.matrix)]
        if isinstance(encoder, Numbers):
            is_negative = encoder.is_signed and isinstance(reason.value, float) and reason.value < 0
            return encoder.restored(cells) * row.unit(0, column) * (-1 if is_negative else 1)
        if not isinstance(encoder, Categories):
            # Times, in seconds. No reason compares a time within a group.
            return self.prepared.cells[:, column]
        return np.array(encoder.spellings, object)[cells[cells < len(encoder.levels)].astype(int)]


def _beside_sizes(reason: Reason, encoder: Numbers, usual: np.ndarray) -> Reason:
    """`usual` is the middle and the ends. A signed amount has them as sizes, and gets its sign."""
    if np.isnan(usual).all():
        return reason
    middle, low, high = usual.clip(min=0 if encoder.is_signed else encoder.least)
    if encoder.decimals is not None:
        middle, low, high = _possible(np.array([middle, low, high]), encoder.decimals, reason.value)
    if not (encoder.is_signed and isinstance(reason.value, float) and reason.value < 0):
        return _beside_range(reason, middle, low, high)
    reason = _beside_range(reason, -middle, -high, -low)
    return replace(reason, word={LOW: LARGE, HIGH: SMALL}.get(reason.word or ""))


def _possible(usual: np.ndarray, decimals: int, value: float | str | None) -> np.ndarray:
    """With the column's own decimals. An end gives way to a value that lies beyond it."""
    rounded, step = usual.round(decimals), 10.0**-decimals
    if isinstance(value, float):
        size = abs(value) if usual.min() >= 0 else value
        rounded[1] += step * (rounded[1] <= size < usual[1] - step / 1e6)
        rounded[2] -= step * (rounded[2] >= size > usual[2] + step / 1e6)
    return rounded.round(decimals) if rounded[1] <= rounded[2] else usual


def _beside_dates(reason: Reason, seconds: float, usual: np.ndarray) -> Reason:
    """In seconds, as a table holds a time."""
    if np.isnan([seconds, *usual]).any():
        return reason
    step = 60 if seconds % DAY else DAY
    middle, low, high = (step * np.round(usual / step)).tolist()
    word = LATE if seconds > high else EARLY if seconds < low else None
    # A time of day alone lies on the first day of 1970.
    have_date = max(abs(middle), abs(seconds)) > 2 * DAY
    variable = TimeVariable(
        reason.column, have_date=have_date, have_time=step < DAY or not have_date
    )
    found = {"value": float(seconds), "expected": middle, "range": (low, high), "word": word}
    return replace(reason, variable=variable, **found)  # type: ignore[arg-type]


def _beside_range(reason: Reason, middle: float, low: float, high: float) -> Reason:
    """The range is rounded here, so that everything shows the same one."""
    value, low, high = reason.value, float(low), float(high)
    rounding, word = 1e-9 * (high - low or abs(low)), None
    ends = rounded_outwards(low, high)
    if isinstance(value, float) and not low - rounding <= value <= high + rounding:
        word = HIGH if value > high else LOW
        # Rounding must not take in the value that the range accuses.
        choices = (rounded_outwards(low, high, digits) for digits in (2, 3, 4, 6))
        ends = next((pair for pair in choices if not pair[0] <= value <= pair[1]), (low, high))
    return replace(
        reason, expected=min(max(float(middle), ends[0]), ends[1]), range=ends, word=word
    )
