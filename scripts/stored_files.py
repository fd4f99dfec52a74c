"""Write a workflow and models in today's formats: python -m scripts.stored_files NEW_FOLDER

Run it when a format version rises, with the libraries of Orange 3.39's installers, and commit
the folder under tests/stored. Never replace an existing one: it stands for what users have saved.
"""

import json
import os
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from AnyQt.QtWidgets import QApplication
from Orange.data import Table
from Orange.preprocess import Continuize
from orangecanvas.scheme.readwrite import scheme_to_ows_stream

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL, SKIP, make_answers
from orangecontrib.anomaly.logs.learner import ROW_ORDER
from orangecontrib.anomaly.storage.tags import ARGUMENTS
from scripts import stored_jobs
from support.canvas import Canvas
from support.ows import Sketch
from tests.tables import FEATURES, LEARNERS, make, readings, scores_of, with_truth

QUICK = {"IsolationForestLearner": {"n_estimators": 10}}


def business(frame: pd.DataFrame) -> pd.DataFrame:
    """The readings, with a time, a code, a copy, a filler, blanks and amounts written as text."""
    rng = np.random.default_rng(0)
    frame = frame.assign(
        when=pd.date_range("2024-01-01", periods=120, freq="5h"),
        site=np.resize([10115, 80331], 120),
        cost=[f"${amount:,.2f}" for amount in rng.lognormal(6, 1, 120)],
        again=frame.noise,
    )
    frame.loc[[3, 4, 5], "load"], frame.loc[8, "heat"] = -999, None
    return frame


def two_currencies(frame: pd.DataFrame) -> pd.DataFrame:
    """Every third amount is in crowns."""
    amounts = np.random.default_rng(0).lognormal(4, 1, 120) * np.resize([1, 1, 11], 120)
    return frame.assign(Amount=amounts.round(2), Currency=np.resize(["EUR", "EUR", "SEK"], 120))


def workflow(table: Table) -> Sketch:
    flow = Sketch("Every widget", "Do stored settings still open?", "Run the tests.", "They pass.")
    given = ((1, ANOMALY), (115, NORMAL), (2, SKIP))
    answers = [make_answers(table, [row], FEATURES, code)[0] for row, code in given]
    known = {"column": "checked", "values": ["ok"]}
    file = flow.file("readings.csv")
    sharp = {"gamma_from": "manual", "gamma": 0.4, "threshold_from": "share", "contamination": 8.0}
    robust = flow.add("Robust OCSVM", 1, 0, lam=0.3, learner_name="Mine", **sharp)
    eta = flow.add("Eta OCSVM", 1, 1, beta=80.0, first_round="all", threshold_from="boundary")
    detector = flow.add(
        "Anomaly Detector", 1, 2, method="loop", n_neighbors=12, use_columns={"shift": False}
    )
    baselines = flow.add("PU Baselines", 1, 3, method="spy-em", spy_share=20, known=known)
    prior = flow.add(
        "Class-Prior Estimation", 1, 4, method="best-bin", manual=True, prior=90.0, known=known
    )
    pretraining = flow.add("PU Pretraining", 2, 4, loss="double-hinge", reliable_share=60)
    learning = flow.add(
        "Self-Learning / Boosted PU", 3, 4, mode="review", steps=3, answers=answers,
        questions="random", known_anomalies="other",
    )  # fmt: skip
    score = flow.add(
        "Outlier Score", 2, 0, threshold_from="share", share=3.0,
        truth={"column": "truth", "values": ["bad"]}, selection={"rows": [4, 116], "of": 120},
    )  # fmt: skip
    plot = flow.add("Boundary Plot", 2, 1.5, x_feature="noise", y_feature="heat")
    cells = flow.add(
        "Unexpected Values", 1, 5, check=["heat"], given=["load", "shift"], contamination=2.0
    )
    noted = make_answers(
        table, [3, 4], FEATURES, NORMAL, kind="High heat", date="2026-01-05 09:00:00"
    )
    noted += make_answers(table, [116], FEATURES, ANOMALY, note="Seen", date="2026-01-05 09:01:00")
    review = flow.add("Review", 3, 0, answers=[*answers, *noted], known="other", show_truth=True)
    timeline = flow.add(
        "Incident Timeline",
        3,
        1,
        time=ROW_ORDER,
        split="shift",
        gap=4.0,
        plotted=["load"],
        selection=[["day", 115.0]],
    )
    kinds = flow.add(
        "Outlier Score", 3, 2, "Kinds", threshold_from="top", top=6, amount="load", varied=True,
        kinds_aside=["High heat"], chosen_kinds=["Low heat"],
    )  # fmt: skip
    for node in (review, timeline, kinds):
        flow.link(robust, node)
    for node in (eta, detector, baselines, plot, cells):
        flow.link(file, node)
    flow.chain(file, robust, score)
    flow.chain(file, prior, pretraining, learning)
    flow.link(eta, plot, "Learner", "Learners")
    return flow


def results(canvas: Canvas) -> dict[str, list]:
    """What the workflow gives, by widget and column."""
    found = {}
    for node in canvas.scheme.nodes:
        if node.title not in ("File", "Boundary Plot", "Incident Timeline"):
            data = canvas.output(node.title, "Data")
            for name in ("Outlier score", "Outlier", "PU set", "Review answer"):
                if name in data.domain:
                    found[f"{node.title}: {name}"] = data.get_column(name).astype(float)
    found["Selected"] = scores_of(canvas.output("Outlier Score", "Selected Data"))
    found["Surface"] = canvas["Boundary Plot"].comparison.stages[0][-1].grid[::10, ::10].ravel()
    if any(node.title == "Incident Timeline" for node in canvas.scheme.nodes):
        found["Incident"] = scores_of(canvas.output("Incident Timeline", "Selected Data"))
        found["Not set aside"] = scores_of(canvas.output("Kinds", "Outliers"))
    return {key: np.nan_to_num(values, nan=-1).round(6).tolist() for key, values in found.items()}


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    frame = with_truth(readings()).assign(shift=np.resize(["day", "night"], 120))
    frame.to_csv(folder / "readings.csv", index=False)
    (folder / "tags.json").write_text(json.dumps({t: list(a) for t, a in ARGUMENTS.items()}))
    table, expected = Table(str(folder / "readings.csv")), {}
    business(frame).to_csv(folder / "business.csv", index=False)
    mixed, roles = Table(str(folder / "business.csv")), {"when": "time", "site": "category"}
    fits = [(kind.__name__, make(kind, **QUICK.get(kind.__name__, {})), table) for kind in LEARNERS]
    fits.append(("business", learners.AutoDetectorLearner(use_columns=roles), mixed))
    answered = learners.ActiveDetectorLearner(20, feedback=learners.KnownAnomaly("truth", ["bad"]))
    fits.append(("answered", answered, table))
    derived = Continuize()(table)
    fits.append(("continuized", learners.RobustOCSVMLearner(), derived))
    two_currencies(frame).to_csv(folder / "currencies.csv", index=False)
    fits.append(
        ("currencies", learners.AutoDetectorLearner(), Table(str(folder / "currencies.csv")))
    )
    for name, learner, own in fits:
        model = learner(own)
        (folder / f"{name}.pkcls").write_bytes(pickle.dumps(model))
        expected[name] = {
            "scores": model.score(own).round(8).tolist(),
            "threshold": model.threshold,
        }
    for name in ("business", "currencies"):
        expected[name]["data"] = f"{name}.csv"
    stored_jobs.write_tables(folder)
    for name, learner, data, reason in stored_jobs.models(folder):
        model = learner(own := Table(str(folder / data)))
        (folder / f"{name}.pkcls").write_bytes(pickle.dumps(model))
        expected[name] = {"data": data, "reason": reason, "threshold": model.threshold}
        expected[name]["scores"] = model.score(own).round(8).tolist()
    (folder / "models.json").write_text(json.dumps(expected))

    workflow(table).write(folder / "every-widget.ows")
    canvas = Canvas(folder / "every-widget.ows")
    (folder / "workflow.json").write_text(json.dumps(results(canvas)))
    save_again(canvas, folder / "every-widget.ows")

    stored_jobs.workflow().write(folder / "jobs.ows")
    stored_jobs.decide(canvas := Canvas(folder / "jobs.ows"))
    (folder / "jobs.json").write_text(json.dumps(stored_jobs.results(canvas)))
    save_again(canvas, folder / "jobs.ows")


def save_again(canvas: Canvas, path: Path) -> None:
    """By Orange, so that every setting is in the file."""
    canvas.scheme.sync_node_properties()
    for node in canvas.scheme.nodes:
        if "recent_paths" in node.properties:
            del node.properties["context_settings"]
            for recent in node.properties["recent_paths"]:
                recent.abspath = ""
    with path.open("wb") as stream:
        scheme_to_ows_stream(canvas.scheme, stream, pretty=True, pickle_fallback=True)
    canvas.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    main(Path(sys.argv[1]).absolute())
