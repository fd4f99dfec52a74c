"""Our outputs in Orange's own widgets."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from Orange.evaluation import AUC, Results
from Orange.widgets.data.owfile import OWFile
from Orange.widgets.data.owtransform import OWTransform
from Orange.widgets.evaluate.owconfusionmatrix import OWConfusionMatrix
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owrocanalysis import OWROCAnalysis
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.model.owloadmodel import OWLoadModel
from Orange.widgets.model.owsavemodel import OWSaveModel
from Orange.widgets.visualize.owscatterplot import OWScatterPlot
from orangecanvas.scheme.signalmanager import LazyValue
from orangewidget.utils.filedialogs import RecentPath
from sklearn.metrics import confusion_matrix

from tests.tables import SAMPLES, flags_of, readings, scores_of, to_table, with_truth
from tests.widgets.kinds import SCORING, OWAnomalyDetector, OWPUPretraining, OWRobustOCSVM
from tests.widgets.second_launch import discover

every_widget = pytest.mark.parametrize("kind", SCORING)


def evaluated(test):
    test.qtbot.waitUntil(lambda: isinstance(test["Evaluation Results"], Results), timeout=120_000)
    return test["Evaluation Results"]


@pytest.mark.parametrize("first", ["stock", "ours"])
def test_our_score_is_there_after_a_second_launch(first, qapp, tmp_path):
    cache = tmp_path / "cache"
    cache.write_bytes(pickle.dumps(discover(None)[1]))
    command = [sys.executable, "-m", "tests.widgets.second_launch", str(cache), first]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], timeout=120)
    launch = json.loads(printed.splitlines()[-1])
    test_and_score, predictions = launch["scores"]
    assert 0.8 < float(test_and_score["AP"]) <= 1
    assert 0.8 < float(predictions["AP"]) <= 1
    # The start pays for nothing but the score itself.
    ours = {name for name in launch["loaded"] if name.startswith("orangecontrib.anomaly.")}
    assert {name.removeprefix("orangecontrib.anomaly.") for name in ours} == {
        "widgets",
        "findings",
        "findings.average_precision",
    }


@every_widget
def test_cross_validation_roc_and_confusion_matrix(kind, drive):
    table = to_table(with_truth(readings().drop(columns="checked")), "truth")
    test = drive(OWTestAndScore, table, n_folds=0).send("Learner", drive(kind)["Learner"])
    results = evaluated(test)
    assert AUC(results) > 0.95
    assert not test.messages("Error") + test.messages("Warning")
    assert "RareAveragePrecision" in [score.__name__ for score in test.widget.scorers]

    roc = drive(OWROCAnalysis).send("Evaluation Results", results).wait()
    assert roc.curve_data(0, 0).merged.is_valid
    matrix = drive(OWConfusionMatrix).send("Evaluation Results", results).wait()
    hits = confusion_matrix(results.actual, results.predicted[0])[0, 0]
    assert int(matrix.tablemodel.item(2, 2).data(0)) == hits >= 3


@every_widget
def test_testing_on_test_data(kind, drive):
    table = to_table(with_truth(readings()), "truth")
    test = drive(OWTestAndScore, table[::2], resampling=OWTestAndScore.TestOnTest)
    test.send("Test Data", table[1::2]).send("Learner", drive(kind, table[::2])["Learner"])
    assert AUC(evaluated(test)) > 0.95


@every_widget
def test_scatter_plot_predictions_apply_domain_and_saved_models(kind, drive, tmp_path):
    ours, new = drive(kind, to_table(readings())), to_table(with_truth(readings()), "truth")
    data = ours["Data"]
    subset = ours.outputs().get("Outliers") or ours["Reliable Anomalies"]
    plot = drive(OWScatterPlot, data).send("Data Subset", subset).wait()
    plot.attr_color = data.domain["Outlier score"]
    np.testing.assert_allclose(plot.get_color_data(), scores_of(data))
    assert plot.get_subset_mask().sum() == len(subset) > 0

    applied = drive(OWTransform, new).send("Template Data", data)["Transformed Data"]
    np.testing.assert_allclose(scores_of(applied), scores_of(data))

    path = tmp_path / "model.pkcls"
    saver = drive(OWSaveModel).send("Model", ours["Model"]).widget
    saver.filename = str(path)
    saver.do_save()
    loader = drive(OWLoadModel, recent_paths=[RecentPath(str(path), None, None)])
    loader.widget.open_file()
    predictions = drive(OWPredictions, new).send("Predictors", loader["Model"])
    assert not predictions.messages("Error")
    # Trained without a class, the model predicts its flag, and Orange rightly says so.
    assert predictions.messages("Warning").splitlines()[1:] == [
        f"- {ours['Model'].name} predicts 'Outlier'"
    ]
    output = predictions["Predictions"]
    output = output.get_value() if LazyValue.is_lazy(output) else output
    np.testing.assert_array_equal(output.get_column(ours["Model"].name) == 1, flags_of(data))
    predictions.send("Data", to_table(readings()))
    assert not predictions.messages("Error") + predictions.messages("Warning")


def test_a_numeric_class_is_refused_with_the_reason(drive):
    test = drive(OWTestAndScore, Table("housing")).send("Learner", drive(OWRobustOCSVM)["Learner"])
    test.qtbot.waitUntil(
        lambda: "categorical class" in test.widget.score_table.model.item(0).toolTip()
    )


def opened(drive, path):
    file = drive(OWFile, recent_paths=[RecentPath(str(path), None, None)])
    file.widget.load_data()
    return file["Data"]


SPELLINGS = {
    "crlf.csv": {"lineterminator": "\r\n"},
    "bom.csv": {"encoding": "utf-8-sig"},
    "western.csv": {"encoding": "cp1252"},
    "unicode.tsv": {"encoding": "utf-16", "sep": "\t"},
    "semicolons.csv": {"sep": ";"},
    "quoted.csv": {"quoting": 1},
    "marked-blanks.csv": {"na_rep": "NA"},
    "excel.xlsx": None,
}


def test_other_spellings_of_a_shipped_sample(drive, tmp_path):
    widgets = [
        drive(kind, Table(str(SAMPLES / "pumps.csv")))
        for kind in (OWAnomalyDetector, OWPUPretraining)
    ]
    expected = [scores_of(driven["Data"]) for driven in widgets]
    frame = pd.read_csv(SAMPLES / "pumps.csv")
    frame = frame.rename(columns={"Temperature": "Température", "Checked": "CHECKED"})
    frame["Shift"] = frame.Shift.replace({"day": "journée", "Day": "JOURNÉE"})
    for name, options in SPELLINGS.items():
        if options is None:
            frame.to_excel(tmp_path / name, index=False)
        else:
            frame.to_csv(tmp_path / name, index=False, **options)
        table = opened(drive, tmp_path / name)
        scores = [scores_of(driven.send("Data", table)["Data"]) for driven in widgets]
        np.testing.assert_allclose(scores, expected, err_msg=name)
