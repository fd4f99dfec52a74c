"""A ledger of payments, with one case for most audit tests."""

from functools import cache

import numpy as np
import pandas as pd

from tests.tables import to_table

COLUMNS = ["Vendor", "Date", "Invoice", "Amount"]
LIMIT = 5000
# A Monday.
START = pd.Timestamp("2025-01-06")


def frame_of(rows):
    """Each row is a vendor, a day from the start, an invoice number and an amount."""
    frame = pd.DataFrame(rows, columns=COLUMNS)
    return frame.assign(Date=(START + pd.to_timedelta(frame.Date, "D")).dt.strftime("%Y-%m-%d"))


def table_of(frame):
    return to_table(frame, metas=[name for name in ("Invoice", "Date") if name in frame])


def ordinary(count=400):
    rng = np.random.default_rng(0)
    return [
        (
            f"V{rng.integers(20)}",
            7 * rng.integers(25) + rng.integers(5),
            f"{700_001 + 37 * at}",
            paid,
        )
        for at, paid in enumerate(rng.lognormal(5, 0.7, count).round(2))
    ]


# The earlier rows of each case come first.
CASES = {
    "duplicate": [("V1", 3, "A-501", 1900.10), ("V1", 24, "A-501", 1900.10)],
    "near duplicate": [("V2", 8, "48213", 777.70), ("V2", 30, "0048213", 777.70)],
    "split": [("V3", 178, "911", 2400.25), ("V3", 178, "955", 2300), ("V3", 179, "987", 1900)],
    "just under the limit": [("Close", 7 * at, f"C{at}", 4990.5 - at) for at in range(6)],
    "round amounts": [("Round", 7 * at, f"R{at}", 100 * (at + 3)) for at in range(6)],
    "weekends": [("Sunday", 7 * at + 6, f"S{at}", 50.5 + at) for at in range(6)],
    "new or one-off party": [("Once", 50, "X1", 4999.75)],
}


@cache
def ledger():
    """The frame, and the rows of each case."""
    rows, places = ordinary(), {}
    for kind, case in CASES.items():
        places[kind] = list(range(len(rows), len(rows) + len(case)))
        rows += case
    return frame_of(rows), places
