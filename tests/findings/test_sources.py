"""Findings of any maker come through one interface."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from orangecontrib.anomaly import registry
from orangecontrib.anomaly.answers.ledger import Ledger
from orangecontrib.anomaly.audit.added import Membership, decode_memberships, encode_memberships
from orangecontrib.anomaly.audit.groups import KINDS
from orangecontrib.anomaly.findings.card import card_of
from orangecontrib.anomaly.findings.flagged import Findings
from orangecontrib.anomaly.findings.kinds import Kind
from orangecontrib.anomaly.findings.score_sources import by_model
from orangecontrib.anomaly.findings.sheets import RowsSheet
from orangecontrib.anomaly.findings.source import CarriedFindings
from orangecontrib.anomaly.findings.workbook import save_workbook
from orangecontrib.anomaly.learners import HBOSLearner
from tests.tables import PLANTED, readings, to_table

PAIR = [3, PLANTED[0]]


class Pair(CarriedFindings):
    """One finding of an ordinary row and a flagged one, from a maker that the core never met."""

    rows = np.array(PAIR)
    covers = np.isin(np.arange(120), PAIR)
    numbers = np.where(covers, 1.0, np.nan)
    has_reasons = True

    @classmethod
    def read(cls, table, is_ranked_by_own_score=False):
        return cls()

    @classmethod
    def amount_variable(cls, table):
        return None

    def listed(self, *_):
        return self.rows

    rows_grouped_with = related = answered_with = listed

    def ranks(self, scores):
        return self.numbers

    def sentence(self, row):
        return "They are a pair."

    def kinds(self, rows):
        return [Kind("Pair", rows)]

    def money_at_stake(self, rows):
        return np.full(len(rows), 5.0)

    def is_overpaid(self, rows):
        return np.ones(len(rows), bool)

    def money_line(self, findings, rows):
        return f"Pairs: {len(rows)}."

    def sheets(self):
        return [RowsSheet("Pairs", [("Side", 8)], self.rows, [[("left", "")], [("right", "")]])]


def test_a_new_source_needs_only_to_be_registered(monkeypatch, tmp_path):
    monkeypatch.setattr(registry, "carried_findings", lambda: (Pair,))
    table = to_table(readings())
    ranking = by_model(table, HBOSLearner(contamination=0.05)(table))
    cut = ranking.model.threshold
    others = [row for row in ranking.flagged(cut) if row not in PAIR]
    assert len(others) == len(ranking.flagged(cut)) - 1
    findings = Findings(ranking, cut, "So.", ranking.kinds(cut))
    assert findings.rows.tolist() == [*PAIR, *others]
    assert ranking.ranks[findings.rows[:3]].tolist() == [1, 1, 3]
    assert [findings.kind_name(row) == "Pair" for row in findings.rows[:3]] == [True, True, False]
    card = card_of(ranking, PAIR[1], Ledger([], len(table)), ())
    assert (card.why, len(card.related.lines)) == ("They are a pair. At stake: 10.00.", 2)

    save_workbook(findings, tmp_path / "book.xlsx")
    book = load_workbook(tmp_path / "book.xlsx")
    assert book.sheetnames == ["Summary", "Pairs", "Kinds", "Ranked rows"]
    assert "Pairs: 2." in dict(book["Summary"].values)["What was found"]
    titles, left, _ = book["Pairs"].values
    assert dict(zip(titles, left, strict=True))["heat"] == pytest.approx(readings().heat[3])


@given(st.lists(st.builds(Membership, st.integers(1, 10**7), st.sampled_from(KINDS))))
def test_a_cell_holds_the_findings_of_any_audit_test(memberships):
    assert decode_memberships(encode_memberships(memberships)) == memberships
