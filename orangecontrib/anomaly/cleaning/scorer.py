"""Cells that are written wrongly: in another form, misspelt, or against what other rows say."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ..columns.encoding.conforming import as_written
from ..columns.encoding.prepared import Prepared
from ..estimators.progress import checkpoint
from ..estimators.unexpected.cells import ODD
from ..model.inspection import Inspection
from ..model.reasons import MISSPELT, MISWRITTEN, UNEXPECTED, Basis, Peers, Reason
from ..model.scorers.base import Explainer, Scorer
from .estimators.dependencies import FunctionalDependency
from .vocabulary import Vocabulary, VocabularyLookup

# Rows with slips lie within this share above the floor, and so below most other findings.
BAND = 1e-3


@dataclass(frozen=True)
class TextErrorScorer(Scorer):
    """Flags every row with a slip, however many there are, but only just."""

    vocabularies: tuple[Vocabulary, ...]
    # The places of those whose forms and spellings are checked.
    checked: tuple[int, ...]
    votes: tuple[FunctionalDependency, ...]
    # Where the other scorers' scores broke off in training. None names slips, and flags none.
    floor: float | None

    @property
    def text_columns(self) -> tuple[Variable, ...]:
        return tuple(vocabulary.variable for vocabulary in self.vocabularies)

    def revealed_by(self, table: Table) -> Self:
        def revealed(vocabulary: Vocabulary) -> Vocabulary:
            column = as_written(table, vocabulary.variable)
            return vocabulary.revealed_by(column) if column else vocabulary

        return replace(self, vocabularies=tuple(map(revealed, self.vocabularies)))

    def natural_break(self, scores: np.ndarray) -> float | None:
        if self.floor is None:
            return None
        is_lifted = (self.floor < scores) & (scores <= _lifted(self.floor, np.inf, 0))
        return self.floor if is_lifted.any() else None

    def score(self, prepared: Prepared, before: np.ndarray) -> np.ndarray:
        return self.scores(prepared.table, prepared.rows, before)

    def scores(self, table: Table, rows: np.ndarray, before: np.ndarray) -> np.ndarray:
        if self.floor is None:
            return before
        slips = TextErrors(self, table).counts[rows]
        return np.where(slips > 0, _lifted(self.floor, slips, before), before)

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        """In a row that does not owe its score to a slip, an odd number comes first."""
        slips = TextErrors(self.revealed_by(inspection.table), inspection.table)
        found = [slips.reasons(row) for row in rows.tolist()]
        is_asked = scores[0][rows] == scores[1][rows]
        for at, others in zip(np.flatnonzero(is_asked), earlier(rows[is_asked]), strict=True):
            columns = {reason.column for reason in found[at]}
            if not columns:
                found[at] = others
            elif others and others[0].column not in columns and isinstance(others[0].value, float):
                weight = others[0].weight / 2
                found[at] = others[:1] + [replace(slip, weight=weight) for slip in found[at]]
        return found


def _lifted(floor: float, slips: np.ndarray | float, before: np.ndarray | float) -> np.ndarray:
    """More slips rank higher, and the score before them breaks ties."""
    height = 1 - 1 / (1 + slips + np.clip(before / (abs(floor) or 1), 0, 0.99))
    return np.maximum(before, floor + BAND * max(abs(floor), 1) * height)


def _doubt(reason: Reason) -> tuple[bool, float, str]:
    disputing = 1 - reason.peers.agreeing / reason.peers.rows if reason.peers else 0
    return reason.expected is None, disputing, reason.column


class TextErrors:
    """Those of one table. A column that it lacks has none."""

    def __init__(self, scorer: TextErrorScorer, table: Table) -> None:
        self.scorer, self.rows = scorer, len(table)
        self.looked: dict[int, VocabularyLookup] = {}
        for at, vocabulary in enumerate(scorer.vocabularies):
            checkpoint()
            if column := as_written(table, vocabulary.variable):
                self.looked[at] = vocabulary.look(column)
        self.values = {at: seen.by_row(seen.values, -1) for at, seen in self.looked.items()}
        self.votes = [v for v in scorer.votes if v.key in self.looked and v.column in self.looked]

    def _expected(self, vote: FunctionalDependency) -> np.ndarray:
        return np.append(vote.expected, -1)[self.values[vote.key]]

    @cached_property
    def _accusations(self) -> dict[int, np.ndarray]:
        """By column: how many votes go against each cell. One that speaks for it outweighs all."""
        against: dict[int, np.ndarray] = {}
        for vote in self.votes:
            expected, values = self._expected(vote), self.values[vote.column]
            says = np.where(expected == values, -len(self.votes), 1) * (
                np.minimum(expected, values) >= 0
            )
            against[vote.column] = against.get(vote.column, 0) + says
        return against

    @cached_property
    def _deciding(self) -> dict[int, np.ndarray]:
        """By column: the place of each cell's strongest accuser, or −1.

        A wrong key accuses the right values beside it, so one that is more accused has no say.
        """
        against = self._accusations
        deciding = {column: np.full(self.rows, -1) for column in against}
        strongest = {column: np.zeros(self.rows) for column in against}
        for at, vote in enumerate(self.votes):
            count = against[vote.column]
            has_say = (
                (count > 0) & (count >= against.get(vote.key, 0)) & (self._expected(vote) >= 0)
            )
            strength = np.append(vote.agreeing, 0)[self.values[vote.key]] * has_say
            deciding[vote.column][strength > strongest[vote.column]] = at
            np.maximum(strongest[vote.column], strength, out=strongest[vote.column])
        return deciding

    @cached_property
    def _marks(self) -> dict[int, np.ndarray]:
        marks = {column: places >= 0 for column, places in self._deciding.items()}
        for column in sorted(set(self.scorer.checked) & set(self.looked)):
            seen = self.looked[column]
            is_odd = np.array([*map(str.__ne__, seen.texts, [f or "" for f in seen.formed])], bool)
            marks[column] = marks.get(column, False) | seen.by_row(is_odd | seen.is_misspelt, False)
        return marks

    @cached_property
    def counts(self) -> np.ndarray:
        return sum(self._marks.values(), np.zeros(self.rows, int))

    def reasons(self, row: int) -> list[Reason]:
        """The surest come first: those that suggest a value, and that fewest rows dispute."""
        found = [self._reason(row, column) for column, marks in self._marks.items() if marks[row]]
        return sorted(found, key=_doubt)

    def _reason(self, row: int, column: int) -> Reason:
        vocabulary, seen = self.scorer.vocabularies[column], self.looked[column]
        variable, place, value = vocabulary.variable, seen.places[row], self.values[column][row]
        reason = Reason(variable.name, seen.texts[place], surprise=ODD, variable=variable)
        if column in self._deciding and (at := self._deciding[column][row]) >= 0:
            return self._outvoted(reason, row, self.votes[at])
        if not seen.is_misspelt[place]:
            return replace(reason, expected=seen.formed[place], word=MISWRITTEN, basis=Basis.FORMAT)
        peers = Peers(int(vocabulary.counts[value]), agreeing=int(vocabulary.counts[value]))
        expected = vocabulary.spellings[value] or None
        return replace(reason, expected=expected, word=MISSPELT, basis=Basis.SPELLING, peers=peers)

    def _outvoted(self, reason: Reason, row: int, vote: FunctionalDependency) -> Reason:
        vocabularies, group = self.scorer.vocabularies, self.values[vote.key][row]
        key, seen = vocabularies[vote.key].variable.name, self.looked[vote.key]
        name = f"{key} = {seen.texts[seen.places[row]]}"
        peers = Peers(int(vote.rows[group]), key, name, True, int(vote.agreeing[group]))
        expected: float | str | None = vocabularies[vote.column].spellings[vote.expected[group]]
        # Where two cells accuse each other alike, either may be the wrong one.
        if not expected or (vote.key in self._deciding and self._deciding[vote.key][row] >= 0):
            expected = None
        if vocabularies[vote.column].variable.is_continuous:
            with_numbers = float(str(reason.value)), None if expected is None else float(expected)
            reason, expected = replace(reason, value=with_numbers[0]), with_numbers[1]
        basis = Basis.SOURCES if vote.is_weighed else Basis.DETERMINED
        return replace(reason, expected=expected, word=UNEXPECTED, basis=basis, peers=peers)
