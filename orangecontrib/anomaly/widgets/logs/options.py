"""The settings of Incident Timeline, and the request that they make."""

from typing import Any

from Orange.data import Table, Variable
from Orange.widgets.settings import Setting

from ...columns.added import SCORE, added_columns, feature_score_roles, with_role
from ...columns.lookup import all_variables, find
from ...columns.roles.choice import DAY_FIRST, MONTH_FIRST
from ...findings.score_sources import guess_score_column
from ...logs.estimators.assumptions import AUTOMATIC, DAILY, EXPECTED, NONE, WEEKLY, YEARLY
from ...logs.learner import ROW_ORDER
from ...logs.timeline.request import TimelineRequest
from ...logs.timeline.result import Timeline
from ...logs.timeline.sources import log_model_of
from ..base.background import BackgroundWidget
from ..base.column_list import NumberList
from ..base.options import EXPERT, INCIDENTS, TIME, Choice, Number
from ..base.scores import score_columns
from .limits import LimitsOption
from .stretches import StretchesOption

# A key of combo boxes. A space keeps it apart from the names of columns.
NO_COLUMN = " none"
UNITS = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400}
# Either end of the slider moves the threshold by this factor.
USUAL_SENSITIVITY, WIDEST_FACTOR = 50, 3
VISIBLE_COLUMNS = 4
# Whether a row is an event, by the key of the choice.
EVENTS = {"": None, "events": True, "readings": False}


class ShortChoice(Choice):
    """A combo box that stands beside its label."""

    wide = False


class ShortList(NumberList):
    """A list of numeric columns that is only a few rows high."""

    def display(self, control: Any, widget: Any) -> None:
        super().display(control, widget)
        rows = max(min(control.count(), VISIBLE_COLUMNS), 1)
        control.setFixedHeight(rows * max(control.sizeHintForRow(0), 16) + 6)


class ReadingList(ShortList):
    """A list of the columns that may hold readings."""

    def offers(self, variable: Variable) -> bool:
        """Orange leaves some numbers as text or categories."""
        return not variable.is_time


def _columns(widget: "LogOptions") -> dict[str, str]:
    variables = all_variables(widget.data.domain) if widget.data is not None else ()
    ours = widget.guessed(added_columns) or ()
    return {var.name: var.name for var in variables if var.name not in ours}


def _automatic(found: list[str] | None, nothing: str) -> dict[str, str]:
    return {"": "Automatic" if found is None else f"Automatic: {', '.join(found) or nothing}"}


def _time_columns(widget: "LogOptions") -> dict[str, str]:
    found = widget.timeline.columns.time if widget.timeline and not widget.time else None
    return _automatic(found, "row order") | {ROW_ORDER: "Row order"} | _columns(widget)


def _machine_columns(widget: "LogOptions") -> dict[str, str]:
    found = widget.timeline.columns.by if widget.timeline and not widget.split else None
    return _automatic(found, "nothing") | {NO_COLUMN: "Nothing"} | _columns(widget)


def _score_columns(widget: "LogOptions") -> dict[str, str]:
    _, *columns = score_columns(widget).items()
    automatic = f"Automatic: {widget.automatic_score() or 'none found'}"
    return {"": automatic, NO_COLUMN: "None: judge the readings", **dict(columns)}


def _own_score_column(table: Table) -> str | None:
    """The column of scores that this add-on made. Any other may be a sensor's."""
    domain = table.domain
    found = [with_role(domain, SCORE), find(domain, SCORE)]
    found += [with_role(domain, role) for role in feature_score_roles()]
    return next((var.name for var in found if var and var.is_continuous), None)


class LogOptions(BackgroundWidget, openclass=True):  # type: ignore[call-arg]
    """The control area of Incident Timeline."""

    # Whether any likely column counts as scores, and goes by the row order if there are no times.
    # It has no control: only `storage.workflows` sets it.
    keeps_row_order = Setting(False, schema_only=True)
    time = Choice(
        "",
        "Time",
        "A date, a time or any rising number. The rows need not be sorted.",
        _time_columns,
        group=TIME,
        when=lambda widget: widget.reads_columns(),
    )
    time_of_day = Choice(
        "",
        "Time of day",
        "For a log that has the date in one column, and the time of day in another.",
        lambda widget: {"": "In the same column"} | _columns(widget),
        group=TIME,
        when=lambda widget: widget.reads_columns() and widget.time not in ("", ROW_ORDER),
    )
    date_order = Choice(
        "",
        "Order of day and month",
        "Dates such as 03/04/2025 can be read in two ways.",
        {"": "The likelier", DAY_FIRST: "Day first", MONTH_FIRST: "Month first"},
        group=TIME,
        when=lambda widget: (
            widget.reads_columns() and (widget.date_order or widget.is_order_in_doubt())
        ),
    )
    split = Choice(
        "",
        "Split by",
        "A column of machines or sites. Each has its own incidents.",
        _machine_columns,
        group=TIME,
        when=lambda widget: widget.reads_columns(),
    )
    readings = ReadingList(
        [],
        "Readings",
        "The columns to judge. With none ticked, all that hold measurements.",
        group=TIME,
        when=lambda widget: widget.learns(),
    )
    rhythm = ShortChoice(
        AUTOMATIC,
        "Rhythm",
        "The longest rhythm to expect. Shorter ones are used where they help.",
        {AUTOMATIC: "Automatic", NONE: "None", DAILY: "Daily", WEEKLY: "Weekly", YEARLY: "Yearly"},
        group=TIME,
        when=lambda widget: widget.learns(),
    )
    trend = ShortChoice(
        AUTOMATIC,
        "Trend",
        "Whether a steady climb or fall is normal, as growing sales are, or a Drift, as wear is. "
        "Automatic calls it a Drift if the other machines do not share it.",
        {AUTOMATIC: "Automatic", EXPECTED: "Is normal", NONE: "Is a Drift"},
        group=TIME,
        when=lambda widget: widget.learns(),
    )
    events = ShortChoice(
        "",
        "A row is",
        "Events, such as orders or requests, are also counted in each period.",
        {"": "Automatic", "readings": "A reading", "events": "An event"},
        group=TIME,
        when=lambda widget: widget.learns(),
    )
    sensitivity = Number(
        USUAL_SENSITIVITY,
        "Sensitivity",
        f"Higher finds slighter faults, and more false alarms. {USUAL_SENSITIVITY} is the usual "
        "setting, or that of the model.",
        (0, 2 * USUAL_SENSITIVITY),
        slider=True,
        group=INCIDENTS,
        when=lambda widget: widget.has_baselines(),
        refits=False,
    )
    limits = LimitsOption(
        {},
        "Limits",
        "Pick a column, and type the lowest or the highest value that you allow. A reading "
        "beyond it is an incident.",
        group=INCIDENTS,
        when=lambda widget: widget.learns(),
    )
    normal_stretches = StretchesOption(
        [],
        "Marked as normal",
        "These stretches are never incidents. Unmark takes back the selected one.",
        group=INCIDENTS,
        when=lambda widget: widget.has_baselines() and widget.normal_stretches,
    )
    gap = Number(
        0.0,
        "Largest gap",
        "Flags this close to each other are one incident. Automatic is ten readings.",
        (0, 1e12),
        decimals=3,
        zero="Automatic",
        group=INCIDENTS,
        when=lambda widget: not widget.has_baselines(),
        refits=False,
    )
    shortest = Number(
        0.0,
        "Shortest length",
        "Shorter incidents are left out.",
        (0, 1e12),
        decimals=3,
        group=INCIDENTS,
        when=lambda widget: not widget.has_baselines(),
        refits=False,
    )
    unit = Choice(
        "minutes",
        "",
        "The unit of the gap and of the length.",
        {name: f"Both in {name}" for name in UNITS},
        group=INCIDENTS,
        when=lambda widget: not widget.has_baselines() and widget.has_clock(),
        refits=False,
    )
    column = Choice(
        "",
        "Column of scores",
        "The flags of a table with scores are merged. Higher must mean more unusual.",
        _score_columns,
        group=EXPERT,
        when=lambda widget: widget.model is None,
    )
    plotted = ShortList(
        [],
        "Columns to plot",
        "Up to four. With none ticked, those behind the first incidents.",
        group=EXPERT,
        refits=False,
    )

    def __init__(self) -> None:
        self.model: object = None
        self.known_table: Table | None = None
        self.timeline: Timeline | None = None
        super().__init__()

    def score_column(self) -> str | None:
        if self.model is not None or self.column == NO_COLUMN:
            return None
        return self.column or self.automatic_score()

    def automatic_score(self) -> str | None:
        """The column of scores that is used unless the user picks one."""
        return self.guessed(guess_score_column if self.keeps_row_order else _own_score_column)

    def learns(self) -> bool:
        """Whether the widget fits a log's model itself."""
        return self.model is None and self.score_column() is None

    def has_baselines(self) -> bool:
        """Whether a log's model checks the readings. Otherwise flags are merged."""
        if self.timeline:
            return self.timeline.has_baselines
        return self.learns() or log_model_of(self.data, self.model, self.score_column()) is not None

    def reads_columns(self) -> bool:
        """Whether the user picks the columns. A log's model from elsewhere brings its own."""
        return self.learns() or not self.has_baselines()

    def has_clock(self) -> bool:
        return self.timeline is None or self.timeline.log.clock.is_time

    def is_order_in_doubt(self) -> bool:
        return self.timeline is not None and self.timeline.columns.is_order_in_doubt

    def box_notes(self) -> dict[str, str]:
        if not self.reads_columns():
            return {TIME: "The columns, rhythms, trends and limits are those of the model."}
        if self.learns() and not self.readings:
            return {TIME: "With no reading ticked, all are judged."}
        if self.has_baselines() or self.has_clock():
            return {}
        is_timed = self.timeline and self.timeline.columns.time
        return {INCIDENTS: "Both in the time column's units." if is_timed else "Both in rows."}

    def request(self) -> TimelineRequest:
        times: dict[str, list[str] | None] = {"": None, ROW_ORDER: []}
        machines: dict[str, list[str] | None] = {"": None, NO_COLUMN: []}
        return TimelineRequest(
            self.model,
            self.known_table,
            self.score_column(),
            times.get(self.time, list(filter(None, dict.fromkeys([self.time, self.time_of_day])))),
            machines.get(self.split, [self.split]),
            self.form.value("readings"),
            self.form.value("plotted") or [],
            self.date_order or None,
            WIDEST_FACTOR ** (1 - self.sensitivity / USUAL_SENSITIVITY),
            self.form.value("normal_stretches"),
            self.gap or None,
            self.shortest,
            UNITS[self.unit],
            self.keeps_row_order,
            self.rhythm,
            self.trend,
            EVENTS[self.events],
            self.form.value("limits") or {},
        )
