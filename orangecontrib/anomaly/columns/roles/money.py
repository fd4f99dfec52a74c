"""Which column is the money, and which others would fit."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from Orange.data import Variable

from ...estimators.checks import DataError
from . import names, read_as
from .choice import AMOUNT, MONEY, OVERRIDDEN, ColumnUse
from .currencies import signed_numbers
from .samples import ColumnSamples


class Certainty(IntEnum):
    """How sure it is that a column is the money."""

    ANY_NUMBER = 0
    # Its name is like "Total", which may be of anything.
    HINTED = 1
    # It is named as money, but its cells are no usable quantities.
    NAMED = 2
    # The table's only quantity, with cents and a wide range.
    SHAPED = 3
    EVIDENT = 4
    CHOSEN_ON_LOADING = 5
    CHOSEN = 6


class MoneyColumns(NamedTuple):
    """The columns that fit as the money, the likeliest first."""

    columns: list[Variable]
    certainty: Certainty
    # Whether several columns were as certain, even if their sizes tell against them.
    is_contested: bool


def money_columns(samples: ColumnSamples, uses: Mapping[Variable, ColumnUse]) -> MoneyColumns:
    """The best of the columns in `uses`. Ties go by the alphabet, never by the columns' order."""
    rated = {v: _certainty(samples, v, uses[v]) for v in sorted(uses, key=lambda v: v.name)}
    best = max((one for one in rated.values() if one is not None), default=Certainty.ANY_NUMBER)
    fitting = [variable for variable, certainty in rated.items() if certainty == best]
    if len(fitting) < 2:
        return MoneyColumns(fitting, best, False)
    sizes = {variable: _Size.of(samples, variable) for variable in fitting}
    first, *others = sorted(fitting, key=sizes.__getitem__, reverse=True)
    # A tax or a discount is too small to be taken for the amount.
    rivals = [v for v in others if sizes[v].total >= sizes[first].total / 2]
    return MoneyColumns([first, *rivals], best, True)


def _certainty(samples: ColumnSamples, variable: Variable, use: ColumnUse) -> Certainty | None:
    """None for a column that cannot be the money."""
    is_quantity = use.used and use.role in (AMOUNT, MONEY)
    if use.why == OVERRIDDEN and use.used:
        chosen = {MONEY: Certainty.CHOSEN, AMOUNT: Certainty.ANY_NUMBER}
        return chosen.get(use.role)
    if on_loading := read_as.chosen_type(variable):
        chosen = {read_as.MONEY: Certainty.CHOSEN_ON_LOADING, read_as.NUMBER: Certainty.ANY_NUMBER}
        return chosen.get(on_loading)
    if samples.has_currencies(variable) or (is_quantity and names.is_money(variable)):
        return Certainty.EVIDENT
    if use.role == MONEY:
        return Certainty.SHAPED
    # A misread column is refused later, with the cause. Another must not stand in for it.
    if not (variable.is_continuous or use.misread or is_quantity):
        return None
    if names.is_money(variable):
        return Certainty.NAMED
    if names.rank(variable, names.TOTAL):
        return Certainty.HINTED
    return Certainty.ANY_NUMBER if is_quantity else None


class _Size(NamedTuple):
    """What tells an amount from other numbers. It sorts higher for the likelier one."""

    has_cents: bool
    total: float

    @classmethod
    def of(cls, samples: ColumnSamples, variable: Variable) -> "_Size":
        try:
            sizes = np.abs(signed_numbers(variable, samples.values(variable))[0])
        except DataError:
            return cls(False, 0.0)
        sizes = sizes[sizes < 1e13]
        return cls(bool(len(sizes) and np.mean(sizes % 1 > 0) > 0.1), float(sizes.sum()))
