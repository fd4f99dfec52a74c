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
from ..model.reasons import MISSPELT, ODD_FORM, RARE_SPELLING, Basis, Peers, Reason
from ..model.scorers.base import Explainer, Scorer
from .estimators.dependencies import FunctionalDependency
from .estimators.junk import text_kind
from .estimators.typos import COMMON
from .forms import is_safe_mending
from .meaning import is_garbled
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


def _doubt(reason: Reason) -> tuple[bool, bool, float, str]:
    disputing = 1 - reason.peers.agreeing / reason.peers.rows if reason.peers else 0
    return reason.correction is None, reason.expected is None, disputing, reason.column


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
        """The surest come first: those that name a value, and that fewest rows dispute."""
        found = [self._reason(row, column) for column, marks in self._marks.items() if marks[row]]
        return sorted(found, key=_doubt)

    def _violated(self, row: int, column: int) -> FunctionalDependency | None:
        places = self._strongest_violation.get(column)
        return None if places is None or places[row] < 0 else self.dependencies[places[row]]

    def _reason(self, row: int, column: int) -> Reason:
        written = self._as_written(row, column)
        if not (dependency := self._violated(row, column)):
            return written
        reason = self._contradicted(written, row, dependency)
        # Sources report one fact, which has one true value.
        is_sure = dependency.is_weighed or self._is_no_real_value(row, column, reason)
        return replace(reason, correction=reason.expected) if is_sure else reason

    def _is_no_real_value(self, row: int, column: int, outvoted: Reason) -> bool:
        """Whether an outvoted text is junk, or a rare and garbled form of the expected one.

        A real value may be a true exception, or its key may be the cell that is wrong.
        """
        old, new, lookup = outvoted.value, outvoted.expected, self.lookups[column]
        if not (isinstance(old, str) and isinstance(new, str)):
            return False
        is_odd = self._as_written(row, column).word is not None
        if text_kind(old) != text_kind(new) and not set(old) & set(new) - {" ", "."}:
            return is_odd
        entry = lookup.entries[lookup.places[row]]
        is_rare = entry < 0 or self.scorer.vocabularies[column].counts[entry] < COMMON
        # With a second witness against it, the text need not look much like the right one.
        has_witness = is_odd or self._violations[column][row] > 1
        return bool(is_rare) and is_garbled(old, new, 1.0 if has_witness else 0.5)

    def _is_confirmed(self, row: int, column: int, by_sources: bool = False) -> bool:
        """Whether the other rows with its key have the value that the cell stands for."""
        return any(
            dependency.column == column
            and (dependency.is_weighed or not by_sources)
            and 0 <= (key := self.values[dependency.key][row]) < len(dependency.expected)
            and dependency.expected[key] == self.values[column][row] >= 0
            for dependency in self.dependencies
        )

    def _as_written(self, row: int, column: int) -> Reason:
        """What is wrong with the text itself. The reason has no word if nothing is."""
        vocabulary, lookup = self.scorer.vocabularies[column], self.lookups[column]
        variable, place, value = vocabulary.variable, lookup.places[row], self.values[column][row]
        text, new = lookup.texts[place], lookup.reformatted[place]
        reason = Reason(variable.name, text, surprise=ODD, variable=variable)
        odd_form = replace(reason, word=ODD_FORM, basis=Basis.FORMAT)
        if not lookup.is_misspelt[place]:
            if new == text:
                return reason
            is_safe = new is not None and (
                is_safe_mending(text, new, vocabulary.form, variable.name)
                or self._is_confirmed(row, column, by_sources=True)
            )
            return replace(odd_form, expected=new, correction=new if is_safe else None)
        if value == len(vocabulary.keys):
            return odd_form
        rows, usual = int(vocabulary.counts[value]), vocabulary.spellings[value] or None
        is_confirmed = self._is_confirmed(row, column)
        is_safe = vocabulary.is_safe_respelling(lookup.entries[place], text, is_confirmed)
        return replace(
            reason,
            expected=usual,
            correction=usual if is_safe else None,
            word=MISSPELT if is_safe else RARE_SPELLING,
            basis=Basis.SPELLING,
            peers=Peers(rows, agreeing=rows),
        )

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
        return replace(
            reason, expected=expected, correction=None, word=UNEXPECTED, basis=basis, peers=peers
        )
