"""One-class SVMs: python -m benchmark.svm DATA_DIR {slides,gap,speed}"""

import argparse
import math
import time
import tracemalloc
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.stats import spearmanr
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import OneClassSVM

from benchmark.data import adbench_table, print_table, slides_table, standardise
from orangecontrib.anomaly.estimators import detectors
from orangecontrib.anomaly.estimators.progress import listening
from orangecontrib.anomaly.estimators.svm import EtaOCSVM, RobustOCSVM, StandardOCSVM

SVMS = {"Standard": StandardOCSVM, "Robust": RobustOCSVM, "Eta": EtaOCSVM}
RAPIDMINER = {
    "Standard": StandardOCSVM(nu=0.5, gamma="published"),
    "Robust": RobustOCSVM(lam=0.001, gamma="published"),
    "Eta": EtaOCSVM(beta=0.5, start="all", gamma="published"),
}
OTHERS = {
    "k-NN": detectors.KNN(),
    "LOF": detectors.LOF(),
    "COF": detectors.COF(),
    "INFLO": detectors.INFLO(),
    "LoOP": detectors.LoOP(),
    "HBOS": detectors.HBOS(),
    "CBLOF": detectors.CBLOF(weighted=True),
    "u-CBLOF": detectors.CBLOF(weighted=False),
    "LDCOF": detectors.LDCOF(),
}
# Breast-cancer takes its first ten anomalies, so there is nothing to draw.
DRAWS = {"ionosphere": 10, "shuttle": 3, "breast-cancer": 1, "satellite": 10}
# From the slides of Amer, Goldstein and Abdennadher (2013), in the order of DRAWS.
PUBLISHED_AUC = {
    "Standard": (0.9878, 0.9936, 0.9843, 0.8602),
    "Robust": (0.9956, 0.9597, 0.9734, 0.8861),
    "Eta": (0.9972, 0.9941, 0.9833, 0.8544),
    "k-NN": (0.9933, 0.9208, 0.9826, 0.9003),
    "LOF": (0.9178, 0.6072, 0.9916, 0.8964),
    "COF": (0.9406, 0.5612, 0.9888, 0.8708),
    "INFLO": (0.9406, 0.5303, 0.9922, 0.8592),
    "LoOP": (0.9211, 0.5655, 0.9882, 0.8664),
    "HBOS": (0.7489, 0.9889, 0.9829, 0.8862),
    "CBLOF": (0.3183, 0.8700, 0.8389, 0.4105),
    "u-CBLOF": (0.9822, 0.8739, 0.9743, 0.9002),
    "LDCOF": (0.9306, 0.5312, 0.9804, 0.8657),
}
PUBLISHED_VECTORS = {
    "shuttle": {"Standard": 21374, "Robust": 5, "Eta": 8},
    "breast-cancer": {"Standard": 144, "Robust": 90, "Eta": 48},
}
GAP_ROWS, GAP_DRAWS = 12, 25


def slides(folder: Path, rows: int | None) -> None:
    """Means over the draws of anomalies. "RM" is with RapidMiner's default settings."""
    for column, (table, draws) in enumerate(DRAWS.items()):
        samples = [slides_table(folder, table, seed) for seed in range(draws)]
        samples = [(standardise(X[:rows]), anomaly[:rows]) for X, anomaly in samples]
        results = {}
        for name, model in ({name: svm() for name, svm in SVMS.items()} | OTHERS).items():
            results[name] = {"slides": PUBLISHED_AUC[name][column], **accuracy(model, samples)}
            if name in SVMS:
                as_published = accuracy(RAPIDMINER[name], samples)
                results[name] |= {f"RM {key}": value for key, value in as_published.items()}
                results[name]["slides vectors"] = PUBLISHED_VECTORS.get(table, {}).get(name, np.nan)
        print(f"{table}: {len(samples[0][0]):,} rows, draws: {draws}")
        print_table(results, mean=False)


def accuracy(model, samples: list[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    aucs, vectors = [], []
    for X, anomaly in samples:
        aucs.append(roc_auc_score(anomaly, model.fit(X).training_scores_))
        vectors.append(len(model.support_) if hasattr(model, "support_") else np.nan)
    return {"AUC": np.mean(aucs), "low": min(aucs), "high": max(aucs), "vectors": np.mean(vectors)}


def exhaustive_objective(K: np.ndarray, keep: int) -> float:
    """Eta's lowest ½‖w‖² − ρ over every choice of `keep` rows, without the add-on's solver."""
    values, vectors = np.linalg.eigh(K / K.diagonal().min())
    root = (vectors * np.sqrt(values.clip(0))).T

    def objective(rows: list[int]) -> float:
        # The point of a convex hull nearest the origin, as non-negative least squares.
        alpha, _ = nnls(np.vstack([root[:, rows], np.ones(keep)]), np.r_[np.zeros(len(K)), 1])
        return -alpha @ K[np.ix_(rows, rows)] @ alpha / alpha.sum() ** 2 / 2

    return min(map(objective, map(list, combinations(range(len(K)), keep))))


def gap(folder: Path, rows: int | None) -> None:
    """Eta's relative distance from the best objective, on tiny samples of the slides' tables."""
    rng, size, gaps = np.random.default_rng(0), rows or GAP_ROWS, []
    for table in DRAWS:
        X = standardise(slides_table(folder, table)[0])
        for _ in range(GAP_DRAWS):
            sample, gamma = X[rng.choice(len(X), size, replace=False)], 1 / X.shape[1]
            for beta in (0.6, 0.75, 0.9):
                best = exhaustive_objective(rbf_kernel(sample, gamma=gamma), math.ceil(beta * size))
                for start in ("central", "all"):
                    last = EtaOCSVM(beta, start=start, gamma=gamma).fit(sample).rounds_[-1]
                    gaps.append({"start": start, "beta": beta, "gap": 1 - last.objective / best})
    summary = pd.DataFrame(gaps).groupby(["start", "beta"])["gap"]
    table = summary.agg(optimal=lambda g: (g < 1e-6).mean(), mean="mean", worst="max")
    print_table(table.to_dict("index"), mean=False)


def timed(job: Callable[[], np.ndarray], repeats: int = 3) -> tuple[float, np.ndarray]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        scores = job()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), scores


def cost(model, X: np.ndarray, repeats: int = 3) -> tuple[dict[str, float], np.ndarray]:
    """Memory is NumPy's peak, in a run of its own; LIBSVM's cache of 64 MB comes on top."""
    seconds, scores = timed(lambda: model.fit(X).outlier_score(X), repeats)
    polls = [time.perf_counter()]
    tracemalloc.start()
    with listening(lambda done: polls.append(time.perf_counter())):
        model.fit(X).outlier_score(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    figures = {"seconds": seconds, "vectors": len(model.support_), "extra MB": peak / 1e6}
    return figures | {"longest wait for Cancel": np.diff(polls).max()}, scores


def speed(folder: Path, rows: int | None) -> None:
    """Fit and score Shuttle beside scikit-learn, then tables with many support vectors."""
    X = standardise(slides_table(folder, "shuttle")[0][:rows])
    gamma = 1 / X.shape[1]
    peer, exact = timed(lambda: -OneClassSVM(gamma=gamma).fit(X).decision_function(X), repeats=1)
    forest, _ = timed(lambda: IsolationForest(random_state=0).fit(X).score_samples(X))
    print(f"Shuttle, {len(X):,} rows: OneClassSVM {peer:.2f} s, IsolationForest {forest:.2f} s")
    results = {}
    for name, svm in SVMS.items():
        for label, model in {"γ = 1/columns": svm(gamma=gamma), "defaults": svm()}.items():
            figures, scores = cost(model, X)
            results[f"{name}, {label}"] = figures | {
                "times faster than OneClassSVM": peer / figures["seconds"],
                "times the forest's time": figures["seconds"] / forest,
            }
            if svm is StandardOCSVM and model.gamma == gamma:
                print(f"Standard's rank correlation with it: {spearmanr(scores, exact)[0]:.4f}")
    print_table(results, mean=False)

    satellite = standardise(slides_table(folder, "satellite")[0][:rows])
    hard = {
        "Shuttle, γ = 10": (X, 10.0),
        "Satellite, γ = 1": (satellite, 1.0),
        "mnist": (standardise(adbench_table(folder, "mnist")[0][:rows]), "auto"),
        "InternetAds": (standardise(adbench_table(folder, "InternetAds")[0][:rows]), "auto"),
    }
    results = {
        f"{case}: {name}": cost(svm(gamma=width), table, repeats=1)[0]
        for case, (table, width) in hard.items()
        for name, svm in SVMS.items()
    }
    print_table(results, mean=False)


def main() -> None:
    commands = {"slides": slides, "gap": gap, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DATA_DIR", type=Path)
    parser.add_argument("command", choices=commands)
    parser.add_argument("--rows", type=int, help="use only this many rows of each table")
    options = parser.parse_args()
    commands[options.command](options.folder, options.rows)


if __name__ == "__main__":
    main()
