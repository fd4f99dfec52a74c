"""A column that plays the analyst, for teaching and for Test & Score."""

import numpy as np
from Orange.data import Table

from ..columns.roles.labels import KnownAnomaly, normal_index
from ..estimators.checks import DataError

CLASS = "class"


def simulated_answers(
    table: Table, feedback: KnownAnomaly | str, normal_value: str | None
) -> np.ndarray:
    """1 for an anomaly and 0 for a normal row; unknown where the column is blank."""
    if isinstance(feedback, KnownAnomaly):
        anomaly, blank = feedback.read(table)
        if not feedback.values:
            raise DataError("No value of the answer column means anomaly. Tick one.")
    elif feedback == CLASS and table.domain.has_discrete_class:
        anomaly, blank = normal_index(table, normal_value) != table.Y, np.isnan(table.Y)
    else:
        raise DataError(
            "Simulated answers need a categorical class, or a column and its anomaly values. "
            "Pick a column that holds the answers."
        )
    return np.where(blank, np.nan, anomaly)
