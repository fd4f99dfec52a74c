"""Spoil a column or rows: either the finding stays, or the headline names what was lost."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.anomaly.learners import KNNLearner, UnexpectedValuesLearner
from orangecontrib.anomaly.widgets.fitting.widget import headline
from tests.widgets.kinds import OWOutlierScore, OWPUPretraining, OWRobustOCSVM
from tests.widgets.test_kinds import workbook_of

ROWS, ODD = 120, 70
SPOILS = {
    "a word": lambda cell, row: "Bad",
    "many words": lambda cell, row: ["low", "off", "see log", "broken"][row % 4],
    "blanks": lambda cell, row: "",
    "placeholders": lambda cell, row: "#N/A",
    "decimal commas": lambda cell, row: cell.replace(".", ","),
    "a unit": lambda cell, row: f"{cell} litres",
    "a prefix": lambda cell, row: f"approx. {cell}",
}


def readings(decimals=2):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(50, 3, (ROWS, 3)).round(decimals), columns=["heat", "flow", "load"]
    )
    frame.loc[ODD, "flow"] = 140
    frame.insert(0, "row id", range(ROWS))
    frame["ticket"] = [f"T-{row}" for row in range(ROWS)]
    frame["checked"] = np.where(np.arange(ROWS) < 50, "ok", "")
    return frame.astype(str)


def read(frame, folder):
    frame.to_csv(folder / "readings.csv", index=False)
    return Table(str(folder / "readings.csv"))


def headline_of(fit):
    return headline(fit.scores, fit.model.threshold, fit.omissions)


@pytest.mark.parametrize("spoil", SPOILS)
def test_the_finding_stays_or_the_loss_is_named(spoil, tmp_path):
    rng = np.random.default_rng(1)
    for share, decimals, learner in (
        (0.01, 2, KNNLearner()),
        (0.01, 0, KNNLearner()),
        (0.1, 2, UnexpectedValuesLearner()),
        (0.6, 2, KNNLearner()),
        (0.6, 0, KNNLearner()),
        (1, 2, KNNLearner()),
    ):
        if share == 1 and spoil in ("a word", "many words", "placeholders"):
            continue  # No number is left to show that the column ever had any.
        frame = readings(decimals)
        rows = {*rng.choice(ROWS, round(share * ROWS), replace=False), ODD if share > 0.01 else 3}
        for row in rows:
            frame.loc[row, "flow"] = SPOILS[spoil](frame.loc[row, "flow"], row)
        fit = learner.train(read(frame, tmp_path))
        assert fit.scores[ODD] > fit.model.threshold or "'flow'" in headline_of(fit), (
            share,
            decimals,
        )


def test_rows_without_a_score_are_named(tmp_path):
    frame = readings()
    frame.loc[[5, ODD], ["heat", "flow", "load"]] = ""
    line = headline_of(KNNLearner().train(read(frame, tmp_path)))
    assert line.endswith("Not checked: 2 rows with no score.")


def test_ids_and_labels_are_no_loss(tmp_path):
    assert "Not checked" not in headline_of(KNNLearner().train(read(readings(), tmp_path)))


@pytest.mark.parametrize("kind", [OWRobustOCSVM, OWPUPretraining])
def test_the_loss_travels_down_the_wire(kind, drive, qtbot, tmp_path):
    frame = readings()
    frame.loc[3, "flow"], frame.loc[8, "heat"] = "Bad", ""
    detector = drive(kind, read(frame, tmp_path))
    ranked = drive(OWOutlierScore, detector["Data"])
    book = dict(workbook_of(ranked, qtbot, tmp_path)["Summary"].values)
    texts = detector.summary, detector.report(), ranked.summary, ranked.report()
    for text in (*texts, book["What was found"], book["Warnings"]):
        unchecked = text.partition("Not checked: ")[2].replace("&#x27;", "'")
        assert unchecked.startswith(
            "'flow' (numbers read as text); blank or unreadable cells in 'heat' (1)"
        )
