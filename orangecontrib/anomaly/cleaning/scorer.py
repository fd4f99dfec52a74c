"""Cells that are written wrongly: in another form, misspelt, or against what other rows say."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from Orange.data import Table, Variable

from ..columns.encoding.comparison import UNEXPECTED
from ..columns.encoding.conforming import as_written
from ..columns.encoding.prepared import PreparedRows
from ..estimators.progress import checkpoint
from ..estimators.unexpected.cells import ODD
from ..model.inspection import Inspection
from ..model.reasons import MISSPELT, ODD_FORM, Basis, Peers, Reason
from ..model.scorers.base import Explainer, Scorer
from .estimators.dependencies import FunctionalDependency
from .vocabulary import Vocabulary, VocabularyLookup

# Rows with text errors lie within this share above the floor, and so below most other findings.
BAND = 1e-3


@dataclass(frozen=True)
class TextErrorScorer(Scorer):
    """Lifts every row with a text error just above the threshold, however many there are."""

    vocabularies: tuple[Vocabulary, ...]
    # The places of the vocabularies whose forms and spellings are checked.
    checked: tuple[int, ...]
    dependencies: tuple[FunctionalDependency, ...]
    # Where the other scorers' scores broke off in training. With None, errors flag no row.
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

    def score(self, prepared: PreparedRows, before: np.ndarray) -> np.ndarray:
        return self.scores(prepared.table, prepared.rows, before)

    def scores(self, table: Table, rows: np.ndarray, before: np.ndarray) -> np.ndarray:
        if self.floor is None:
            return before
        counts = TextErrors(self, table).counts[rows]
        return np.where(counts > 0, _lifted(self.floor, counts, before), before)

    def cell_errors(self, table: Table) -> dict[int, list[Reason]]:
        errors = TextErrors(self.revealed_by(table), table)
        return {row: errors.reasons(row) for row in np.flatnonzero(errors.counts).tolist()}

    def explain(
        self,
        inspection: Inspection,
        rows: np.ndarray,
        scores: tuple[np.ndarray, np.ndarray],
        earlier: Explainer,
    ) -> list[list[Reason]]:
        """In a row that does not owe its score to a text error, an odd number comes first."""
        errors = TextErrors(self.revealed_by(inspection.table), inspection.table)
        found = [errors.reasons(row) for row in rows.tolist()]
        is_asked = scores[0][rows] == scores[1][rows]
        for at, others in zip(np.flatnonzero(is_asked), earlier(rows[is_asked]), strict=True):
            columns = {reason.column for reason in found[at]}
            if not columns:
                found[at] = others
            elif others and others[0].column not in columns and isinstance(others[0].value, float):
                weight = others[0].weight / 2
                found[at] = others[:1] + [replace(error, weight=weight) for error in found[at]]
        return found


def _lifted(floor: float, errors: np.ndarray | float, before: np.ndarray | float) -> np.ndarray:
    """More errors rank higher, and the score before them breaks ties."""
    height = 1 - 1 / (1 + errors + np.clip(before / (abs(floor) or 1), 0, 0.99))
    return np.maximum(before, floor + BAND * max(abs(floor), 1) * height)


def _doubt(reason: Reason) -> tuple[bool, float, str]:
    disputing = 1 - reason.peers.agreeing / reason.peers.rows if reason.peers else 0
    return reason.expected is None, disputing, reason.column


class TextErrors:
    """The text errors in one table. Columns that the table lacks are skipped."""

    def __init__(self, scorer: TextErrorScorer, table: Table) -> None:
        self.scorer, self.rows = scorer, len(table)
        self.lookups: dict[int, VocabularyLookup] = {}
        for at, vocabulary in enumerate(scorer.vocabularies):
            checkpoint()
            if column := as_written(table, vocabulary.variable):
                self.lookups[at] = vocabulary.look_up(column)
        self.values = {at: lookup.by_row(lookup.values, -1) for at, lookup in self.lookups.items()}
        self.dependencies = [
            d for d in scorer.dependencies if d.key in self.lookups and d.column in self.lookups
        ]

    def _expected(self, dependency: FunctionalDependency) -> np.ndarray:
        return np.append(dependency.expected, -1)[self.values[dependency.key]]

    @cached_property
    def _violations(self) -> dict[int, np.ndarray]:
        """By column: how many dependencies each cell violates. One that it obeys outweighs all."""
        against: dict[int, np.ndarray] = {}
        for dependency in self.dependencies:
            expected, values = self._expected(dependency), self.values[dependency.column]
            says = np.where(expected == values, -len(self.dependencies), 1) * (
                np.minimum(expected, values) >= 0
            )
            against[dependency.column] = against.get(dependency.column, 0) + says
        return against

    @cached_property
    def _strongest_violation(self) -> dict[int, np.ndarray]:
        """By column: the place of the best supported dependency that each cell violates, or −1.

        A wrong key makes the right values beside it look wrong, so a key with more violations than
        the cell has no say.
        """
        against = self._violations
        deciding = {column: np.full(self.rows, -1) for column in against}
        strongest = {column: np.zeros(self.rows) for column in against}
        for at, dependency in enumerate(self.dependencies):
            count = against[dependency.column]
            has_say = (
                (count > 0)
                & (count >= against.get(dependency.key, 0))
                & (self._expected(dependency) >= 0)
            )
            strength = np.append(dependency.agreeing, 0)[self.values[dependency.key]] * has_say
            deciding[dependency.column][strength > strongest[dependency.column]] = at
            np.maximum(strongest[dependency.column], strength, out=strongest[dependency.column])
        return deciding

    @cached_property
    def _marks(self) -> dict[int, np.ndarray]:
        """By column: marks the cells with an error of any kind."""
        marks = {column: places >= 0 for column, places in self._strongest_violation.items()}
        for column in sorted(set(self.scorer.checked) & set(self.lookups)):
            lookup = self.lookups[column]
            formed = [text or "" for text in lookup.reformatted]
            is_odd = np.array([*map(str.__ne__, lookup.texts, formed)], bool) | lookup.is_misspelt
            marks[column] = marks.get(column, False) | lookup.by_row(is_odd, False)
        return marks

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of errors in each row."""
        return sum(self._marks.values(), np.zeros(self.rows, int))

    def reasons(self, row: int) -> list[Reason]:
        """The surest come first: those that suggest a value, and that fewest rows dispute."""
        found = [self._reason(row, column) for column, marks in self._marks.items() if marks[row]]
        return sorted((replace(one, correction=one.expected) for one in found), key=_doubt)

    def _violated(self, row: int, column: int) -> FunctionalDependency | None:
        places = self._strongest_violation.get(column)
        return None if places is None or places[row] < 0 else self.dependencies[places[row]]

    def _reason(self, row: int, column: int) -> Reason:
        vocabulary, lookup = self.scorer.vocabularies[column], self.lookups[column]
        variable, place, value = vocabulary.variable, lookup.places[row], self.values[column][row]
        reason = Reason(variable.name, lookup.texts[place], surprise=ODD, variable=variable)
        if dependency := self._violated(row, column):
            return self._contradicted(reason, row, dependency)
        if not lookup.is_misspelt[place]:
            return replace(
                reason, expected=lookup.reformatted[place], word=ODD_FORM, basis=Basis.FORMAT
            )
        peers = Peers(int(vocabulary.counts[value]), agreeing=int(vocabulary.counts[value]))
        expected = vocabulary.spellings[value] or None
        return replace(reason, expected=expected, word=MISSPELT, basis=Basis.SPELLING, peers=peers)

    def _contradicted(self, reason: Reason, row: int, dependency: FunctionalDependency) -> Reason:
        vocabularies, group = self.scorer.vocabularies, self.values[dependency.key][row]
        key, lookup = vocabularies[dependency.key].variable.name, self.lookups[dependency.key]
        name = f"{key} = {lookup.texts[lookup.places[row]]}"
        peers = Peers(int(dependency.rows[group]), key, name, True, int(dependency.agreeing[group]))
        spellings = vocabularies[dependency.column].spellings
        expected: float | str | None = spellings[dependency.expected[group]]
        # Where two cells contradict each other equally, either may be the wrong one.
        if not expected or self._violated(row, dependency.key):
            expected = None
        if vocabularies[dependency.column].variable.is_continuous:
            with_numbers = float(str(reason.value)), None if expected is None else float(expected)
            reason, expected = replace(reason, value=with_numbers[0]), with_numbers[1]
        basis = Basis.SOURCES if dependency.is_weighed else Basis.KEY_MAJORITY
        return replace(reason, expected=expected, word=UNEXPECTED, basis=basis, peers=peers)
