"""Answers unflag no row that nobody judged, and a workflow holds no category or code of theirs."""

import ast
import pickle

import numpy as np
import pandas as pd
import pytest

from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL, row_record
from orangecontrib.anomaly.learners import ActiveDetectorLearner, HBOSLearner
from tests.tables import flags_of, scores_of, to_table
from tests.widgets.kinds import OWOutlierScore, OWReview
from tests.widgets.test_audit import marked
from tests.widgets.test_review import answers_in, both, card, press

SECRETS = "zorblat", "quuxley", "5142111", "memo-"


def charges(month):
    """The first 12 rows are large, and the next 8 are of a rare holder."""
    rng = np.random.default_rng(month)
    frame = pd.DataFrame(rng.normal(50, 5, (200, 2)).round(2), columns=["Amount", "Litres"])
    frame.loc[:11, "Amount"] += 60
    holder = np.where(np.isin(np.arange(200), range(12, 20)), "Quuxley", "Zorblat")
    return frame.assign(
        Holder=holder,
        Card=5142111000 + 37 * rng.integers(3, size=200),
        Memo=[f"memo-{month}-{row}" for row in range(200)],
        checked=np.where(np.arange(200) >= 110, "ok", None),
    )


def month(number):
    return to_table(charges(number), metas=["Memo"])


def answer(driven, rows, code, **details):
    driven.wait().review.answered.emit(list(rows), code, details)
    return flags_of(driven["Data"]).astype(bool)


@both
def test_a_flagged_row_stays_so_until_it_is_judged(drive, kind):
    driven = drive(kind, month(1), mode="review")
    flagged, judged = flags_of(driven["Data"]).astype(bool), np.zeros(200, bool)
    assert flagged[:12].all()
    first = driven["Model"]
    for rows, code in (([30, 31, 32], ANOMALY), ([*range(6), *range(33, 60)], NORMAL)):
        judged[rows], before, flagged = True, flagged, answer(driven, rows, code)
        assert (flagged >= before)[~judged].all() and (flagged[rows] == code).all()
    model = pickle.loads(pickle.dumps(driven["Model"]))
    assert (flags_of(model.annotate(month(1))) == flagged).all()
    reopened = drive(kind, month(1), **ast.literal_eval(repr(driven.settings())))
    assert (flags_of(reopened["Data"]) == flagged).all()
    unanswered = flags_of(drive(kind, month(2), mode="review")["Data"])
    assert (flags_of(driven.send("Data", month(2))["Data"]) >= unanswered).all()
    assert (flags_of(model.annotate(month(2))) >= flags_of(first.annotate(month(2)))).all()


def test_a_reviewed_model_keeps_the_first_ones_flags_and_scale_next_month(drive):
    first = HBOSLearner(contamination=0.1)(month(1))
    driven = drive(OWReview, first.annotate(month(1)), known="other")
    answer(driven, range(6), NORMAL)
    model = pickle.loads(pickle.dumps(driven["Model"]))
    before, after = (one.score(month(2)) for one in (first, model))
    assert model.threshold == first.threshold
    assert ((after > model.threshold) >= (before > first.threshold)).all()
    assert after[:12].mean() < before[:12].mean()
    assert np.median(after) == pytest.approx(np.median(before), abs=before.std() / 2)


def test_an_answer_about_an_audit_finding_teaches_nothing(drive):
    table = marked(True)
    driven = drive(OWReview, table)
    press(driven, "n", "a", "n")
    np.testing.assert_array_equal(scores_of(driven["Data"]), scores_of(table))
    others = table[np.isnan(table.get_column("Audit finding").astype(float))]
    sheet = driven["Answers"]
    np.testing.assert_array_equal(scores_of(driven.send("Data", others)["Data"]), scores_of(others))
    assert "rows of findings that are not" in driven.messages("Information")
    assert not drive(OWReview, others).send("Answers", sheet).wait().outcome.result.fit.outside


@both
def test_no_action_stores_a_category_a_code_or_a_text(drive, kind):
    driven = drive(kind, month(1), mode="review")
    driven.wait().auto_apply = False

    def check():
        saved = repr(driven.widget.settingsHandler.pack_data(driven.widget)).lower()
        assert not [secret for secret in SECRETS if secret in saved]

    for keys in ("an", "su", "r"):
        press(driven, *keys)
        check()
    answer(driven, range(12, 20), NORMAL, kind="Rare Holder = Quuxley")
    check()
    driven.widget.commit.now()
    assert "Quuxley" in driven["Answers"].get_column("Holder")
    assert "5142111" in driven.report() and card(driven).similar
    driven.set(use_columns={"Memo": "category", "Holder": False})
    check()
    driven.widget.auto_apply = True
    driven.send("Data", month(2)).wait()
    check()
    assert "find no row, although" in driven.messages("Warning")


@pytest.mark.parametrize("holder", ["Quuxley", "ZORBLAT", "Quuxley Junior"])
def test_an_earlier_workflow_loses_its_clear_values_and_teaches_as_before(drive, holder):
    cells = {"Amount": 51.0, "Litres": 49.0, "Holder": holder, "Card": 5142111037.0}
    old = row_record(cells, cells, (), "salt") | {"answer": "anomaly", "table_rows": 9}
    old["kind"] = f"Rare Holder = {holder}"
    table = to_table(charges(1).drop(columns=["checked", "Memo"]))
    driven = drive(OWReview, None, answers=[old])
    assert not [secret for secret in SECRETS if secret in repr(driven.widget.answers).lower()]
    learner = ActiveDetectorLearner()
    learner.answers = [old]
    np.testing.assert_allclose(
        scores_of(driven.send("Data", table)["Data"]), learner.train(table).scores
    )
    assert answers_in(driven["Data"]) == {}


def test_outlier_score_keeps_what_its_own_rule_has_listed(drive):
    scored = HBOSLearner(contamination=0.2)(month(1)).annotate(month(1))
    driven = drive(OWReview, scored, known="other")
    score = drive(OWOutlierScore, scored, threshold_from="top", top=8)
    listed, judged = np.isin(scored.ids, score["Outliers"].ids), np.zeros(200, bool)
    for rows, code in (([listed.argmax()], NORMAL), (range(30, 36), ANOMALY)):
        answer(driven, rows, code)
        judged[rows], before = True, listed
        listed = np.isin(scored.ids, score.send("Data", driven["Data"])["Outliers"].ids)
        assert (listed >= before)[~judged].all()
    assert "stay listed" in score.summary
    rows = score.widget.rows
    assert {rows.index(at, 2).data() for at in range(len(score["Outliers"]))} == {"Yes", "No"}
