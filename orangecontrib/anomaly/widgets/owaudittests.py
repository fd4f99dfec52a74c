from functools import partial
from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QPushButton, QVBoxLayout, QWidget
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..audit import AuditTests
from ..audit.account import account, first_digits
from ..audit.digits import DIGITS, EXPECTED
from ..audit.fields import AMOUNT, DATE, FIELDS, NUMBER, PARTY, PAYER
from ..audit.run import MOST_DAYS
from ..columns.added import users_variables
from ..columns.formatting.wording import number_text, rows_text
from ..columns.parsing.date_spellings import ORDERS
from ..storage.audit_scope import keep_earlier_tests
from .audit.job import AuditResult, run_tests
from .audit.panels import FindingsPanel, PartiesPanel, finding_columns, lines_of_tests
from .audit.plots import DigitsPlot
from .audit.scope import PartyList, Switches
from .base.background import BackgroundWidget, Job
from .base.controls import plain_label
from .base.options import EXPERT, PAYMENTS, TESTS, Choice, ColumnChoice, Flag, Number
from .panels.export import WorkbookButton

# A key of the combo boxes. A space keeps it apart from the names of columns.
NO_COLUMN = " none"
MOST_REPORTED = 20
# What can be selected, besides the fields PARTY and PAYER.
FINDINGS, FIRST_DIGITS = "findings", "digits"


def _columns(field: str, widget: "OWAuditTests") -> dict[str, str]:
    automatic = "Automatic"
    if widget.audit_result and not widget.form.value(field):
        guess = widget.audit_result.audit.payments.fields[field]
        automatic += f": {guess.name if guess else 'none found'}"
    names = {variable.name: variable.name for variable in widget.guessed(users_variables) or ()}
    return {"": automatic} | ({} if field == AMOUNT else {NO_COLUMN: "None"}) | names


def _markers(widget: "OWAuditTests") -> dict[str, str]:
    variables = widget.guessed(users_variables) or ()
    names = {variable.name: variable.name for variable in variables if not variable.is_continuous}
    return {"": "Automatic", NO_COLUMN: "None"} | names


def _field(field: str, tip: str) -> Choice:
    return ColumnChoice("", field.capitalize(), tip, partial(_columns, field), group=PAYMENTS)


class OWAuditTests(BackgroundWidget):
    """The widget that runs an auditor's tests on a table of payments."""

    name = "Audit Tests"
    description = "Find duplicate and split payments, and run an auditor's other first tests."
    icon = "icons/AuditTests.svg"
    priority = 12
    keywords = "audit, duplicate, split, benford, invoice, payment, vendor, fraud, working paper"

    class Inputs(BackgroundWidget.Inputs):
        earlier = Input("Earlier Data", Table, explicit=True)

    class Outputs:
        data = Output("Data", Table, default=True)
        findings = Output("Findings", Table, explicit=True)
        selected_data = Output("Selected Data", Table, explicit=True)
        summary = Output("Summary", Table, explicit=True)

    class Error(BackgroundWidget.Error):
        not_saved = Msg("{}")

    class Information(BackgroundWidget.Information):
        saved = Msg("Saved {}")

    # The tests whose findings are listed; none for all.
    chosen_tests = Setting([], schema_only=True)
    ranked_field = Setting(PARTY, schema_only=True)
    # What is selected, its keys, and the `_stamp` of the findings among which it was picked.
    selection = Setting({}, schema_only=True)
    party = _field(PARTY, "Who was paid: a vendor or a merchant.")
    payer = _field(PAYER, "Who paid, if there are several: a card or an employee.")
    date = _field(DATE, "The date of the invoice or of the payment.")
    number = _field(NUMBER, "The number of the invoice.")
    amount = _field(AMOUNT, "The sign that most rows have is that of a payment.")
    limit = Number(
        0.0,
        "Approval limit",
        "Payments over it are listed, and splits stay within it. Of several currencies, it is in "
        "the one that most rows have.",
        (0, 1e11),
        decimals=2,
        zero="None",
        group=TESTS,
    )
    allows_limit = Flag(
        False,
        "The limit itself is allowed",
        "Tick it if a payment of exactly the limit needs no approval.",
        group=TESTS,
        when=lambda widget: widget.limit,
    )
    days = Number(
        1,
        "Days within a split",
        "The most days from its first piece to its last. With 0 they are on one day.",
        (0, MOST_DAYS),
        group=TESTS,
        when=lambda widget: widget.limit,
    )
    smallest = Number(
        0.0,
        "Smallest at stake",
        "Findings with less money at stake are left out, and the working paper counts them.",
        (0, 1e11),
        decimals=2,
        zero="Any",
        group=TESTS,
    )
    skipped = Switches([], "Tests to run", "Untick a test to switch it off.", group=TESTS)
    left_out = PartyList(
        [],
        "Parties to leave out",
        "Their payments stay in the totals, but are not tested. Untick one to test it again.",
        group=TESTS,
    )
    debit_credit = ColumnChoice(
        "",
        "Debit or credit",
        "The column that marks refunds, if their amounts have no minus sign.",
        _markers,
        group=EXPERT,
    )
    date_order = Choice(
        "",
        "Order of dates",
        "For dates such as 01/07/2025, which can be read in several ways.",
        {"": "Automatic"} | {order: order.capitalize() for order in ORDERS},
        group=EXPERT,
    )

    def __init__(self) -> None:
        self.earlier: Table | None = None
        self.audit_result: AuditResult | None = None
        super().__init__()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        super().migrate_settings(settings, version)
        keep_earlier_tests(settings)

    @Inputs.earlier
    def set_earlier(self, table: Table | None) -> None:
        self.earlier = table

    def sizeHint(self) -> QSize:
        return QSize(1200, 690)

    def build(self) -> None:
        self.findings, self.parties = FindingsPanel(), PartiesPanel()
        self.findings.narrowed.connect(self._narrow)
        self.findings.selected.connect(partial(self._select, FINDINGS))
        self.parties.switched.connect(self._switch)
        self.parties.selected.connect(lambda codes: self._select(self.parties.field, codes))
        self.parties.leave_out.clicked.connect(
            lambda: self.controls.left_out.leave_out(self._keys(PARTY))
        )
        self.tabs.addTab(self.findings, "Findings")
        self.tabs.addTab(self.parties, "Parties")
        page, self.digits_note = QWidget(), plain_label()
        self.digits = self.add_plot(DigitsPlot(), "First Digits", page)
        self.digits.clicked.connect(lambda pair: self._select(FIRST_DIGITS, [pair] * bool(pair)))
        self.add_plot(self.parties.plot, "Parties", self.parties)
        layout = QVBoxLayout(page)
        layout.addWidget(self.digits_note)
        layout.addWidget(self.digits, 1)
        self.suggestion = QPushButton(autoDefault=False, clicked=self._use_suggestion)
        self.suggestion.setToolTip(
            "Amounts bunch just below this figure. Check it with the policy."
        )
        # It shows only without a limit, and the tick box only with one, so they share a place.
        grid = self.controls.limit.parentWidget().layout()
        place = grid.getItemPosition(grid.indexOf(self.controls.allows_limit))
        grid.addWidget(self.suggestion, *place)
        self.workbook = WorkbookButton()
        self.controlArea.layout().addWidget(self.workbook)
        self.workbook.saved.connect(
            lambda path: (self.Error.not_saved.clear(), self.Information.saved(path))
        )
        self.workbook.failed.connect(
            lambda text: (self.Information.saved.clear(), self.Error.not_saved(text))
        )

    def job(self) -> Job:
        assert self.data is not None
        arguments = self.form.arguments()
        arguments |= {name: False for name, value in arguments.items() if value == NO_COLUMN}
        self.workbook.offer(None)
        return partial(run_tests, AuditTests(**arguments), self.data, self.earlier)

    def draw(self, result: AuditResult | None) -> None:
        self.audit_result = result
        if result and self.selection.get("among") != self._stamp():
            self.selection = {}
        self.form.refresh()
        suggested = result.audit.suggested_limit if result and not self.limit else None
        self.suggestion.setVisible(bool(suggested))
        currency = result.audit.payments.currencies[0] if result else ""
        figure = f"{number_text(suggested or 0)} {currency}".strip()
        self.suggestion.setText(f"Use {figure} as the Limit")
        self.workbook.offer(result.workbook if result else None)
        self.findings.show_audit(result, self.chosen_tests)
        self.parties.show_audit(result, self.ranked_field)
        self._show_selection()

    def _use_suggestion(self) -> None:
        assert self.audit_result is not None
        self.set_options(limit=self.audit_result.audit.suggested_limit)

    def _stamp(self) -> list[Any]:
        """Ranks and codes mean something else in another table, or with other settings."""
        assert self.audit_result is not None
        audit = self.audit_result.audit
        total = round(float(audit.payments.frame[AMOUNT].sum()))
        return [
            len(self.audit_result.marked),
            total,
            int(audit.first_rows.sum()),
            # Workflows store the stamp, so it takes in no later settings.
            *(getattr(self, name) for name in (*FIELDS, "limit", "days", "date_order")),
        ]

    def _keys(self, what: str) -> list[int]:
        return self.selection["keys"] if self.selection.get("what") == what else []

    def _narrow(self, kinds: list[str]) -> None:
        self.chosen_tests = kinds
        self.findings.narrow(kinds)
        self._select(FINDINGS, [])

    def _switch(self, field: str) -> None:
        self.ranked_field = field
        self.parties.show_audit(self.audit_result, field)
        self._select(field, [])

    def _select(self, what: str, keys: list[int]) -> None:
        if self.audit_result is None:
            return
        self.selection = {"what": what, "keys": keys, "among": self._stamp()} if keys else {}
        self._show_selection()
        if self.outcome is not None:
            self.Outputs.selected_data.send(self._selected())

    def _show_selection(self) -> None:
        self.findings.select(self._keys(FINDINGS))
        self.parties.leave_out.setEnabled(bool(self._keys(PARTY)))
        self.parties.select(self._keys(self.parties.field) if self.parties.field else [])
        if self.audit_result is None:
            self.digits.show_nothing()
            self.digits_note.setText("")
            return
        digits, (pair, *_) = self.audit_result.audit.digits, self._keys(FIRST_DIGITS) or [0]
        self.digits.show_shares(DIGITS, digits.shares, EXPECTED, pair)
        picked = "Click a bar to select its rows."
        if pair:
            at = pair - DIGITS[0]
            expected = EXPECTED[at] * digits.counts.sum()
            picked = f"{pair}: {rows_text(digits.counts[at])}, against {expected:,.0f} expected."
        self.digits_note.setText(f"{first_digits(self.audit_result.audit)}\n{picked}")

    def _selected(self) -> Table | None:
        """The rows of what is selected or, with nothing, those of the selected tests."""
        if self.audit_result is None:
            return None
        audit, what = self.audit_result.audit, self.selection.get("what", FINDINGS)
        if what == FINDINGS:
            findings = self._keys(what) or np.flatnonzero(
                audit.findings["kind"].isin(self.chosen_tests)
            )
            rows = audit.members["row"][audit.members["finding"].isin(findings)].unique()
        else:
            codes = audit.digits.by_row if what == FIRST_DIGITS else audit.payments.frame[what]
            rows = np.flatnonzero(np.isin(codes, self._keys(what)))
        return self.audit_result.marked[rows] if len(rows) else None

    def send_outputs(self, outputs: dict[str, Any]) -> None:
        super().send_outputs(outputs | {"Selected Data": self._selected()})

    def send_report(self) -> None:
        if self.audit_result is None:
            return
        audit, columns = self.audit_result.audit, finding_columns(self.audit_result)
        for heading, text in account(audit).items():
            self.report_paragraph(heading, escape(text))
        for caution in audit.cautions:
            self.report_paragraph(escape(caution))
        self.report_rows("Tests", lines_of_tests(audit))
        ranks = range(min(len(audit.findings), MOST_REPORTED))
        lines = [[cell(at) for cell in columns.values()] for at in ranks]
        self.report_rows("First findings", [list(columns), *lines])
        self.report_plot(self.digits.scene())
