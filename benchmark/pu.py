"""PU learning: python -m benchmark.pu DATA_DIR COMMAND [--draws N]. F1 is the anomaly class's."""

import argparse
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmark import pu_peers as peers
from benchmark.data import adbench_table, print_table
from benchmark.pu_ablation import ablation
from benchmark.pu_boosting import repair
from benchmark.pu_large import cost, sampling
from benchmark.pu_splits import (
    PAPER_SETTINGS,
    PUBLISHED,
    SMALL_KINDS,
    Split,
    adbench_splits,
    overlap_split,
    paper_split,
    report,
    share_split,
    small_splits,
)
from benchmark.pu_trust import trust
from orangecontrib.anomaly.estimators.pu import (
    LPU,
    BaggingPU,
    BoostedPU,
    ClassPrior,
    ConvexPU,
    SelfLearningPU,
    SpyEM,
)

ANSWERS = 100


def f1(model: Any, split: Split, **fit_arguments: Any) -> float:
    return split.f1(model.fit(split.X, split.known, **fit_arguments).predict(split.test_X) == -1)


def self_learners(split: Split) -> dict[str, float]:
    default = SelfLearningPU()
    as_published = BoostedPU(ANSWERS, "random", **PUBLISHED)
    return {
        "published": f1(SelfLearningPU(**PUBLISHED), split),
        "publ. boosted": f1(as_published, split, feedback=split.feedback),
        "default": f1(default, split),
        "boosted": f1(BoostedPU(ANSWERS), split, feedback=split.feedback),
        "all labels": peers.all_labels_f1(split),
        "default AUC": split.auc(default.outlier_score(split.test_X)),
    }


def all_methods(split: Split) -> dict[str, float]:
    return {
        "OCSVM": peers.one_class_f1(split),
        "S-EM": f1(SpyEM(), split),
        "LPU": f1(LPU(), split),
        "bagging": f1(BaggingPU(), split),
        "convex raw": f1(ConvexPU("penalised-l1", "raw"), split),
        **self_learners(split),
    }


def quality(folder: Path, draws: int = 3) -> None:
    """F1 with the defaults and as published, beside a forest that saw every label."""
    mean = report(adbench_splits(folder, draws), self_learners).drop("default AUC")
    print_table({"share of all labels": (mean / mean["all labels"]).to_dict()}, mean=False)


def prior(folder: Path, draws: int = 3) -> None:
    """Absolute error of the prior, ours and pulearn's, and how often the 90% interval holds it."""

    def measure(split: Split) -> dict[str, float]:
        methods = ("auto", "best-bin", "penalised-l1")
        fits = {method: ClassPrior(method).fit(split.X, split.known) for method in methods}
        priors = {method: fit.prior_ for method, fit in fits.items()} | peers.pulearn_priors(split)
        return {name: abs(value - split.prior) for name, value in priors.items()} | {
            f"{method} holds": float(fit.interval_[0] <= split.prior <= fit.interval_[1])
            for method, fit in fits.items()
        }

    report(adbench_splits(folder, draws), measure)


def table2(folder: Path, draws: int = 1) -> None:
    """Table II of Zhang et al. for Shuttle and Satellite."""
    splits = ((n, paper_split(folder, n, seed)) for n in PAPER_SETTINGS for seed in range(draws))
    report(splits, all_methods, mean=False)


def shares(folder: Path, draws: int = 2) -> None:
    """The defaults when 0 to 80% of the unlabeled rows are anomalies."""

    def measure(split: Split) -> dict[str, float]:
        model = SelfLearningPU().fit(split.X, split.known)
        flagged = model.predict(split.test_X) == -1
        cautions = " ".join(model.cautions_)
        return {
            "estimated share": 1 - model.prior_,
            "flagged": flagged.mean(),
            "F1": split.f1(flagged) if split.anomaly.any() else np.nan,
            "all labels": peers.all_labels_f1(split),
            "'no anomalies'": float("no anomalies" in cautions),
            "'not representative'": float("representative" in cautions),
        }

    tables = {name: adbench_table(folder, name) for name in ("shuttle", "satellite")}
    splits = (
        (f"{name} {share:.0%}", share_split(*table, share, seed))
        for name, table in tables.items()
        for share in (0, 0.01, 0.05, 0.3, 0.8)
        for seed in range(draws)
    )
    report(splits, measure, mean=False)


def overlap(folder: Path, draws: int = 3) -> None:
    """The paper's experiment on synthetic classes that overlap more and more."""
    ratios = (0.1, 0.25, 0.35, 0.45)
    splits = ((f"{r:.0%}", overlap_split(r, seed)) for r in ratios for seed in range(draws))
    report(splits, all_methods)


def pulearn(folder: Path, draws: int = 1) -> None:
    """pulearn's classifiers beside the default."""
    report(
        adbench_splits(folder, draws),
        lambda split: peers.pulearn_f1(split) | {"ours": f1(SelfLearningPU(), split)},
    )


def small(folder: Path, draws: int = 3) -> None:
    """Small, repeated and mislabelled tables, and tables with no anomalies."""

    def measure(split: Split) -> dict[str, float]:
        methods = {"default": SelfLearningPU, "convex": ConvexPU, "S-EM": SpyEM, "LPU": LPU}
        models = {name: kind().fit(split.X, split.known) for name, kind in methods.items()}
        merits = {n: split.merit(m.predict(split.test_X) == -1) for n, m in models.items()}
        return merits | {"prior error": abs(models["default"].prior_ - split.prior)}

    report(small_splits(folder, draws, SMALL_KINDS), measure, mean=False)


def flags(folder: Path, draws: int = 3) -> None:
    """The estimate of the false alarms, wherever at least 20 rows are flagged."""
    rows: dict[str, list[dict[str, float]]] = {}
    for _, split in adbench_splits(folder, draws):
        model = SelfLearningPU().fit(split.X, split.known)
        unlabeled = split.X[~split.known], split.anomaly[~split.known]
        for name, (X, anomaly) in (
            ("training", unlabeled),
            ("new", (split.test_X, split.test_anomaly)),
        ):
            scores = model.outlier_score(X)
            for label, factor in (("half the", 0.5), ("own", 1), ("twice the", 2)):
                flagged = scores > factor * model.threshold_
                if flagged.sum() >= 20:
                    curve = model.quality_ if name == "training" else model.fresh_quality_
                    at = curve.at(
                        factor * model.threshold_, flagged.sum(), len(X), name == "training"
                    )
                    rows.setdefault(f"{name} rows, {label} threshold", []).append(
                        {
                            "precision error": abs(at.precision - anomaly[flagged].mean()),
                            "recall error": abs(at.recall - flagged[anomaly].mean()),
                            "interval holds": round(at.fewest)
                            <= (~anomaly[flagged]).sum()
                            <= round(at.most),
                        }
                    )
    print_table({name: pd.DataFrame(own).mean().to_dict() for name, own in rows.items()}, False)


def boosting(folder: Path, draws: int = 1) -> None:
    """What asking adds, against the same answers as plain labels."""

    def measure(split: Split) -> dict[str, float]:
        boosted, published = BoostedPU(ANSWERS), BoostedPU(ANSWERS, "random", **PUBLISHED)
        return {
            "boosted": f1(boosted, split, feedback=split.feedback),
            "same as labels": f1(SelfLearningPU(), split, answers=boosted.answers_),
            "publ. boosted": f1(published, split, feedback=split.feedback),
            "publ. as labels": f1(SelfLearningPU(**PUBLISHED), split, answers=published.answers_),
        }

    report(adbench_splits(folder, draws), measure)


def main() -> None:
    jobs = (
        quality,
        prior,
        table2,
        shares,
        overlap,
        pulearn,
        small,
        flags,
        trust,
        boosting,
        repair,
        ablation,
        sampling,
        cost,
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds adbench/*.npz and uci/*.csv")
    commands = parser.add_subparsers(required=True)
    for job in jobs:
        command = commands.add_parser(job.__name__, help=str(job.__doc__).replace("%", "%%"))
        draws = signature(job).parameters["draws"].default
        command.add_argument("--draws", type=int, default=draws, help="repetitions")
        command.set_defaults(job=job)
    arguments = parser.parse_args()
    arguments.job(arguments.folder, arguments.draws)


if __name__ == "__main__":
    main()
