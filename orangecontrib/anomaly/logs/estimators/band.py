"""The range in which a column's readings are expected, as it is plotted and cited in reasons."""

import numpy as np
from scipy.ndimage import binary_opening, uniform_filter1d

from .baseline import Evidence, MachineBaseline
from .control_limits import NEIGHBOURS, local_level
from .detection import LONGEST_SPIKE


def expected_band(baseline: MachineBaseline, evidence: Evidence, index: int) -> np.ndarray:
    """The low and the high end for each reading, as two rows.

    The band follows the local level of the ordinary readings, and keeps it through an incident.
    Where they have left their seasonal trend or a relation, it is centred on what that predicts.
    """
    column, expected = baseline.columns[index], evidence.expected[:, index]
    if column is None:
        return np.array([expected, expected])
    residuals, is_out = evidence.residuals(index), evidence.breaks_relation[:, index]
    is_fault = np.maximum(evidence.departure[:, index], evidence.stuck[:, index]) > 1
    ordinary, level = np.flatnonzero(~is_fault & ~np.isnan(residuals)), np.zeros(len(expected))
    if len(ordinary):
        medians, places = local_level(residuals[ordinary]), np.arange(len(expected))
        level = np.interp(places, ordinary, uniform_filter1d(medians, NEIGHBOURS))
        # What comes after a change must not pull on what was expected during it.
        level[is_fault] = medians[np.maximum(ordinary.searchsorted(places[is_fault]) - 1, 0)]
    is_off = binary_opening(evidence.is_off_trend[:, index], np.ones(LONGEST_SPIKE + 1))
    margin = np.where(is_off, column.limits.wide_margin, column.limits.margin)
    for relation in baseline.relations:
        margin[is_out & (relation.column == index)] = relation.limits.margin
    offsets = level * ~(is_off | is_out) + margin * np.array([[-1], [1]])
    return expected + offsets * evidence.spread[:, index]
