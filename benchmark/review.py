"""From answers: python -m benchmark.review DATA_DIR accuracy|ablation|flags|sales|speed"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from AnyQt.QtWidgets import QApplication
from Orange.data import Table
from sklearn.metrics import average_precision_score, f1_score
from sklearn.preprocessing import StandardScaler

from benchmark.context import peer_matrix
from benchmark.data import adbench, opened, print_table
from benchmark.scale import clusters
from orangecontrib.anomaly import learners
from orangecontrib.anomaly.estimators import ActiveDetector, AutoDetector
from orangecontrib.anomaly.estimators.active import feedback, search, space
from support.canvas import Canvas

BUDGETS, CONFIRMED, WRONG, DRAWS = (10, 30, 100), 5, 0.1, 3
Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# Takes the rows, what the analyst would say of each, the answers so far, and a budget. Gives the
# rows asked about, and a function from some of the answers to a score function.
Method = Callable[[np.ndarray, np.ndarray, dict[int, bool], int], tuple[list[int], Callable]]


def splits(folder: str) -> list[Split]:
    """Up to 4,500 normal rows, one anomaly to 30 of them, and a third of all held back."""
    cases = []
    for _, X, y in adbench(folder):
        for seed in range(10, 10 + DRAWS):
            rng = np.random.default_rng(seed)
            normal = rng.permutation(np.flatnonzero(~y))[:4500]
            anomalies = rng.permutation(np.flatnonzero(y))[: len(normal) // 30]
            if len(anomalies) >= 36 and X.shape[1] <= 200:
                drawn = np.r_[normal, anomalies]
                fresh, rows = drawn[::3], rng.permutation(np.delete(drawn, np.s_[::3]))
                scaled = StandardScaler().fit(X[rows]).transform
                cases.append((scaled(X[rows]), y[rows], scaled(X[fresh]), y[fresh]))
    return cases


def down_the_list(X, said, given, budget):
    detector = AutoDetector().fit(X)
    order = [row for row in np.argsort(-detector.training_scores_).tolist() if row not in given]
    return order[:budget], lambda answers: detector.outlier_score


def ours(X, said, given, budget):
    detector = ActiveDetector(budget).fit(X, feedback=said.__getitem__, answers=given)
    asked = list(detector.answers_)[len(given) :]
    return asked, lambda answers: ActiveDetector().fit(X, answers=answers).outlier_score


def pine_forest(X, said, given, budget, askable=None):
    from coniferest.pineforest import PineForest

    forest, answers = PineForest(random_seed=0), dict(given)
    askable = np.arange(len(X)) if askable is None else askable

    def taught(model, answers):
        labels = np.where(list(answers.values()), -1, 1)
        model.fit_known(X, X[list(answers)], labels) if answers else model.fit(X)
        return lambda rows: -model.score_samples(np.ascontiguousarray(rows))

    while len(answers) < len(given) + budget:
        scores = taught(forest, answers)(X[askable])
        row = next(row for row in askable[np.argsort(-scores)].tolist() if row not in answers)
        answers[row] = bool(said[row])
    return list(answers)[len(given) :], lambda some: taught(
        forest if len(some) == len(answers) else PineForest(random_seed=0), some
    )


def trial(method: Method, split: Split, start: str, budgets: tuple[int, ...]) -> dict[str, float]:
    X, truth, fresh, fresh_truth = split
    rng = np.random.default_rng(0)
    said = truth ^ (rng.random(len(X)) < WRONG * (start == "wrong"))
    given = dict.fromkeys(
        np.flatnonzero(truth)[: CONFIRMED * (start == "confirmed")].tolist(), True
    )
    asked, scorer = method(X, said, given, max(budgets))
    figures = {}
    for budget in budgets:
        answers = given | {row: bool(said[row]) for row in asked[:budget]}
        figures[f"found {budget}"] = truth[asked[:budget]].sum() / (truth.sum() - len(given))
        figures[f"AP {budget}"] = average_precision_score(fresh_truth, scorer(answers)(fresh))
    return figures


def trials(
    method: Method, cases: list[Split], start: str, budgets: tuple[int, ...]
) -> pd.DataFrame:
    return pd.DataFrame([trial(method, split, start, budgets) for split in cases])


def accuracy(folder: str) -> None:
    methods = {"Automatic": down_the_list, "PineForest": pine_forest, "Review": ours}
    cases = splits(folder)
    for start in ("none", "confirmed", "wrong"):
        results = {name: trials(method, cases, start, BUDGETS) for name, method in methods.items()}
        rows = {f"{start}: {name}": frame.mean().to_dict() for name, frame in results.items()}
        gains = results["Review"] - results["Automatic"]
        rows[f"{start}: worst change"] = gains.min().to_dict()
        rows[f"{start}: share worse by 0.02"] = (gains < -0.02).mean().to_dict()
        print_table(rows, mean=False)


def hidden_kind(seed: int) -> Split:
    """Of 1,000 rows, 40 harmless ones lie far out, and 25 anomalies together near the bulk."""
    X = np.random.default_rng(seed).normal(size=(1000, 10))
    X[:40, 0] += 9
    X[40:65] = X[40:65] / 2 + np.r_[0, 2.3, -2.3, np.zeros(7)]
    return 2 * (X, np.isin(np.arange(1000), range(40, 65)))


def ablation(folder: str) -> None:
    variants = {
        "As shipped": (feedback, "VOTE", feedback.VOTE),
        "No trees": (feedback, "VOTE", 0),
        "No bonus for doubt": (search, "SD_WEIGHT", 0),
        "No bonus for groups": (search, "CROWD", 0),
        "No direction": (space, "DIRECTION", 0),
        "No tails": (space, "TAILS", 0),
        "Fixed trust": (space, "TRUST", 0),
    }
    cases, rows = splits(folder), {}
    hidden = [hidden_kind(seed) for seed in range(6)]
    for name, change in variants.items():
        with patch.object(*change):
            rows[name] = trials(ours, cases, "none", (30, 100)).mean().to_dict()
            rows[name]["AP, confirmed"] = trials(ours, cases, "confirmed", (0,))["AP 0"].mean()
            rows[name]["hidden kind"] = trials(ours, hidden, "none", (100,))["found 100"].mean()
    print_table(rows, mean=False)


def flags(folder: str) -> None:
    """F1 on fresh rows, where a tenth of the rows are anomalies and 5% are flagged at first."""

    def thinned(X: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kept = truth | (np.cumsum(~truth) <= 9 * truth.sum())
        return X[kept], truth[kept]

    def f1(split: Split, budget: int) -> float:
        (X, truth), (fresh, fresh_truth) = thinned(*split[:2]), thinned(*split[2:])
        detector = ActiveDetector(budget, 0.05).fit(X, feedback=truth.__getitem__)
        return f1_score(fresh_truth, detector.predict(fresh) == -1)

    cases, rows = splits(folder), {}
    for name, likely in (("As shipped", search.LIKELY), ("No room for more", np.inf)):
        with patch.object(search, "LIKELY", likely):
            rows[name] = {f"F1 {b}": np.mean([f1(own, b) for own in cases]) for b in (0, 30, 100)}
    print_table(rows, mean=False)


def sales(folder: str) -> None:
    """Only inspected reports are asked about, and the others among them are the test."""
    frame = pd.read_csv(Path(folder, "sales.csv.gz"))
    truth, table = frame.anomaly.to_numpy(), opened(frame)
    inspected, rows = np.flatnonzero(~np.isnan(truth)), {}

    def figures(asked: list[int], scores: np.ndarray) -> dict[str, float]:
        rest = np.setdiff1d(inspected, asked)
        found = {f"frauds in {budget}": truth[asked[:budget]].sum() for budget in BUDGETS}
        return found | {
            "AP on the rest": average_precision_score(truth[rest], np.nan_to_num(scores[rest]))
        }

    feedback = learners.KnownAnomaly("anomaly", ["1"])
    for start in (learners.AutoDetectorLearner(), learners.UnexpectedValuesLearner()):
        first = start.train(table)
        top = inspected[np.argsort(-first.scores[inspected])][: max(BUDGETS)].tolist()
        rows[f"{start.name}, down the list"] = figures(top, first.scores)
        fit = learners.ActiveDetectorLearner(start=first.model, feedback=feedback).train(table)
        rows[f"Review from {start.name}"] = figures(list(fit.simulated), fit.scores)
        rows[f"{start.name}, on Review's rest"] = figures(list(fit.simulated), first.scores)
    X = peer_matrix(frame.drop(columns="anomaly"))
    asked, scorer = pine_forest(X, truth == 1, {}, max(BUDGETS), inspected)
    rows["PineForest"] = figures(asked, scorer({row: truth[row] == 1 for row in asked})(X))
    print_table(rows, mean=False)


def speed(folder: str) -> None:
    """Seconds in the widget: until a key is dealt with, and until the new ranking is there."""
    application, rows = QApplication([]), {}
    for size in (100_000, 1_000_000):
        X, truth = clusters(size)
        canvas = Canvas()
        widget = canvas.add("Review")
        widget.set_data(Table.from_numpy(None, X))
        widget.handleNewSignals()
        canvas.settle()
        keys, rankings = [], []
        for _ in range(100 if size < 1_000_000 else 10):
            start = time.perf_counter()
            widget.review.buttons["Anomaly" if truth[widget.review.row] else "Normal"].click()
            keys.append(time.perf_counter() - start)
            while widget.task is not None:
                application.processEvents()
                time.sleep(0.005)
            rankings.append(time.perf_counter() - start)
        rows[f"{size:,} rows"] = {
            "key, longest": max(keys),
            "ranking, median": float(np.median(rankings)),
            "ranking, longest": max(rankings),
        }
        canvas.close()
    print_table(rows, mean=False)


if __name__ == "__main__":
    jobs = accuracy, ablation, flags, sales, speed
    {job.__name__: job for job in jobs}[sys.argv[2]](sys.argv[1])
