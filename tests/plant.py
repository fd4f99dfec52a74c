"""A week of two pumps' readings, with faults that no method could miss."""

import numpy as np
import pandas as pd

STEPS = 7 * 48
# The pump and the first and last reading of each.
SHIFT, SPIKE = ("A", 100, 139), ("B", 250, 250)


def week(start="2025-03-03", faults=True, zone=None):
    times = pd.date_range(start, periods=STEPS, freq="30min", tz=zone)
    rng, frames = np.random.default_rng(times[0].day), []
    for (pump, first, last), level in ((SHIFT, 40), (SPIKE, 70)):
        rhythm = 8 * np.sin(times.hour.to_numpy() / 24 * 2 * np.pi)
        heat = level + rhythm + rng.uniform(-1, 1, STEPS)
        heat[first : last + 1] += 60 * faults
        frames.append(pd.DataFrame({"when": times, "pump": pump, "heat": heat.round(2)}))
    return pd.concat(frames).sort_values("when", kind="stable").reset_index(drop=True)


def faulty_rows():
    """The rows of a week's table that hold the faults."""
    return [2 * at + (pump == "B") for pump, a, b in (SHIFT, SPIKE) for at in range(a, b + 1)]
