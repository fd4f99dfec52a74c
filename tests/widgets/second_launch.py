"""Orange's second launch: python -m tests.widgets.second_launch CACHE ours|stock

The last argument says whose widgets are placed first. It prints what happened, as JSON.
"""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path

from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from Orange.classification import NaiveBayesLearner
from Orange.data import Table
from orangecanvas.registry import WidgetRegistry


def discover(cache):
    """As Orange does at its start, for our category alone."""
    registry = WidgetRegistry()
    discovery = Config.widget_discovery(registry, cached_descriptions=cache)
    discovery.run([point for point in Config.widgets_entry_points() if point.name == "Anomaly"])
    return registry, discovery.cached_descriptions


def place(name):
    module, _, kind = name.rpartition(".")
    return vars(import_module(module))[kind]()


def scores_in(widget):
    model, scores = widget.score_table.model, {}
    while "AUC" not in scores:
        QTest.qWait(10)
        cells = {at: model.item(0, at) for at in range(model.columnCount()) if model.item(0, at)}
        scores = {model.horizontalHeaderItem(at).text(): cell.text() for at, cell in cells.items()}
    return scores


def launch(cache, first):
    before = set(sys.modules)
    registry, _ = discover(cache)
    loaded = sorted(set(sys.modules) - before)
    ours = registry.widgets("Anomaly")[0].qualified_name
    placed = [place(ours)] if first == "ours" else []
    test = place("Orange.widgets.evaluate.owtestandscore.OWTestAndScore")
    predictions = place("Orange.widgets.evaluate.owpredictions.OWPredictions")
    placed.append(place(ours))

    table, learner = Table("heart_disease"), NaiveBayesLearner()
    test.set_train_data(table)
    test.insert_learner(0, learner)
    test.handleNewSignals()
    predictions.set_data(table)
    predictions.insert_predictor(0, learner(table))
    predictions.handleNewSignals()
    scores = [scores_in(test), scores_in(predictions)]
    for widget in (*placed, test, predictions):
        widget.onDeleteWidget()
    return {"loaded": loaded, "scores": scores}


if __name__ == "__main__":
    application = QApplication([])
    print(json.dumps(launch(pickle.loads(Path(sys.argv[1]).read_bytes()), sys.argv[2])))
