"""Many exports say "no end" as 9999-12-31, a date that Windows cannot convert."""

import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QAbstractItemView
from Orange.data import TimeVariable

from orangecontrib.anomaly import learners
from tests.tables import read, readings
from tests.widgets.kinds import (
    WIDGETS,
    OWBoundaryPlot,
    OWOutlierScore,
    OWRobustOCSVM,
    OWUnexpectedValues,
)

YEAR_3001 = 32_535_216_000


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    plain = TimeVariable.repr_val

    def limited(variable, value):
        if value >= YEAR_3001:
            raise OSError(22, "Invalid argument")
        return plain(variable, value)

    for name in ("repr_val", "str_val"):
        monkeypatch.setattr(TimeVariable, name, limited)


def export(folder, valid_to):
    frame = readings().assign(
        **{"Valid to": valid_to},
        Date=pd.date_range("2025-01-01", periods=120).strftime("%Y-%m-%d"),
        Vendor=np.resize(["Acme", "Bolt", "Cog"], 120),
        Invoice=np.r_[1000:1117, 1000:1003] * 7,
        Amount=np.r_[100:217, 100:103] * 1.25,
    )
    return read(folder, frame.to_csv(index=False))


ENDS = {
    "all": "9999-12-31",
    "most": np.resize(["9999-12-31"] * 4 + ["2026-03-01", "2026-07-15"], 120),
    "few": [
        "1900-01-01",
        *pd.date_range("2025-02-01", periods=117).astype(str),
        *["9999-12-31"] * 2,
    ],
}


def read_every_list(widget):
    for view in widget.findChildren(QAbstractItemView):
        model = view.model()
        if view.inherits("QTableView") and model is not None:
            for row, column in np.ndindex(min(model.rowCount(), 8), model.columnCount()):
                for role in (Qt.DisplayRole, Qt.ToolTipRole):
                    model.index(row, column).data(role)


@pytest.mark.parametrize("kind", WIDGETS)
def test_every_widget_takes_them(kind, drive, tmp_path):
    driven = drive(kind)
    for ends in ENDS.values() if kind is OWUnexpectedValues else [ENDS["most"]]:
        table = export(tmp_path, ends)
        data = drive(OWRobustOCSVM, table)["Data"] if kind is OWOutlierScore else table
        assert not driven.send("Data", data).messages("Error")
        assert kind is OWBoundaryPlot or len(driven["Data"]) == 120
        read_every_list(driven.widget)
        assert driven.report()


@pytest.mark.parametrize("ends", ENDS)
@pytest.mark.parametrize("role", ["time", "amount", "category"])
def test_every_row_can_be_explained(ends, role, tmp_path):
    table = export(tmp_path, ENDS[ends])
    for kind in (learners.UnexpectedValuesLearner, learners.AutoDetectorLearner):
        model = kind(use_columns={"Valid to": role})(table)
        assert all(str(reason) for reasons in model.explain(table, None) for reason in reasons)
        whole, last = model.inspect(table), model.inspect(table[-1:])
        for reason in model.expectations(table[-1:]).values():
            assert "253,402" not in str(reason)
            assert len(whole.peer_values(last, reason))


def test_a_fault_in_drawing_is_shown_and_the_outputs_are_sent(drive, monkeypatch, caplog, tmp_path):
    def fail(widget, result):
        if result is not None:
            raise OSError(22, "Invalid argument")

    monkeypatch.setattr(OWRobustOCSVM, "draw", fail)
    driven = drive(OWRobustOCSVM, export(tmp_path, ENDS["all"]))
    assert "could not be shown (OSError" in driven.messages("Error")
    assert len(driven["Data"]) == 120
    caplog.get_records("call").clear()
