"""Learning how a table writes its texts, and which columns go together."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..columns.digests import digest, new_salt
from ..columns.formatting.wording import quoted
from ..columns.lookup import fetch
from ..columns.parsing.texts import Column
from ..columns.roles.guesses import is_named_code
from ..estimators.progress import checkpoint
from .estimators.dependencies import FunctionalDependency, find_dependencies
from .estimators.junk import are_of_another_kind
from .estimators.typos import REPEATED, TIMES_RARER, find_typos
from .forms import CodeFormat, Quantity, fit_form, mended
from .meaning import without_a_stray
from .scorer import TextErrorScorer
from .vocabulary import Vocabulary, folded, plain, written

MOST_COLUMNS = 60
# One row against this many is a slip, and no second way to write a value.
ONE_IN = 10


@dataclass(frozen=True)
class ColumnValues:
    """A column's values, each with all its spellings."""

    variable: Variable
    form: Quantity | CodeFormat | None
    # For each row; −1 for a blank.
    codes: np.ndarray
    # The commonest spelling of each, and whether it is clearly so.
    spellings: list[str]
    is_settled: np.ndarray
    # For each value: the one that it is a typo of, or else itself.
    sources: np.ndarray
    # For a typo: whether it is one beyond doubt. For another value: whether hardly any rows write
    # it in another way.
    is_sure: np.ndarray
    is_junk: np.ndarray

    @classmethod
    def of(cls, variable: Variable, columns: list[Column]) -> Self:
        """The order of the rows has no say in the order of the values."""
        parts = [written(column) for column in columns]
        cells = np.concatenate([np.array([*texts, ""], object)[places] for places, texts in parts])
        places, texts = pd.factorize(cells, sort=True)
        counts, form = np.bincount(places), None
        if not variable.is_continuous:
            tally = Counter({t: n for t, n in zip(texts, counts.tolist(), strict=True) if t})
            form = fit_form(tally, is_named_code(variable))
            # A text that is in no known form is no evidence of what is right.
            texts = [mended(text, form) or "" for text in texts]
        tally = pd.Series(counts).groupby(np.array(texts, object)).sum().drop("", errors="ignore")
        tally = tally.sort_values(ascending=False, kind="stable")
        keys = pd.factorize(np.array([*map(folded, tally.index)], object))[0]
        first, counts = ~pd.Index(keys).duplicated(), tally.to_numpy()
        runner_up = np.zeros(first.sum(), int)
        np.maximum.at(runner_up, keys[~first], counts[~first])
        codes = np.append(keys, -1)[tally.index.get_indexer(texts)][places]
        is_settled = counts[first] > np.maximum(runner_up, 1)
        others = np.bincount(keys[~first], counts[~first], first.sum())
        is_sure = others <= np.maximum(REPEATED * counts[first], counts[first] >= ONE_IN)
        sources, is_junk = np.arange(first.sum()), np.zeros(first.sum(), bool)
        return cls(
            variable, form, codes, [*tally.index[first]], is_settled, sources, is_sure, is_junk
        )

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.sources) + 1)[1:]

    @property
    def mended_codes(self) -> np.ndarray:
        return np.append(np.where(self.is_junk, -1, self.sources), -1)[self.codes]

    def without_typos(self, others: list[Self]) -> Self:
        """With its typos and junk known. Numbers and dates that look alike are no typos."""
        if self.form or self.variable.is_continuous:
            return self
        texts, counts = [*map(plain, self.spellings)], self.counts
        is_junk, strays = are_of_another_kind(texts, counts), self._strays()
        # What is known to be wrong is no typo's source, and says nothing of the other values.
        is_known = np.append(is_junk, True)
        is_known[list(strays)] = True
        codes = np.where(is_known[self.codes], -1, self.codes)
        sources, is_sure, is_unknown = find_typos(texts, codes, [other.codes for other in others])
        sources[list(strays)], is_sure[list(strays)] = list(strays.values()), True
        sources = sources[sources]
        is_typo = sources != self.sources
        is_junk = (is_junk | is_unknown)[sources]
        is_sure = np.where(is_typo, is_sure, self.is_sure)
        return replace(self, sources=sources, is_sure=is_sure, is_junk=is_junk)

    def _strays(self) -> dict[int, int]:
        """The values that are a far commoner one with a stray character, each with that one."""
        place, counts = {text: at for at, text in enumerate(self.spellings)}, self.counts
        return {
            at: place[meant]
            for at, text in enumerate(self.spellings)
            for meant in without_a_stray(text)
            if meant in place and counts[place[meant]] >= TIMES_RARER * counts[at]
        }

    def vocabulary(self, in_dependency: bool) -> tuple[Vocabulary, np.ndarray]:
        """The vocabulary, and the places of the values that it keeps: repeated and wrong ones."""
        counts = self.counts
        is_kept = self.is_junk | ((counts > 1) & (in_dependency or not self.variable.is_continuous))
        typos = np.flatnonzero(self.sources != np.arange(len(counts)))
        is_kept[typos] = is_kept[self.sources[typos]] = True
        kept, salt = np.flatnonzero(is_kept), new_salt()
        spellings = tuple(self.spellings[at] for at in kept.tolist())
        exact = zip(spellings, self.is_settled[kept], strict=True)
        vocabulary = Vocabulary(
            self.variable,
            self.form,
            salt,
            tuple(digest(salt, folded(text)) for text in spellings),
            tuple(digest(salt, text) if is_settled else "" for text, is_settled in exact),
            spellings,
            counts[kept],
            np.where(self.is_junk[kept], len(kept), kept.searchsorted(self.sources[kept])),
            self.is_sure[kept],
        )
        return vocabulary, kept


def _is_label(variable: Variable, codes: Collection[str]) -> bool:
    return not variable.is_continuous or variable.name in codes


def _in_order(variables: Sequence[Variable]) -> list[Variable]:
    """Texts have most of the errors."""
    return sorted(variables, key=lambda var: (var.is_continuous, var.name))


def unchecked_columns(variables: Sequence[Variable]) -> list[str]:
    return [var.name for var in _in_order(variables)[MOST_COLUMNS:] if not var.is_continuous]


def unchecked_notes(variables: Sequence[Variable]) -> list[str]:
    if not (beyond := unchecked_columns(variables)):
        return []
    return [
        f"Spellings and forms are checked in {MOST_COLUMNS} columns, and not in {quoted(beyond)}. "
        "To check those, set others to Ignore on the Columns tab."
    ]


def text_error_scorer(
    tables: list[Table],
    variables: Sequence[Variable],
    codes: Collection[str],
    check: Collection[str],
    within: Collection[str],
    floor: float | None,
) -> TextErrorScorer | None:
    """None if there is nothing to check. `codes` names the numeric columns that are no amounts."""
    variables = _in_order(variables)[:MOST_COLUMNS]
    # Only other sources can contradict a number, which takes two columns of labels.
    if sum(_is_label(var, codes) for var in variables) < 2:
        variables = [var for var in variables if not var.is_continuous]
    columns: list[ColumnValues] = []
    for variable, *parts in zip(variables, *(fetch(t, variables) for t in tables), strict=True):
        checkpoint(0.5 * len(columns) / len(variables))
        # Sources that agree on a number make it repeat.
        if _is_label(variable, codes) or 2 * len(pd.unique(parts[0][1])) <= len(parts[0][1]):
            columns.append(ColumnValues.of(variable, parts))
    labels = [at for at, c in enumerate(columns) if _is_label(c.variable, codes)]
    columns = [
        c.without_typos([columns[at] for at in labels if columns[at] is not c]) for c in columns
    ]
    checked = [at for at, column in enumerate(columns) if column.variable.name in check]
    keys = [at for at in labels if columns[at].variable.name in within]
    found = list(
        find_dependencies([column.mended_codes for column in columns], keys, labels, checked)
    )
    dependent = {at for dependency in found for at in (dependency.key, dependency.column)}
    texts = [at for at in checked if not columns[at].variable.is_continuous]
    if not (used := sorted(dependent | set(texts))):
        return None
    vocabularies, kept = zip(*(columns[at].vocabulary(at in dependent) for at in used), strict=True)

    def renumbered(dependency: FunctionalDependency) -> FunctionalDependency:
        column, key = used.index(dependency.column), used.index(dependency.key)
        size = len(columns[dependency.key].sources)
        expected, agreeing, rows = (
            np.pad(part, (0, size - len(part)), constant_values=blank)[kept[key]]
            for part, blank in (
                (dependency.expected, -1),
                (dependency.agreeing, 0),
                (dependency.rows, 0),
            )
        )
        expected = np.where(expected < 0, -1, kept[column].searchsorted(expected))
        return FunctionalDependency(column, key, expected, agreeing, rows, dependency.is_weighed)

    return TextErrorScorer(
        vocabularies, tuple(map(used.index, texts)), tuple(map(renumbered, found)), floor
    )
