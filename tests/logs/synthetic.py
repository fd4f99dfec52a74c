"""Synthetic logs."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from tests.tables import to_table

START = pd.Timestamp("2025-03-03")


def cpu(days=14, memory=0.5, seed=0, start=START):
    """A reading every ten minutes, from 30 at night to 50 at noon."""
    steps = np.arange(144 * days)
    shocks = np.random.default_rng(seed).normal(size=len(steps))
    noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks)
    load = 40 - 10 * np.cos(2 * np.pi * steps / 144) + noise
    return pd.DataFrame({"taken": start + pd.to_timedelta(10 * steps, "min"), "CPU": load.round(2)})


def log_table(frame):
    """With its times as text."""
    times = frame.select_dtypes(["datetime", "datetimetz"])
    texts = {name: column.astype(str).replace("NaT", "") for name, column in times.items()}
    return to_table(frame.assign(**texts).reset_index(drop=True), metas=list(times))
