from functools import partial
from html import escape
from pathlib import Path
from typing import Any

from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QFileDialog, QGridLayout, QLineEdit, QPushButton
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..files import Preview, Question, ReadError, Reading, ReadSettings, Source
from ..files.text_files import UNPACKERS
from ..files.workbooks import WORKBOOK_SUFFIXES
from .base.background import BackgroundWidget, Job, Outcome
from .base.options import READING, Choice
from .importing.job import column_types, read, read_as_text
from .importing.options import CONTROLS, ENCODINGS, HeaderRow, separators, sheets
from .importing.paths import located, stored_path
from .importing.preview import PreviewTable
from .importing.questions import QuestionPanel

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES, *UNPACKERS)
FILTER = f"Spreadsheets ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"


def _is_workbook(widget: "OWImportSpreadsheet") -> bool:
    return widget.path.lower().endswith(WORKBOOK_SUFFIXES)


def _is_text(widget: "OWImportSpreadsheet") -> bool:
    return not _is_workbook(widget)


class OWImportSpreadsheet(BackgroundWidget):
    """The widget that reads a CSV or xlsx file exactly, and asks where it is in doubt."""

    name = "Import Spreadsheet"
    description = "Read a CSV or Excel file with its codes, amounts and dates intact."
    icon = "icons/ImportSpreadsheet.svg"
    priority = 5
    keywords = "import, spreadsheet, csv, excel, xlsx, load, read, open, export"
    graph_name = None  # type: ignore[assignment]

    class Inputs:
        pass

    class Outputs:
        data = Output("Data", Table, default=True)

    # From the workflow's folder, once the workflow has been saved.
    path = Setting("", schema_only=True)
    # The user's choices, by the column's name.
    types = Setting({}, schema_only=True)
    decimal = Setting({}, schema_only=True)
    date_order = Setting({}, schema_only=True)
    # The type of each column in the last table that was sent.
    last_columns = Setting({}, schema_only=True)
    sheet = Choice(
        "", CONTROLS["sheet"], "The sheet with the table.", sheets, group=READING, when=_is_workbook
    )
    separator = Choice(
        "",
        CONTROLS["separator"],
        "The character between the cells of a line.",
        separators,
        group=READING,
        when=_is_text,
    )
    encoding = Choice(
        "utf-8",
        CONTROLS["encoding"],
        "How the file stores its letters. Change it if accents look wrong in the preview.",
        ENCODINGS,
        group=READING,
        when=_is_text,
    )
    header_row = HeaderRow(
        None,
        CONTROLS["header_row"],
        "The row with the columns' names, as the preview numbers it. Enter 0 if there is none, "
        "or go below 0 for automatic.",
        group=READING,
    )

    def __init__(self) -> None:
        self.reading: Reading | None = None
        # What `last_columns` was before this file, so that a change of settings keeps the warning.
        self._earlier_columns: dict[str, str] = {}
        super().__init__()

    def sizeHint(self) -> QSize:
        return QSize(1000, 560)

    def build(self) -> None:
        grid = QGridLayout()
        box = gui.widgetBox(self.controlArea, "File", orientation=grid, addToLayout=False)
        self.controlArea.layout().insertWidget(0, box)
        self.file_name = QLineEdit(readOnly=True, focusPolicy=Qt.NoFocus)
        self.browse_button = _button("Browse…", "Choose a CSV or Excel file.", self.browse)
        self.reload_button = _button("Reload", "Read the file again.", self.handleNewSignals)
        grid.addWidget(self.file_name, 0, 0, 1, 2)
        grid.addWidget(self.browse_button, 1, 0)
        grid.addWidget(self.reload_button, 1, 1)
        tip = "Forget your settings, answers and columns' types."
        self.reset_button = _button("Reset", tip, self.reset)
        settings_grid = self.controls.header_row.parentWidget().layout()
        settings_grid.addWidget(self.reset_button, settings_grid.rowCount(), 0, 1, 2)

        self.questions, self.preview = QuestionPanel(), PreviewTable()
        self.questions.answered.connect(self._answer)
        self.preview.chosen.connect(self._choose)
        self.mainArea.layout().insertWidget(1, self.questions)
        self.tabs.addTab(self.preview, "Preview")

    @property
    def file(self) -> Path:
        return located(self.path, self.workflowEnv().get("basedir"))

    def workflowEnvChanged(self, key: str, value: Any, oldvalue: Any) -> None:
        """The canvas calls this just before it saves the workflow in another folder."""
        if key == "basedir" and self.path:
            self.path = stored_path(located(self.path, oldvalue), value)

    def browse(self) -> None:
        start = self.file.parent if self.path else self.workflowEnv().get("basedir", Path.home())
        name, _ = QFileDialog.getOpenFileName(self, self.name, str(start), FILTER)
        if name:
            self.open_file(Path(name))

    def open_file(self, file: Path) -> None:
        self.path = stored_path(file.absolute(), self.workflowEnv().get("basedir"))
        self.handleNewSignals()

    def inputs_changed(self) -> None:
        """The file is this widget's input."""
        self._earlier_columns = self.last_columns
        self.file_name.setText(self.file.name if self.path else "No file")
        self.file_name.setCursorPosition(0)
        self.file_name.setToolTip(f"<p>{escape(str(self.file))}</p>" if self.path else "")
        self.reload_button.setEnabled(bool(self.path))

    def read_settings(self) -> ReadSettings:
        by_column = {"types": self.types, "decimal": self.decimal, "date_order": self.date_order}
        return ReadSettings(**self.form.arguments(), **by_column)

    def set_options(self, **values: Any) -> None:
        super().set_options(**values)
        self.preview.show_settings(self.read_settings())

    def reset(self) -> None:
        defaults = {option.name: option.default for option in self.form.options}
        self.set_options(**defaults, types={}, decimal={}, date_order={})

    def _choose(self, setting: str, column: str, value: str) -> None:
        chosen = getattr(self, setting) | {column: value}
        self.set_options(**{setting: {name: kept for name, kept in chosen.items() if kept}})

    def _answer(self, questions: list[Question], value: str) -> None:
        settings, setting = self.read_settings(), questions[0].setting
        for question in questions:
            settings = settings.answered(question, value)
        self.set_options(**{setting: getattr(settings, setting)})

    def is_idle(self) -> bool:
        return not self.path

    def idle(self) -> Outcome:
        return Outcome(summary=["Press Browse, and choose a CSV or Excel file."])

    def job(self) -> Job:
        return partial(read, self.file, self.read_settings(), self._earlier_columns)

    def on_exception(self, ex: Exception) -> None:
        if isinstance(ex, ReadError):
            message = ex.naming(CONTROLS.__getitem__)
            # The rows as written help to find the setting that is right.
            shown = Reading(None, self.read_settings(), ex.preview or Preview())
            self.on_done(Outcome(summary=[message], result=shown))
            self.Error.failed(message)
        elif isinstance(ex, MemoryError):
            self.on_done(Outcome())
            self.Error.failed("The computer ran out of memory. Split the file into smaller ones.")
        else:
            super().on_exception(ex)

    def draw(self, result: Reading | None) -> None:
        self.reading = result
        if result and result.table is not None:
            self.last_columns = column_types(result)
        self.form.refresh()
        self.questions.ask(result.questions if result else ())
        self.preview.show_reading(result)
        self.preview.show_settings(self.read_settings())

    def send_report(self) -> None:
        if not self.path:
            return
        table = self.reading.table if self.reading else None
        source = None if table is None else Source.of(table)
        self.report_items([("File", escape(str(self.file))), ("SHA-256", source and source.sha256)])
        super().send_report()
        if self.reading and table is not None:
            lines = [[column.name, read_as_text(column)] for column in self.reading.columns]
            self.report_rows("Columns", [["Column", "Read as"], *lines])


def _button(text: str, tip: str, pressed: Any) -> QPushButton:
    button = QPushButton(text, autoDefault=False, toolTip=tip)
    button.clicked.connect(lambda: pressed())
    return button
