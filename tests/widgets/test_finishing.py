"""Reaching the end of a review: Follow up, what is open, earlier notes and the working paper."""

import ast
from datetime import datetime
from functools import cache
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable

from orangecontrib.anomaly.answers.finder import RowFinder
from orangecontrib.anomaly.answers.ledger import Ledger
from orangecontrib.anomaly.answers.records import ANOMALY, FOLLOW_UP, NORMAL, SKIP, make_answers
from orangecontrib.anomaly.answers.sheet import to_sheet
from orangecontrib.anomaly.audit import AuditTests
from orangecontrib.anomaly.audit.marks import with_marks
from orangecontrib.anomaly.audit.traits import finding_traits
from orangecontrib.anomaly.findings.verdicts import finding_verdicts
from orangecontrib.anomaly.learners import HBOSLearner
from orangecontrib.anomaly.widgets.review.answers import AnswersList
from tests.purchases import frame_of, ordinary, table_of
from tests.tables import scores_of
from tests.widgets.kinds import OWOutlierScore, OWReview

# In rank order. The first pair is also over the limit, in findings with no row of their own.
PAIRS = {"Oakum": 6000.5, "Birch": 900.25, "Cedar": 800.75, "Larch": 700.5, "Rowan": 20.5}


def scored(frame):
    table = table_of(frame)
    return HBOSLearner(contamination=0.1)(table).annotate(table)


@cache
def month(start):
    rows = [(vendor, day + start, number, paid) for vendor, day, number, paid in ordinary(100)]
    for at, (vendor, paid) in enumerate(PAIRS.items()):
        rows += [(vendor, start + day, f"{start + 1}71717{at}", paid) for day in (1, 9)]
    frame = frame_of(rows)
    frame["Employee"] = [f"E{at // 2 % 7}" for at in range(len(frame))]
    tests = AuditTests(5000, payer="Employee", smallest=100, skipped=["weekends"], left_out=["V1"])
    audit = tests.run(scored(frame))
    return frame, audit, with_marks(audit)


def answer(driven, code, note=""):
    panel = driven.wait().review
    row = panel.row
    panel.note.setText(note)
    panel.mark(code)
    return row


def sheets_of(driven, folder):
    driven.wait().workbook.content.save(folder / "paper.xlsx")
    return {sheet.title: list(sheet.values) for sheet in load_workbook(folder / "paper.xlsx")}


def records(lines):
    return pd.DataFrame(lines[1:-1], columns=lines[0]), dict(zip(lines[0], lines[-1], strict=True))


def through_a_file(table, path):
    table.save(str(path))
    return Table(str(path))


def test_follow_up_teaches_nothing_stays_listed_and_is_kept(drive, tmp_path):
    table = scored(frame_of(ordinary(100)))
    driven = drive(OWReview, table)
    before, panel = scores_of(driven["Data"]), driven.widget.review
    flagged = int(table.get_column("Outlier").sum())
    assert f"still open: {flagged} of {flagged}." in panel.still_open.text()
    panel.row = row = int(before.argmin())
    driven.qtbot.keyClick(panel, "f")
    np.testing.assert_array_equal(scores_of(driven["Data"]), before)
    assert panel.still_open.text().endswith(f"{flagged} of {flagged + 1}. To follow up: 1.")
    score = drive(OWOutlierScore, driven["Data"])
    assert table.ids[row] in score["Outliers"].ids
    assert "followed up: 1." in score.summary

    reopened = drive(OWReview, table, answers=ast.literal_eval(repr(driven.settings()["answers"])))
    assert np.flatnonzero(reopened.wait().ledger.codes == FOLLOW_UP).tolist() == [row]
    reopened.send("Answers", through_a_file(driven["Answers"], tmp_path / "answers.xlsx"))
    assert [said["answer"] for said in reopened.wait().ledger.cases[0].history] == ["follow up"] * 2
    reopened.widget.review.row = row
    answer(reopened, NORMAL)
    assert not reopened.wait().ledger.conflicts


def test_the_paper_agrees_with_the_screen_and_with_a_recount(drive, tmp_path):
    frame, audit, table = month(0)
    driven, count = drive(OWReview, table), len(audit.findings)
    assert f"still open: {count} of {count}." in driven.wait().review.still_open.text()
    card = driven.widget.review.card
    driven.qtbot.waitUntil(lambda: card.card is not None)
    assert "also counts for: Over the limit, finding" in card.closed_with.text()
    for code, note in (
        (ANOMALY, "Refund due"),
        (NORMAL, "Two orders"),
        (FOLLOW_UP, ""),
        (SKIP, ""),
    ):
        answer(driven, code, note)
    assert driven.widget.workbook.content is None
    line = driven.wait().review.still_open.text()
    assert f"still open: 1 of {count} (1 skipped). To follow up: 1. Further questions" in line

    sheets = sheets_of(driven, tmp_path)
    summary, (findings, total) = dict(sheets["Summary"]), records(sheets["Findings"])
    assert findings["Finding"].tolist() == list(range(1, count + 1))
    pairs = findings[findings["Test"] == "Duplicate"]
    assert pairs["Verdict"].tolist() == ["Confirmed", "Dismissed", "Follow up", "Open"]
    assert pairs["Note"].fillna("").tolist() == ["Refund due", "Two orders", "", "Skipped."]
    assert (abs(pairs["Answered on"] - datetime.now()) < pd.Timedelta(days=2)).all()
    within = findings[findings["Rows counted here"] == 0]
    assert len(within) == count - 4 > 0
    assert within["Reason"].notna().all()
    assert set(within["Verdict"]) == {"Confirmed"}
    assert set(within["Judged with finding"]) == {str(pairs["Finding"].iloc[0])}

    stakes = list(PAIRS.values())[:4]
    assert total["At stake"] == findings["At stake"].sum() == sum(stakes)
    for name in ("By test", "By party", "By payer"):
        lines, last = records(sheets[name])
        assert last["At stake"] == sum(stakes)
        for title, value in last.items():
            if isinstance(value, int | float):
                assert pd.to_numeric(lines[title], "coerce").sum() == pytest.approx(value)
    by_test = records(sheets["By test"])[1]
    assert [by_test[title] for title in pairs["Verdict"]] == stakes
    payers = frame.drop_duplicates("Vendor").set_index("Vendor").Employee[list(PAIRS)[:4]]
    by_payer = records(sheets["By payer"])[0]
    assert dict(by_payer[["Employee", "At stake"]].values) == dict(zip(payers, stakes, strict=True))
    assert "Open: 1 (1 skipped), with 700.50." in summary["Review"]
    left_out = frame.Amount[frame.Vendor == "V1"]
    smallest, switch, party = summary["Scope"].splitlines()
    assert "1 finding" in smallest and "20.50" in smallest and "weekends" in switch
    assert f"{len(left_out)} rows, totalling {left_out.sum():,.2f}" in party
    assert summary["Conclusion"] is None
    assert summary["Made with"].endswith(version("Orange3-Anomaly"))

    score = drive(OWOutlierScore, driven["Data"])
    ranked = dict(sheets_of(score, tmp_path)["Summary"])["What was found"]
    gap = f"The tests found {sum(stakes):,.2f}, but 900.25 was dismissed."
    for text in (ranked, score.summary):
        assert f"Listed: {len(score['Outliers'])} rows, 6 from findings" in text and gap in text
    assert f"Flagged: {score.summary.split()[0]} rows" in ranked


@pytest.mark.parametrize("by_file", [False, True])
def test_last_months_note_comes_beside_a_like_finding(by_file, drive, qtbot, tmp_path):
    driven = drive(OWReview, month(0)[2])
    answer(driven, NORMAL, "Two orders")
    stored = repr(driven.settings()["answers"])
    assert "oakum" not in stored.lower()
    _, audit, table = month(210)
    if by_file:
        sheet = through_a_file(driven["Answers"], tmp_path / "answers.csv")
        driven = drive(OWReview).send("Answers", sheet)
    panel = driven.send("Data", table).wait().review
    qtbot.waitUntil(lambda: panel.card.card is not None)
    assert "same test, party, payer and amount was answered Normal" in panel.card.precedents.text()
    assert panel.card.precedents.text().count("Two orders") == 1
    assert f"{len(audit.findings)} of {len(audit.findings)}." in panel.still_open.text()
    answer(driven, NORMAL)
    qtbot.waitUntil(lambda: panel.card.card is not None)
    assert "Birch" in str(panel.card.related.texts) and not panel.card.precedents.text()


def test_what_makes_findings_alike():
    def shared(test, party, payer, other=("Split", ["Oak"], ["7"])):
        ours, theirs = (
            finding_traits(one[0], {"party": one[1], "payer": one[2]})
            for one in ((test, party, payer), other)
        )
        return [name for name, text in ours.items() if text in theirs.values()]

    assert shared("Split", [" OAK"], ["7.0"]) == ["test, party and payer", "test and party"]
    assert shared("Split", ["Oak"], ["8"]) == ["test and party"]
    assert not shared("Split", ["Elm"], ["7"]) and not shared("Duplicate", ["Oak"], ["7"])
    assert shared("Weekends", ["a", "b"], ["7"], ("Weekends", ["c", "d"], ["7"]))
    assert not shared("Split", [""], [""], ("Split", [""], [""]))


@given(st.lists(st.tuples(st.integers(1, 4), st.sampled_from([np.nan, 0.0, 1.0, 2.0, 3.0]))))
def test_a_finding_is_open_until_all_its_rows_have_a_verdict(rows):
    numbers = pd.Series([number for number, _ in rows], dtype=int)
    verdicts = finding_verdicts(numbers, np.array([code for _, code in rows]))["verdict"]
    assert set(verdicts.index) == set(numbers)
    for number, verdict in verdicts.items():
        codes = {code for own, code in rows if own == number}
        assert (verdict != "Open") == (codes <= {NORMAL, ANOMALY, FOLLOW_UP})
        assert (verdict == "Dismissed") == (codes == {NORMAL})


def test_a_date_that_teaches_as_a_category_is_shown_as_a_date(qtbot):
    domain = Domain([TimeVariable("Day", have_date=True), ContinuousVariable("Amount")])
    table = Table.from_numpy(domain, np.array([[1277942400.0, 5], [1278028800, 6]]))
    finder, view = RowFinder(table), AnswersList()
    ledger = Ledger.of(finder, make_answers(table, [0], {"Day": "category"}, NORMAL))
    view.show_ledger(ledger, finder)
    view.fill()
    assert view.texts[0][-1] == "Day 2010-07-01"
    assert str(to_sheet(ledger, table)[0]["Day"]) == "2010-07-01"
