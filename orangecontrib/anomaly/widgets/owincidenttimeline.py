from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QSplitter, QVBoxLayout, QWidget
from Orange.data import Table, Variable
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..columns.added import added_columns
from ..columns.choice import DAY_FIRST, MONTH_FIRST, holds_times
from ..columns.dates import Dates
from ..columns.reading import all_variables, cell_text, find
from ..columns.zones import utc_offset
from ..estimators.checks import DataError
from ..findings.ranking import guess_score_column
from .base.background import BackgroundWidget, Job
from .base.column_list import NumberList
from .base.controls import combo_box, plain_label
from .base.options import EXPERT, INCIDENTS, TIME, Choice, Number
from .base.scores import score_column_option
from .jobs.timeline import UNITS, Request, Traced, trace
from .panels.rows import RowsModel, row_view, select_positions, selected_positions
from .plots.timeline import Timeline

# A key of the combo box. A space keeps it apart from the names of columns.
ROW_ORDER = " rows"
MOST_REPORTED = 20


def _timed_columns(table: Table) -> list[str]:
    """Those that Orange made times of come first."""
    ours = added_columns(table)
    variables = sorted(all_variables(table.domain), key=lambda var: not var.is_time)
    return [var.name for var in variables if var.name not in ours and holds_times(table, var)]


def _doubtful_columns(table: Table) -> list[str]:
    """Those whose dates may have the day or the month first."""
    variables = (table.domain[name] for name in _timed_columns(table))
    written = (var for var in variables if not var.is_continuous)
    return [
        var.name
        for var in written
        if len(Dates.of(var, table.get_column(var)).possible_orders()) > 1
    ]


def _columns(widget: "OWIncidentTimeline") -> dict[str, str]:
    variables = all_variables(widget.data.domain) if widget.data is not None else ()
    ours = widget.guessed(added_columns) or ()
    return {var.name: var.name for var in variables if var.name not in ours}


def _time_columns(widget: "OWIncidentTimeline") -> dict[str, str]:
    guess = widget.guessed_time() or "row order"
    return {"": f"Automatic: {guess}", ROW_ORDER: "Row order"} | _columns(widget)


class OWIncidentTimeline(BackgroundWidget):
    name = "Incident Timeline"
    description = "Plot the score over time, and merge nearby flags into ranked incidents."
    icon = "icons/IncidentTimeline.svg"
    priority = 24
    keywords = "time series, log, sensor, event, episode, anomaly"

    class Outputs:
        incidents = Output("Incidents", Table, default=True)
        selected_data = Output("Selected Data", Table)

    # The group and the start of each selected incident.
    selection = Setting([], schema_only=True)
    time = Choice(
        "",
        "Time",
        "A date, a time or any rising number. The rows need not be sorted.",
        _time_columns,
        group=TIME,
    )
    date_order = Choice(
        "",
        "Order of day and month",
        "Dates such as 03/04/2025 can be read in two ways.",
        {"": "The likelier", DAY_FIRST: "Day first", MONTH_FIRST: "Month first"},
        group=TIME,
        when=lambda widget: widget.is_order_in_doubt(),
    )
    split = Choice(
        "",
        "Split by",
        "A column of machines or sites. Each has its own incidents.",
        lambda widget: {"": "Nothing"} | _columns(widget),
        group=TIME,
    )
    plotted = NumberList(
        [],
        "Columns to plot",
        "Up to four are drawn below the score.",
        group=TIME,
        refits=False,
    )
    gap = Number(
        0.0,
        "Largest gap",
        "Flags this close to each other are one incident. Automatic is ten readings.",
        (0, 1e12),
        decimals=3,
        zero="Automatic",
        group=INCIDENTS,
        refits=False,
    )
    shortest = Number(
        0.0,
        "Shortest length",
        "Shorter incidents are left out.",
        (0, 1e12),
        decimals=3,
        group=INCIDENTS,
        refits=False,
    )
    unit = Choice(
        "minutes",
        "",
        "The unit of the gap and of the length.",
        {name: f"Both in {name}" for name in UNITS},
        group=INCIDENTS,
        when=lambda widget: widget.has_clock(),
        refits=False,
    )
    column = score_column_option("Higher must mean more unusual.", group=EXPERT)

    def __init__(self) -> None:
        self.traced: Any = None
        self._listing = False
        super().__init__()

    def sizeHint(self) -> QSize:
        return QSize(1250, 660)

    def build(self) -> None:
        self.rows = RowsModel({})
        self.view = row_view(self.rows)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.selectionFinished.connect(self._rows_selected)
        self.group_box = combo_box()
        self.group_box.setToolTip("The machine or site that is plotted.")
        self.group_box.activated.connect(self._show_group)
        page, upper, bar = QSplitter(Qt.Vertical), QWidget(), QHBoxLayout()
        self.plot = self.add_plot(Timeline(), "Timeline", page)
        self.plot.clicked.connect(self._plot_clicked)
        bar.addWidget(self.group_box)
        bar.addWidget(
            plain_label("Dashed: the threshold. Scroll to zoom, drag to pan, click an incident."), 1
        )
        bar.addWidget(
            QPushButton("Reset Zoom", autoDefault=False, clicked=lambda: self.plot.reset_zoom())
        )
        layout = QVBoxLayout(upper)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(bar)
        layout.addWidget(self.plot, 1)
        page.addWidget(upper)
        page.addWidget(self.view)
        page.setSizes([2000, 1000])

    def guessed_time(self) -> str | None:
        return next(iter(self.guessed(_timed_columns) or ()), None)

    def time_name(self) -> str | None:
        return None if self.time == ROW_ORDER else self.time or self.guessed_time()

    def _time_variable(self) -> Variable | None:
        name = self.time_name()
        return find(self.data.domain, name) if self.data and name else None

    def has_clock(self) -> bool:
        variable = self._time_variable()
        if variable is None:
            return False
        is_number = variable.is_continuous and not variable.is_time
        return not is_number or variable.name in self.guessed(_timed_columns)

    def is_order_in_doubt(self) -> bool:
        variable = self._time_variable()
        return variable is not None and variable.name in self.guessed(_doubtful_columns)

    def box_notes(self) -> dict[str, str]:
        unit = "Both in the time column's units." if self.time_name() else "Both in rows."
        notes = {TIME: "With nothing ticked, the columns behind the first incidents are plotted."}
        return notes if self.has_clock() else notes | {INCIDENTS: unit}

    def job(self) -> Job:
        if not self.data:
            raise DataError("The data has no rows. Check the filters upstream.")
        score = self.column or self.guessed(guess_score_column)
        if score is None:
            raise DataError(
                "The data has no scores. Put Anomaly Detector or Unexpected Values before this "
                "widget, or pick a column of scores under Expert settings."
            )
        unit = UNITS[self.unit] if self.has_clock() else 1
        lengths = unit * self.gap or None, unit * self.shortest
        order = self.date_order if self.date_order and self.is_order_in_doubt() else None
        request = Request(
            score, self.time_name(), self.split or None, self.plotted, *lengths, order
        )
        return partial(trace, self.data, request, self.earlier_result())

    def _keys(self) -> list[list[Any]]:
        incidents = self.traced.incidents
        pairs = zip(incidents.groups.tolist(), incidents.starts.tolist(), strict=True)
        return [[incidents.log.groups[group], start] for group, start in pairs]

    def _chosen(self) -> list[int]:
        wanted = set(map(tuple, self.selection)) if self.traced else set()
        return [at for at, key in enumerate(self._keys() if wanted else ()) if tuple(key) in wanted]

    def draw(self, result: Traced | None) -> None:
        self.traced, self._listing = result, True
        self.group_box.clear()
        self.group_box.setVisible(bool(result and self.split))
        if result is None:
            self.rows.show_rows(None, np.empty(0, int))
            self.plot.clear_panels()
        else:
            incidents, chosen = result.incidents, self._chosen()
            self.rows.show_rows(result.table, np.arange(len(incidents)), _listed(result.table))
            self.view.resizeColumnsToContents()
            select_positions(self.view, np.array(chosen, int))
            self.group_box.addItems(incidents.log.groups)
            self._show_group(int(incidents.groups[(chosen or [0])[0]]) if len(incidents) else 0)
        self._listing = False

    def _show_group(self, group: int) -> None:
        log = self.traced.incidents.log
        span, clock = slice(*log.bounds[group : group + 2]), log.clock
        series = {name: values[span] for name, values in self.traced.series.items()}
        is_time = clock is not None and clock.is_time
        self.group_box.setCurrentIndex(group)
        # The axis stands still through the hour that the end of summer time repeats.
        times = np.maximum.accumulate(self._on_axis(log.times[span]))
        self.plot.show_series(times, clock.name if clock else "Row", is_time, series, log.line)
        self._shade()

    def _on_axis(self, times: np.ndarray) -> np.ndarray:
        """The axis has no time zone of its own."""
        return times + utc_offset(self.traced.incidents.log.clock, times)

    def _in_group(self) -> np.ndarray:
        return np.flatnonzero(self.traced.incidents.groups == self.group_box.currentIndex())

    def _shade(self) -> None:
        incidents, shown = self.traced.incidents, self._in_group()
        spans = self._on_axis(np.column_stack([incidents.starts[shown], incidents.ends[shown]]))
        self.plot.show_spans(spans, shown + 1, np.isin(shown, selected_positions(self.view)))

    def _plot_clicked(self, index: int) -> None:
        positions = self._in_group()[[index] if index >= 0 else []]
        self._listing = True
        select_positions(self.view, positions)
        self._listing = False
        if len(positions):
            self.view.scrollTo(self.rows.index(int(positions[0]), 0))
        self._selection_changed()

    def _rows_selected(self) -> None:
        if self._listing or self.traced is None:
            return
        incidents, positions = self.traced.incidents, selected_positions(self.view)
        if len(positions) == 1:
            (at,) = positions
            group, start, end = incidents.groups[at], incidents.starts[at], incidents.ends[at]
            if group != self.group_box.currentIndex():
                self._show_group(int(group))
            margin = max(2 * (end - start), 100 * incidents.log.steps[group]) or 1
            self.plot.zoom(*self._on_axis(np.array([start - margin, end + margin])))
        self._selection_changed()

    def _selection_changed(self) -> None:
        keys = self._keys()
        self.selection = [keys[at] for at in selected_positions(self.view)]
        self._shade()
        if self.outcome is not None:
            self.Outputs.selected_data.send(self._selected())

    def _selected(self) -> Table | None:
        chosen = self._chosen()
        return self.traced.incidents.selected(chosen) if chosen else None

    def send_outputs(self, outputs: dict[str, Any]) -> None:
        super().send_outputs(outputs | {"Selected Data": self._selected()})

    def send_report(self) -> None:
        super().send_report()
        if self.traced is not None:
            table, variables = self.traced.table, _listed(self.traced.table)
            rows = range(min(len(table), MOST_REPORTED))
            lines = [[cell_text(table, row, var) for var in variables] for row in rows]
            self.report_rows("Incidents", [[var.name for var in variables], *lines])


def _listed(incidents: Table) -> list[Any]:
    """The rank and any group first, and the reason last."""
    rank, *numbers = incidents.domain.attributes
    *groups, reason = incidents.domain.metas
    return [
        rank,
        *groups,
        *(var for var in numbers if var.name not in ("Peak at", "Weight")),
        reason,
    ]
