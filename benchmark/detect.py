"""Ranking without labels: python -m benchmark.detect DATA_DIR [PART ...]. Figures are ROC AUC."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn import datasets, ensemble, neighbors, svm
from sklearn.metrics import roc_auc_score

from benchmark.data import (
    SLIDES_ANOMALIES,
    adbench,
    adbench_table,
    print_table,
    slides_table,
    standardise,
)
from orangecontrib.anomaly import estimators
from orangecontrib.anomaly.estimators import AutoDetector

Method = Callable[[np.ndarray], np.ndarray]
Tables = Iterator[tuple[str, np.ndarray, np.ndarray]]

ROWS = 2_000
# Automatic was designed on these. Tables cut from one source are all on the same side.
DEVELOPMENT = {
    *("Cardiotocography", "cardio", "WDBC", "WPBC", "InternetAds", "Pima"),
    *("cover", "fault", "mammography", "shuttle", "vowels"),
}
OURS = (
    *("AutoDetector", "KNN", "LOF", "COF", "INFLO", "LoOP", "HBOS", "CBLOF", "LDCOF"),
    *("IsolationForest", "StandardOCSVM", "RobustOCSVM", "EtaOCSVM"),
)
PEERS: dict[str, Method] = {
    "sklearn kNN-50": lambda X: (
        neighbors.NearestNeighbors(n_neighbors=50).fit(X).kneighbors()[0].mean(axis=1)
    ),
    "sklearn IForest": lambda X: -ensemble.IsolationForest(random_state=0).fit(X).score_samples(X),
    "sklearn LOF": lambda X: -neighbors.LocalOutlierFactor().fit(X).negative_outlier_factor_,
    "sklearn OCSVM": lambda X: -svm.OneClassSVM().fit(X).decision_function(X),
}


def scores_of(detector: type, **settings: object) -> Method:
    return lambda X: detector(**settings).fit(X).training_scores_


def automatic(**attributes: object) -> Method:
    return scores_of(type("Variant", (AutoDetector,), attributes))


def all_methods() -> dict[str, Method]:
    ours = {name: scores_of(getattr(estimators, name)) for name in OURS}
    return ours | {"CBLOF weighted": scores_of(estimators.CBLOF, weighted=True)} | PEERS


def sampled(tables: Tables) -> Tables:
    """At most ROWS random rows of each table, standardised."""
    for name, X, anomaly in tables:
        rows = np.random.default_rng(0).permutation(len(X))[:ROWS]
        if anomaly[rows].sum() >= 5:
            yield name, standardise(X[rows]), anomaly[rows]


def class_tables() -> Tables:
    """Each class of scikit-learn's tables as the normal rows, with 5% as many from the others."""
    for load in (datasets.load_iris, datasets.load_wine, datasets.load_digits):
        X, classes = load(return_X_y=True)
        for normal in np.unique(classes):
            own = np.flatnonzero(classes == normal)
            others = np.random.default_rng(0).permutation(np.flatnonzero(classes != normal))
            rows = np.r_[own, others[: max(5, len(own) // 20)]]
            name = f"{load.__name__.removeprefix('load_')} {normal}"
            yield name, X[rows], classes[rows] != normal


def measure(tables: Tables, methods: dict[str, Method]) -> dict[str, dict[str, float]]:
    return {
        name: {label: roc_auc_score(anomaly, method(X)) for label, method in methods.items()}
        for name, X, anomaly in tables
    }


def print_halves(aucs: dict[str, dict[str, float]]) -> None:
    """Each method's mean over the development tables, the held-out ones and all."""
    halves = {
        "development": aucs.keys() & DEVELOPMENT,
        "held out": aucs.keys() - DEVELOPMENT,
        "all": aucs.keys(),
    }
    means = {
        method: {half: np.mean([aucs[n][method] for n in names]) for half, names in halves.items()}
        for method in next(iter(aucs.values()))
    }
    print_table(means, mean=False)


def accuracy(folder: Path) -> None:
    """Every detector and peer on the ADBench tables."""
    aucs = measure(sampled(adbench(folder)), all_methods())
    print_table({n: {m: row[m] for m in ("AutoDetector", *PEERS)} for n, row in aucs.items()})
    print_halves(aucs)


def others(folder: Path) -> None:
    """Automatic and the peers on the slides' tables and on scikit-learn's."""
    methods = {"AutoDetector": automatic()} | PEERS
    slides = ((name, *slides_table(folder, name)) for name in SLIDES_ANOMALIES)
    print_table(measure(sampled(slides), methods))
    print_table(measure(sampled(class_tables()), methods))


def ablation(folder: Path) -> None:
    """Automatic with one part changed at a time."""
    recipes = AutoDetector.recipes

    def changed(**fields: float) -> tuple:
        return tuple(replace(recipe, **fields) for recipe in recipes)

    methods = {
        "Automatic": automatic(),
        "no refit": automatic(suspect_share=0),
        "equal weights": automatic(recipes=changed(weight=1 / len(recipes))),
        "50 neighbours": automatic(recipes=changed(share=0, fewest=50)),
    }
    for recipe in recipes:
        methods[f"only {recipe.view}"] = automatic(recipes=(recipe,))
    print_halves(measure(sampled(adbench(folder)), methods))


def sampling(folder: Path) -> None:
    """Whole large tables, fitted on the usual sample and on more rows."""
    larger = 5 * AutoDetector.exact_rows
    methods = {
        "Automatic": automatic(),
        f"{larger:,} rows": automatic(exact_rows=larger, sample_rows=larger),
    }
    for name in ("Robust", "Eta"):
        kind = getattr(estimators, f"{name}OCSVM")
        unsampled = type(name, (kind,), {"fit_rows": kind.max_rows})
        methods[name] = scores_of(kind)
        methods[f"{name}, all rows"] = scores_of(unsampled)
    for name in ("cover", "http"):
        X, anomaly = adbench_table(folder, name)
        print_table(measure(iter([(name, standardise(X), anomaly)]), methods), mean=False)


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, others, ablation, sampling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds adbench/*.npz and uci/*.csv")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        print(parts[name].__doc__)
        parts[name](arguments.folder)


if __name__ == "__main__":
    main()
