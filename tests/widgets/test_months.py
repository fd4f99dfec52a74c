"""One workflow, one month after another."""

import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.data import Domain
from Orange.evaluation import CrossValidation
from Orange.preprocess import Normalize

from orangecontrib.anomaly.cli import main
from tests.learners.test_active import month as labelled_month
from tests.tables import flags_of, scores_of, to_table
from tests.widgets.kinds import OWAnomalyDetector, OWReview, OWSelfLearning
from tests.widgets.test_review import answers_in, both, card, press

LARGE = [196, 197, 198, 199]


def frame_of(month):
    """The last four invoices have the same vendor and amount, and the very last is a copy."""
    rng = np.random.default_rng(month)
    frame = pd.DataFrame({"Vendor": rng.choice(list("ABC"), 200), "Amount": rng.normal(90, 9, 200)})
    frame.loc[LARGE] = "A", 1.5e6
    numbers = np.minimum(np.arange(200), 198)
    return frame.round(2).assign(
        Number=[f"INV-{month}-{n}" for n in numbers],
        Salary=77_000 + 13.0 * numbers,
        checked=np.where((numbers % 2 == 0) & (numbers < 190), "ok", None),
    )


def invoices(month):
    return to_table(frame_of(month), metas=["Number"])


@pytest.fixture
def reviewing(drive, kind):
    return drive(kind, invoices(1), mode="review", use_columns={"Salary": False})


def answer(driven, row, key):
    driven.wait().answers_list.picked.emit(row)
    press(driven, key)


@both
def test_an_answer_clears_its_own_row_and_no_look_alike(reviewing, tmp_path):
    answer(reviewing, 196, "n")
    data, model = reviewing["Data"], pickle.loads(pickle.dumps(reviewing["Model"]))
    assert answers_in(data) == {196: "Normal"}
    assert not flags_of(data)[196]
    assert {197, 198} <= set(reviewing.widget.review_state.questions)
    assert 199 not in reviewing.widget.review_state.questions
    np.testing.assert_allclose(model.score(invoices(1)), scores_of(data))
    np.testing.assert_allclose(model.score(invoices(2))[LARGE], scores_of(data)[197])

    frame_of(1).to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "model.pkcls").write_bytes(pickle.dumps(model))
    paths = [str(tmp_path / name) for name in ("model.pkcls", "in.csv", "out.csv")]
    assert main(["score", *paths[:2], "-o", paths[2]]) == 0
    np.testing.assert_allclose(pd.read_csv(paths[2])["Outlier score"], scores_of(data))


@both
def test_copies_share_an_answer_and_the_card_counts_them(reviewing):
    reviewing.wait().answers_list.picked.emit(198)
    card(reviewing)
    assert "and 1 exact copy" in reviewing.widget.review.card.title.text()
    press(reviewing, "a")
    assert answers_in(reviewing["Data"]) == {198: "Anomaly", 199: "Anomaly"}


@both
def test_next_month_is_asked_afresh_and_cannot_touch_last_months_answers(reviewing):
    reviewing.wait().review.note.setText("January")
    answer(reviewing, 196, "a")
    assert answers_in(reviewing.send("Data", invoices(2))["Data"]) == {}
    assert not reviewing.widget.review.buttons["Undo"].isEnabled()
    reviewing.widget.answers_list.picked.emit(196)
    assert [like.case.answer["note"] for like in card(reviewing).similar] == ["January"]
    press(reviewing, "n", "u", "u")
    assert len(reviewing.widget.answers) == 1
    press(reviewing, "r")
    assert answers_in(reviewing["Data"]) == {196: "Normal"}
    assert answers_in(reviewing.send("Data", invoices(1))["Data"]) == {196: "Anomaly"}


@both
def test_an_answer_that_fits_several_rows_is_reported(reviewing):
    answer(reviewing, 196, "a")
    reviewing.send("Data", to_table(frame_of(1).drop(columns=["Number", "Salary"])))
    assert answers_in(reviewing["Data"]) == {}
    assert "fit several rows, and so mark none: 1" in reviewing.messages("Warning")


@both
def test_nothing_saved_holds_what_the_model_does_not_read(reviewing):
    answer(reviewing, 196, "a")
    reviewing.wait()
    for saved in (repr(reviewing.settings()), reviewing.report()):
        assert "1500000" in saved and "INV-1" not in saved and "79548" not in saved
    assert "Number" in reviewing["Answers"].domain and "Salary" not in reviewing["Answers"].domain
    reviewing.set(use_columns={"Salary": False, "Amount": False}).wait()
    assert "1500000" not in repr(reviewing.settings())
    assert answers_in(reviewing["Data"]) == {196: "Anomaly"}


def test_a_column_that_is_ignored_upstream_stays_out_too(drive):
    scored = drive(OWAnomalyDetector, invoices(1), use_columns={"Salary": False})["Data"]
    driven = drive(OWReview, scored)
    answer(driven, 196, "a")
    assert "Salary" not in driven["Answers"].domain
    assert "79548" not in repr(driven.settings())


@pytest.mark.parametrize("connected", [True, False])
@pytest.mark.parametrize("kind", [OWReview, OWSelfLearning])
def test_answers_outlast_the_preprocessor_of_test_and_score(drive, kind, connected):
    table, truth = labelled_month(0)
    domain = table.domain
    table = table.transform(Domain(domain.attributes[:4], domain.class_vars, [domain["checked"]]))
    driven = drive(kind, table, mode="review")
    rows = np.flatnonzero(truth)[:8].tolist()
    driven.wait().review.answered.emit(rows, 1, {})
    driven.wait()
    learner = (driven if connected else driven.send("Data", None))["Learner"]
    fold = Normalize()(table[::2])
    answered = [row // 2 for row in rows if row % 2 == 0]
    assert len(answered) > 1
    fit = learner.train(fold)
    verdicts = fit.verdicts if kind is OWReview else fit.estimator.answers_
    assert all(verdicts[row] == 1 for row in answered)
    assert not learner.absent_answers_teach
    CrossValidation(k=2)(table, [learner], preprocessor=Normalize())
