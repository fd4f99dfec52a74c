"""From flags to findings: python -m benchmark.findings DATA_DIR kinds|count|drift"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from Orange.data import Table
from sklearn.metrics import adjusted_rand_score, f1_score

from benchmark.context import planted
from benchmark.data import adbench, opened, print_table, real_tables
from orangecontrib.anomaly import learners
from orangecontrib.anomaly.estimators.threshold import threshold_for_share
from orangecontrib.anomaly.findings.kinds import varied
from orangecontrib.anomaly.findings.score_sources import by_model

METHODS = learners.AutoDetectorLearner, learners.UnexpectedValuesLearner
KIND_SIZES = 25, 10, 5, 3, 2
FACTORS = 0.001, 0.01, 100, 1000, 2.2, 2.54, 1.61


def measured(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.select_dtypes("number") if frame[name].nunique() > 20]


def means(runs: dict[str, list[dict[str, float]]]) -> dict[str, dict[str, float]]:
    return {name: pd.DataFrame(own).mean().to_dict() for name, own in runs.items()}


def with_kinds(frame: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Spoil groups of rows, each in its own way, and return each row's group or −1."""
    words = [name for name in frame.select_dtypes(exclude="number") if frame[name].nunique() < 30]
    ways = [(name, sign) for name in measured(frame) for sign in (1, -1)]
    ways += [(name, 0) for name in words]
    groups, rows = np.full(len(frame), -1), rng.permutation(len(frame))
    for kind, (size, way) in enumerate(zip(KIND_SIZES, rng.permutation(len(ways)), strict=False)):
        (name, sign), own, rows = ways[way], rows[:size], rows[size:]
        groups[own] = kind
        if not sign:
            frame.loc[own, name] = "other"
            continue
        values = frame[name] = frame[name].astype(float)
        beyond = sign * values.std() * rng.uniform(1, 4) * rng.uniform(0.9, 1.1, size)
        frame.loc[own, name] = (values.max() if sign > 0 else values.min()) + beyond
    return groups


def kinds(folder: str) -> None:
    runs = defaultdict(list)
    for _, whole in real_tables(folder):
        for seed in range(3 * (len(whole) >= 900)):
            frame = whole.sample(min(len(whole), 2000), random_state=seed, ignore_index=True)
            groups, table = with_kinds(frame, np.random.default_rng(seed)), opened(frame)
            for method in METHODS:
                model = method()(table)
                ranking = by_model(table, model)
                found = ranking.kinds(model.threshold)
                lists = {"by score": ranking.order, "varied": varied(found, ranking.scores)}
                lists["flagged"] = ranking.flagged(model.threshold)
                figures = {
                    name: len(set(groups[rows[: None if name == "flagged" else 20]]) - {-1})
                    for name, rows in lists.items()
                }
                pairs = [(groups[row], at) for at, kind in enumerate(found) for row in kind.rows]
                agreement = adjusted_rand_score(*zip(*(p for p in pairs if p[0] >= 0), strict=True))
                runs[model.name].append(figures | {"planted": groups.max() + 1, "Rand": agreement})
    print_table(means(runs), mean=False)


def count(folder: str) -> None:
    """F1 or, with no anomalies, the share that is flagged."""
    from pythresh.thresholds.filter import FILTER

    runs = defaultdict(list)

    def judge(table: Table, truth: np.ndarray, column: str, methods: tuple[type, ...]) -> None:
        for method in methods:
            fit = method().train(table)
            rules = {
                "5%": fit.scores > threshold_for_share(fit.scores, 0.05),
                "FILTER": FILTER().eval(fit.scores) == 1,
                "break": fit.scores > fit.model.threshold,
            }
            for rule, flags in rules.items():
                value = f1_score(truth, flags) if truth.any() else flags.mean()
                runs[f"{fit.model.name}, {rule}"].append({column: value})

    rng, detectors = np.random.default_rng(1), (METHODS[0], learners.RobustOCSVMLearner)
    for _, X, y in adbench(folder):
        normal, anomalies = (rng.permutation(np.flatnonzero(y == side)) for side in (0, 1))
        for share in (0, 0.01, 0.05, 0.1) if X.shape[1] <= 200 else ():
            odd = min(round(min(len(normal), 1000) * share / (1 - share)), len(anomalies))
            rows = np.r_[normal[: round(odd / share - odd) if share else 1000], anomalies[:odd]]
            rows = rng.permutation(rows)
            judge(Table.from_numpy(None, X[rows]), y[rows], f"{share:.0%}", detectors)
    for _, whole in real_tables(folder):
        frame = whole.sample(min(len(whole), 2000), random_state=1, ignore_index=True)
        truth = frame.index.isin(planted(frame, rng))
        judge(opened(frame), truth, "wrong cells", METHODS)
    for shape in ((rows, columns) for rows in (40, 300, 3000) for columns in (2, 10)):
        for X in (rng.normal(size=shape), rng.lognormal(size=shape), rng.uniform(size=shape)):
            table, nobody = Table.from_numpy(None, X), np.zeros(len(X), bool)
            judge(table, nobody, "random", (*detectors, METHODS[1]))
    print_table(means(runs), mean=False)


def drift(folder: str) -> None:
    """The share of trials that warn: of a fresh sample, and that name a rescaled column."""
    runs = defaultdict(list)
    for _, whole in real_tables(folder):
        table = opened(whole)
        for seed in range(4):
            rng = np.random.default_rng(seed)
            rows, trained = rng.permutation(len(table)), min(len(table) // 2, (150, 2000)[seed % 2])
            for method in (*METHODS, learners.RobustOCSVMLearner):
                model = method()(table[rows[:trained]])
                used = [v.name for v in model.columns if v.name in measured(whole)]
                for size in (30, 150, 1000) if len(table) > 2000 else (30, 150):
                    for _ in range(3):
                        fresh = table[rng.permutation(rows[trained:])[:size]]
                        runs[f"{size} rows"].append(
                            {"fresh": bool(by_model(fresh, model).cautions)}
                        )
                    for factor in FACTORS if method is learners.RobustOCSVMLearner else ():
                        for name in used:
                            changed = fresh.copy()
                            with changed.unlocked():
                                changed.set_column(name, fresh.get_column(name) * factor)
                            said = "".join(by_model(changed, model).cautions)
                            runs[f"{size} rows"].append({f"×{factor}": f"{name} is " in said})
    runs = {
        name: [{k: float(v) for k, v in run.items()} for run in own] for name, own in runs.items()
    }
    print_table(means(runs), mean=False)


if __name__ == "__main__":
    {job.__name__: job for job in (kinds, count, drift)}[sys.argv[2]](sys.argv[1])
