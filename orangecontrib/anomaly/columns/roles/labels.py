"""Where known-normal rows and known anomalies come from, and which class value is normal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from Orange.data import Domain, Table, Variable
from Orange.data.variable import MISSING_VALUES

from ...estimators.checks import DataError, check_number
from ..added import ANSWER, added_columns, role
from ..formatting.cell_text import label_text
from ..formatting.wording import quoted
from ..lookup import all_variables, find
from ..parsing.canonical import canonical
from ..parsing.texts import as_labels
from . import guesses, names
from .choice import is_wide_sparse

DEFAULT_REVEALED = 0.5


@dataclass(frozen=True, init=False)
class ColumnValues:
    """The rows in which a column has one of some values, whatever their case and spacing."""

    column: str
    values: tuple[str, ...]

    def __init__(self, column: str, values: Iterable[object]) -> None:
        listed = [values] if isinstance(values, str) else values
        object.__setattr__(self, "column", column)
        object.__setattr__(self, "values", tuple(map(str, listed)))

    def read(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the matching rows and of the blank ones."""
        variable = find(table.domain, self.column)
        if variable is None:
            raise DataError(
                f"The data has no column '{self.column}' to take labels from. Pick another column."
            )
        labels = as_labels(variable, table.get_column(variable))
        return labels.isin([canonical(value) for value in self.values]), labels.codes < 0

    def __str__(self) -> str:
        return f"'{self.column}' is {quoted(self.values) or 'nothing'}"


class KnownNormal(ColumnValues):
    """A column, and the values in it that mean normal. All else, blanks too, is unlabeled.

    >>> KnownNormal("status", ["ok"])
    KnownNormal(column='status', values=('ok',))
    """


class KnownAnomaly(ColumnValues):
    """A column, and the values in it that mean anomaly.

    >>> KnownAnomaly("status", ["fraud", "error"])
    KnownAnomaly(column='status', values=('fraud', 'error'))
    """


class KnownRows:
    """A second table of known-normal rows.

    Rows that are also in the data are only marked there, so that a test row never reaches a
    training fold. Without the mask `outside`, one shared row is taken to mean that all are.
    """

    def __init__(self, rows: Table, outside: np.ndarray | None = None) -> None:
        self.rows, self.outside = rows, outside

    @classmethod
    def beside(cls, rows: Table, data: Table | None) -> "KnownRows":
        return cls(rows, None if data is None else ~np.isin(rows.ids, data.ids))

    def __deepcopy__(self, memo: dict[int, object]) -> "KnownRows":
        # Test & Score copies learners, and a copied table gets new row ids.
        return self

    def __str__(self) -> str:
        return "the Known Normal input"


@dataclass(frozen=True, eq=False)
class KnownMask:
    """Known-normal rows that are already picked out: those of one table, and any from outside."""

    known: np.ndarray
    outside: Table | None


@dataclass(frozen=True)
class RevealedShare:
    """For experiments: reveal this share of the class's normal rows and hide every other label."""

    share: float = DEFAULT_REVEALED
    normal_value: str | None = None

    def __str__(self) -> str:
        return f"{self.share:.0%} of the class's normal rows"

    def in_table(self, table: Table) -> str:
        """The description for a report, with the class value that is normal in this table."""
        class_var = table.domain.class_var
        normal = class_var.values[normal_index(table, self.normal_value)]
        return f"a random {self.share:.0%} of the rows where '{class_var.name}' is '{normal}'"


Source = KnownNormal | KnownRows | KnownMask | RevealedShare


def as_source(known_normal: Source | float | None, normal: str | None) -> Source | None:
    if known_normal is None or isinstance(known_normal, Source):
        return known_normal
    check_number("known_normal, if not a KnownNormal or a Table,", known_normal, 0, 1)
    return RevealedShare(known_normal, normal)


def known_rows(source: Source, table: Table) -> tuple[np.ndarray, Table | None]:
    """The mask of the table's known-normal rows, and those that lie outside it."""
    if isinstance(source, KnownMask):
        return source.known, source.outside
    if isinstance(source, KnownNormal):
        known, _ = source.read(table)
        if not known.any():
            raise DataError(
                f"There are no known-normal rows: {source} in no row. Tick the values that mean "
                "normal, or pick another column."
            )
        return known, None
    if isinstance(source, KnownRows):
        if not len(source.rows):
            raise DataError("The Known Normal table has no rows. Fill it, or disconnect it.")
        known = np.isin(table.ids, source.rows.ids)
        if source.outside is None:
            return known, None if known.any() else source.rows
        return known, source.rows[source.outside] if source.outside.any() else None
    if not table.domain.has_discrete_class:
        raise DataError(
            "There are no known-normal rows. Pick the column that marks them, connect them to the "
            "Known Normal input, or give the data a categorical class to reveal some from."
        )
    normal = np.flatnonzero(normal_index(table, source.normal_value) == table.Y)
    known = np.zeros(len(table), bool)
    known[np.random.default_rng(0).permutation(normal)[: round(source.share * len(normal))]] = True
    return known, None


@dataclass(frozen=True)
class ComputeKnown:
    """Computes `PU set`, and tells widgets downstream where its labels came from."""

    source: Source

    def __call__(self, table: Table) -> np.ndarray:
        try:
            return known_rows(self.source, table)[0].astype(float)
        except ValueError:
            return np.zeros(len(table))


def review_caution(source: Source | None, table: Table) -> str | None:
    """A warning, if the known-normal rows are those that a review dismissed."""
    if isinstance(source, KnownRows):
        column = find(source.rows.domain, ANSWER)
        answers = [] if column is None else as_labels(column, source.rows.get_column(column))
        dismissed = bool(2 * np.count_nonzero(pd.notna(answers)) > len(answers))
    else:
        column = find(table.domain, source.column) if isinstance(source, KnownNormal) else None
        dismissed = column is not None and ANSWER in (column.name, role(column))
    if not dismissed:
        return None
    return (
        "The known-normal rows are answers from a review. Those rows were asked about because they "
        "look odd, so they are no fair sample of the normal rows. Check a random sample instead."
    )


def normal_index(table: Table, normal_value: str | None) -> int:
    """The index of the class value that means normal: the most frequent, unless one is named."""
    values = table.domain.class_var.values
    if normal_value is None:
        counts = np.bincount(table.Y[~np.isnan(table.Y)].astype(int), minlength=1)
        # Every fold of a table with equal classes must take the same one, so a lead of less than
        # half a standard error goes to the first.
        return int(np.argmax(counts.max() - counts <= np.sqrt(counts.max() + counts) / 2))
    spellings = [canonical(value) for value in values]
    if canonical(normal_value) not in spellings:
        raise DataError(
            f"The class has no value '{normal_value}'. Pick the normal one from {quoted(values)}."
        )
    return spellings.index(canonical(normal_value))


def _label_columns(table: Table) -> Iterator[tuple[Variable, pd.Categorical]]:
    domain = table.domain
    wide, ours = is_wide_sparse(table), added_columns(table)
    for variable in domain.class_vars + domain.metas if wide else all_variables(domain):
        values = table.get_column(variable)
        if variable.name not in (*ours, ANSWER) and guesses.may_hold_labels(variable, values):
            yield variable, as_labels(variable, values)


def guess_known_normal(table: Table) -> KnownNormal | None:
    """The likeliest column of labels. A class counts only if it cannot be the whole truth."""
    for variable, labels in _label_columns(table):
        normal = guesses.normal_values(variable, labels)
        if normal and (variable not in table.domain.class_vars or is_partial(labels.categories)):
            return KnownNormal(variable.name, normal)
    return None


def class_anomalies(table: Table, normal_value: str | None) -> KnownAnomaly:
    """All values of the class but the normal one."""
    class_var, normal = table.domain.class_var, normal_index(table, normal_value)
    return KnownAnomaly(class_var.name, np.delete(class_var.values, normal))


def guess_truth(table: Table, normal_value: str | None = None) -> KnownAnomaly | None:
    """The likeliest column that tells anomalies from normal rows, and its anomaly values."""
    class_var = truth_class(table.domain)
    if class_var and len(class_var.values) == 2 and not is_partial(class_var.values):
        return class_anomalies(table, normal_value)
    for variable, labels in _label_columns(table):
        values = set(labels.categories) & (guesses.ANOMALY_WORDS | guesses.YES_WORDS)
        if values and names.name_words(variable) & names.TRUTH_NAMES:
            return KnownAnomaly(variable.name, sorted(values))
    return None


def commonest_values(table: Table, column: str, most: int) -> dict[str, int]:
    """The row counts of a column's values, each under one of its spellings."""
    variable = find(table.domain, column)
    if variable is None:
        return {}
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for value, count in pd.Series(table.get_column(variable)).value_counts().head(most).items():
        plain_number = variable.is_continuous and not variable.is_time
        text = canonical(value) if plain_number else label_text(variable, value).strip()
        if text not in MISSING_VALUES:
            counts[spelling.setdefault(canonical(text), text)] += count
    return dict(counts.most_common())


def is_partial(values: Iterable[str]) -> bool:
    """Whether a column with these values tells only known from unknown."""
    spellings = {canonical(value) for value in values}
    return len(spellings) == 1 or bool(spellings & guesses.UNKNOWN_WORDS)


def guess_known_anomaly(source: Source | None, table: Table) -> KnownAnomaly | None:
    """Values such as "fault" in the column of known-normal labels, unless that is the class."""
    variable = find(table.domain, source.column) if isinstance(source, KnownNormal) else None
    if variable is None or variable in table.domain.class_vars:
        return None
    values = set(as_labels(variable, table.get_column(variable)).categories) & guesses.ANOMALY_WORDS
    return KnownAnomaly(variable.name, sorted(values)) if values else None


def truth_class(domain: Domain) -> Variable | None:
    """The class, if one of its values can be normal and the others anomalies."""
    is_usable = domain.has_discrete_class and len(domain.class_var.values) > 1
    return domain.class_var if is_usable else None


def class_problem(domain: Domain) -> str | None:
    """Why predictions cannot be compared with this class, if there is one and they cannot."""
    if not domain.class_vars or truth_class(domain):
        return None
    return (
        "Testing an anomaly detector needs one categorical class that tells normal rows from "
        f"others, and {quoted(var.name for var in domain.class_vars)} is not such a class. Make "
        "one with Discretize, or choose another target in Select Columns."
    )
