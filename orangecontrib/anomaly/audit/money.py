"""Money as text and as a column, with all its decimals and with each currency's sum apart."""

from collections.abc import Mapping

import numpy as np
from Orange.data import ContinuousVariable

# Sums of floats are compared at this many decimals.
DECIMALS = 6


def decimals_for(amounts: np.ndarray) -> int:
    """Cents, or as many decimals as the amounts have."""
    amounts = amounts[np.isfinite(amounts)]
    fits = (n for n in range(2, DECIMALS) if np.allclose(amounts.round(n), amounts, 1e-14, 1e-9))
    return next(fits, DECIMALS)


def money_variable(name: str, decimals: int) -> ContinuousVariable:
    variable = ContinuousVariable(name, decimals)
    # For over five decimals, Orange's format is "%g", which keeps six digits.
    variable.format_str = f"%.{decimals}f"
    return variable


def money_text(amount: float, decimals: int = 2) -> str:
    return f"{round(amount, decimals) + 0.0:,.{decimals}f}"


def sums_text(sums: Mapping[str, float], decimals: int = 2) -> str:
    """Such as "1,200.00 EUR and 90.50 SEK"."""
    *others, last = [
        f"{money_text(amount, decimals)} {currency}".strip()
        for currency, amount in (sums or {"": 0.0}).items()
    ]
    return f"{', '.join(others)} and {last}" if others else last
