"""What dates say besides hour and weekday: the day of the month, a wrong year or delay."""

from dataclasses import dataclass, field, replace

import numpy as np
from Orange.data import TimeVariable

from ..parsing.texts import Column
from .comparison import EARLY, LATE, CellComparison, CellValue
from .encoder import Aspect, EncodedColumn
from .times import DAY, Times

YEAR = 365.25
# The day of the month means something once a few months have been seen.
FEWEST_DAYS = 85
# A few dates are strays if they lie half a year, and half the file's span, from all others.
STRAY_GAP, MOST_STRAYS = 180, 0.02
# A model serves for later files, so of dates that it has not seen only those this far off count.
FAR_YEARS = 10
# Two dates belong together if their delay varies by less than this share of their own spread.
RELATED = 0.3
# In SD: how much further out a date lies for coming before the one that it should follow.
REVERSED = 40


@dataclass(frozen=True)
class Delay:
    """The days since another column's date, compared by ratio on either side of 0."""

    since: str
    centre: float
    scale: float
    # Whether it is all but never negative, as between an invoice and its payment.
    is_ordered: bool

    def standard(self, seconds: np.ndarray) -> np.ndarray:
        is_reversed = self.is_ordered & (seconds < 0)
        return (np.arcsinh(seconds / DAY) - self.centre) / self.scale - REVERSED * is_reversed

    def restored(self, standard: np.ndarray) -> np.ndarray:
        days = np.sinh(np.clip(self.centre + self.scale * standard, -14, 14))
        return DAY * (np.maximum(days, 0) if self.is_ordered else days)


@dataclass(frozen=True)
class Calendar(Times):
    """Encodes times, and also knows the training period and the delay since another column."""

    # In days since 1970: the ends of the training dates, and the few that lay apart from them.
    period: tuple[float, float] = (-np.inf, np.inf)
    strays: np.ndarray = field(default_factory=lambda: np.empty(0))
    delay: Delay | None = None

    @property
    def spans_months(self) -> bool:
        return self.period[1] - self.period[0] >= FEWEST_DAYS

    def years_off(self, seconds: np.ndarray) -> np.ndarray:
        """How many years each date lies from the training period; 0 for a believable one."""
        days, (first, last) = np.floor(seconds / DAY), self.period
        years = np.nan_to_num(np.maximum(first - days, days - last)) / YEAR
        is_far = years > FAR_YEARS + (last - first) / YEAR
        return np.where(is_far | np.isin(days, self.strays), years, 0)

    def encode(self, column: Column) -> EncodedColumn:
        encoded = super().encode(column)
        years = self.years_off(encoded.cells)
        return replace(encoded, novelty=(years > 0) + years)

    @property
    def follows(self) -> str:
        return self.delay.since if self.delay else ""

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        monthly = (Aspect.DAY_OF_MONTH,) if self.spans_months else ()
        return *super().aspects, *monthly, *((Aspect.DELAY,) if self.delay else ())

    def aspect_cells(
        self, aspect: Aspect | None, cells: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        if self.delay and aspect is Aspect.DELAY:
            return self.delay.standard(cells - starts)
        if aspect is Aspect.DAY_OF_MONTH:
            return day_of_month(cells)
        return super().aspect_cells(aspect, cells, starts)

    def beside_typical(self, cell: CellValue) -> CellComparison:
        if not self.years_off(np.array([cell.number]))[0]:
            return CellComparison(cell.shown)
        return self._beside_dates(cell, DAY * np.r_[np.mean(self.period), self.period])

    def beside_guess(
        self, cell: CellValue, aspect: Aspect | None, guess: float, margin: float
    ) -> CellComparison:
        """Of a date, only the delay is guessed."""
        assert self.delay is not None
        delays = self.delay.restored(guess + margin * np.array([0, -1, 1]))
        return self._beside_dates(cell, cell.start + delays)

    def _beside_dates(self, cell: CellValue, usual: np.ndarray) -> CellComparison:
        """`usual` is the middle and the ends, in seconds as a table holds a time."""
        seconds = cell.number
        if np.isnan([seconds, *usual]).any():
            return CellComparison(cell.shown)
        step = 60 if seconds % DAY else DAY
        middle, low, high = (step * np.round(usual / step)).tolist()
        word = LATE if seconds > high else EARLY if seconds < low else None
        # A time of day alone lies on the first day of 1970.
        have_date = max(abs(middle), abs(seconds)) > 2 * DAY
        have_time = step < DAY or not have_date
        variable = TimeVariable(self.variable.name, have_date=have_date, have_time=have_time)
        return CellComparison(seconds, middle, (low, high), word, variable=variable)


def with_calendars(clocks: list[tuple[Times, np.ndarray]]) -> list[Calendar]:
    """Adds the period and delay to each encoder of times, given its training seconds."""
    found = []
    for encoder, seconds in clocks:
        period, strays = _period(np.floor(seconds[np.isfinite(seconds)] / DAY))
        delays = (
            _delay(seconds, other, earlier) for other, earlier in clocks if other is not encoder
        )
        delay = min(filter(None, delays), key=lambda d: (d.centre, d.since), default=None)
        found.append(Calendar(**vars(encoder), period=period, strays=strays, delay=delay))
    return found


def day_of_month(seconds: np.ndarray) -> np.ndarray:
    """Counted from 0; unknown for a blank."""
    is_known = np.abs(seconds) < 1e13
    days = np.floor(np.where(is_known, seconds, 0) / DAY).astype("datetime64[D]")
    return np.where(is_known, (days - days.astype("datetime64[M]")).astype(float), np.nan)


def _period(days: np.ndarray) -> tuple[tuple[float, float], np.ndarray]:
    if not len(days):
        return (0.0, 0.0), days
    distinct = np.unique(days)
    low, high = np.quantile(days, [MOST_STRAYS, 1 - MOST_STRAYS], method="nearest")
    runs = np.r_[0, np.cumsum(np.diff(distinct) > max(STRAY_GAP, (high - low) / 2))]
    first, last = runs[distinct.searchsorted([low, high])]
    is_kept = (first <= runs) & (runs <= last)
    return (float(distinct[is_kept][0]), float(distinct[is_kept][-1])), distinct[~is_kept]


def _delay(seconds: np.ndarray, other: Times, earlier: np.ndarray) -> Delay | None:
    """None unless these dates usually follow the other column's closely."""
    is_known = np.isfinite(seconds - earlier)
    delays = (seconds - earlier)[is_known]
    if not len(delays):
        return None
    low, middle, high = np.quantile(delays, [0.1, 0.5, 0.9])
    if low + high <= 0 or high - low > RELATED * np.ptp(np.quantile(seconds[is_known], [0.1, 0.9])):
        return None
    low, middle, high = np.arcsinh(np.array([low, middle, high]) / DAY).tolist()
    is_ordered = bool(np.mean(delays < 0) <= MOST_STRAYS)
    return Delay(other.variable.name, middle, (high - low) / 2.5 or 1.0, is_ordered)
