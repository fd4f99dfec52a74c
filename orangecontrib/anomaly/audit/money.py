"""How many decimals amounts have, and columns of money that show them all."""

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
