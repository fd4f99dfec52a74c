"""The controls that set an audit's scope: the tests that run, and the parties left out."""

from typing import Any

from AnyQt.QtCore import QStringListModel, Qt, QTimer
from AnyQt.QtWidgets import QListWidgetItem, QMenu, QPushButton, QVBoxLayout, QWidget
from Orange.widgets.utils.combobox import ComboBoxSearch

from ...audit.fields import PARTY
from ...audit.groups import KINDS
from ...audit.payments import Payments
from ...storage.audit_scope import stored_party
from ..base.controls import tick_list
from ..base.options import OnChange, Option

MOST_SHOWN = 4


class Switches(Option):
    """A menu with a tick for each test. It stores those that are off."""

    def control(self, changed: OnChange) -> QWidget:
        button = QPushButton(autoDefault=False)
        menu = QMenu(button)
        actions = {kind: menu.addAction(kind.capitalize()) for kind in KINDS}
        for action in actions.values():
            action.setCheckable(True)
        menu.triggered.connect(lambda: changed([k for k in KINDS if not actions[k].isChecked()]))
        button.setMenu(menu)
        return button

    def display(self, control: Any, widget: Any) -> None:
        for kind, action in zip(KINDS, control.menu().actions(), strict=True):
            action.setChecked(kind not in self.stored(widget))
        control.setText(self.text(widget))

    def text(self, widget: Any) -> str:
        off = len(self.stored(widget))
        return f"{len(KINDS) - off} of {len(KINDS)}" if off else "All"


class PartyPicker(QWidget):
    """A searchable list of all parties, above the ticked list of those that are left out."""

    def __init__(self, changed: OnChange) -> None:
        super().__init__()
        self._changed, self._stored = changed, list[str]()
        self._payments: Payments | None = None
        self.names, self.chosen = QStringListModel(self), tick_list()
        policy = ComboBoxSearch.AdjustToMinimumContentsLengthWithIcon
        self.combo = ComboBoxSearch(sizeAdjustPolicy=policy, minimumContentsLength=13)
        self.combo.setModel(self.names)
        self.combo.activated.connect(lambda row: self.leave_out([row - 1] if row else []))
        # Deferred, since the answer rebuilds the list whose item is being clicked.
        self.chosen.itemChanged.connect(lambda: QTimer.singleShot(0, self._put_back))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.combo)
        layout.addWidget(self.chosen)

    def show_parties(self, payments: Payments | None, stored: list[str]) -> None:
        names = payments.texts[PARTY].tolist() if payments else []
        if payments is not self._payments or not self.names.rowCount():
            self.names.setStringList(["Add a party…", *names])
        self._payments, self._stored = payments, stored
        self.combo.setCurrentIndex(0)
        self.combo.setEnabled(bool(names))
        self.chosen.clear()
        codes = payments.party_codes(stored) if payments else [-1] * len(stored)
        for code in codes:
            item = QListWidgetItem(names[code] if code >= 0 else "(not in this data)")
            item.setCheckState(Qt.Checked)
            self.chosen.addItem(item)
        self.chosen.setVisible(bool(stored))
        height = self.chosen.sizeHintForRow(0) * min(len(stored), MOST_SHOWN)
        self.chosen.setFixedHeight(height + 2 * self.chosen.frameWidth() + 2)

    def leave_out(self, codes: list[int]) -> None:
        if self._payments is not None:
            labels, known = self._payments.labels(PARTY), self._payments.party_codes(self._stored)
            added = [stored_party(labels[code]) for code in codes if code not in known]
            self.combo.setCurrentIndex(0)
            self._changed([*self._stored, *added])

    def _put_back(self) -> None:
        states = (self.chosen.item(row).checkState() for row in range(self.chosen.count()))
        pairs = zip(self._stored, states, strict=True)
        self._changed([party for party, state in pairs if state == Qt.Checked])


class PartyList(Option):
    """The parties to leave out, which are stored as digests."""

    wide = True

    def control(self, changed: OnChange) -> QWidget:
        return PartyPicker(changed)

    def display(self, control: Any, widget: Any) -> None:
        result = widget.audit_result
        control.show_parties(result and result.audit.payments, self.stored(widget))

    def text(self, widget: Any) -> str:
        return str(len(self.stored(widget)) or "None")
