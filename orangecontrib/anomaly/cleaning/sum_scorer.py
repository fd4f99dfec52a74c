"""Rows in which a total is not the sum of its parts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from Orange.data import Table

from ..columns.encoding.comparison import UNEXPECTED
from ..columns.encoding.encoder import Encoder
from ..columns.encoding.prepared import PreparedRows
from ..columns.lookup import all_variables, fetch
from ..columns.roles.choice import AMOUNT
from ..estimators.unexpected.cells import ODD
from ..model.inspection import Inspection
from ..model.reasons import Basis, Reason
from ..model.scorers.base import Explainer, Scorer
from .estimators.sums import MOST_COLUMNS, MOST_DECIMALS, ColumnSum, find_sums


@dataclass(frozen=True)
class SumScorer(Scorer):
    """Lifts a row that does not add up above the threshold, the higher the more it is off.

    Any of the sum's cells may be the wrong one, so it marks the total and corrects nothing.
    """

    encoders: tuple[Encoder, ...]
    sums: tuple[ColumnSum, ...]
    # Where the other scorers' scores broke off in training.
    floor: float

    @classmethod
    def fitted(
        cls,
        tables: Sequence[Table],
        encoders: Sequence[Encoder],
        check: Collection[str],
        floor: float,
    ) -> Self | None:
        """None unless a column in `check` is a sum of others."""
        amounts = [e for e in encoders if e.role == AMOUNT and not e.variable.is_time]
        # The encoders have an order of their own, and a total tends to stand last in its table.
        places = {variable.name: at for at, variable in enumerate(all_variables(tables[0].domain))}
        amounts.sort(key=lambda encoder: places.get(encoder.variable.name, 0))
        if len(amounts := amounts[:MOST_COLUMNS]) < 3:
            return None
        found = find_sums(np.vstack([_values(amounts, table) for table in tables]))
        if not (sums := [one for one in found if amounts[one.total].variable.name in check]):
            return None
        used = np.unique(np.concatenate([[one.total, *one.terms] for one in sums]))
        renumbered = (
            replace(
                one, total=int(used.searchsorted(one.total)), terms=used.searchsorted(one.terms)
            )
            for one in sums
        )
        return cls(tuple(amounts[at] for at in used), tuple(renumbered), floor)

    def natural_break(self, scores: np.ndarray) -> float | None:
        return self.floor

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        return self.scores(prepared.table, prepared.rows, before)

    def scores(self, table: Table, rows: np.ndarray, before: np.ndarray) -> np.ndarray:
        values, shares = _values(self.encoders, table)[rows], np.zeros(len(rows))
        for one in self.sums:
            sizes = np.abs(values[:, one.total]) + np.abs(one.expected(values))
            shares = np.fmax(shares, one.misses(values) / np.maximum(sizes, 1e-300))
        return np.where(shares > 0, np.maximum(before, self.floor) + ODD * (1 + shares), before)

    def cell_errors(self, table: Table) -> dict[int, list[Reason]]:
        values, found = _values(self.encoders, table), dict[int, list[Reason]]()
        for one in self.sums:
            variable, expected = self.encoders[one.total].variable, one.expected(values)
            reason = Reason(variable.name, word=UNEXPECTED, basis=Basis.SUM, variable=variable)
            reason = replace(reason, surprise=ODD, formula=self._formula(one))
            for row in np.flatnonzero(one.misses(values) > 0).tolist():
                value, total = float(values[row, one.total]), float(expected[row])
                found.setdefault(row, []).append(
                    replace(reason, value=value, expected=round(total, MOST_DECIMALS + 2))
                )
        return found

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        """The sum comes first. A cell that is odd by itself follows, and may be the cause."""
        broken, found = self.cell_errors(inspection.table), earlier(rows)
        for at, row in enumerate(rows.tolist()):
            if sums := {reason.column: reason for reason in broken.get(row, ())}:
                others = (r for r in found[at] if r.column not in sums and r.surprise > ODD)
                found[at] = [*sums.values(), *others]
        return found

    def _formula(self, one: ColumnSum) -> str:
        names = (self.encoders[term].variable.name for term in one.terms)
        parts = (f"{'+' if s > 0 else '−'} {n}" for s, n in zip(one.signs, names, strict=True))
        return " ".join(parts).removeprefix("+ ")


def _values(encoders: Sequence[Encoder], table: Table) -> np.ndarray:
    columns = fetch(table, [encoder.variable for encoder in encoders])
    values = np.column_stack([e.read(c) for e, c in zip(encoders, columns, strict=True)])
    return values.clip(-1e100, 1e100)
