"""Large tables through the widgets: python -m benchmark.scale DATA_DIR COMMAND

million   time, peak memory and the longest freeze at 100,000 and 1,000,000 rows
learners  fit and annotate in a script; name earlier commits after it to time those too
real      AUC and time on Shuttle and on the full cover, http and InternetAds
cancel    how long the worker runs on after Cancel
paint     how long Boundary Plot takes to follow a stroke in Paint Data
"""

import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QApplication
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

from benchmark.data import adbench_table, print_table, slides_table
from benchmark.learner_time import ROOT, measured, unpack
from support.canvas import EXAMPLES, Canvas
from support.ows import widget_class

WIDGETS = [
    "Robust OCSVM",
    "Eta OCSVM",
    "Anomaly Detector",
    "Unexpected Values",
    "Self-Learning / Boosted PU",
]
LEARNERS = "RobustOCSVM", "EtaOCSVM", "AutoDetector", "UnexpectedValues", "SelfLearningPU"
FOR_WIDE = [name for name in WIDGETS if name != "Unexpected Values"]


def as_table(X: np.ndarray, anomaly: np.ndarray) -> Table:
    """With a fifth of the normal rows marked as checked."""
    checked = ~anomaly & (np.random.default_rng(0).random(len(X)) < 0.2)
    features = [ContinuousVariable(f"x{column}") for column in range(X.shape[1])]
    domain = Domain(features, metas=[DiscreteVariable("checked", ["ok"])])
    return Table.from_numpy(domain, X, metas=np.where(checked, 0, np.nan)[:, None])


def clusters(rows: int, columns: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """Three Gaussian clusters, and 1% of rows spread evenly."""
    rng = np.random.default_rng(0)
    X = rng.normal(0, 2, (3, columns))[rng.integers(0, 3, rows)] + rng.normal(size=(rows, columns))
    anomaly = rng.random(rows) < 0.01
    X[anomaly] = rng.uniform(-6, 6, (anomaly.sum(), columns))
    return X, anomaly


def opened(name: str, **settings: Any) -> Any:
    widget = widget_class(name)()
    widget.set_options(**settings)
    widget.show()
    QApplication.processEvents()
    return widget


def run(widget: Any, table: Table, seconds: float = np.inf) -> dict[str, float]:
    """Send the table, and keep the window alive until the outputs are ready."""
    start = last = time.perf_counter()
    widget.set_data(table)
    widget.handleNewSignals()
    longest = 0.0
    while widget.task is not None and last - start < seconds:
        QApplication.processEvents()
        time.sleep(0.005)
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
    assert not widget.Error.active, list(map(str, widget.Error.active))
    return {"seconds": last - start, "longest freeze": longest}


def forest_seconds(X: np.ndarray) -> float:
    start = time.perf_counter()
    IsolationForest(random_state=0).fit(X).score_samples(X)
    return time.perf_counter() - start


def one_process(name: str) -> dict[str, float]:
    application = QApplication([])
    widget = opened(name)
    run(widget, as_table(*clusters(2_000)))
    small = run(widget, as_table(*clusters(100_000)))["seconds"]
    X, anomaly = clusters(1_000_000)
    result = run(widget, as_table(X, anomaly))
    result |= {"× 100,000 rows": result["seconds"] / small}
    result["AUC"] = roc_auc_score(anomaly, widget.outcome.result.scores)
    ranking = run(opened("Outlier Score"), widget.outcome.outputs["Data"])
    result |= {f"Outlier Score: {key}": value for key, value in ranking.items()}
    result["peak MiB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    application.closeAllWindows()
    forest = forest_seconds(X)
    ratios = result["seconds"] / forest, ranking["seconds"] / forest
    return result | dict(zip(("× forest", "Outlier Score: × forest"), ratios, strict=True))


def million(_: str) -> None:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print_table(dict(zip(WIDGETS, pool.map(one_process, WIDGETS), strict=True)), mean=False)


def learners(folder: str, *commits: str) -> None:
    """Real columns depend on each other, so `cover` costs more for its size than the clusters."""
    cases = [(name, "1,000,000 rows") for name in LEARNERS]
    cases += [("AutoDetector", "10,000 rows"), ("AutoDetector", "10,000 of cover")]
    cases += [(name, "cover") for name in ("AutoDetector", "UnexpectedValues")]
    cover = adbench_table(folder, "cover")
    some = np.random.default_rng(0).permutation(len(cover[0]))[:10_000]
    tables = {"1,000,000 rows": clusters(1_000_000), "10,000 rows": clusters(10_000)}
    tables |= {"cover": cover, "10,000 of cover": (cover[0][some], cover[1][some])}
    with TemporaryDirectory() as temporary:
        work = Path(temporary).resolve()
        for name, (X, anomaly) in tables.items():
            np.savez(work / name, X=X, y=anomaly)
        sources = {commit: work / str(at) for at, commit in enumerate(commits)}
        for commit, source in sources.items():
            unpack(commit, source)
        results = {
            f"{name}, {table}, {commit}": measured(source, f"{name}Learner", work / f"{table}.npz")
            for name, table in cases
            for commit, source in (sources | {"today": ROOT}).items()
        }
    print_table({case: figures for case, figures in results.items() if figures}, mean=False)


def real(folder: str) -> None:
    tables = {"shuttle": slides_table(folder, "shuttle")}
    tables |= {name: adbench_table(folder, name) for name in ("cover", "http", "InternetAds")}
    for name, (X, anomaly) in tables.items():
        print(f"{name}, {X.shape}: Isolation Forest takes {forest_seconds(X):.2f} s")
        results = {}
        for kind in FOR_WIDE if name == "InternetAds" else WIDGETS:
            widget = opened(kind)
            results[kind] = run(widget, as_table(X, anomaly))
            results[kind]["AUC"] = roc_auc_score(anomaly, widget.outcome.result.scores)
        print_table(results, mean=False)


def cancel(folder: str) -> None:
    large, medium = as_table(*clusters(1_000_000)), as_table(*clusters(50_000))
    wide = as_table(*adbench_table(folder, "InternetAds"))
    sharp = {"gamma_from": "manual", "gamma": 2.0}
    cases = {f"{name}, a million rows": (name, {}, large) for name in WIDGETS}
    cases |= {f"{name}, InternetAds": (name, {}, wide) for name in FOR_WIDE}
    cases |= {f"{name}, γ = 2": (name, sharp, medium) for name in WIDGETS[:2]}
    for method in ("svm", "lof", "cof", "cblof", "forest"):
        cases[method] = "Anomaly Detector", {"method": method}, medium
    for method in ("bagging", "spy-em", "lpu"):
        cases[method] = "PU Baselines", {"method": method}, medium
    cases["double hinge"] = "PU Pretraining", {"loss": "double-hinge"}, medium
    results = {}
    for case, (name, settings, table) in cases.items():
        widget, delays = opened(name, **settings), [0.0]
        whole = run(widget, table, 8)["seconds"]
        for share in np.linspace(0, 0.9, 7):
            if widget.task is not None:
                future, start = widget.task.future, time.perf_counter()
                widget.cancel_button.click()
                while not future.done():
                    time.sleep(0.005)
                delays.append(time.perf_counter() - start)
            run(widget, table, (share + 0.1) * whole)
        widget.onDeleteWidget()
        results[case] = {"longest wait": max(delays)}
    print_table(results, mean=False)


def paint(_: str) -> None:
    canvas, rng, delays = Canvas(EXAMPLES[5]), np.random.default_rng(0), []
    painter, plot = canvas["Paint Data"], canvas["Boundary Plot"]
    plot.show()
    for place in rng.random((10, 2)):
        painter.data = [*painter.data, *([x, y, 0.0] for x, y in rng.normal(place, 0.02, (6, 2)))]
        start = time.perf_counter()
        painter.commit.now()
        canvas.settle()
        plot.grab()
        delays.append(time.perf_counter() - start)
    canvas.close()
    print_table({"seconds": {"median": np.median(delays), "longest": max(delays)}}, mean=False)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    data_folder, command, *arguments = sys.argv[1:]
    application = QApplication([])
    commands: list[Callable[..., None]] = [million, learners, real, cancel, paint]
    {job.__name__: job for job in commands}[command](data_folder, *arguments)
