"""Outlier Score's kinds, list and report."""

import numpy as np
import pytest
from AnyQt.QtCore import Qt

from orangecontrib.anomaly.learners import AutoDetectorLearner
from tests.tables import payments, to_table
from tests.widgets.kinds import OWOutlierScore

RARE, HIGH = "Rare Type = A", "High Amount"


@pytest.fixture(scope="module")
def scored():
    table = to_table(payments(), metas=["Ref"])
    return AutoDetectorLearner()(table).annotate(table)


@pytest.fixture
def driven(drive, scored):
    return drive(OWOutlierScore, scored, threshold_from="top", top=16, amount="Amount")


def listed(driven):
    return driven.wait().rows.rows.tolist()


def choose(driven, name):
    driven.wait().kinds.table.selectRow(list(driven["Kinds"].get_column("Kind")).index(name))


def test_kinds_are_a_table_and_a_column(driven):
    kinds, amounts = driven["Kinds"], payments().Amount
    found = {row["Kind"].value: (row["Rows"], row["Total Amount"]) for row in kinds}
    assert found == {RARE: (12, pytest.approx(amounts[388:].sum())), HIGH: (4, 686)}
    names = [row["Outlier kind"].value for row in driven["Data"][384:]]
    assert names == [HIGH] * 4 + [RARE] * 12
    assert np.isnan(driven["Data"][:384].get_column("Outlier kind").astype(float)).all()


def test_selecting_a_kind_filters_the_list_and_the_output(driven, drive, scored):
    choose(driven, HIGH)
    assert sorted(listed(driven)) == [384, 385, 386, 387]
    assert driven["Selected Data"].ids.tolist() == scored.ids[listed(driven)].tolist()
    assert len(drive(OWOutlierScore, scored, **driven.settings())["Selected Data"]) == 4
    driven.widget.view.selectRow(1)
    assert len(driven["Selected Data"]) == 1
    driven.widget.kinds.all_button.click()
    assert (len(listed(driven)), driven["Selected Data"]) == (400, None)


def test_a_kind_is_set_aside_and_brought_back(driven):
    choose(driven, RARE)
    driven.widget.kinds.aside_button.click()
    assert [len(driven[name]) for name in ("Outliers", "Inliers", "Data")] == [4, 396, 400]
    assert max(listed(driven)) == 387
    assert f"Set aside: 12 rows ('{RARE}')" in driven.summary
    choose(driven, RARE)
    assert driven.widget.kinds.aside_button.text() == "Bring Back"
    driven.widget.kinds.aside_button.click()
    assert len(driven["Outliers"]) == 16


def test_the_varied_list_takes_turns(driven):
    rows = listed(driven.set(varied=True))
    assert sorted(rows) == list(range(400))
    assert all((rows[at] < 388) != (rows[at + 1] < 388) for at in (0, 2, 4, 6))


def test_searching_and_sorting_keep_the_selection(driven, qtbot):
    widget = driven.wait()
    widget.view.selectRow(0)
    selected = driven["Selected Data"].ids.tolist()
    for text, rows in (
        ("p-17", [17, *range(170, 180)]),
        ("171", [171, 385]),
        ("rare", range(388, 400)),
    ):
        widget.list.search.setText(text)
        qtbot.waitUntil(lambda rows=rows: sorted(listed(driven)) == list(rows))
    widget.list.search.clear()
    titles = [widget.rows.title(column) for column in range(widget.rows.columnCount())]
    widget.view.horizontalHeader().setSortIndicator(titles.index("Amount"), Qt.DescendingOrder)
    assert payments().Amount[listed(driven)].tolist() == sorted(payments().Amount, reverse=True)
    assert driven["Selected Data"].ids.tolist() == selected
    qtbot.waitUntil(
        lambda: "(typical " in widget.list.reason.text() or "rows" in widget.list.reason.text()
    )


def test_the_report_shows_the_columns_that_reasons_name(drive):
    frame = payments()
    for number in range(12):
        frame.insert(
            0,
            f"filler {number}",
            number + np.resize([0.0, 1, 2], 400)[np.random.default_rng(number).permutation(400)],
        )
    table = to_table(frame, metas=["Ref"])
    report = drive(OWOutlierScore, table).send("Model", AutoDetectorLearner()(table)).report()
    for words in (
        "What was checked",
        "How the line was chosen",
        "What was found",
        ">Amount<",
        ">Ref<",
    ):
        assert words in report


def test_a_workbook_that_cannot_be_written_gives_a_message(driven, qtbot, tmp_path):
    button = driven.wait().workbook
    with qtbot.waitSignal(button.failed):
        button.save(tmp_path / "absent" / "book.xlsx")
    assert "cannot be written" in driven.messages("Error")
    assert len(driven["Outliers"]) == 16
