"""How often the top reason names a planted column: python -m benchmark.reasons DATA_DIR

Twenty normal rows of each table are spoiled in one of three ways, and the model is fitted with
them in the table.
"""

import sys

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from benchmark.data import adbench, print_table
from orangecontrib.anomaly import learners
from orangecontrib.anomaly.learners.positive_unlabeled import PULearner

ROWS, PLANTED = 1000, 20
METHODS = "AutoDetector", "UnexpectedValues", "RobustOCSVM", "EtaOCSVM", "SelfLearningPU"


def shifted(X: np.ndarray, rng: np.random.Generator, count: int) -> list[set[int]]:
    """Put `count` columns of each planted row 5 SD from their mean."""
    centre, spread, planted = X.mean(axis=0), X.std(axis=0), []
    for row in range(PLANTED):
        columns = rng.choice(np.flatnonzero(spread > 0), count, replace=False)
        X[row, columns] = centre[columns] + 5 * spread[columns] * rng.choice([-1, 1], count)
        planted.append(set(columns))
    return planted


def mismatched(X: np.ndarray, rng: np.random.Generator) -> list[set[int]]:
    """Add two columns that move together, and give planted rows ordinary values that do not."""
    X[:, -2] = rng.uniform(size=len(X))
    X[:, -1] = X[:, -2] + rng.normal(0, 0.02, len(X))
    X[:PLANTED, -2] = rng.uniform(0.1, 0.2, PLANTED) + 0.7 * (np.arange(PLANTED) % 2)
    X[:PLANTED, -1] = 1 - X[:PLANTED, -2]
    return [{X.shape[1] - 2, X.shape[1] - 1}] * PLANTED


def hits(kind: type, X: np.ndarray, planted: list[set[int]]) -> np.ndarray:
    """For each planted row: whether the reason is right, and whether the row is flagged."""
    features = [ContinuousVariable(str(column)) for column in range(X.shape[1])]
    rows = np.arange(len(X))
    checked = np.where((rows >= PLANTED) & (rows % 3 == 0), "ok", "").astype(object)[:, None]
    table = Table.from_numpy(Domain(features, metas=[StringVariable("checked")]), X, metas=checked)
    labels = {"known_normal": learners.KnownNormal("checked", ["ok"])}
    fit = kind(**(labels if issubclass(kind, PULearner) else {})).train(table)
    reasons = fit.model.explain(table[:PLANTED])
    right = [bool(r) and int(r[0].column) in p for r, p in zip(reasons, planted, strict=True)]
    return np.column_stack([right, fit.scores[:PLANTED] > fit.model.threshold])


def main(folder: str) -> None:
    cases: dict[str, list] = {"one column": [], "two columns": [], "combination": []}
    for _, X, anomaly in adbench(folder):
        if X.shape[1] <= 100 and (~anomaly).sum() >= 200:
            rng = np.random.default_rng(0)
            normal = rng.permutation(X[~anomaly])[:ROWS]
            one, two, wider = normal.copy(), normal.copy(), np.pad(normal, ((0, 0), (0, 2)))
            cases["one column"].append((one, shifted(one, rng, 1)))
            cases["two columns"].append((two, shifted(two, rng, 2)))
            cases["combination"].append((wider, mismatched(wider, rng)))
    print(f"{len(cases['combination'])} tables")
    results = {}
    for name in (f"{method}Learner" for method in METHODS):
        found = {
            case: np.vstack([hits(getattr(learners, name), *table) for table in tables])
            for case, tables in cases.items()
        }
        right, flagged = np.vstack(list(found.values())).T
        shares = {case: outcome[:, 0].mean() for case, outcome in found.items()}
        results[name] = shares | {"all": right.mean(), "flagged only": right[flagged].mean()}
    print_table(results)


if __name__ == "__main__":
    main(*sys.argv[1:])
