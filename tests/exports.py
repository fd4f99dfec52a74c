"""Tables shaped like exports: codes, dates and money. Their last rows are the anomalies."""

import numpy as np
import pandas as pd

SIZES = {"coffee": 4, "bus": 2.5, "lunch": 12, "fuel": 50, "rent": 1100, "salary": -3200}


def charges(rng, rows=1500):
    """Column names say nothing. The last 4 are thirty times their merchant's usual charge."""
    merchant, card = rng.integers(60, size=rows), rng.integers(25, size=rows)
    amount = rng.lognormal(4.5, 1, 60)[merchant] * rng.lognormal(0, 0.3, rows)
    amount[-4:] *= 30
    amount[:3] = 0.34
    return pd.DataFrame(
        {
            "a": rng.choice(np.arange(2000, 18_000), 60, replace=False)[merchant],
            "b": rng.integers(1001, 99_999, 60)[merchant],
            "c": np.array([f"Unit {n}" for n in range(25)])[card],
            "d": amount.round(2),
        }
    )


def identical(rng):
    """The last 35 rows are equal."""
    values = rng.normal(size=(1000, 4))
    values[-35:] = 7, 0, 0, 0
    return pd.DataFrame(values.round(3), columns=["heat", "acid", "flow", "volts"])


def ledger(rng):
    """Costs are negative. The last 5 are ten times their category's."""
    names = rng.choice(list(SIZES), 600, p=[0.3, 0.25, 0.25, 0.12, 0.04, 0.04])
    names[-5:] = "coffee", "bus", "lunch", "coffee", "bus"
    amount = -pd.Series(SIZES)[names].to_numpy() * rng.lognormal(0, 0.2, 600)
    amount[-5:] *= 10
    return pd.DataFrame({"category": names, "amount": amount.round(2)})


def wrong_signs(rng):
    """The last 6 have the wrong sign for their type."""
    is_debit, vendor = rng.random(600) < 0.7, rng.choice(list("ABCDEF"), 600)
    amount = np.where(is_debit, -1, 1) * rng.lognormal(4, 0.8, 600)
    amount[-6:] *= -1
    kind = np.where(is_debit, "debit", "credit")
    return pd.DataFrame({"vendor": vendor, "type": kind, "amount": amount.round(2)})


def wrong_dates(rng):
    """The last 6 were paid before they were invoiced, or in a mistyped year."""
    invoiced = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(330, size=500), "D")
    delay = rng.integers(2, 31, 500)
    delay[-6:] = -120, -200, 27 * 365, 180 * 365, -10 * 365, -100 * 365
    frame = pd.DataFrame({"invoiced": invoiced, "paid": invoiced + pd.to_timedelta(delay, "D")})
    return frame.assign(amount=rng.lognormal(4.5, 0.6, 500).round(2))


def local_hours(rng):
    """The offset changes. The last 5 rows have the day's load at night, or the night's by day."""
    times = pd.date_range("2025-03-01", periods=1008, freq="h", tz="Europe/Berlin")
    load = np.where((times.hour >= 8) & (times.hour < 18), 100.0, 20.0)
    odd = [122, 300, 483, 805, 913]
    load[odd] = 120 - load[odd]
    frame = pd.DataFrame({"time": [t.isoformat() for t in times], "load": rng.normal(load, 3)})
    return pd.concat([frame.drop(odd), frame.loc[odd]]).round(1)


def monthly_peak(rng):
    """The last 3 rows are first days of a month that lack its peak."""
    days = pd.date_range("2023-01-01", "2025-12-31")
    odd = np.flatnonzero(days.day == 1)[[8, 19, 30]]
    is_peak = (days.day == 1) & ~np.isin(np.arange(len(days)), odd)
    frame = pd.DataFrame({"day": days, "loaded": rng.normal(1000 + 4000 * is_peak, 50).round()})
    return pd.concat([frame.drop(odd), frame.loc[odd]])
