"""The coefficients of PU Pretraining's linear model, by the user's columns."""

import numpy as np

from ...training.fit import Fit

NO_COEFFICIENTS = (
    "Gaussian bases have no coefficient for a column. Set Bases to 'Raw' to see the paper's "
    "linear model."
)


def coefficient_bars(fit: Fit) -> dict[str, float]:
    """The size of each column's coefficient under its caption, the largest first.

    A category or a date can have several coefficients, and then gets the length of their vector.
    """
    if fit.estimator.coef_ is None:
        return {}
    # Per SD of all rows: a column in which the anomalies lie far out needs only a gentle slope.
    coefficients = fit.estimator.coef_ * fit.training.X.std(axis=0)
    preparation = fit.training.preparation
    numbers = {var.name for var in preparation.variables if var.is_continuous and not var.is_time}
    bars = {}
    for name, span in zip(preparation.names, preparation.spans, strict=True):
        own = coefficients[span]
        if len(own):
            size = float(np.linalg.norm(own))
            has_sign = len(own) == 1 and name in numbers and size > 0
            bars[f"{name}: {_with_direction(own[0]) if has_sign else f'{size:.2f}'}"] = size
    return dict(sorted(bars.items(), key=lambda bar: -bar[1]))


def _with_direction(coefficient: float) -> str:
    return f"{coefficient:+.2f} ({'higher' if coefficient > 0 else 'lower'} raises the score)"
