"""Time zones. Orange keeps times in UTC, and one zone on the variable to show them in."""

import zoneinfo
from datetime import UTC, timedelta, timezone, tzinfo

import numpy as np
import pandas as pd
from Orange.data import TimeVariable, Variable

from ..formatting.cell_text import EPOCH

# A named zone changes its offset on a quarter of an hour.
QUARTER = 900
# Windows converts no time before 1970, nor any in the far future.
KNOWN_TIMES = 86_400, 9e9
MOST_COMPARED = 200


def utc_offset(variable: Variable | None, seconds: np.ndarray | float = 0.0) -> np.ndarray:
    """The seconds to add to a column's values to get the clock times that Orange shows."""
    zone = variable.timezone if variable is not None and variable.is_time else UTC
    if (fixed := zone.utcoffset(None)) is not None:
        return np.full(np.shape(seconds), fixed.total_seconds())
    known = np.clip(np.nan_to_num(np.ravel(seconds).astype(float)), *KNOWN_TIMES)
    places, quarters = pd.factorize(known // QUARTER)
    moments = pd.to_datetime(quarters * QUARTER, unit="s", utc=True)
    offsets = moments.tz_convert(zone).tz_localize(None) - moments.tz_localize(None)
    return offsets.total_seconds().to_numpy()[places].reshape(np.shape(seconds))


def zoned(variable: TimeVariable, zone: tzinfo) -> TimeVariable:
    """Set the zone of a new variable or of a copy, since Orange's `copy` drops it."""
    variable.timezone = zone
    return variable


def zone_of(instants: np.ndarray, offsets: np.ndarray) -> tzinfo:
    """A zone that has these offsets at these instants or, failing that, the commonest offset."""
    known = ~np.isnan(instants + offsets)
    if not known.any():
        return UTC
    order = np.argsort(instants[known])
    instants, offsets = np.clip(instants[known][order], *KNOWN_TIMES), offsets[known][order]
    changes = np.flatnonzero(np.diff(offsets))[:MOST_COMPARED]
    spread = np.linspace(0, len(offsets) - 1, MOST_COMPARED).astype(int)
    compared = [
        (EPOCH + timedelta(seconds=instants[at]), timedelta(seconds=offsets[at]))
        for at in np.r_[changes, changes + 1, spread]
    ]
    for zone in map(
        zoneinfo.ZoneInfo, sorted(zoneinfo.available_timezones()) if len(changes) else ()
    ):
        if all(moment.astimezone(zone).utcoffset() == offset for moment, offset in compared):
            return zone
    return timezone(timedelta(seconds=pd.Series(offsets).mode()[0]))


def zone_name(zone: tzinfo) -> str | float:
    """What is stored of a zone: its name or, for a fixed one, its offset in seconds."""
    fixed = zone.utcoffset(None)
    return str(zone) if fixed is None else fixed.total_seconds()


def named_zone(name: str | float) -> tzinfo:
    """The inverse of `zone_name`. A name that this computer does not know gives UTC."""
    if not isinstance(name, str):
        return timezone(timedelta(seconds=name))
    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return UTC
