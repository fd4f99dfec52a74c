import numpy as np
from AnyQt.QtCore import Qt

from tests import faults
from tests.cleaning.test_unexpected import birds
from tests.tables import to_table
from tests.widgets.kinds import OWOutlierScore, OWUnexpectedValues


def tick(view, name):
    (item,) = view.findItems(name, Qt.MatchExactly)
    item.setCheckState(Qt.Checked)


def test_odd_cells_are_shaded_listed_and_shown_among_their_peers(drive):
    frame = faults.payments(np.random.default_rng(0))
    driven = drive(OWUnexpectedValues, to_table(frame))
    tick(driven.widget.controls.check, "amount")
    tick(driven.widget.controls.given, "vendor")
    assert (driven["Learner"].check, driven["Learner"].given) == (["amount"], ["vendor"])

    cells, widget = driven["Cells"], driven.wait().panel
    assert sorted(cells.get_column("Row")[:4]) == [897, 898, 899, 900]
    row = int(cells.get_column("Row")[0]) - 1
    column, value, expected, span, reason = cells.metas[0]
    low, high = map(float, span.split(" to "))
    assert (column, float(value)) == ("amount", frame.amount[row])
    assert low < float(expected) < high < float(value)
    shades = [
        widget.grid.index(0, at).data(Qt.BackgroundRole) for at in range(widget.grid.columnCount())
    ]
    assert [widget.grid.title(at) for at, shade in enumerate(shades) if shade] == ["amount"]
    assert widget.detail.reason.text() == f"Row {row + 1}: {reason}"
    assert widget.detail.peers.is_drawn
    assert reason in driven.report()
    assert drive(OWOutlierScore, driven["Data"])["Data"].get_column("Reason")[row] == reason


def test_a_category_is_shown_among_its_peers(drive):
    widget = drive(OWUnexpectedValues, to_table(birds(np.random.default_rng(0)))).wait()
    widget.panel.go_to((329, "Island"))
    assert widget.panel.detail.peers.names[1] == "Torgersen: 1 (this cell)"


def test_no_flags_give_an_empty_table_of_cells(drive):
    table = to_table(faults.price_per_product(np.random.default_rng(0)))
    assert (
        len(drive(OWUnexpectedValues, table, threshold_from="share", contamination=0.0)["Cells"])
        == 0
    )
