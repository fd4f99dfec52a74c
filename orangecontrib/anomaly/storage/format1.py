"""Turning the objects of a format-1 pickle into today's parts, with the same scores."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..estimators.detectors.isolation import depth_tree
from ..estimators.trees import Tree
from .tags import ARGUMENTS, BUILDERS

# The old classes whose attributes are today's arguments.
UNCHANGED = {
    "Above": "flag from column",
    "Calibration": "calibration",
    "CategoryEncoder": "dummies",
    "Committee": "committee",
    "Constant": "constant",
    "GaussianBasis": "gaussian basis",
    "Kernel": "kernel",
    "KnownNormal": "known normal",
    "KnownRows": "known rows",
    "KnownValue": "pu set column",
    "LinearModel": "linear",
    "NeighbourGraph": "exact neighbours",
    "NormalDistance": "distance to known",
    "NumberEncoder": "standardised number",
    "Preparation": "preparation",
    "Probability": "connected classifier",
    "RangeView": "range view",
    "Ranges": "ranges",
    "RankView": "rank view",
    "RawBasis": "raw basis",
    "ReferenceRows": "broad neighbourhood",
    "Revealed": "revealed",
    "Score": "distance backed",
    "ScoreFunction": "svm boundary",
    "SparseEncoder": "sparse block",
    "WhitenedView": "whitened view",
}
State = dict[str, Any]


def become(old: Any, state: State) -> None:
    """Turn an object that is being unpickled into today's, in place."""
    new = _converted(type(old).__name__, state)
    object.__setattr__(old, "__class__", type(new))
    vars(old).update(vars(new))


def _new(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_new, value))
    name = type(value).__name__
    if type(value).__module__.startswith("orangecontrib.anomaly.") and name != "AnomalyModel":
        return _converted(name, vars(value))
    return value


def _converted(name: str, old: State) -> Any:
    if name in UNCHANGED:
        tag = UNCHANGED[name]
        names = ARGUMENTS[tag]
        return BUILDERS[tag](**{names[key]: _new(old[key]) for key in names if key in old})
    if name in REBUILT:
        return REBUILT[name](old)
    return _function(name, old)


def _part(tag: str, *arguments: Any) -> Any:
    return BUILDERS[tag](*arguments)


def _model(old: State) -> Any:
    parts = _new(old["_scoring"]), old["threshold"], _new(old["_calibration"]), old["_references"]
    return _part("model", *parts, old["domain"].class_var, old["_normal_index"], old["name"])


def _pipeline(old: State) -> Any:
    parts = _new(old["preparation"]), _new(old["estimator"]), old["ceiling"], old["spread"]
    return _part("pipeline", *parts, None, old["token"])


def _corrections(old: State) -> Any:
    keys = old["keys"]
    rows = np.frombuffer(keys.tobytes()).reshape(len(keys), keys.itemsize // 8)
    return _part("corrections", rows, old["scores"])


def _tree_arrays(state: State) -> SimpleNamespace:
    """A pickled scikit-learn tree's arrays, under the names that a live one gives them."""
    nodes = state["nodes"]
    return SimpleNamespace(
        children_left=nodes["left_child"],
        children_right=nodes["right_child"],
        value=state["values"],
        **{name: nodes[name] for name in ("feature", "threshold", "n_node_samples")},
    )


def _trees(grown: list[Any], converted: Callable[[Any], Tree]) -> Any:
    trees = tuple(converted(_tree_arrays(tree.tree_.__getstate__())) for tree in grown)
    return _part("tree mean", trees, int(grown[0].n_features_in_))


def _margin(old: State) -> Any:
    svm = vars(old["svm"])
    parts = svm["support_vectors_"], svm["dual_coef_"][0], float(svm["intercept_"][0])
    return _part("svm margin", _part("kernel", "rbf", float(svm["_gamma"])), *parts)


def _naive_bayes(old: State) -> Any:
    return _part("naive bayes", *map(vars(old["bayes"]).get, ("theta_", "var_", "class_prior_")))


REBUILT: dict[str, Callable[[State], Any]] = {
    "AnomalyModel": _model,
    "Corrections": _corrections,
    "FlagValue": lambda old: _part("flag column", _new(old["compute_shared"]), old["threshold"]),
    "Forest": lambda old: _trees(old["trees"], Tree.of),
    "LogOdds": _naive_bayes,
    "Margin": _margin,
    "OrangeClassifier": lambda old: _part("orange classifier", None, old["model_"]),
    "ScoreValue": lambda old: _part("score column", old["model"]),
    "Scoring": _pipeline,
}


def _function(name: str, old: State) -> Any:
    """An estimator's score function."""
    if "corrections_" in old:
        return _part("corrected", _new(old["score_function_"]), _new(old["corrections_"]))
    if "_varies" not in old:
        return _new(old.get("function_") or old["score_function_"])
    varies = old["_varies"]
    function = _detector(name, old) if varies.any() else None
    if varies.all():
        return function
    return _part("with constants", function, varies, old["_constants"], old["_lift"])


def _detector(name: str, old: State) -> Any:
    match name:
        case "AutoDetector":
            scales = old["_medians"], old["_units"], old["_weights"]
            return _part("combined distances", tuple(_new(old["_references"])), *scales)
        case "HBOS":
            return _part("histograms", _new(old["_ranges"]), old["_surprise"])
        case "CBLOF" | "LDCOF":
            return _part("nearest centre", old["cluster_centers_"], old["_factors"])
        case "IsolationForest":
            depth = _trees(old["_forest"].estimators_, depth_tree)
            return _part("isolation", _new(old["_ranges"]), depth)
    learnt = [
        old[key] for key in ("_least_spread", "_spreads", "_densities", "_unit") if key in old
    ]
    return _part(name.lower(), _new(old["_graph"]), old["_centre"], old["n_neighbors_"], *learnt)
