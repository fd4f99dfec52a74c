"""Odd cells in the user's units: what was expected, and which peers show it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.data import Table

from ..columns.categories import Categories, value_spelling
from ..columns.numbers import Numbers
from ..columns.reading import fetch
from ..columns.wording import rounded_outwards, value_text
from ..estimators.unexpected.cells import ODD, USUAL, Judged
from ..estimators.unexpected.peers import WHOLE_TABLE, Grouping
from .context import CellLayout
from .pipeline import Pipeline
from .reasons import Reason

# A slipped decimal point is suggested if the ratio is within this factor of a power of ten.
NEAR = 1.5
MOST_SWAPS_TRIED = 20


@dataclass(frozen=True)
class OddCell:
    row: int
    column: int
    surprise: float
    # In the user's units. A category has no range.
    value: float | str
    expected: float | str
    range: tuple[float, float] | None
    # The peers that the reason cites, if any.
    peers: Grouping | None
    reason: Reason


class CellFinder:
    """Looks at the rows of one table."""

    def __init__(self, pipeline: Pipeline, peers: tuple[Grouping, ...], table: Table) -> None:
        self._pipeline, self._peers, self._table = pipeline, peers, table
        self._encoders = pipeline.preparation.encoders
        self._layout = CellLayout(pipeline.preparation)
        self.prepared = pipeline.preparation.apply(table, cells=True)
        self.matrix = self._layout.matrix(self.prepared.cells)

    @cached_property
    def _columns(self) -> list:
        return list(fetch(self._table, [encoder.variable for encoder in self._encoders]))

    @cached_property
    def _strengths(self) -> np.ndarray:
        return np.array([own.strength(self.matrix) for own in self._peers]).reshape(
            -1, len(self.matrix)
        )

    def cells(self, rows: np.ndarray) -> list[list[OddCell]]:
        """Each row's most surprising cell and any other odd ones, by the model of the cells."""
        assert self._pipeline.context is not None
        model = self._pipeline.context.model
        if not (model.checks and len(rows)):
            return [[] for _ in rows]
        judged, found = model.judge(self.matrix[rows]), []
        partners = self._swapped_with(rows, judged)
        for at, row in enumerate(rows.tolist()):
            surprise = np.where(np.isnan(self.matrix[row, model.columns]), 0, judged.surprise[at])
            first, *others = np.argsort(-surprise, kind="stable")
            chosen = [first] * bool(surprise[first] > 0) + [
                own for own in others if surprise[own] > ODD
            ]
            cells = [
                self._cell(row, int(model.columns[c]), *(float(p[at, c]) for p in judged))
                for c in chosen
            ]
            if at in partners:
                cells[0] = _hinted(cells[0], f"it may be swapped with {partners[at]}")
            total = sum(cell.surprise for cell in cells)
            found.append(
                [replace(c, reason=replace(c.reason, weight=c.surprise / total)) for c in cells]
            )
        return found

    def expected(self, row: int) -> dict[str, str]:
        """By column, for every cell that the model checks."""
        assert self._pipeline.context is not None
        model, expected = self._pipeline.context.model, {}
        judged = (
            zip(*(part[0] for part in model.judge(self.matrix[[row]])), strict=True)
            if model.checks
            else ()
        )
        for column, (surprise, middle, margin) in zip(model.columns.tolist(), judged, strict=True):
            encoder = self._encoders[column]
            if isinstance(encoder, Categories):
                # Where many values are likely, naming one would accuse the others.
                is_telling = surprise > USUAL or middle == self.matrix[row, column]
                expected[encoder.variable.name] = encoder.spellings[int(middle)] * int(is_telling)
            elif isinstance(encoder, Numbers):
                ends = encoder.restored(middle + margin * np.array([-1, 1])).tolist()
                expected[encoder.variable.name] = self._span(encoder, *ends)
        return expected

    def by_peers(self, row: int, columns: list[int]) -> Reason | None:
        """What a group of peers says most clearly against one of these columns, if anything."""
        groupings = [
            own for c in columns if (own := self._best_peers(row, c)) and own.by != WHOLE_TABLE
        ]
        best = max(groupings, key=lambda own: self._strength(own, row), default=None)
        return None if best is None else self._cited(row, best)

    def _strength(self, grouping: Grouping, row: int) -> float:
        return float(self._strengths[[own is grouping for own in self._peers].index(True), row])

    def _best_peers(self, row: int, column: int) -> Grouping | None:
        strengths = self._strengths[:, row] * [own.column == column for own in self._peers]
        return self._peers[strengths.argmax()] if strengths.any() else None

    def _cell(
        self, row: int, column: int, surprise: float, expected: float, margin: float
    ) -> OddCell:
        encoder, value = self._encoders[column], self._value(row, column)
        peers, name = self._best_peers(row, column), encoder.variable.name
        if isinstance(encoder, Categories):
            usual = encoder.spellings[int(expected)]
            hint = (
                f"suggests {usual}" if expected != self.matrix[row, column] else "makes it unlikely"
            )
            reason = Reason(
                name,
                1,
                "Unexpected",
                f"{value}; the rest of the row {hint}",
                " = ",
                usual,
                f" = {value}",
            )
            return OddCell(
                row,
                column,
                surprise,
                value,
                usual,
                None,
                peers,
                self._cited(row, peers) if peers else reason,
            )
        assert isinstance(encoder, Numbers) and isinstance(value, float)
        middle, low, high = encoder.restored(expected + margin * np.array([0, -1, 1])).tolist()
        # The whole table's range is worth citing only where it says as much as the model's.
        if peers and peers.by == WHOLE_TABLE and 4 * margin < np.ptp(peers.usual):
            peers = None
        if peers:
            reason = self._cited(row, peers)
        else:
            shown = value_text(encoder.variable, value, 6, (high - low) / 10)
            span = self._span(encoder, low, high)
            text = f"{shown}; the rest of the row suggests {span}"
            reason = Reason(name, 1, "High" if value > middle else "Low", text, " ", span)
        cell = OddCell(row, column, surprise, value, middle, (low, high), peers, reason)
        power = round(np.log10(value / middle)) if 0 < value * middle < np.inf else 0
        if (
            surprise > ODD
            and 0 < high / (low or -1) < 10
            and 0 < abs(power) <= 3
            and 1 / NEAR < value / middle / 10**power < NEAR
        ):
            times = f"{10 ** abs(power):,} times"
            return _hinted(
                cell, f"about {times} {'the' if power > 0 else 'less than the'} expected value"
            )
        return cell

    def _value(self, row: int, column: int) -> float | str:
        encoder, (variable, values) = self._encoders[column], self._columns[column]
        if isinstance(encoder, Numbers):
            return float(encoder.read((variable, values[row : row + 1]))[0])
        return value_spelling(variable, values[row])

    def _span(self, encoder: Numbers, low: float, high: float) -> str:
        ends = rounded_outwards(low, high)
        return " to ".join(dict.fromkeys(value_text(encoder.variable, end, 12) for end in ends))

    def group_name(self, row: int, peers: Grouping) -> str:
        """Such as "Vendor = Courier"; empty for the whole table."""
        if peers.by == WHOLE_TABLE:
            return ""
        (group,), encoder = (
            peers.groups(self.matrix[row : row + 1]),
            self._encoders[self._layout.owners[peers.by]],
        )
        if isinstance(encoder, Categories):
            return f"{encoder.variable.name} = {encoder.spellings[group]}"
        if isinstance(encoder, Numbers) and peers.bins is not None:
            ends = (
                value_text(encoder.variable, end, 8) for end in encoder.restored(peers.bins[group])
            )
            return f"{encoder.variable.name} {' to '.join(dict.fromkeys(ends))}"
        return f"{encoder.variable.name} = {self._layout.time_part(peers.by, group)}"

    def _cited(self, row: int, peers: Grouping) -> Reason:
        encoder, value = self._encoders[peers.column], self._value(row, peers.column)
        (group,), name = peers.groups(self.matrix[row : row + 1]), self.group_name(row, peers)
        where, count = f"for {name} " * bool(name), peers.counts[group]
        if isinstance(encoder, Categories):
            code, agreeing = peers.usual[group].astype(int)
            text = (
                f"{value}; {where}it is {encoder.spellings[code]} in {agreeing:,} of {count:,} rows"
            )
            usual = encoder.spellings[code]
            return Reason(encoder.variable.name, 1, "Unexpected", text, " = ", usual, f" = {value}")
        assert isinstance(encoder, Numbers) and isinstance(value, float)
        low, high = encoder.restored(peers.usual[group]).tolist()
        shown = value_text(encoder.variable, value, 6, (high - low) / 10)
        word, span = "High" if value > high else "Low", self._span(encoder, low, high)
        text = f"{shown}; {where}it is usually {span} ({count:,} rows)"
        detail = f" for {name}" if name and peers.bins is None else ""
        return Reason(encoder.variable.name, 1, word, text, " ", span, detail)

    def _swapped_with(self, rows: np.ndarray, judged: Judged) -> dict[int, str]:
        """By place in `rows`: the column whose value, exchanged with the oddest, mends the row."""
        assert self._pipeline.context is not None
        model = self._pipeline.context.model
        numbers = {
            c: e for c in model.columns.tolist() if isinstance(e := self._encoders[c], Numbers)
        }
        trials, matrix = [], []
        for at in np.flatnonzero(judged.surprise.max(axis=1) > 2 * ODD).tolist():
            worst, cells = int(model.columns[judged.surprise[at].argmax()]), self.matrix[rows[at]]
            for other in list(numbers)[:MOST_SWAPS_TRIED] if worst in numbers else ():
                swapped = cells.copy()
                for one, two in ((worst, other), (other, worst)):
                    swapped[one] = numbers[one].standard(numbers[two].restored(cells[two]))
                if other != worst and (np.abs(swapped[[worst, other]]) < 5).all():
                    trials.append((at, other))
                    matrix.append(swapped)
        if not trials:
            return {}
        places = np.array([at for at, _ in trials])
        buckets = model.rows(self.matrix[rows[places]]).buckets
        left = model.first_look(model.rows(np.array(matrix), buckets))[0].max(axis=1)
        # Putting one cell right must not be enough.
        both = np.sort(judged.surprise[places], axis=1)[:, -2] > USUAL
        mending = [trials[at] for at in np.argsort(-left) if left[at] < ODD and both[at]]
        return {at: numbers[other].variable.name for at, other in mending}


def _hinted(cell: OddCell, hint: str) -> OddCell:
    return replace(
        cell, reason=replace(cell.reason, comparison=f"{cell.reason.comparison}; {hint}")
    )
