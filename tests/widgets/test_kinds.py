"""Outlier Score's kinds, list and report."""

import ast
import threading

import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import Qt
from openpyxl import load_workbook

from orangecontrib.anomaly.findings import workbook
from orangecontrib.anomaly.findings.kind_names import is_name_of
from orangecontrib.anomaly.learners import AutoDetectorLearner
from orangecontrib.anomaly.widgets.ranking import ranked_list
from tests.tables import payments, to_table
from tests.widgets.kinds import OWOutlierScore

BACK = "Came back: Rare Type = A"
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


def set_aside(driven, name):
    choose(driven, name)
    driven.widget.kinds.aside_button.click()


def refitted(frame, ignored=()):
    table = to_table(frame, metas=["Ref", *ignored])
    return AutoDetectorLearner()(table).annotate(table)


def workbook_of(driven, qtbot, folder):
    button = driven.wait().workbook
    with qtbot.waitSignal(button.saved):
        button.save(folder / "book.xlsx")
    return load_workbook(folder / "book.xlsx")


def test_a_kind_is_set_aside_and_brought_back(driven):
    driven.wait().set_options(threshold_from="value")
    set_aside(driven, RARE)
    assert [len(driven[name]) for name in ("Outliers", "Inliers", "Data")] == [4, 396, 400]
    assert max(listed(driven)) == 387
    assert f"Set aside: 12 rows ('{RARE}')" in driven.summary
    choose(driven, RARE)
    assert driven.widget.kinds.aside_button.text() == "Bring Back"
    driven.widget.kinds.aside_button.click()
    assert len(driven["Outliers"]) == 16
    assert driven.settings()["aside_reaches"] == {}


@pytest.mark.parametrize("top", [1, 4, 16, 30])
def test_the_top_rows_are_counted_after_set_aside(driven, top):
    set_aside(driven, RARE)
    assert len(driven.set(top=top)["Outliers"]) == top
    assert not [ref for ref in driven["Outliers"].get_column("Ref") if int(ref[2:]) >= 388]


@pytest.mark.parametrize("name", ["Amount", "Betrag"])
def test_a_row_well_beyond_comes_back_next_month(drive, qtbot, tmp_path, name):
    # The model does not see the money, so the large payment is of the same kind.
    march = payments().rename(columns={"Amount": name})
    april = march.assign(**{name: march[name].mask(march.index == 399, 950_000) * 1.1})
    driven = drive(OWOutlierScore, refitted(march, [name]), threshold_from="top", amount=name)
    set_aside(driven, RARE)
    stored = {key: driven.settings()[key] for key in ("kinds_aside", "aside_reaches", "amount")}
    (key,) = stored["kinds_aside"]
    assert is_name_of(key, RARE)
    assert "P-3" not in repr(stored)

    driven = drive(OWOutlierScore, refitted(april, [name]), **ast.literal_eval(repr(stored)))
    kinds = {row["Ref"].value: row["Outlier kind"].value for row in driven["Outliers"]}
    assert {ref: kind for ref, kind in kinds.items() if RARE in kind} == {"P-399": BACK}
    summary = dict(workbook_of(driven, qtbot, tmp_path)["Summary"].values)
    for text in (driven.summary, summary["What was found"]):
        assert "Set aside: 11 rows" in text
        assert "Came back: 1 row" in text
    set_aside(driven, BACK)
    assert "Set aside: 12 rows" in driven.summary
    assert driven.widget.kinds_aside == [key]


def test_no_limits_are_stored_for_a_column_that_is_neither_read_nor_totalled(drive):
    frame = payments().assign(Salary=np.geomspace(1e3, 1e6, 400))
    table, roles = to_table(frame, metas=["Ref"]), {"Salary": False, "Amount": "money"}
    model = AutoDetectorLearner(use_columns=roles)(table)
    driven = drive(OWOutlierScore, model.annotate(table), threshold_from="top")
    set_aside(driven, RARE)
    (reach,) = driven.settings()["aside_reaches"].values()
    assert reach["ranges"].keys() == {"check 0", "check 1", "Amount"}
    assert reach["money"].keys() == {"Amount"}


def test_nothing_stays_aside_where_the_money_cannot_be_checked(driven):
    set_aside(driven, RARE)
    driven.wait()
    driven.send("Data", refitted(payments().rename(columns={"Amount": "Betrag"})))
    assert "Came back: 12 rows" in driven.summary
    assert "no amounts in 'Amount'" in driven.summary


def test_an_earlier_workflow_takes_the_reach_from_its_first_table(drive, scored):
    stored = {"threshold_from": "top", "top": 16, "selection": {"rows": [], "of": 400}}
    driven = drive(OWOutlierScore, scored, kinds_aside=[HIGH, "Low Amount"], **stored)
    assert len(driven["Outliers"]) == 16
    april = payments()
    april.loc[[384, 0], "Amount"] = 950_000, -950_000
    refs = driven.send("Data", refitted(april))["Outliers"].get_column("Ref")
    assert len(refs) == 16
    assert {"P-0", "P-384"} <= set(refs)
    assert driven.widget.kinds_aside == [HIGH, "Low Amount"]


@pytest.mark.parametrize("source", ["model", "column"])
def test_totals_and_rounded_numbers_are_named_everywhere(drive, qtbot, tmp_path, source):
    frame = payments().assign(Beleg=1.2e18 + np.arange(400))
    model = AutoDetectorLearner()(to_table(frame, metas=["Ref", "Beleg"]))
    frame = pd.concat([frame, pd.DataFrame([{"Ref": "Summa", "Amount": frame.Amount.sum()}])])
    settings = {"column": "Amount", "amount": "Amount", "threshold_from": "top", "top": 4}
    driven = drive(OWOutlierScore, to_table(frame, metas=["Ref", "Beleg"]), **settings)
    if source == "model":
        driven.send("Model", model)
    assert "Summa" in driven["Inliers"].get_column("Ref")
    summary = dict(workbook_of(driven, qtbot, tmp_path)["Summary"].values)
    total = f"total Amount is {driven['Outliers'].get_column('Amount').sum():,.2f}"
    assert total in summary["What was found"]
    shown = driven.summary + driven.messages("Warning")
    for text in (shown, driven.report(), " ".join(map(str, summary.values()))):
        assert "Row 401 is a total" in text
        assert "Import Spreadsheet" in text


def test_texts_are_sorted_off_the_windows_thread(driven, qtbot, monkeypatch):
    widget, threads, as_labels = driven.wait(), [], ranked_list.as_labels

    def watched(*column):
        threads.append(threading.current_thread())
        return as_labels(*column)

    monkeypatch.setattr(ranked_list, "as_labels", watched)
    column = [widget.rows.title(at) for at in range(widget.rows.columnCount())].index("Ref")
    for order, rows in ((Qt.AscendingOrder, [0, 1, 10]), (Qt.DescendingOrder, [99, 98, 97])):
        widget.view.horizontalHeader().setSortIndicator(column, order)
        qtbot.waitUntil(lambda rows=rows: listed(driven)[:3] == rows)
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()


def test_a_save_outlives_the_widget_without_holding_it_up(driven, qtbot, tmp_path, monkeypatch):
    closed, save = threading.Event(), workbook.save_workbook
    monkeypatch.setattr(workbook, "save_workbook", lambda *what: closed.wait(5) and save(*what))
    driven.wait().workbook.save(tmp_path / "book.xlsx")
    driven.widget.onDeleteWidget()
    closed.set()
    qtbot.waitUntil((tmp_path / "book.xlsx").exists)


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
