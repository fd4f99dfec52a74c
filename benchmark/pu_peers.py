"""The peers of the PU benchmarks, on the same splits."""

import warnings

import numpy as np
import pulearn
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import OneClassSVM
from sklearn.tree import DecisionTreeClassifier

from benchmark.pu_splits import Split


def forest() -> RandomForestClassifier:
    return RandomForestClassifier(100, random_state=0)


def all_labels_f1(split: Split) -> float:
    return split.f1(forest().fit(split.X, split.anomaly).predict(split.test_X))


def one_class_f1(split: Split) -> float:
    svm = OneClassSVM(nu=0.05).fit(split.X[split.known])
    return split.f1(svm.predict(split.test_X) == -1)


def pulearn_f1(split: Split) -> dict[str, float]:
    """Its class 1 is our known normal. nnPU needs a prior, and is given the true one."""
    known, unlabeled = int(split.known.sum()), int((~split.known).sum())
    classifiers = {
        "Elkan-Noto": pulearn.ElkanotoPuClassifier(forest(), random_state=0),
        "weighted E-N": pulearn.WeightedElkanotoPuClassifier(
            forest(), known, unlabeled, random_state=0
        ),
        "bagging": pulearn.BaggingPuClassifier(
            DecisionTreeClassifier(), 30, max_samples=known, oob_score=False, random_state=0
        ),
        "nnPU": pulearn.NNPUClassifier(split.prior, random_state=0),
    }
    with warnings.catch_warnings(action="ignore"):
        return {
            name: split.f1(model.fit(split.X, split.known.astype(int)).predict(split.test_X) != 1)
            for name, model in classifiers.items()
        }


def pulearn_priors(split: Split) -> dict[str, float]:
    """It estimates the normal share of all rows, which is converted to that of the unlabeled."""
    estimators = {
        "histogram": pulearn.HistogramMatchPriorEstimator(),
        "SCAR-EM": pulearn.ScarEMPriorEstimator(),
    }
    labels, revealed = split.known.astype(int), split.known.mean()
    with warnings.catch_warnings(action="ignore"):
        overall = {name: model.fit(split.X, labels).pi_ for name, model in estimators.items()}
    return {name: np.clip((pi - revealed) / (1 - revealed), 0, 1) for name, pi in overall.items()}
