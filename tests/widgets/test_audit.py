"""Audit Tests, and its findings in Outlier Score, Review and the working paper."""

from functools import cache

import numpy as np
import pytest
from AnyQt.QtCore import QPointF, Qt
from openpyxl import load_workbook

from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL
from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.audit.marks import with_marks
from orangecontrib.anomaly.learners import HBOSLearner
from tests.purchases import LIMIT, ledger, table_of
from tests.widgets.kinds import OWAuditTests, OWOutlierScore, OWReview

FRAME, PLACES = ledger()
LISTED = sorted(row for rows in PLACES.values() for row in rows)
STAKES = {
    kind.capitalize(): FRAME.Amount[rows[1:] if "duplicate" in kind else rows].sum()
    for kind, rows in PLACES.items()
}
NOTHING = {"Relative size": 0, "Over the limit": 0}
EARLIER = "Paid in an earlier period"


@cache
def marked(has_ranking):
    table = table_of(FRAME.replace("Once", "=Once"))
    scored = HBOSLearner(contamination=0.1)(table).annotate(table) if has_ranking else table
    return with_marks(AuditTests(LIMIT).run(scored))


def rows_of(part, whole):
    return np.flatnonzero(np.isin(whole.ids, part.ids)).tolist()


def by_name(table, names, values):
    return dict(zip(table.get_column(names), table.get_column(values), strict=True))


def saved(widget, qtbot, folder):
    with qtbot.waitSignal(widget.workbook.saved):
        widget.workbook.save(folder / "paper.xlsx")
    book = load_workbook(folder / "paper.xlsx")
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    return {sheet.title: list(sheet.values) for sheet in book}


def test_guesses_totals_and_selections(drive, qtbot):
    table = table_of(FRAME)
    driven = drive(OWAuditTests, table, limit=LIMIT)
    widget = driven.wait()
    assert widget.controls.party.currentText() == "Automatic: Vendor"
    assert by_name(driven["Summary"], "Test", "At stake") == pytest.approx(
        STAKES | NOTHING | {EARLIER: np.nan}, nan_ok=True
    )
    assert widget.findings.tests.texts[-1][3] == f"{sum(STAKES.values()):,.2f}"
    assert driven["Findings"].get_column("Party")[:2].tolist() == ["Close", "V1"]

    widget.findings.tests.selectRow(2)
    assert rows_of(driven["Selected Data"], table) == PLACES["split"]
    assert len(widget.findings.beside.texts) == 3
    widget.parties.view.selectRow(0)
    party = widget.parties.lines.index(0, 0).data()
    assert rows_of(driven["Selected Data"], table) == FRAME.index[FRAME.Vendor == party].tolist()

    widget.tabs.setCurrentIndex(2)
    widget.grab()
    bar = widget.digits.mapFromScene(widget.digits.getViewBox().mapViewToScene(QPointF(49, 0.5)))
    qtbot.mouseClick(widget.digits.viewport(), Qt.LeftButton, pos=bar)
    begin = FRAME.index[FRAME.Amount.astype(str).str.startswith("49")].tolist()
    assert rows_of(driven["Selected Data"], table) == begin
    assert rows_of(drive(OWAuditTests, table, **driven.settings())["Selected Data"], table) == begin

    driven.pick("number", "None")
    assert by_name(driven["Summary"], "Test", "Not run")["Duplicate"] == "Needs the number"
    assert not driven.settings()["selection"]
    assert "Earlier Data needs" in driven.send("Earlier Data", table[:0]).messages("Error")


def test_the_working_paper_adds_up(drive, qtbot, tmp_path):
    table = table_of(FRAME.replace("Once", "=Once").replace("X1", None))
    sheets = saved(drive(OWAuditTests, table, limit=LIMIT).wait(), qtbot, tmp_path)
    assert list(sheets) == ["Summary", "Findings", "By test", "By party", "Audit findings"]
    summary = dict(sheets["Summary"])
    assert f"{len(FRAME)} rows, totalling {FRAME.Amount.sum():,.2f}" in summary["Population"]
    assert "Approval limit: 5,000.00" in summary["Settings"]
    assert "no 'Invoice'" in summary["Warnings"]
    assert summary["Prepared by, date"] is summary["Reviewed by, date"] is None
    total = sum(STAKES.values())
    assert {line[0]: line[3] for line in sheets["By test"][1:]} == pytest.approx(
        STAKES | NOTHING | {EARLIER: None, "Total": total}
    )
    titles, *parties, last = sheets["By party"]
    assert [line[0] for line in parties[:3]] == ["Close", "V3", "=Once"]
    assert dict(zip(titles[2:], last[2:], strict=True)) == pytest.approx(
        STAKES | {"At stake": total}
    )
    cells = np.nan_to_num(np.array([line[2:] for line in parties], float))
    np.testing.assert_allclose(cells.sum(axis=0), last[2:])
    np.testing.assert_allclose(cells[:, 1:].sum(axis=1), cells[:, 0])
    lines = sheets["Audit findings"][1:]
    assert sorted(line[3] - 1 for line in lines) == LISTED
    assert sum(line[4] for line in lines) == pytest.approx(total)


@pytest.mark.parametrize("has_ranking", [False, True])
def test_findings_are_kinds_and_money_counts_once(has_ranking, drive):
    table = marked(has_ranking)
    driven = drive(OWOutlierScore, table)
    flagged = np.flatnonzero(table.get_column("Outlier") == 1) if has_ranking else []
    outliers, kinds = driven["Outliers"], driven["Kinds"]
    assert not has_ranking or 0 < len(set(flagged) & set(LISTED)) < len(flagged)
    assert rows_of(outliers, table) == sorted({*LISTED, *flagged})
    assert rows_of(outliers[: len(LISTED)], table) == LISTED
    ranks, findings = (outliers.get_column(name) for name in ("Outlier rank", "Audit finding"))
    assert (np.diff(ranks) >= 0).all()
    assert [*ranks[: len(LISTED)]] == [
        1 + (findings < one).sum() for one in findings[: len(LISTED)]
    ]
    assert (ranks[len(LISTED) :] > len(LISTED)).all()
    assert kinds.get_column("Rows").sum() == len(outliers) == len(table) - len(driven["Inliers"])
    assert kinds.get_column("Total Amount").sum() == pytest.approx(
        outliers.get_column("Amount").sum()
    )
    stakes = by_name(kinds, "Kind", "Money at stake")
    assert {kind: stakes[kind] for kind in STAKES} == pytest.approx(STAKES)
    assert outliers.get_column("Reason")[0].startswith("Just under the limit, finding 1:")
    driven.widget.kinds.set_aside.emit(["Weekends"])
    assert set(rows_of(driven["Outliers"], table)) == {*LISTED, *flagged} - {*PLACES["weekends"]}
    assert "Duplicate" in driven.report()


@pytest.mark.parametrize("has_ranking", [False, True])
def test_one_answer_settles_a_finding(has_ranking, drive, qtbot, tmp_path):
    table = marked(has_ranking)
    driven = drive(OWReview, table)
    panel = driven.wait().review
    assert ("HBOS" if has_ranking else "Automatic") in driven.summary
    panel.mark(NORMAL)
    qtbot.waitUntil(lambda: len(panel.card.related.texts) == 2)
    assert panel.card.why.text().startswith("Duplicate, finding 2:")
    panel.mark(NORMAL)
    panel.buttons["Undo"].click()
    assert np.count_nonzero(driven.widget.ledger.codes >= 0) == 6
    panel.note.setText("Refund asked for")
    panel.mark(ANOMALY)
    assert rows_of(driven["Confirmed"], table) == PLACES["duplicate"]
    assert driven.widget.ledger.found.tolist() == [False, True]

    score = drive(OWOutlierScore, driven["Data"])
    assert not set(rows_of(score["Outliers"], table)) & set(PLACES["just under the limit"])
    sheets = saved(score.wait(), qtbot, tmp_path)
    assert "2 anomalous, 6 normal" in dict(sheets["Summary"])["Review"]
    assert [line[2] for line in sheets["Review"]].count("Refund asked for") == 2
    confirmed, dismissed = STAKES["Duplicate"], STAKES["Just under the limit"]
    total = dict(zip(sheets["By test"][0], sheets["By test"][-1], strict=True))
    assert (total["Confirmed"], total["Dismissed"], total["Open"]) == pytest.approx(
        (confirmed, dismissed, sum(STAKES.values()) - confirmed - dismissed)
    )
    widget = driven.set(findings_first=False).wait()
    assert widget.review.row == widget.outcome.result.fit.questions[0]
