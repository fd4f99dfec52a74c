"""Tells a trend that is normal, such as growth, from one that is a fault, such as wear."""

from dataclasses import replace

import numpy as np

from .baseline import MachineBaseline


def with_drifts(baselines: dict[str, MachineBaseline]) -> dict[str, MachineBaseline]:
    """The baselines, without each trend that most of the other machines do not share."""
    directions = np.array(
        [[c.direction if c else np.nan for c in one.columns] for one in baselines.values()]
    )
    fellows = np.count_nonzero(~np.isnan(directions), axis=0) - 1
    is_alone = np.zeros(directions.shape, bool)
    for way in (-1, 1):
        sharing = np.count_nonzero(directions == way, axis=0) - 1
        is_alone |= (directions == way) & (2 * sharing < fellows)
    return {
        key: replace(
            one,
            columns=tuple(
                column.without_trend() if column and is_drift else column
                for column, is_drift in zip(one.columns, marks, strict=True)
            ),
        )
        for (key, one), marks in zip(baselines.items(), is_alone, strict=True)
    }
