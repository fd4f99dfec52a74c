"""The sentence that says what happened in an incident."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..columns.formatting.wording import number_text, rounded_outwards
from .claims import Claim, Excerpt, Form, claim_about, limit_claim, stuck_claim
from .estimators.baseline import Evidence
from .estimators.incident import GAP, LIMIT, RHYTHM, STUCK, Incident
from .estimators.series import Series
from .wording import length_text, short_list

MOST_NAMED = 3
# Readings stay "near" a value if they spread over less than this share of their way to the band.
NEAR_SHARE = 0.25


class PlottedChart(Protocol):
    """One machine's readings, as the plot shows them."""

    @property
    def series(self) -> Series: ...

    @property
    def evidence(self) -> Evidence: ...

    @property
    def limits(self) -> tuple[tuple[float, float], ...]: ...

    def drawn_band(self, index: int, threshold: float, places: np.ndarray) -> np.ndarray: ...

    def meter_interval(self, index: int) -> float: ...


@dataclass(frozen=True)
class Pace:
    """A machine's sampling interval, which decides the unit of its durations."""

    # NaN if the machine is absent from the log.
    interval: float
    # Whether times are in seconds.
    is_timed: bool

    def text(self, length: float) -> str:
        if self.is_timed:
            return length_text(length, self.interval)
        return f"{number_text(length)} in time"

    def each(self, length: float) -> str:
        """As it follows "every" or "per"."""
        return self.text(length).removeprefix("1 ")


def described(
    incident: Incident, machine: PlottedChart, columns: list[str], pace: Pace, threshold: float
) -> Incident:
    """The incident with its main column's name, its duration and its sentence."""
    index, interval = incident.columns[0], pace.interval
    names = [columns[at] for at in incident.columns]
    if incident.kind == GAP:
        duration = incident.end - incident.start
        reason = _gap_text(duration, names if len(names) < len(columns) else [], pace)
    else:
        claim, times = _claim(machine, incident, threshold), machine.series.times
        duration = float(times[incident.places.stop - 1] - times[incident.places.start]) + interval
        subject = names[0]
        if incident.is_counted:
            subject += f" per {pace.each(interval)}"
        elif incident.kind != LIMIT and (meter_interval := machine.meter_interval(index)):
            subject = f"The rise of {subject} per {pace.each(meter_interval)}"
        lasting = pace.text(float(np.ptp(times[claim.places])) + interval)
        is_related = machine.evidence.breaks_relation[claim.places, index].mean() > 0.5
        usually = "the other columns suggest" if is_related else "usually"
        if incident.kind == RHYTHM:
            subject += f" left its rhythm for {pace.text(duration)} and"
            usually = f"at that time {usually}"
        also = f". Also odd: {short_list(names[1:], MOST_NAMED)}" if names[1:] else ""
        reason = f"{subject} {claim_text(claim, lasting, usually)}{also}"
    return replace(incident, column_name=names[0], duration=duration, reason=reason)


def _claim(machine: PlottedChart, incident: Incident, threshold: float) -> Claim:
    """What holds of the main column's readings."""
    index, span = incident.columns[0], incident.places
    # The user's limits are for a meter's readings, and not for its rises.
    values = (machine.series if incident.kind == LIMIT else machine.evidence).values[:, index]
    places = span.start + np.flatnonzero(~np.isnan(values[span]))
    if len(incident.columns) > 1:
        # Other columns may be odd for longer than the main one.
        flags = np.flatnonzero(machine.evidence.faults(span)[:, index] > threshold) + span.start
        places = places[(flags[0] <= places) & (places <= flags[-1])]
    before = next((v for v in values[: places[0]][::-1] if not np.isnan(v)), np.nan)
    excerpt = Excerpt(places, values[places], machine.drawn_band(index, threshold, places), before)
    if incident.kind == LIMIT:
        return limit_claim(excerpt, machine.limits[index])
    return stuck_claim(excerpt) if incident.kind == STUCK else claim_about(excerpt, incident.kind)


def _gap_text(duration: float, names: list[str], pace: Pace) -> str:
    """`names` is empty if all columns are silent."""
    if np.isnan(pace.interval):
        return f"No readings for {pace.text(duration)}: the machine is not in this log"
    of = f" of {short_list(names, MOST_NAMED)}" if names else ""
    usual = pace.each(pace.interval)
    return f"No readings{of} for {pace.text(duration)}; usually one every {usual}"


def claim_text(claim: Claim, lasting: str, usually: str) -> str:
    """What follows the column's name. Numbers get the digits that keep them outside the range."""
    form, is_high = claim.form, claim.side > 0
    if form is Form.REPEATED:
        return f"was stuck at {number_text(claim.values[0], 6)} for {lasting}"
    if claim.usual is None:
        value = number_text(claim.values[0])
        fact = f"averaged {value} for {lasting}" if form is Form.AVERAGED else f"was {value}"
        return f"{fact}, which is odd only with the readings around it"
    nearest = claim.values[0 if form is Form.STAYED and is_high else -1]
    distance = abs(nearest - claim.usual[is_high])
    value, of = number_text(claim.values[-1], 2, distance), len(claim.places)
    share = f"in {claim.count:,} of {of:,} readings over {lasting}"
    if form is Form.PASSED:
        limit = f"{'above' if is_high else 'below'} its limit of {number_text(claim.usual[0], 15)}"
        if of == 1:
            return f"was {value}, {limit}"
        return f"was {limit} {f'for {lasting}' if claim.count == of else share}, reaching {value}"
    first = number_text(claim.values[0], 2, abs(claim.values[-1] - claim.values[0]))
    facts = {
        Form.MOVED: f"{'jumped' if is_high else 'dropped'} to {value}",
        Form.WAS: f"was {value}",
        Form.STAYED: f"{_spread(claim.values[0], claim.values[-1], distance)} for {lasting}",
        Form.AVERAGED: f"averaged {value} for {lasting}",
        Form.AT_TIMES: f"was too {'high' if is_high else 'low'} {share}, reaching {value}",
        Form.DRIFTED: f"{'climbed' if is_high else 'sank'} from {first} to {value} in {lasting}",
    }
    then = "at that time " * (form is Form.AT_TIMES)
    return f"{facts[form]}; {then}{usually} {_range(*claim.usual, distance)}"


def _spread(low: float, high: float, distance: float) -> str:
    if high - low < NEAR_SHARE * distance:
        return f"stayed near {number_text((low + high) / 2, 2, distance)}"
    return f"ran between {_range(low, high, distance, 'and')}"


def _range(low: float, high: float, distance: float, joint: str = "to") -> str:
    """Rounded outwards, by too little to reach a value at this distance."""
    for digits in range(2, 15):
        ends = rounded_outwards(low, high, digits)
        if max(low - ends[0], ends[1] - high) < distance / 3:
            break
    return f" {joint} ".join(dict.fromkeys(number_text(end, 15) for end in ends))
