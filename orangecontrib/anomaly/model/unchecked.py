"""What a result has not checked. "Nothing found" holds only for the rest."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from Orange.data import Table

from ..columns.encoding.currency_units import AmountColumns
from ..columns.encoding.preparation import Preparation
from ..columns.formatting.wording import quoted, rows_text
from ..columns.lookup import fetch
from ..columns.roles import guesses
from ..columns.roles.choice import (
    A_DATE,
    A_META,
    CATEGORY,
    CODES,
    LIKE_AN_ID,
    LIKE_LABELS,
    MONEY,
    ColumnUse,
)
from ..estimators.checks import DataError

# Pairs of a column's name and why it is not checked. A model stores them.
LostColumns = tuple[tuple[str, str], ...]
AS_TEXT, AS_CATEGORIES = "text among its numbers or dates", "its numbers are read as categories"
ABSENT = "not in the data"
MOST_NAMED = 8


@dataclass(frozen=True)
class Omissions:
    """The rows, columns and cells of a table that a model has not checked."""

    # Rows with no score.
    rows: int = 0
    # By column: why it is not checked; how many of its cells are blank or unreadable; and how many
    # are in a currency that the model knows too little of.
    columns: Mapping[str, str] = field(default_factory=dict)
    blanks: Counter[str] = field(default_factory=Counter)
    other_currencies: Counter[str] = field(default_factory=Counter)
    # By column of amounts: the column of currencies that the model does not go by.
    mixed: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, preparation: Preparation, table: Table, scores: np.ndarray, lost: LostColumns
    ) -> Self:
        """For a table with these scores, by a model that was fitted without the `lost` columns."""
        is_scored, encoders = ~np.isnan(scores), preparation.encoders
        blanks, other_currencies = Counter[str](), Counter[str]()
        currencies = preparation.currency_codes(table)
        columns = fetch(table, [encoder.variable for encoder in encoders])
        for encoder, column in zip(encoders, columns, strict=True):
            # In a column of rare remarks or alarms, a blank is the ordinary value.
            if encoder.role == CATEGORY and encoder.is_mostly_blank:
                continue
            name, is_blank = encoder.variable.name, np.isnan(encoder.read(column))
            blanks[name] = int((is_blank & is_scored).sum())
            has_no_unit = np.isnan(encoder.units_for(currencies))
            other_currencies[name] = int((has_no_unit & ~is_blank & is_scored).sum())
        mixed = _mixed_amounts(preparation, table) if currencies is None else {}
        return cls(int((~is_scored).sum()), dict(lost), +blanks, +other_currencies, mixed)

    def __add__(self, other: "Omissions") -> "Omissions":
        """Combines the omissions of two parts of a table."""
        return Omissions(
            self.rows + other.rows,
            {**self.columns, **other.columns},
            self.blanks + other.blanks,
            self.other_currencies + other.other_currencies,
            {**self.mixed, **other.mixed},
        )

    def sentence(self, any_flagged: bool = True) -> str:
        """Empty if all was checked. Dates, which most methods never read, are named only beside
        "nothing found".
        """
        by_cause: dict[str, list[str]] = {}
        for name, why in self.columns.items():
            if why != A_DATE or not any_flagged:
                by_cause.setdefault(why, []).append(name)
        parts = [f"{quoted(names, MOST_NAMED)} ({why})" for why, names in by_cause.items()]
        parts += [f"{rows_text(self.rows)} with no score"] * bool(self.rows)
        for cells, counts in (
            ("blank or unreadable cells in", self.blanks),
            ("amounts whose currency is new, rare or blank in", self.other_currencies),
        ):
            named = [f"'{name}' ({count:,})" for name, count in counts.most_common(MOST_NAMED)]
            more = f" and {len(counts) - len(named):,} more" * (len(counts) > len(named))
            parts += [f"{cells} {', '.join(named)}{more}"] * bool(named)
        sentences = [f"Not checked: {'; '.join(parts)}."] * bool(parts)
        if self.mixed:
            sentences.append(
                f"The model cannot tell the currencies in {quoted(self.mixed)} apart. Fit it with "
                f"{quoted(sorted(set(self.mixed.values())))} in use and no preprocessor."
            )
        return " ".join(sentences)


def _mixed_amounts(preparation: Preparation, table: Table) -> dict[str, str]:
    """By column of amounts: the column of currencies that the model should have gone by."""
    roles = {e.variable.name: MONEY if e.is_money else e.role for e in preparation.encoders}
    with suppress(DataError):
        if (money := AmountColumns.among(table, roles, fewest=2)).is_mixed:
            return dict.fromkeys(sorted(money.amounts), money.currency)
    return {}


def lost_columns(table: Table, uses: list[ColumnUse]) -> LostColumns:
    """The columns that a guess or a misreading left out. IDs, labels and remarks are no loss."""
    causes = ((use.name, _cause(table, use)) for use in uses)
    return tuple((name, why) for name, why in causes if why)


def _cause(table: Table, use: ColumnUse) -> str | None:
    if use.used:
        may_be_numbers = use.role == CATEGORY and not use.why.startswith(CODES)
        return AS_CATEGORIES if may_be_numbers and _holds_quantities(table, use) else None
    if use.why in (A_META, LIKE_AN_ID):
        is_guess = use.guessed or table.domain[use.name].is_string
        return AS_TEXT if is_guess and _holds_quantities(table, use) else None
    is_lost = use.misread or use.date_caution or (use.guessed and use.why != LIKE_LABELS)
    return use.why if is_lost else None


def _holds_quantities(table: Table, use: ColumnUse) -> bool:
    variable = table.domain[use.name]
    return not variable.is_continuous and guesses.holds_quantities(
        variable, table.get_column(variable)
    )
